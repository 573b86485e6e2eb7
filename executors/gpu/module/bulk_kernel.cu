// An asynchronous copy through shared memory. The first thread of each warp
// keeps kBulkStages chunks in flight; no data passes through registers.

#include "executors/gpu/module/launch.h"

namespace xbench {
namespace {

template <typename Bulk>
__device__ void RunPipeline(const BulkCall& call, char* shared) {
  if constexpr (Bulk::kAvailable) {
    const uint32_t warps = blockDim.x / vendor::WaveSize();
    const uint32_t warp = threadIdx.x / vendor::WaveSize();
    const uint32_t chunk = call.chunk_bytes;
    char* slots = shared + warp * kBulkStages * chunk;
    uint64_t* barriers =
        reinterpret_cast<uint64_t*>(shared + warps * kBulkStages * chunk) +
        warp * kBulkStages;
    for (int i = 0; i < kBulkStages; ++i) Bulk::Prepare(barriers + i);

    const auto* from = reinterpret_cast<const char*>(call.source);
    auto* to = reinterpret_cast<char*>(call.destination);
    const uint64_t step = uint64_t{gridDim.x} * warps * chunk;
    const uint64_t first = (uint64_t{blockIdx.x} * warps + warp) * chunk;
    const auto bytes_at = [&](uint64_t at) {
      const uint64_t left = call.body_bytes - at;
      return left < chunk ? static_cast<uint32_t>(left) : chunk;
    };
    uint64_t fetch_at = first;
    uint32_t fetch_slot = 0;
    const auto fetch = [&] {
      if (fetch_at >= call.body_bytes) return;
      Bulk::Fetch(slots + fetch_slot * chunk, from + fetch_at,
                  bytes_at(fetch_at), barriers + fetch_slot);
      fetch_at += step;
      fetch_slot = fetch_slot + 1 == kBulkStages ? 0 : fetch_slot + 1;
    };
    // One slot stays free, for the chunk that is still being sent.
    for (int i = 1; i < kBulkStages; ++i) fetch();
    uint32_t slot = 0;
    uint32_t phase = 0;
    for (uint64_t at = first; at < call.body_bytes; at += step) {
      for (int64_t polls = 0; !Bulk::Fetched(barriers + slot, phase);) {
        if (++polls < call.spin_limit) continue;
        Report(call.report, WaitReport::kBulkLoadStalled, at / chunk);
        Bulk::Drain();
        return;
      }
      Bulk::Send(to + at, slots + slot * chunk, bytes_at(at));
      fetch();
      if (++slot == kBulkStages) {
        slot = 0;
        phase ^= 1;
      }
    }
    Bulk::Drain();
  }
}

__global__ __launch_bounds__(1024, 1) void BulkCopy(const BulkCall call) {
  extern __shared__ __attribute__((aligned(128))) char shared[];
  if (blockIdx.x == 0) {
    const uint64_t body_words = call.body_bytes / kWordBytes;
    for (uint64_t i = threadIdx.x; i < call.head_words + call.tail_words;
         i += blockDim.x) {
      const auto at = static_cast<int64_t>(
          (i < call.head_words ? 0 : body_words) + i - call.head_words);
      call.destination[at] = call.source[at];
    }
  }
  if (threadIdx.x % vendor::WaveSize() == 0) {
    RunPipeline<vendor::Bulk>(call, shared);
  }
}

}  // namespace

void Launch(const BulkCall& call, vendor::Stream stream) {
  constexpr uint32_t kWarpSize = 32;
  const size_t shared_bytes = (call.chunk_bytes + sizeof(uint64_t)) *
                              kBulkStages * (call.block_size / kWarpSize);
  vendor::AllowSharedBytes(reinterpret_cast<const void*>(BulkCopy),
                           static_cast<int>(shared_bytes));
  BulkCopy<<<call.blocks, call.block_size, shared_bytes, stream>>>(call);
}

}  // namespace xbench
