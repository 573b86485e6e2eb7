#include "executors/cluster/reach.h"

#include <fmt/core.h>

#include <algorithm>

namespace xbench {
namespace {

Refusal WhyNotByFabric(const Topology& topology, int a, int b) {
  for (const int rank : {a, b}) {
    const std::string& why = topology.Rank(rank).no_fabric;
    if (!why.empty()) return "fabric handles do not work: " + why;
  }
  const std::string& pod = topology.Rank(a).pod;
  if (OnOneHost(topology, a, b) ||
      (!pod.empty() && pod == topology.Rank(b).pod)) {
    return std::nullopt;
  }
  return "the ranks are not in one pod; use a NIC, or --force-single-pod if "
         "NVLink or UALoE does join them";
}

Refusal WhyNotMapped(const Topology& topology, const Transfer& transfer,
                     Place place, const GpuOptions& options) {
  const Topology& own = topology.Rank(transfer.rank);
  const Gpu* gpu = own.FindGpu(transfer.device);
  if (gpu == nullptr) {
    return WhyNot(topology,
                  Place{MemoryKind::kDevice, transfer.device, transfer.rank});
  }
  if (place.kind != MemoryKind::kDevice) {
    return "of another rank's memory, a GPU reaches only ordinary device "
           "memory (G); use a NIC";
  }
  if (gpu->vendor != topology.Rank(place.rank).gpus[place.index].vendor) {
    return "GPUs of two vendors cannot share memory; use a NIC";
  }
  if (IsPingPong(transfer.engine)) {
    return "a ping-pong and its flags must be on one rank";
  }
  if (!options.xcc_table.empty() || options.hsa_dma ||
      (transfer.engine == Engine::kDma && transfer.sub_index >= 0)) {
    return "--xcc-table, --hsa-dma and a chosen copy engine apply only within "
           "a rank";
  }
  const std::optional<int> seen = GpuAsSeenBy(topology, transfer.rank, place);
  if (seen && *seen != transfer.device &&
      !own.FindLink(transfer.device, *seen)->peer_access) {
    return fmt::format("gpu{} has no peer access to gpu{}", transfer.device,
                       *seen);
  }
  if (SharingFor(topology, transfer, place, options) == GpuSharing::kFabric) {
    return WhyNotByFabric(topology, transfer.rank, place.rank);
  }
  if (OnOneHost(topology, transfer.rank, place.rank)) return std::nullopt;
  return "only fabric handles reach another host; leave --gpu-sharing at auto";
}

}  // namespace

Refusal WhyNoRank(const Topology& topology, int rank) {
  if (topology.ranks.empty()) {
    if (rank == kNoRank) return std::nullopt;
    return fmt::format(
        "there is no rank {} in a run of one process; start several with "
        "mpirun or srun",
        rank);
  }
  if (rank >= 0 && rank < std::ssize(topology.ranks)) return std::nullopt;
  return fmt::format("there is no rank {}; this run has ranks 0 to {}", rank,
                     topology.ranks.size() - 1);
}

Refusal WhyNotReach(const Topology& topology, const Transfer& transfer,
                    const RunOptions& options) {
  for (const Place place : PlacesOf(transfer)) {
    if (place.rank == transfer.rank) continue;
    if (KindOf(transfer.engine) == DeviceKind::kCpu) {
      return "CPU threads reach only their own rank's memory; use a NIC";
    }
    if (Refusal why = WhyNotMapped(topology, transfer, place, options.gpu))
      return why;
  }
  return std::nullopt;
}

bool OnOneHost(const Topology& topology, int a, int b) {
  return topology.Rank(a).host_name == topology.Rank(b).host_name;
}

GpuSharing SharingFor(const Topology& topology, const Transfer& transfer,
                      Place place, const GpuOptions& options) {
  if (options.sharing != GpuSharing::kAuto) return options.sharing;
  return OnOneHost(topology, transfer.rank, place.rank) ? GpuSharing::kIpc
                                                        : GpuSharing::kFabric;
}

std::optional<int> GpuAsSeenBy(const Topology& topology, int rank,
                               Place place) {
  if (place.rank == rank) return place.index;
  if (!OnOneHost(topology, rank, place.rank)) return std::nullopt;
  const std::vector<Gpu>& gpus = topology.Rank(rank).gpus;
  const std::string& uuid = topology.Rank(place.rank).gpus[place.index].uuid;
  const auto found = std::ranges::find(gpus, uuid, &Gpu::uuid);
  if (uuid.empty() || found == gpus.end()) return std::nullopt;
  return static_cast<int>(found - gpus.begin());
}

}  // namespace xbench
