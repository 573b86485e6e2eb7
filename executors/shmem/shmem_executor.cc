#include "executors/shmem/shmem_executor.h"

#include <fmt/core.h>

#include <algorithm>

#include "executors/host/comm_library.h"
#include "executors/memory/space.h"
#include "executors/shmem/connection.h"
#include "executors/shmem/protocol.h"

namespace xbench {
namespace {

constexpr int kMostShmemBlocks = 1 << 20;

Refusal WhyNotTheseEnds(const Topology& topology, const Transfer& transfer) {
  if (transfer.sources.size() != 1 || transfer.destinations.size() != 1) {
    return "NVSHMEM copies one source to one destination; name both";
  }
  for (const Place place : PlacesOf(transfer)) {
    if (place.kind != MemoryKind::kDevice) {
      return "NVSHMEM's heap is ordinary device memory; use G";
    }
    if (topology.Rank(place.rank).gpus[place.index].vendor != Vendor::kNvidia) {
      return "NVSHMEM runs only on NVIDIA's GPUs";
    }
    if (Refusal why = WhyNoLibrary(topology, place.rank, kNvshmem)) return why;
  }
  const Place by = RowOf(transfer.engine).pulls ? transfer.destinations[0]
                                                : transfer.sources[0];
  if (by.index != transfer.device || by.rank != transfer.rank) {
    return "the source's GPU executes a put, and the destination's a get";
  }
  if (transfer.sub_index >= 0) return "NVSHMEM has no sub-index; drop it";
  return std::nullopt;
}

Refusal WhyNotThisWay(const Transfer& transfer, const RunOptions& options) {
  const EngineRow& row = RowOf(transfer.engine);
  if (transfer.pace == Pace::kRoundTrip) {
    if (row.pulls || row.message_bytes > 0) {
      return "only a plain put makes a round trip; drop a modifier";
    }
    if (transfer.sub_executors != 1) return "a round trip takes one block";
    if (options.fill != FillStyle()) {
      return "a round trip has new data for every lap; drop --fill-pattern and "
             "--fill-compress";
    }
  } else if (transfer.pace != Pace::kQueued) {
    return "NVSHMEM's transfers run back to back or as round trips; drop the "
           "pace";
  }
  if (row.message_bytes > 0 &&
      (transfer.bytes | options.byte_offset) % row.message_bytes != 0) {
    return fmt::format(
        "its messages are of {0} bytes, so the size and --byte-offset must be "
        "multiples of {0}",
        row.message_bytes);
  }
  if (transfer.sub_executors > kMostShmemBlocks) {
    return fmt::format("it takes at most {} blocks", kMostShmemBlocks);
  }
  return std::nullopt;
}

bool OnOneGpu(const Topology& topology, const Transfer& transfer) {
  return GpuIdentity(topology, transfer.sources[0]) ==
         GpuIdentity(topology, transfer.destinations[0]);
}

// The path is the library's choice, so a transfer has no ceiling.
class ShmemExecutor : public Executor {
 public:
  Refusal WhyNot(const Topology& topology, const Transfer& transfer,
                 const RunOptions& options) const override {
    if (Refusal why = WhyNotTheseEnds(topology, transfer)) return why;
    if (Refusal why = WhyNotThisWay(transfer, options)) return why;
    const int from = transfer.sources[0].rank;
    const int to = transfer.destinations[0].rank;
    const std::string& pod = topology.Rank(from).pod;
    if (options.shmem_transport == ShmemTransport::kPeer &&
        !OnOneHost(topology, from, to) && !OnOneGpu(topology, transfer) &&
        (pod.empty() || pod != topology.Rank(to).pod)) {
      return "peer access does not reach another host outside the pod; choose "
             "another --shmem-transport";
    }
    return std::nullopt;
  }

  int DefaultSubExecutors(const Topology& topology, const Transfer& transfer,
                          const RunOptions& /*options*/) const override {
    if (IsLatency(transfer)) return 1;
    const int units = std::max(
        1, topology.Rank(transfer.rank).gpus[transfer.device].compute_units);
    if (RowOf(transfer.engine).message_bytes > 0) return units;
    // A block for each piece is faster than fewer blocks that loop.
    return static_cast<int>(std::clamp<uint64_t>(
        transfer.bytes / kShmemPieceBytes, 1, kMostShmemBlocks));
  }

  std::vector<int> DevicesOn(const Topology& machine) const override {
    return SpaceOf(MemoryKind::kDevice).PlacesOn(machine);
  }

  // Between two GPUs, the data crosses their link whatever its size.
  Cache CacheOf(const Topology& topology,
                const Transfer& transfer) const override {
    const Topology& machine = topology.Rank(transfer.rank);
    if (WhyNotTheseEnds(topology, transfer) || !OnOneGpu(topology, transfer))
      return {};
    return {machine.PhysicalGpu(transfer.device),
            machine.gpus[transfer.device].cache_bytes};
  }

  std::set<Mark> MarksOf(const Topology& topology,
                         const Transfer& transfer) const override {
    if (OnOneGpu(topology, transfer)) return {Mark::kSharedGpu};
    return {};
  }

  bool ReachesOtherRanks() const override { return true; }

  std::unique_ptr<Connection> Open(Machine& machine,
                                   const RankWork& work) const override {
    return OpenShmem(machine, work);
  }

  Jobs Prepare(Machine& /*machine*/,
               const std::vector<BoundTransfer>& /*transfers*/,
               const RunOptions& /*options*/) const override {
    throw Error("NVSHMEM needs its connection; run it with a Runner");
  }
};

}  // namespace

const Executor& GetShmemExecutor() {
  static const ShmemExecutor executor;
  return executor;
}

}  // namespace xbench
