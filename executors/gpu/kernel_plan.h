// How a transfer is laid over a kernel's blocks, waves and threads. Pure
// arithmetic, so planning and tests need no GPU.

#ifndef XBENCH_EXECUTORS_GPU_KERNEL_PLAN_H_
#define XBENCH_EXECUTORS_GPU_KERNEL_PLAN_H_

#include <cstdint>
#include <vector>

#include "executors/gpu/kernel_calls.h"
#include "executors/options.h"
#include "topology/topology.h"

namespace xbench {

// A block's registers hold at most this many words of loads in flight.
inline constexpr int kMaxBlockWords = 32768;
inline constexpr int kMaxBlocks = 1 << 21;  // Of one transfer.
// HIP counts a launch's threads in 32 bits.
inline constexpr uint64_t kMaxAmdLaunchThreads = UINT32_MAX;

// Whether all of a transfer's buffers are in its executor's own memory.
bool IsLocal(const Topology& topology, const Transfer& transfer);

// Whether there are so many sub-executors that none has to loop.
bool HasOneTileEach(const Gpu& gpu, const Transfer& transfer,
                    const GpuOptions& options);

// The options, with what they leave open chosen for the transfer's block count.
MoveShape ShapeFor(const Gpu& gpu, const Transfer& transfer,
                   const GpuOptions& options);

// The option, with kAuto chosen for the transfer. PlanMove takes that for
// kNone.
NonTemporal NonTemporalFor(const Gpu& gpu, const Transfer& transfer,
                           const GpuOptions& options);

// The XCC to which a kGfx transfer is confined; negative for none.
int XccFor(const Topology& topology, const Transfer& transfer,
           const GpuOptions& options);

// For one launch of all of `transfers`, which are kGfx on one GPU.
MoveShape LaunchShape(const Topology& topology,
                      const std::vector<Transfer>& transfers,
                      const GpuOptions& options);
uint64_t LaunchThreads(const Topology& topology,
                       const std::vector<Transfer>& transfers,
                       const GpuOptions& options);

// The blocks, or warps, that fill the path of a kGfx or kGfxBulk transfer.
int DefaultBlocks(const Topology& topology, const Transfer& transfer,
                  const GpuOptions& options);

// For kGfxScatter: everything but the table.
ScatterCall PlanScatter(const Transfer& transfer, const RunOptions& options);
int DefaultScatterBlocks(const Transfer& transfer, const RunOptions& options);

// A buffer's words before, in and after its aligned body.
struct BodySplit {
  uint32_t head_words;
  uint64_t accesses;
  uint32_t tail_words;
};
BodySplit SplitBody(const RunOptions& options, uint64_t bytes, int word_size);

// Everything but the pointers, the ramp key, the XCC and the fence.
MoveTask PlanMove(const Transfer& transfer, const MoveShape& shape,
                  int wave_size, const RunOptions& options);

std::vector<BlockRole> OrderBlocks(const std::vector<MoveTask>& tasks,
                                   BlockOrder order);

// 0 if a block's shared memory cannot hold the smallest chunks.
uint32_t BulkChunkBytes(const Gpu& gpu, const Transfer& transfer,
                        const GpuOptions& options);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_KERNEL_PLAN_H_
