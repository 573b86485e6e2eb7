#include "executors/cluster/cluster_site.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "executors/cluster/coordinator.h"
#include "executors/cluster/messages.h"
#include "executors/executor.h"

namespace xbench {
namespace {

// By rank.
std::map<int, RankWork> DivideAmongRanks(const Topology& topology,
                                         const Workload& workload) {
  std::map<int, RankWork> ranks;
  for (const int rank : RanksOf(workload.transfers)) {
    ranks[rank] = {rank, workload.options};
  }
  std::set<Backend> backends;
  for (int position = 0; position < std::ssize(workload.transfers);
       ++position) {
    const Transfer& transfer = workload.transfers[position];
    backends.insert(BackendOf(transfer.engine));
    for (const int rank : RanksOf(transfer)) {
      ranks[rank].transfers[position] = transfer;
    }
  }
  for (const Backend backend : backends)
    ExecutorOfBackend(backend).WriteNotes(topology, ranks);
  return ranks;
}

class ClusterSite : public Site {
 public:
  explicit ClusterSite(Cluster& cluster) : cluster_(cluster) {}

  const Topology& topology() const override { return cluster_.topology(); }

  Readiness SetUp(const Workload& workload) override {
    // Before any rank frees memory that another has mapped.
    AskMembers(Command::kDisconnect);
    members_ = RanksOf(workload.transfers);

    std::map<int, std::string> arguments;
    ++serial_;
    for (auto& [rank, work] : DivideAmongRanks(topology(), workload)) {
      work.serial = serial_;
      arguments[rank] = Pack(work);
    }
    std::map<int, std::vector<Offer>> offers;  // By the rank that needs them.
    for (const auto& [rank, bytes] : Ask(Command::kOpen, arguments)) {
      for (Offer& offer : Unpack<std::vector<Offer>>(bytes)) {
        offers[offer.to_rank].push_back(std::move(offer));
      }
    }
    for (auto& [rank, argument] : arguments) {
      argument = Pack(Wiring{std::move(offers[rank]), members_});
    }
    Readiness all;
    for (const auto& [rank, bytes] : Ask(Command::kConnect, arguments)) {
      auto own = Unpack<Readiness>(bytes);
      all.max_repeats = std::min(all.max_repeats, own.max_repeats);
      all.unverified.merge(own.unverified);
    }
    return all;
  }

  Timings Run(Batch batch) override {
    Timings all;
    for (const auto& [rank, bytes] : AskMembers(Command::kRun, Pack(batch))) {
      const auto own = Unpack<Timings>(bytes);
      if (own.jobs.empty()) continue;  // It only lends memory.
      all.jobs.insert(all.jobs.end(), own.jobs.begin(), own.jobs.end());
      all.start_spread = std::max(all.start_spread, own.start_spread);
      all.disagreements.insert(own.disagreements.begin(),
                               own.disagreements.end());
    }
    return all;
  }

  void Reset() override { AskMembers(Command::kReset); }
  void CheckDestinations() override { AskMembers(Command::kCheck); }

  std::map<int, Counters> Conclude() override {
    std::map<int, Counters> all;
    for (const auto& [rank, bytes] : AskMembers(Command::kConclude)) {
      all.merge(Unpack<std::map<int, Counters>>(bytes));
    }
    return all;
  }

  void StartProbes(const std::vector<Transfer>& transfers) override {
    std::map<int, std::vector<Transfer>> shares;
    for (const Transfer& transfer : transfers) {
      for (const int rank : RanksOf(transfer)) shares[rank].push_back(transfer);
    }
    std::map<int, std::string> arguments;
    probed_.clear();
    for (const auto& [rank, share] : shares) {
      arguments[rank] = Pack(share);
      probed_[rank] = "";
    }
    cluster_.Ask(Command::kStartProbes, arguments);
  }

  Telemetry ReadProbes() override {
    Telemetry all;
    for (const auto& [rank, bytes] :
         cluster_.Ask(Command::kReadProbes, probed_)) {
      std::ranges::move(Unpack<Telemetry>(bytes), std::back_inserter(all));
    }
    return all;
  }

  std::vector<HostProfile> Profile(bool with_readable) override {
    std::map<int, std::string> arguments;
    for (int rank = 0; rank < cluster_.size(); ++rank) {
      arguments[rank] = Pack(with_readable);
    }
    std::vector<HostProfile> all;
    for (const auto& [rank, bytes] :
         cluster_.Ask(Command::kProfile, arguments)) {
      all.push_back(Unpack<HostProfile>(bytes));
    }
    return all;
  }

  bool wedged() const override { return cluster_.wedged(); }
  std::map<int, RankFailure> failures() const override {
    return cluster_.failures();
  }
  bool lost() const override { return cluster_.lost(); }

 private:
  std::map<int, std::string> AskMembers(Command command,
                                        const std::string& argument = "") {
    std::map<int, std::string> arguments;
    for (const int rank : members_) arguments[rank] = argument;
    return Ask(command, arguments);
  }

  // For the steps of a workload.
  std::map<int, std::string> Ask(Command command,
                                 const std::map<int, std::string>& arguments) {
    try {
      return cluster_.Ask(command, arguments);
    } catch (const Error&) {
      ++serial_;
      throw;
    }
  }

  Cluster& cluster_;
  int64_t serial_ = 0;        // For RankWork::serial.
  std::vector<int> members_;  // The ranks of the last workload.
  // The ranks whose probes are watching, each with an empty argument.
  std::map<int, std::string> probed_;
};

}  // namespace

std::unique_ptr<Site> MakeClusterSite(Cluster& cluster) {
  return std::make_unique<ClusterSite>(cluster);
}

}  // namespace xbench
