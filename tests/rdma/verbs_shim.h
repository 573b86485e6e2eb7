// Stands in front of libibverbs, real or not, to count its calls and make them
// fail. A test that links it uses Shim(). When it is preloaded, the variable
// XBENCH_SHIM says what goes wrong: "crash:DEVICE", "hang:DEVICE" or
// "exit:DEVICE" on opening that device, or "fail:CALL".

#ifndef XBENCH_TESTS_RDMA_VERBS_SHIM_H_
#define XBENCH_TESTS_RDMA_VERBS_SHIM_H_

#include <atomic>
#include <cstdint>
#include <string>

namespace xbench {

struct ShimState {
  // The call of this name at which the countdown reaches 0 fails. The name
  // "completion" stands for a work completion, which gets an error status.
  std::string failing_call;
  std::atomic<int> countdown = 0;

  std::atomic<int> open_devices = 0;  // Lists, contexts and domains.
  std::atomic<int> open_objects = 0;  // Regions and queues.
  std::atomic<int> queue_pairs = 0;
  std::atomic<uint64_t> requests = 0;
  std::atomic<uint64_t> signalled = 0;
  std::atomic<uint64_t> bytes = 0;
  std::atomic<uint32_t> largest_request = 0;
  std::atomic<int> poll_batch = 0;
  std::atomic<int> relaxed_regions = 0;
};

ShimState& Shim();

}  // namespace xbench

#endif  // XBENCH_TESTS_RDMA_VERBS_SHIM_H_
