// A FileLibrary of plain reads and writes, for the GPU double with open_memory.
// XBENCH_LIBRARY_PATH says how it counts its calls: direct, compat, mixed or
// none.

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "executors/storage/file_library.h"
#include "topology/error.h"

namespace xbench {
namespace {

struct HeldFile : LibraryHold {
  explicit HeldFile(int number) : descriptor(number) {}
  int descriptor;
};

class LibraryDouble : public FileLibrary {
 public:
  explicit LibraryDouble(const char* path)
      : path_(path == nullptr ? "none" : path) {}

  void UseGpu(int /*ordinal*/) override {}
  // As cuFile does, which fails on a file that has no name.
  bool ReopensByName() const override { return true; }
  std::unique_ptr<LibraryHold> RegisterFile(int descriptor) override {
    const std::string path = std::filesystem::read_symlink(
        "/proc/self/fd/" + std::to_string(descriptor));
    if (!std::ifstream(path)) throw Error("cannot open " + path);
    return std::make_unique<HeldFile>(descriptor);
  }
  std::unique_ptr<LibraryHold> RegisterBuffer(void* /*start*/,
                                              uint64_t /*bytes*/) override {
    return std::make_unique<LibraryHold>();
  }

  int64_t Move(const LibraryHold& file, bool writes, uint64_t file_offset,
               void* buffer, uint64_t buffer_offset, uint64_t bytes) override {
    const int descriptor = static_cast<const HeldFile&>(file).descriptor;
    std::byte* data = static_cast<std::byte*>(buffer) + buffer_offset;
    ++calls_;
    const ssize_t moved =
        writes
            ? pwrite(descriptor, data, bytes, static_cast<off_t>(file_offset))
            : pread(descriptor, data, bytes, static_cast<off_t>(file_offset));
    return moved < 0 ? -errno : moved;
  }

  std::optional<LibraryCalls> Calls() override {
    if (path_ == "none") return std::nullopt;
    return LibraryCalls{path_ == "compat" ? 0 : calls_.load(),
                        path_ == "direct" ? 0 : calls_.load()};
  }

 private:
  std::string path_;
  std::atomic<uint64_t> calls_ = 0;
};

}  // namespace
}  // namespace xbench

extern "C" xbench::FileLibrary* XbenchOpenFileLibrary1() {
  return new xbench::LibraryDouble(std::getenv("XBENCH_LIBRARY_PATH"));
}
