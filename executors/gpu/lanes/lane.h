// A lane is one stream of a GPU, with the transfers that run on it. Each engine
// has a lane that knows how to queue its repeats.

#ifndef XBENCH_EXECUTORS_GPU_LANES_LANE_H_
#define XBENCH_EXECUTORS_GPU_LANES_LANE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "executors/gpu/context.h"
#include "executors/job.h"
#include "executors/memory/buffer.h"
#include "executors/options.h"

namespace xbench {

class Lane {
 public:
  virtual ~Lane() = default;

  GpuContext& context() { return context_; }
  GpuStream& stream() { return *stream_; }
  // Of its transfers, in the workload.
  const std::vector<int>& positions() const { return positions_; }

  virtual void Enqueue(int64_t repeats) = 0;
  // Queues enough to have the runtime load the kernel. Loading it later would
  // wait for the gate.
  virtual void Load() { Enqueue(1); }
  // Entries in the runtime's queue; 0 if all repeats share one.
  virtual int64_t CommandsPerRepeat() const { return 1; }
  // Enqueue waits for the work, so it cannot go behind a gate.
  virtual bool Blocks() const { return false; }

  // After a sample. Throws Error if a kernel reported a fault. Returns, for
  // each transfer, the share of the lane's time at which it finished.
  virtual std::vector<double> Finish() {
    return std::vector<double>(positions_.size(), 1.0);
  }
  // Follows Finish, with the time of the sample's last Enqueue.
  virtual void NoteSeconds(double /*seconds*/) {}
  virtual void AddEvidence(JobEvidence& /*evidence*/) {}

 protected:
  // Kernels on the stream keep to `options.cu_mask`.
  Lane(GpuContext& context, const std::vector<BoundTransfer>& transfers,
       const GpuOptions& options);

  // Readies `buffer` for the copy engines of GPU `gpu`, and returns where that
  // sees it. Without peer access it needs nothing: the runtime stages the copy.
  static uint32_t* Expose(Machine& machine, int gpu, const Buffer& buffer);

  // Throws Error if a kernel left a report.
  void Check(const DeviceArray<WaitReport>& report) const;

  // Shares for Finish, from a launch's start tick and each transfer's end tick.
  // The ratio needs no clock rate.
  static std::vector<double> SharesOf(const DeviceArray<Atomic64>& stamps);

 private:
  GpuContext& context_;
  std::unique_ptr<GpuStream> stream_;
  std::vector<int> positions_;
};

// One launch for all of `transfers`, which are kGfx on one GPU.
std::unique_ptr<Lane> MakeMoveLane(Machine& machine,
                                   const std::vector<BoundTransfer>& transfers,
                                   const RunOptions& options);
std::unique_ptr<Lane> MakeBulkLane(Machine& machine, const BoundTransfer& bound,
                                   const RunOptions& options);
// kDma or kDmaBatch.
std::unique_ptr<Lane> MakeCopyLane(Machine& machine, const BoundTransfer& bound,
                                   const RunOptions& options);
// Any engine that scatters.
std::unique_ptr<Lane> MakeScatterLane(Machine& machine,
                                      const BoundTransfer& bound,
                                      const RunOptions& options);
// A chase, kGfxEmpty, kGfxClock or kGfxCompute.
std::unique_ptr<Lane> MakeProbeLane(Machine& machine,
                                    const BoundTransfer& bound,
                                    const RunOptions& options);
// One launch for `halves`, on one GPU; `others[i]` plays against `halves[i]`.
std::unique_ptr<Lane> MakeFlagLane(Machine& machine,
                                   const std::vector<BoundTransfer>& halves,
                                   const std::vector<BoundTransfer>& others,
                                   const RunOptions& options);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_LANES_LANE_H_
