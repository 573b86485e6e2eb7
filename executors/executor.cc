#include "executors/executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "executors/cluster/reach.h"
#include "executors/cpu/cpu_executor.h"
#include "executors/gpu/gpu_executor.h"
#include "executors/rdma/nic_executor.h"

namespace xbench {
namespace {

bool Offers(const GpuFeatures& features, MemoryKind kind) {
  switch (kind) {
    case MemoryKind::kCoherent:
    case MemoryKind::kNonCoherent:
      return features.host_coherence;
    case MemoryKind::kHostUncached:
      return features.uncached_host_memory;
    case MemoryKind::kFine:
      return features.fine_memory;
    case MemoryKind::kUncached:
      return features.uncached_memory;
    case MemoryKind::kManaged:
      return features.managed_memory;
    default:
      return true;
  }
}

Refusal WhyNotOnHost(const Topology& topology, Place place) {
  const NumaNode* node = topology.FindNode(place.index);
  if (node == nullptr) {
    return fmt::format(
        "there is no NUMA node {}; `xbench_suite topology` lists the nodes",
        place.index);
  }
  if (!node->HasHostMemory()) {
    return fmt::format(
        "NUMA node {} has no host memory that this process may use; choose "
        "another node",
        place.index);
  }
  const auto offers = [&](const Gpu& gpu) {
    return Offers(gpu.features, place.kind);
  };
  if (!Offers({}, place.kind) && std::ranges::none_of(topology.gpus, offers)) {
    return fmt::format(
        "{} host memory needs an AMD GPU whose runtime offers it; use pinned "
        "or pageable memory",
        ToString(place.kind));
  }
  return std::nullopt;
}

// NaN + NaN has other bits on a GPU than on a CPU.
bool TileHoldsNan(const FillStyle& fill) {
  for (int index = 0; index < fill.tile_bytes; ++index) {
    if (std::isnan(std::bit_cast<float>(SourceWord(fill, 0, index)))) {
      return true;
    }
  }
  return false;
}

Refusal WhyNotThisShape(const Transfer& transfer, const RunOptions& options) {
  constexpr uint64_t kChainNodeBytes = kChainNodeWords * kWordBytes;
  const size_t sources = transfer.sources.size();
  const size_t destinations = transfer.destinations.size();
  if (std::max(sources, destinations) > kMaxBuffers) {
    return fmt::format(
        "a transfer has at most {0} sources and {0} destinations", kMaxBuffers);
  }
  if (MovesData(transfer.engine) && sources + destinations == 0) {
    return "a transfer needs a source or a destination";
  }
  if (sources + destinations > 0 &&
      (transfer.bytes == 0 || transfer.bytes % kWordBytes != 0)) {
    return fmt::format("the size must be a positive multiple of 4, not {}",
                       transfer.bytes);
  }
  if (transfer.sub_executors < 1 || transfer.laps < 1) {
    return "the counts of sub-executors and laps must be at least 1";
  }
  if (IsChase(transfer.engine)) {
    if (sources != 1 || destinations != 0) {
      return "a pointer chase has one source and no destination";
    }
    if (transfer.bytes < 2 * kChainNodeBytes ||
        transfer.bytes / kChainNodeBytes > UINT32_MAX) {
      return "a pointer chase needs a size from 256 bytes to below 512G";
    }
  }
  if (sources > 1 && TileHoldsNan(options.fill)) {
    return "this fill pattern holds a NaN, so its sums cannot be validated; "
           "choose another pattern";
  }
  return std::nullopt;
}

}  // namespace

const Executor& ExecutorFor(DeviceKind kind) {
  if (kind == DeviceKind::kNic) return GetNicExecutor();
  return kind == DeviceKind::kCpu ? GetCpuExecutor() : GetGpuExecutor();
}

Refusal WhyNot(const Topology& topology, Place place) {
  if (Refusal why = WhyNoRank(topology, place.rank)) return why;
  const Topology& machine = topology.Rank(place.rank);
  if (place.OnHost()) return WhyNotOnHost(machine, place);
  const Gpu* gpu = machine.FindGpu(place.index);
  if (gpu == nullptr) {
    return fmt::format(
        "there is no {}gpu{}; `xbench_suite topology` lists the GPUs",
        RankPrefix(place.rank), place.index);
  }
  if (!Offers(gpu->features, place.kind)) {
    return fmt::format(
        "this {} GPU's runtime has no {} memory; use ordinary device memory",
        ToString(gpu->vendor), ToString(place.kind));
  }
  return std::nullopt;
}

Refusal WhyNot(const Topology& topology, const Transfer& transfer,
               const RunOptions& options) {
  if (Refusal why = WhyNotThisShape(transfer, options)) return why;
  for (const Place place : PlacesOf(transfer)) {
    if (Refusal why = WhyNot(topology, place)) return why;
  }
  if (Refusal why = WhyNoRank(topology, transfer.rank)) return why;
  const DeviceKind kind = KindOf(transfer.engine);
  const Executor& executor = ExecutorFor(kind);
  if (kind == DeviceKind::kNic)
    return executor.WhyNot(topology, transfer, options);
  if (Refusal why = WhyNotReach(topology, transfer, options)) return why;
  return executor.WhyNot(topology.Rank(transfer.rank), transfer, options);
}

Refusal WhyNot(const Topology& topology, const Workload& workload) {
  const std::vector<Transfer>& transfers = workload.transfers;
  if (transfers.empty()) return "there are no transfers to run";
  for (size_t i = 0; i < transfers.size(); ++i) {
    const Transfer& transfer = transfers[i];
    if (Refusal why = WhyNot(topology, transfer, workload.options)) return why;
    if ((transfer.pace == Pace::kOverlapped) !=
        (transfers[0].pace == Pace::kOverlapped)) {
      return "either all concurrent transfers are overlapped, or none is";
    }
    if (transfer.pace == Pace::kOverlapped && IsLatency(transfer)) {
      return "only transfers that move data can be overlapped";
    }
    if (!IsPingPong(transfer.engine)) continue;
    const size_t other = transfer.engine == Engine::kGfxPing ? i + 1 : i - 1;
    if (other >= transfers.size() || !IsPingPong(transfers[other].engine) ||
        transfers[other].engine == transfer.engine ||
        transfers[other].laps != transfer.laps ||
        transfers[other].bytes != transfer.bytes) {
      return "a ping must be followed by a pong of the same size and laps";
    }
    if (transfers[other].rank != transfer.rank) {
      return "both halves of a ping-pong must be on one rank";
    }
    Transfer watching = transfer;  // It polls the other half's flag.
    watching.destinations = transfers[other].destinations;
    if (Refusal why = WhyNot(topology, watching, workload.options)) return why;
  }
  return std::nullopt;
}

int DefaultSubExecutors(const Topology& topology, Transfer transfer,
                        const RunOptions& options) {
  transfer.sub_executors = 1;
  if (!HasSubExecutors(transfer.engine) ||
      WhyNot(topology, transfer, options)) {
    return 1;
  }
  return ExecutorFor(KindOf(transfer.engine))
      .DefaultSubExecutors(topology.Rank(transfer.rank), transfer, options);
}

bool HasSubExecutors(Engine engine) {
  return engine != Engine::kDma && !IsChase(engine) && !IsPingPong(engine);
}

}  // namespace xbench
