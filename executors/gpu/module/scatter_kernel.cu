// Copies many pieces, by a table of their addresses.

#include "executors/gpu/module/launch.h"

namespace xbench {
namespace {

// Tiles take no notice of where pieces end, so that small and large pieces keep
// the same number of loads in flight.
template <typename Access, unsigned kThreads, unsigned kUnroll>
__device__ void MoveTile(const ScatterCall& call, uint64_t first) {
  const ScatterPiece* pieces = call.pieces + first / call.piece_accesses;
  const auto start = static_cast<uint32_t>(first % call.piece_accesses);
  const uint64_t left = call.accesses - first;
  Access values[kUnroll] = {};
  Access* to[kUnroll] = {};
#pragma unroll
  for (unsigned u = 0; u < kUnroll; ++u) {
    const uint32_t at = u * kThreads + threadIdx.x;
    if (at >= left) continue;
    const ScatterPiece piece = pieces[(start + at) / call.piece_accesses];
    const uint32_t within = (start + at) % call.piece_accesses;
    values[u] = reinterpret_cast<const Access*>(piece.from)[within];
    to[u] = reinterpret_cast<Access*>(piece.to) + within;
  }
#pragma unroll
  for (unsigned u = 0; u < kUnroll; ++u) {
    if (to[u] != nullptr) *to[u] = values[u];
  }
}

template <typename Access, unsigned kThreads, unsigned kUnroll>
__global__ __launch_bounds__(kThreads) void Scatter(const ScatterCall call) {
  constexpr uint64_t kTile = uint64_t{kThreads} * kUnroll;
  for (uint64_t first = blockIdx.x * kTile; first < call.accesses;
       first += gridDim.x * kTile) {
    MoveTile<Access, kThreads, kUnroll>(call, first);
  }
}

template <typename Access>
void LaunchOf(const ScatterCall& call, vendor::Stream stream) {
  constexpr unsigned kShort = kScatterTileAccesses / 2;
  constexpr unsigned kLong = 1024;
  if (uint64_t{call.blocks} * kScatterTileAccesses >= call.accesses) {
    Scatter<Access, kShort, 2><<<call.blocks, kShort, 0, stream>>>(call);
  } else {
    Scatter<Access, kLong, 4><<<call.blocks, kLong, 0, stream>>>(call);
  }
}

}  // namespace

void Launch(const ScatterCall& call, vendor::Stream stream) {
  if (call.access_words == 4) return LaunchOf<uint4>(call, stream);
  LaunchOf<uint32_t>(call, stream);
}

}  // namespace xbench
