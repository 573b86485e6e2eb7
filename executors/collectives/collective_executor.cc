#include "executors/collectives/collective_executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "executors/collective.h"
#include "executors/collectives/connection.h"
#include "executors/host/comm_library.h"
#include "executors/memory/space.h"

namespace xbench {
namespace {

Vendor VendorOfMember(const Topology& topology, const Transfer& member) {
  return topology.Rank(member.rank).gpus[member.device].vendor;
}

// Some of `members` may be refused later for their own faults.
Refusal WhyNotACommunicator(const Topology& topology,
                            const std::vector<const Transfer*>& members) {
  const Transfer& first = *members[0];
  if (members.size() == 1) {
    return "a communicator of one GPU is only a memcpy; give it two or more";
  }
  for (const Transfer* each : members) {
    if (each->engine != first.engine || each->bytes != first.bytes) {
      return "the members of a communicator must run one collective at one "
             "size; number separate ones, as in L0.1 and L2.2";
    }
    if (VendorOfMember(topology, *each) != VendorOfMember(topology, first)) {
      return "GPUs of two vendors cannot share a communicator; choose one "
             "vendor's with --gpu-indices";
    }
  }
  if (HasPieces(RowOf(first.engine).collective.value()) &&
      first.bytes % (kWordBytes * members.size()) != 0) {
    return fmt::format(
        "{} cuts its buffer into {} pieces, so its size must be a multiple of "
        "{}",
        RowOf(first.engine).name, members.size(), kWordBytes * members.size());
  }
  return std::nullopt;
}

// A collective's path is the library's choice, and a switch may do the sums. So
// it has no ceiling, and `check` holds it against the links that were measured.
class CollectiveExecutor : public Executor {
 public:
  Refusal WhyNot(const Topology& topology, const Transfer& transfer,
                 const RunOptions& options) const override {
    if (transfer.sources.size() != 1 || transfer.destinations.size() != 1 ||
        transfer.sources[0].index != transfer.device ||
        transfer.destinations[0].index != transfer.device) {
      return "a member of a collective has one source and one destination, "
             "both on its own GPU, as in (G1->L1@allreduce->G1)";
    }
    if (transfer.pace != Pace::kQueued) {
      return "a collective runs back to back; drop its pace";
    }
    if (options.fill != FillStyle()) {
      return "a collective has inputs of its own, whose sums are exact; drop "
             "--fill-pattern and --fill-compress";
    }
    return WhyNoLibrary(
        topology, transfer.rank,
        CollectiveLibraryOf(VendorOfMember(topology, transfer)));
  }

  // The last member answers for all, so each of them can run by itself.
  Refusal WhyNotTogether(const Topology& topology, const Workload& workload,
                         size_t position) const override {
    const std::vector<Transfer>& all = workload.transfers;
    if (std::any_of(all.begin() + static_cast<ptrdiff_t>(position) + 1,
                    all.end(), IsCollective)) {
      return std::nullopt;
    }
    std::map<int, std::vector<const Transfer*>> groups;
    std::set<std::pair<int, int>> gpus;
    for (const Transfer& each : all) {
      if (!IsCollective(each)) continue;
      groups[each.sub_index].push_back(&each);
      const int gpu = topology.Rank(each.rank).PhysicalGpu(each.device);
      if (!gpus.emplace(each.rank, gpu).second) {
        return fmt::format(
            "{}gpu{} is a member twice, if only as an alias, which the library "
            "does not allow in one process; start several ranks instead",
            RankPrefix(each.rank), gpu);
      }
    }
    for (const auto& [group, members] : groups) {
      if (Refusal why = WhyNotACommunicator(topology, members)) return why;
    }
    return std::nullopt;
  }

  int DefaultSubExecutors(const Topology& /*topology*/,
                          const Transfer& /*transfer*/,
                          const RunOptions& /*options*/) const override {
    return 1;
  }

  std::vector<int> DevicesOn(const Topology& machine) const override {
    return SpaceOf(MemoryKind::kDevice).PlacesOn(machine);
  }

  std::set<Mark> MarksTogether(const Topology& topology,
                               const std::vector<Transfer>& transfers,
                               const RunOptions& /*options*/) const override {
    std::set<std::string> gpus;
    for (const Transfer& each : transfers) {
      if (!gpus.insert(GpuIdentity(topology, each.sources[0])).second) {
        return {Mark::kSharedGpu};
      }
    }
    return {};
  }

  void WriteNotes(const Topology& /*topology*/,
                  std::map<int, RankWork>& ranks) const override {
    WriteSeatNotes(ranks);
  }

  std::unique_ptr<Connection> Open(Machine& machine,
                                   const RankWork& work) const override {
    return OpenCollectives(machine, work);
  }

  Jobs Prepare(Machine& /*machine*/,
               const std::vector<BoundTransfer>& /*transfers*/,
               const RunOptions& /*options*/) const override {
    throw Error("a collective needs its connection; run it with a Runner");
  }
};

}  // namespace

const Executor& GetCollectiveExecutor() {
  static const CollectiveExecutor executor;
  return executor;
}

}  // namespace xbench
