// An open file or block device. Every guard for the user's data is here: no
// other code opens a storage path.

#ifndef XBENCH_EXECUTORS_STORAGE_FILE_H_
#define XBENCH_EXECUTORS_STORAGE_FILE_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include "executors/host/descriptor.h"
#include "executors/storage/disk.h"
#include "executors/storage/file_library.h"

namespace xbench {

// Each method throws Error with the path, the cause and the remedy.
class File {
 public:
  // In a folder, makes a file without a name, which ends with the process.
  // Anything else is opened for writing only if `disk` is writable.
  File(Disk disk, std::string name);

  const Disk& disk() const { return disk_; }
  int descriptor() const { return descriptor_.get(); }

  // Makes sure that the bytes from `first` to `end` can be written; or, if it
  // is not writable, that reading them reaches the device.
  void Claim(uint64_t first, uint64_t end) const;

  // Everything is a multiple of kSectorBytes.
  void Read(std::byte* to, uint64_t bytes, uint64_t offset) const;
  void Write(const std::byte* from, uint64_t bytes, uint64_t offset) const;
  // Returns when all that was written is on the device.
  void Flush() const;

  std::unique_ptr<LibraryHold> RegisterWith(FileLibrary& library) const;

  // `error` is an errno, or 0 for a request that moved nothing.
  [[noreturn]] void FailAt(bool writing, uint64_t offset, int error) const;

 private:
  [[noreturn]] void Fail(const std::string& what) const;
  void OpenUnnamed(int flags);
  void OpenNamed(int flags);
  void CheckWritten(uint64_t first, uint64_t end) const;

  Disk disk_;
  std::string name_;  // "disk0".
  Descriptor descriptor_;
};

// What can be written into the file system of `path`, less a reserve for
// others.
uint64_t SpareBytes(const std::string& path);

struct FreeAligned {
  void operator()(std::byte* start) const { std::free(start); }
};
// Host memory that O_DIRECT takes.
using AlignedBytes = std::unique_ptr<std::byte, FreeAligned>;
AlignedBytes AllocateAligned(uint64_t bytes);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_FILE_H_
