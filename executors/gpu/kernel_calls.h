// The arguments of every GPU kernel, as plain data that the host fills in. All
// pointers are addresses on the GPU that runs the kernel.

#ifndef XBENCH_EXECUTORS_GPU_KERNEL_CALLS_H_
#define XBENCH_EXECUTORS_GPU_KERNEL_CALLS_H_

#include <array>
#include <cstdint>
#include <variant>

#include "executors/content.h"
#include "executors/transfer.h"

namespace xbench {

// The type that the GPUs' 64-bit atomic operations take.
using Atomic64 = unsigned long long;

// A read adds its words into these, which lie a cache line apart.
inline constexpr uint32_t kChecksumSlots = 256;
inline constexpr uint32_t kChecksumSlotWords = 32;

// One transfer for the copy, read, write and sum kernel. Its aligned body is
// counted in accesses of 1, 2 or 4 words; its first block also moves the words
// before and after the body.
struct MoveTask {
  // Thread t of wave w of block b starts at b * block_stride + w * wave_stride
  // + t. Its accesses lie `unroll_stride` apart, and its rounds `step` apart.
  uint64_t block_stride = 0;
  uint64_t wave_stride = 0;
  uint64_t unroll_stride = 0;
  uint64_t step = 0;
  // It stops at b * block_slice + w * wave_slice + slice, or at `accesses`.
  uint64_t block_slice = 0;
  uint64_t wave_slice = 0;
  uint64_t slice = 0;
  uint64_t accesses = 0;
  uint32_t head_words = 0;
  uint32_t tail_words = 0;
  uint32_t blocks = 0;
  uint32_t last_block_waves = 0;  // Its further waves have no work.
  uint32_t ramp_key = 0;
  int source_count = 0;
  int destination_count = 0;
  int xcc = -1;        // If not negative, only blocks on this XCC work.
  bool fence = false;  // Some destination is outside this GPU.
  bool streaming_loads = false;
  bool streaming_stores = false;
  uint32_t* checksum = nullptr;
  // At the first word of the body.
  std::array<const uint32_t*, kMaxBuffers> sources{};
  std::array<uint32_t*, kMaxBuffers> destinations{};
};

// The accesses of one thread, before unrolling: begin, begin + step, ... < end.
struct ThreadRange {
  uint64_t begin;
  uint64_t end;
};

constexpr ThreadRange RangeOf(const MoveTask& task, uint32_t block,
                              uint32_t wave, uint32_t lane) {
  if (block + 1 == task.blocks && wave >= task.last_block_waves) return {0, 0};
  const uint64_t end =
      block * task.block_slice + wave * task.wave_slice + task.slice;
  return {block * task.block_stride + wave * task.wave_stride + lane,
          end < task.accesses ? end : task.accesses};
}

// The compiled form of the kernel, and its launch size.
struct MoveShape {
  int block_size = 0;
  int unroll = 0;
  int word_size = 0;
  bool specialized = true;
  int xccs = 1;  // Each block is launched this many times, once on each XCC.
};

struct MoveCall {
  MoveShape shape;
  MoveTask task;
};

// Which block of which transfer a block of a fused launch is.
struct BlockRole {
  uint32_t task;
  uint32_t block;
};

// Several transfers in one launch.
struct FusedMoveCall {
  MoveShape shape;
  uint32_t blocks = 0;
  const MoveTask* tasks = nullptr;
  const BlockRole* roles = nullptr;
  // Clock ticks: the start of the launch, then the end of each task.
  Atomic64* stamps = nullptr;
};

// Left by a kernel whose bounded wait ran out. All zeros if none did.
struct WaitReport {
  static constexpr uint32_t kBulkLoadStalled = 1;
  static constexpr uint32_t kFlagStalled = 2;
  static constexpr uint32_t kBarrierStalled = 3;

  uint32_t code = 0;
  uint32_t block = 0;
  uint64_t step = 0;  // The chunk or lap that it waited for.
};

inline constexpr int kBulkStages = 6;  // Chunks in flight per warp.

// Each warp copies every nth chunk through its share of shared memory.
struct BulkCall {
  uint32_t blocks = 0;
  uint32_t block_size = 0;
  uint32_t chunk_bytes = 0;  // A multiple of 128.
  uint32_t head_words = 0;
  uint32_t tail_words = 0;
  uint64_t body_bytes = 0;  // A multiple of 16.
  // At the body, which is aligned to 128 bytes.
  const uint32_t* source = nullptr;
  uint32_t* destination = nullptr;
  int64_t spin_limit = 0;
  WaitReport* report = nullptr;
};

struct alignas(16) ScatterPiece {
  const uint32_t* from;
  uint32_t* to;
};

// A block moves one tile of the pieces, as if they lay end to end. Where there
// are fewer blocks than tiles, each is larger and loops.
inline constexpr uint32_t kScatterTileAccesses = 256;

struct ScatterCall {
  uint32_t blocks = 0;
  uint32_t access_words = 0;    // 1 or 4.
  uint32_t piece_accesses = 0;  // The last piece may have fewer.
  uint64_t accesses = 0;
  const ScatterPiece* pieces = nullptr;
};

struct ChaseCall {
  const uint32_t* chain = nullptr;
  uint32_t* node = nullptr;  // Where to start, and where it stopped.
  int64_t loads = 0;
};

inline constexpr uint32_t kMostTimedLoads = 1 << 14;

// Ticks of a clock whose rate is unknown.
struct TimedChaseCall {
  ChaseCall chase;
  // That of load n is at n % kMostTimedLoads. The first load's is too short.
  uint32_t* load_ticks = nullptr;
  Atomic64* all_ticks = nullptr;
};

// Every thread makes the same number of multiplications and additions.
struct ComputeCall {
  uint32_t blocks = 0;
  float factor = 0;       // Below 1. The compiler must not know it.
  float* sink = nullptr;  // Written if a sum is negative, which none is.
};

// One half of a ping-pong. Lap n stores FlagValue(n) at word FlagWord(n).
struct FlagTask {
  uint32_t* mine = nullptr;
  const uint32_t* theirs = nullptr;
  const uint32_t* source = nullptr;  // If set, it is read before each store.
  uint64_t area_bytes = 0;
  uint32_t stride_bytes = 0;
  uint32_t laps = 0;    // In one repeat.
  bool serves = false;  // It stores first and then waits.
};

constexpr uint32_t FlagValue(uint64_t lap) {
  return static_cast<uint32_t>(lap % (1U << 30));  // Never kPoison.
}

constexpr uint64_t FlagWord(const FlagTask& task, uint64_t lap) {
  return task.stride_bytes == 0
             ? 0
             : lap * task.stride_bytes % task.area_bytes / kWordBytes;
}

// One block for each task, so that all of a GPU's halves run at once.
struct FlagCall {
  uint32_t blocks = 0;
  const FlagTask* tasks = nullptr;
  uint64_t first_repeat = 0;
  int64_t repeats = 0;
  int64_t spin_limit = 0;
  Atomic64* stamps = nullptr;  // As in FusedMoveCall.
  WaitReport* report = nullptr;
};

struct EmptyCall {
  uint32_t blocks = 0;
  uint32_t block_size = 0;
};

// The blocks meet at a barrier, and each then reads the clock `reads` times.
struct ClockCall {
  uint32_t blocks = 0;
  int64_t reads = 0;
  int64_t spin_limit = 0;
  uint32_t* arrivals = nullptr;  // Grows by `blocks` with each launch.
  uint32_t arrivals_due = 0;
  Atomic64* stamps = nullptr;  // Each block's first and last reading.
  WaitReport* report = nullptr;
};

// In host memory. Each field holds the ticket of the last gate that it was set
// for.
struct Gate {
  uint32_t arrived;  // By the kernel, when it starts waiting.
  uint32_t expired;  // By the kernel, if it gives up.
  uint32_t open;     // By the host.
};

// Holds a stream until the host opens the gate, or for `polls` polls. Counting
// polls needs no clock, whose rate some GPUs do not report.
struct GateCall {
  Gate* gate = nullptr;
  uint32_t ticket = 0;
  int64_t polls = 0;
};

struct FillCall {
  uint32_t* words = nullptr;
  uint64_t count = 0;
  Content content;
};

// Lowers *first_wrong to the index of each word that differs from `content`.
struct CompareCall {
  const uint32_t* words = nullptr;
  uint64_t count = 0;
  Content content;
  Atomic64* first_wrong = nullptr;
};

// Adds the first `count` words of `content` to *sum.
struct ChecksumCall {
  uint64_t count = 0;
  Content content;
  uint32_t* sum = nullptr;
};

using KernelCall =
    std::variant<MoveCall, FusedMoveCall, BulkCall, ChaseCall, FlagCall,
                 EmptyCall, ClockCall, GateCall, FillCall, CompareCall,
                 ChecksumCall, ScatterCall, TimedChaseCall, ComputeCall>;

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_KERNEL_CALLS_H_
