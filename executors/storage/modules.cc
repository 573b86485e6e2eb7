#include "executors/storage/modules.h"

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

FileLibrary& FileLibraries::Open(Vendor vendor) {
  std::unique_ptr<FileLibrary>& library = libraries_[vendor];
  if (library == nullptr) {
    library.reset(EnterModule<OpenFileLibrary>(
        std::string(FileLibraryOf(vendor)),
        vendor == Vendor::kNvidia ? "cuFile's header (libcufile-dev)"
                                  : "hipFile's header",
        kFileLibraryEntryPoint));
  }
  return *library;
}

}  // namespace xbench
