#include "executors/storage/modules.h"

#include <map>
#include <mutex>
#include <string>

#include "executors/host/module.h"
#include "executors/storage/disk.h"

namespace xbench {

std::unique_ptr<IoQueue> MakeUringQueue(int depth) {
  auto* open =
      OpenModule("uring", "liburing-dev").Find<OpenUring>(kUringEntryPoint);
  if (open == nullptr)
    throw Error("the module is from another version of xbench; rebuild it");
  return std::unique_ptr<IoQueue>(open(depth));
}

FileLibrary& LoadFileLibrary(Vendor vendor) {
  static std::mutex mutex;
  // Never destroyed: the libraries close themselves as the process ends.
  static auto& libraries = *new std::map<Vendor, FileLibrary*>;
  const std::scoped_lock lock(mutex);
  FileLibrary*& library = libraries[vendor];
  if (library == nullptr) {
    library = EnterModule<OpenFileLibrary>(
        std::string(FileLibraryOf(vendor)),
        vendor == Vendor::kNvidia ? "cuFile's header (libcufile-dev)"
                                  : "hipFile's header",
        kFileLibraryEntryPoint);
  }
  return *library;
}

}  // namespace xbench
