// Queues each kind of kernel on a stream of the current device. The caller
// checks the launch.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_LAUNCH_H_
#define XBENCH_EXECUTORS_GPU_MODULE_LAUNCH_H_

#include "executors/gpu/kernel_calls.h"
#include "executors/gpu/module/vendor.h"

namespace xbench {

// Each word size is a translation unit of its own, so that a run loads only
// the code that it uses.
template <int kWords>
struct MoveKernels {
  static void Launch(const MoveCall& call, vendor::Stream stream);
  static void Launch(const FusedMoveCall& call, vendor::Stream stream);
};

void Launch(const BulkCall& call, vendor::Stream stream);
void Launch(const ChaseCall& call, vendor::Stream stream);
void Launch(const TimedChaseCall& call, vendor::Stream stream);
void Launch(const ScatterCall& call, vendor::Stream stream);
void Launch(const ComputeCall& call, vendor::Stream stream);
void Launch(const FlagCall& call, vendor::Stream stream);
void Launch(const EmptyCall& call, vendor::Stream stream);
void Launch(const ClockCall& call, vendor::Stream stream);
void Launch(const GateCall& call, vendor::Stream stream);
void Launch(const FillCall& call, vendor::Stream stream);
void Launch(const CompareCall& call, vendor::Stream stream);
void Launch(const ChecksumCall& call, vendor::Stream stream);

// Leaves the first report of a launch, and no other.
__device__ inline void Report(WaitReport* report, uint32_t code,
                              uint64_t step) {
  if (atomicCAS(&report->code, 0U, code) != 0) return;
  report->block = blockIdx.x;
  report->step = step;
}

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_MODULE_LAUNCH_H_
