// What the doubles of NCCL and NVSHMEM share: memory that their members find by
// an id, and the faults that a test asks for.

#ifndef XBENCH_TESTS_LIBRARIES_MEETING_H_
#define XBENCH_TESTS_LIBRARIES_MEETING_H_

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#include "executors/host/descriptor.h"
#include "topology/error.h"

namespace xbench {

// A sparse file, mapped. It begins as zeros.
class Meeting {
 public:
  static constexpr size_t kSlotBytes = 8 << 20;
  static constexpr size_t kSlots = 17;

  // The file lasts as long as the calling process.
  static std::string NewId() {
    const int file = memfd_create("meeting", MFD_CLOEXEC);
    if (ftruncate(file, kSlots * kSlotBytes) != 0) throw Error("no memory");
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
  }

  explicit Meeting(const std::string& id)
      : start_(mmap(nullptr, kSlots * kSlotBytes, PROT_READ | PROT_WRITE,
                    MAP_SHARED, Descriptor(open(id.c_str(), O_RDWR)).get(),
                    0)) {
    if (start_ == MAP_FAILED) throw Error("the id leads nowhere");
  }
  Meeting(const Meeting&) = delete;
  Meeting& operator=(const Meeting&) = delete;
  ~Meeting() { munmap(start_, kSlots * kSlotBytes); }

  template <typename Head>
  Head& head() const {
    return *static_cast<Head*>(start_);
  }
  std::byte* SlotOf(int member) const {
    return static_cast<std::byte*>(start_) + (member + 1) * kSlotBytes;
  }

 private:
  void* start_;
};

// Whether LIBRARY_FAULT is "`fault`:`member`".
inline bool HasFault(const std::string& fault, int member) {
  const char* asked = std::getenv("LIBRARY_FAULT");
  return asked != nullptr && asked == fault + ":" + std::to_string(member);
}

// Appends a line to the file that LIBRARY_LOG names.
inline void LogLine(const std::string& line) {
  const char* path = std::getenv("LIBRARY_LOG");
  if (path != nullptr) std::ofstream(path, std::ios::app) << line + "\n";
}

template <typename Done>
void NapUntil(Done done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

}  // namespace xbench

#endif  // XBENCH_TESTS_LIBRARIES_MEETING_H_
