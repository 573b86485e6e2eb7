// What the modules "cufile" and "hipfile" offer: a thin face on the vendor's
// library for files and GPU memory. Failures throw Error.

#ifndef XBENCH_EXECUTORS_STORAGE_FILE_LIBRARY_H_
#define XBENCH_EXECUTORS_STORAGE_FILE_LIBRARY_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace xbench {

// The library's hold on a file or on a buffer, which ends with this object.
class LibraryHold {
 public:
  virtual ~LibraryHold() = default;
};

// The reads and writes of this process so far.
struct LibraryCalls {
  uint64_t direct = 0;
  uint64_t compatible = 0;  // These went through host memory.
};

class FileLibrary {
 public:
  virtual ~FileLibrary() = default;

  // For the calling thread, before it registers or moves a buffer.
  virtual void UseGpu(int ordinal) = 0;
  // Whether RegisterFile opens the file again, by the path that /proc gives.
  virtual bool ReopensByName() const = 0;
  virtual std::unique_ptr<LibraryHold> RegisterFile(int descriptor) = 0;
  virtual std::unique_ptr<LibraryHold> RegisterBuffer(void* start,
                                                      uint64_t bytes) = 0;
  // Waits, and may be called by many threads. Returns the bytes moved, or an
  // errno negated.
  virtual int64_t Move(const LibraryHold& file, bool writes,
                       uint64_t file_offset, void* buffer,
                       uint64_t buffer_offset, uint64_t bytes) = 0;
  // Nothing if the library does not tell.
  virtual std::optional<LibraryCalls> Calls() = 0;
};

using OpenFileLibrary = FileLibrary*();
inline constexpr const char* kFileLibraryEntryPoint = "XbenchOpenFileLibrary1";

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_FILE_LIBRARY_H_
