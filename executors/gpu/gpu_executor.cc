#include "executors/gpu/gpu_executor.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "executors/gpu/copy_route.h"
#include "executors/gpu/gpu_rules.h"
#include "executors/gpu/gpu_traffic.h"
#include "executors/gpu/kernel_plan.h"
#include "executors/gpu/lanes/gpu_jobs.h"
#include "executors/gpu/lanes/lane.h"
#include "executors/gpu/lanes/lane_plan.h"
#include "executors/gpu/sharing.h"
#include "executors/host/machine.h"

namespace xbench {
namespace {

using Lanes = std::vector<std::unique_ptr<Lane>>;

// The transfers of each lane.
std::vector<std::vector<BoundTransfer>> BoundLanes(
    const Topology& topology, const std::vector<BoundTransfer>& transfers,
    const GpuOptions& options) {
  std::vector<Transfer> plain;
  plain.reserve(transfers.size());
  for (const BoundTransfer& bound : transfers) plain.push_back(bound.transfer);
  std::vector<std::vector<BoundTransfer>> groups;
  for (const auto& lane : GroupIntoLanes(topology, plain, options)) {
    std::vector<BoundTransfer>& group = groups.emplace_back();
    for (const size_t index : lane) group.push_back(transfers[index]);
  }
  return groups;
}

std::unique_ptr<Lane> MakeLane(Machine& machine,
                               const std::vector<BoundTransfer>& group,
                               const std::vector<BoundTransfer>& all,
                               const RunOptions& options) {
  switch (group[0].transfer.engine) {
    case Engine::kGfx:
      return MakeMoveLane(machine, group, options);
    case Engine::kGfxBulk:
      return MakeBulkLane(machine, group[0], options);
    case Engine::kDma:
    case Engine::kDmaBatch:
      return MakeCopyLane(machine, group[0], options);
    case Engine::kGfxScatter:
    case Engine::kDmaScatter:
    case Engine::kDmaBatchScatter:
      return MakeScatterLane(machine, group[0], options);
    case Engine::kGfxPing:
    case Engine::kGfxPong: {
      std::vector<BoundTransfer> others;
      for (const BoundTransfer& half : group) {
        const int step = half.transfer.engine == Engine::kGfxPing ? 1 : -1;
        others.push_back(*std::ranges::find(all, half.position + step,
                                            &BoundTransfer::position));
      }
      return MakeFlagLane(machine, group, others, options);
    }
    default:
      return MakeProbeLane(machine, group[0], options);
  }
}

bool CanGate(const Lanes& lanes, bool overlapped, const RunOptions& options) {
  constexpr int64_t kOverlappedFactor = 8;  // Their samples have several legs.
  int64_t commands = 0;
  for (const auto& lane : lanes) {
    if (lane->Blocks()) return false;
    commands += lane->CommandsPerRepeat();
  }
  commands *= std::max<int64_t>(1, options.sub_iterations) *
              (overlapped ? kOverlappedFactor : 1);
  return options.gpu.events && commands <= kMaxGatedCommands &&
         lanes[0]->context().GateWorks();
}

class GpuExecutor : public Executor {
 public:
  Refusal WhyNot(const Topology& topology, const Transfer& transfer,
                 const RunOptions& options) const override {
    if (Refusal why = WhyNotMapped(topology, transfer, options.gpu)) return why;
    return WhyNotOnGpu(topology.Rank(transfer.rank), transfer, options);
  }

  std::vector<int> DevicesOn(const Topology& machine) const override {
    return SpaceOf(MemoryKind::kDevice).PlacesOn(machine);
  }

  Refusal WhyNotTogether(const Topology& topology, const Workload& workload,
                         size_t position) const override {
    const Engine engine = workload.transfers[position].engine;
    if (engine == Engine::kGfx) {
      return WhyNotInOneLaunch(topology, workload, position);
    }
    if (!IsPingPong(engine)) return std::nullopt;
    return WhyNotAPingPong(topology, workload, position);
  }

  void AddTraffic(const Transfer& transfer, Traffic& traffic) const override {
    AddGpuTraffic(transfer, traffic);
  }

  Cache CacheOf(const Topology& topology,
                const Transfer& transfer) const override {
    const Topology& machine = topology.Rank(transfer.rank);
    const Gpu* gpu = machine.FindGpu(transfer.device);
    if (gpu == nullptr) return {};
    return {machine.PhysicalGpu(transfer.device), gpu->cache_bytes};
  }

  std::set<Mark> MarksOf(const Topology& topology,
                         const Transfer& transfer) const override {
    if (IsStagedCopy(topology, transfer)) return {Mark::kStagedThroughHost};
    return {};
  }

  std::set<Mark> MarksTogether(const Topology& topology,
                               const std::vector<Transfer>& transfers,
                               const RunOptions& options) const override {
    std::set<Mark> marks;
    std::map<int, std::vector<Transfer>> by_rank;
    for (const Transfer& transfer : transfers) {
      by_rank[transfer.rank].push_back(transfer);
      if (RowOf(transfer.engine).copy_engine &&
          BypassesCopyEngines(topology, transfer, options.gpu)) {
        marks.insert(Mark::kNoCopyEngine);
      }
    }
    for (const auto& [rank, own] : by_rank) {
      if (LanesShareQueues(topology.Rank(rank), own, options.gpu)) {
        marks.insert(Mark::kSharedQueues);
      }
    }
    return marks;
  }

  bool HasDeviceClock(const Transfer& transfer) const override {
    return transfer.pace != Pace::kRoundTrip &&
           !RowOf(transfer.engine).scatters;
  }

  bool ReachesOtherRanks() const override { return true; }

  void WriteNotes(const Topology& topology,
                  std::map<int, RankWork>& ranks) const override {
    WriteSharingNotes(topology, ranks);
  }

  std::unique_ptr<Connection> Open(Machine& machine,
                                   const RankWork& work) const override {
    return OpenSharing(*this, machine, work);
  }

  int DefaultSubExecutors(const Topology& topology, const Transfer& transfer,
                          const RunOptions& options) const override {
    constexpr uint64_t kPieces = 8;
    // So many on each unit that the last, half-empty wave of them matters
    // little.
    constexpr int kComputeBlocksEach = 128;
    const Topology& machine = topology.Rank(transfer.rank);
    switch (transfer.engine) {
      case Engine::kGfx:
      case Engine::kGfxBulk:
        return DefaultBlocks(machine, transfer, options.gpu);
      case Engine::kDmaBatch:
        return static_cast<int>(std::clamp<uint64_t>(
            transfer.bytes / options.block_bytes, 1, kPieces));
      case Engine::kGfxScatter:
        return DefaultScatterBlocks(transfer, options);
      case Engine::kGfxCompute:
        return kComputeBlocksEach *
               std::max(1, machine.gpus[transfer.device].compute_units);
      case Engine::kGfxClock:
        return std::max(1, machine.gpus[transfer.device].compute_units);
      default:
        return 1;
    }
  }

  Jobs Prepare(Machine& machine, const std::vector<BoundTransfer>& transfers,
               const RunOptions& options) const override {
    const Topology& topology = machine.topology();
    // Scatters stay apart, or the others would lose the GPU's clock too.
    std::map<std::tuple<int, Pace, bool>, Lanes> by_gpu;
    for (const std::vector<BoundTransfer>& group :
         BoundLanes(topology, transfers, options.gpu)) {
      const Transfer& transfer = group[0].transfer;
      by_gpu[{topology.PhysicalGpu(transfer.device), transfer.pace,
              RowOf(transfer.engine).scatters}]
          .push_back(MakeLane(machine, group, transfers, options));
    }
    Jobs jobs;
    for (auto& [key, lanes] : by_gpu) {
      const auto [gpu, pace, scatters] = key;
      const std::optional<int> near = topology.gpus[gpu].numa_node;
      const std::vector<int> cpus =
          near ? topology.FindNode(*near)->cpus : std::vector<int>();
      if (pace == Pace::kBackground) {
        for (auto& lane : lanes) {
          jobs.push_back(
              MakeLoadJob(std::move(lane), cpus, options.gpu.events));
        }
      } else if (pace != Pace::kRoundTrip &&
                 CanGate(lanes, pace == Pace::kOverlapped, options)) {
        jobs.push_back(MakeGatedJob(std::move(lanes)));
      } else {
        jobs.push_back(
            MakeHostTimedJob(std::move(lanes), cpus, pace == Pace::kRoundTrip));
      }
    }
    return jobs;
  }
};

}  // namespace

const Executor& GetGpuExecutor() {
  static const GpuExecutor executor;
  return executor;
}

}  // namespace xbench
