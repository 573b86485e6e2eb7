// Reads and writes that are under way together: through io_uring, or by
// threads.

#ifndef XBENCH_EXECUTORS_STORAGE_IO_QUEUE_H_
#define XBENCH_EXECUTORS_STORAGE_IO_QUEUE_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace xbench {

struct IoRequest {
  int slot = 0;  // Names it until it has ended.
  int descriptor = -1;
  bool writes = false;
  std::byte* data = nullptr;
  uint32_t bytes = 0;
  uint64_t offset = 0;
};

struct IoOutcome {
  int slot = 0;
  int64_t result = 0;  // The bytes moved, or an errno negated.
};

// For one thread, which keeps to the queue's depth, and destroys it only when
// no request is under way.
class IoQueue {
 public:
  virtual ~IoQueue() = default;

  // It may not start before Collect.
  virtual void Add(const IoRequest& request) = 0;
  // Those that have ended. Waits for the first, but no longer than `patience`.
  virtual std::vector<IoOutcome> Collect(
      std::chrono::milliseconds patience) = 0;
};

// The threads run where the calling thread may.
std::unique_ptr<IoQueue> MakeThreadQueue(int depth);

// The entry point of the module "uring". Throws Error if io_uring is denied.
using OpenUring = IoQueue*(int depth);
inline constexpr const char* kUringEntryPoint = "XbenchOpenUring1";

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_IO_QUEUE_H_
