#include "executors/gpu/copy_route.h"

#include <algorithm>

#include "executors/executor.h"
#include "executors/gpu/gpu_traffic.h"

namespace xbench {
namespace {

const Gpu& ExecutingGpu(const Topology& topology, const Transfer& transfer) {
  return topology.Rank(transfer.rank).gpus[transfer.device];
}

bool IsOwn(const Topology& topology, const Transfer& transfer, Place place) {
  const Topology& machine = topology.Rank(transfer.rank);
  return place.OnGpu() && place.rank == transfer.rank &&
         machine.PhysicalGpu(place.index) ==
             machine.PhysicalGpu(transfer.device);
}

bool CountsAsHost(const Gpu& gpu, Place place) {
  return place.OnHost() || (place.kind == MemoryKind::kManaged &&
                            gpu.copy_habits.managed_is_host);
}

bool CopiedByCpu(const Gpu& gpu, const Transfer& transfer) {
  return CountsAsHost(gpu, transfer.sources[0]) &&
         std::ranges::any_of(transfer.destinations,
                             [&](Place to) { return CountsAsHost(gpu, to); });
}

// Whether a stream copies to `to` with a kernel.
bool StreamUsesKernel(const Topology& topology, const Transfer& transfer,
                      Place to, const GpuOptions& options) {
  const CopyHabits& habits = ExecutingGpu(topology, transfer).copy_habits;
  const bool batch = RowOf(transfer.engine).batched;
  const uint64_t bytes =
      transfer.piece_bytes > 0
          ? transfer.piece_bytes
          : transfer.bytes / (batch ? transfer.sub_executors : 1);
  if (bytes <= habits.kernel_bytes) return true;
  const CopyEnds ends = EndsOf(topology, transfer, to);
  if (ends == CopyEnds::kFromHost || ends == CopyEnds::kToHost) return false;
  const int from_rank = transfer.sources[0].rank;
  if (from_rank == to.rank) {
    if (ends != CopyEnds::kLocal) return bytes <= habits.peer_kernel_bytes;
  } else if (options.sharing == GpuSharing::kIpc ||
             (options.sharing == GpuSharing::kAuto &&
              OnOneHost(topology, from_rank, to.rank))) {
    return false;  // Any other mapping counts as the executor's own memory.
  }
  return batch ? habits.local_batch_kernel : habits.local_kernel;
}

}  // namespace

CopyEnds EndsOf(const Topology& topology, const Transfer& transfer, Place to) {
  const Place from = transfer.sources[0];
  if (from.OnHost()) return CopyEnds::kFromHost;
  if (to.OnHost()) return CopyEnds::kToHost;
  if (!IsOwn(topology, transfer, from)) return CopyEnds::kFromPeer;
  return IsOwn(topology, transfer, to) ? CopyEnds::kLocal : CopyEnds::kToPeer;
}

bool StreamUsesOtherEngine(const Topology& topology, const Transfer& transfer) {
  const Gpu& gpu = ExecutingGpu(topology, transfer);
  const CopyHabits::End habit = gpu.copy_habits.peer_engine;
  // A staged copy takes an engine at each end.
  if (habit == CopyHabits::End::kQueued || IsStagedCopy(topology, transfer)) {
    return false;
  }
  const Place from = transfer.sources[0];
  return std::ranges::any_of(transfer.destinations, [&](Place to) {
    if (from.rank != to.rank) return false;  // Mapped into the executor.
    const bool from_host = CountsAsHost(gpu, from);
    const bool to_host = CountsAsHost(gpu, to);
    if (from_host && to_host) return false;
    const bool by_source =
        to_host || (!from_host && habit == CopyHabits::End::kSource);
    return !IsOwn(topology, transfer, by_source ? from : to);
  });
}

bool IsDirectCopy(const Topology& topology, const Transfer& transfer,
                  const GpuOptions& options) {
  return transfer.engine == Engine::kDma &&
         (options.hsa_dma || transfer.sub_index >= 0 ||
          StreamUsesOtherEngine(topology, transfer));
}

bool BlocksHost(const Topology& topology, const Transfer& transfer,
                const GpuOptions& options) {
  return IsDirectCopy(topology, transfer, options) ||
         IsStagedCopy(topology, transfer) ||
         CopiedByCpu(ExecutingGpu(topology, transfer), transfer) ||
         std::ranges::count(PlacesOf(transfer), MemoryKind::kPageable,
                            &Place::kind) > 0;
}

bool BypassesCopyEngines(const Topology& topology, const Transfer& transfer,
                         const GpuOptions& options) {
  const Gpu& gpu = ExecutingGpu(topology, transfer);
  if (gpu.copy_habits.engines_off || CopiedByCpu(gpu, transfer)) return true;
  const bool direct = IsDirectCopy(topology, transfer, options);
  return std::ranges::any_of(transfer.destinations, [&](Place to) {
    const CopyEnds ends = EndsOf(topology, transfer, to);
    if (gpu.copy_habits.peer_engines_off &&
        (ends == CopyEnds::kToPeer || ends == CopyEnds::kFromPeer)) {
      return true;
    }
    // HSA keeps a local copy from its kernel only if it is given an engine.
    return direct ? ends == CopyEnds::kLocal && !gpu.features.engine_choice
                  : StreamUsesKernel(topology, transfer, to, options);
  });
}

}  // namespace xbench
