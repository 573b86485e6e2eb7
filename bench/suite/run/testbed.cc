#include "bench/suite/run/testbed.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "bench/suite/libraries/libraries.h"
#include "bench/suite/options/provider_checks.h"
#include "bench/suite/options/selection.h"
#include "bench/suite/output/output.h"
#include "bench/suite/run/launch.h"
#include "bench/suite/run/measure.h"
#include "bench/suite/run/watched_site.h"
#include "bench/suite/views/network_text.h"
#include "bench/suite/views/text.h"
#include "bench/suite/views/topology_text.h"
#include "executors/cluster/cluster_site.h"
#include "executors/cluster/coordinator.h"
#include "executors/run/burn/burner.h"
#include "topology/discover.h"
#include "topology/nic_selection.h"

namespace xbench {
namespace {

// The watchdog waits five times this long, so that the cluster's own two-minute
// timeout fires first, and names the slow rank.
constexpr double kLeastDeadline = 30;

// `count` copies of `machine`, each a host of its own.
Topology Multiply(Topology machine, int count) {
  if (count == 1) return machine;
  std::vector<Topology> ranks(count, machine);
  for (int rank = 1; rank < count; ++rank)
    ranks[rank].host_name += fmt::format("-{}", rank);
  machine.ranks = std::move(ranks);
  return machine;
}

void CheckRankCount(const CommandLine& command, const Testbed& testbed) {
  const int ranks = command.settings.lines.ranks;
  const bool plans = command.flags.list_tests ||
                     !command.topology_file.empty() ||
                     (!command.words.empty() && command.words[0] == "dryrun");
  if (testbed.cluster == nullptr) WarnOfRunningAlone(command);
  if (ranks == 1) return;
  if (testbed.cluster == nullptr && !plans) {
    throw InputError(
        "--ranks (TB_NUM_RANKS) only plans: xbench has no sockets of its own, "
        "and its ranks are started by MPI. Run, once:\n  " +
        MpirunLine(command));
  }
  if (testbed.cluster != nullptr && ranks != testbed.cluster->size()) {
    throw InputError(fmt::format(
        "--ranks (TB_NUM_RANKS) is {}, but the launcher started {}; unset it",
        ranks, testbed.cluster->size()));
  }
}

void WarnOfBinding(const Topology& topology) {
  int64_t allowed = 0;
  for (const NumaNode& node : topology.nodes) allowed += std::ssize(node.cpus);
  const int64_t present = sysconf(_SC_NPROCESSORS_ONLN);
  const auto sharers = std::ranges::count(topology.ranks, topology.host_name,
                                          &Topology::host_name);
  if (2 * allowed * sharers > present) return;
  Warn(fmt::format(
      "rank 0 may use {} of its host's {} CPUs; to measure the whole host, "
      "give mpirun --bind-to none, or srun --whole --cpu-bind=none",
      allowed, present));
}

// Warns of ranks with other devices than most have. A missing device would
// otherwise go unnoticed: it gives no failure, only fewer rows.
void WarnOfOddRanks(const Topology& topology) {
  std::map<std::string, std::vector<int>> ranks_by_devices;
  for (int rank = 0; rank < std::ssize(topology.ranks); ++rank) {
    const Topology& machine = topology.Rank(rank);
    const std::vector<int> nics = UsableNics(machine);
    ranks_by_devices[fmt::format("{} and {}", Count(machine.gpus.size(), "GPU"),
                                 nics.empty()
                                     ? "no usable NIC"
                                     : fmt::format("the usable nic{}",
                                                   fmt::join(nics, ", nic")))]
        .push_back(rank);
  }
  const auto usual = std::ranges::max_element(
      ranks_by_devices, {},
      [](const auto& each) { return each.second.size(); });
  for (const auto& [devices, ranks] : ranks_by_devices) {
    if (devices == usual->first) continue;
    Warn(fmt::format("{}: {}, unlike {} with {}; see `xbench_suite topology`",
                     DescribeRanks(ranks), devices,
                     DescribeRanks(usual->second), usual->first));
  }
}

Topology Gather(const CommandLine& command, Cluster& cluster) {
  const Settings& settings = command.settings;
  std::vector<std::string> told;
  try {
    WatchDriver(std::max(settings.run.deadline_seconds, kLeastDeadline), [&] {
      told = cluster.Gather(
          {settings.alias_gpus, settings.run.nic.selection.filter,
           settings.run.deadline_seconds, settings.run.nic.selection.provider});
    });
  } catch (const Error& error) {
    if (cluster.lost()) throw;
    throw InputError(error.what());
  }
  std::vector<int> others;
  for (int rank = 1; rank < cluster.size(); ++rank) {
    if (told[rank] != told[0]) others.push_back(rank);
  }
  if (!others.empty()) {
    Warn(fmt::format(
        "the settings of {} differ from those of rank 0, which hold for all; "
        "only --nic-port, --nic-gid-index and --host-name are each rank's own",
        DescribeRanks(others)));
  }
  WarnOfBinding(cluster.topology());
  WarnOfOddRanks(cluster.topology());
  return cluster.topology();
}

Topology OpenOne(const CommandLine& command, Testbed& testbed) {
  const int aliases = command.settings.alias_gpus;
  const NicSelection& nics = command.settings.run.nic.selection;
  Topology topology;
  if (command.topology_file.empty()) {
    const Watchdog::Watch watch(testbed.watchdog.value());
    topology = testbed.machine.emplace(testbed.load_backends(), aliases, nics)
                   .topology();
  } else {
    topology = LoadTopology(command.topology_file);
    if (aliases > 0) AliasGpus(topology, aliases);
    CheckProviderInFile(topology, nics);
    SelectNics(nics, topology);
  }
  const std::string& name = command.settings.cluster.host_name;
  if (!name.empty()) topology.host_name = name;
  return topology;
}

void FindNetworks(const Settings& settings, Testbed& testbed) {
  using Bytes = std::map<int, std::string>;
  const auto ask = [&](const Bytes& requests) {
    Bytes answers;
    WatchDriver(std::max(settings.run.deadline_seconds, kLeastDeadline), [&] {
      answers = testbed.cluster != nullptr
                    ? testbed.cluster->Ask(Command::kProbeNetworks, requests)
                    : Bytes{{0, AnswerNetworkProbe(testbed.machine.value(),
                                                   requests.at(0))}};
    });
    return answers;
  };
  ProbeNetworks(settings.run.nic, ask, testbed.topology);
}

void WarnOfNics(const Topology& topology, const NicOptions& options) {
  if (topology.ranks.empty()) {
    for (const std::string& text : NicWarnings(topology, options)) Warn(text);
  }
  std::map<std::string, std::vector<int>> ranks_by_text;
  for (int rank = 0; rank < std::ssize(topology.ranks); ++rank) {
    for (const std::string& text : NicWarnings(topology.Rank(rank), options)) {
      ranks_by_text[text].push_back(rank);
    }
  }
  for (const auto& [text, ranks] : ranks_by_text)
    Warn(DescribeRanks(ranks) + ": " + text);
  for (const std::string& text : NetworkWarnings(topology, options)) Warn(text);
}

void WarnOfOthers(const Topology& topology) {
  std::set<std::string> seen;
  for (int rank = 0; rank == 0 || rank < std::ssize(topology.ranks); ++rank) {
    for (const OtherDevice& device : topology.Rank(rank).others) {
      if (!device.warning.empty() && seen.insert(device.warning).second)
        Warn(device.warning);
    }
  }
}

}  // namespace

void Open(const CommandLine& command, Testbed& testbed) {
  CheckRankCount(command, testbed);
  // In an endless run a signal is the normal way to finish, so the watchdog
  // must not then cut the last sample short.
  testbed.watchdog.emplace(command.settings.run.deadline_seconds,
                           !std::isinf(command.settings.run_seconds));
  const int ranks = testbed.cluster != nullptr ? testbed.cluster->size()
                                               : command.settings.lines.ranks;
  const bool gathers =
      testbed.cluster != nullptr && command.topology_file.empty();
  testbed.topology =
      gathers ? Gather(command, *testbed.cluster) : OpenOne(command, testbed);
  if (command.topology_file.empty()) FindNetworks(command.settings, testbed);
  if (!gathers) testbed.topology = Multiply(std::move(testbed.topology), ranks);
  if (command.settings.cluster.single_pod) {
    for (Topology& rank : testbed.topology.ranks) rank.pod = "forced";
  }
  if (gathers) testbed.cluster->topology() = testbed.topology;
  WarnOfNics(testbed.topology, command.settings.run.nic);
  WarnOfOthers(testbed.topology);
  WarnOfProviders(testbed.topology, command.settings);
  CheckRequired(command.required, testbed.topology);
  CheckExists(command.settings.devices, testbed.topology);
}

void RequireRealMachine(const CommandLine& command) {
  if (!command.topology_file.empty()) {
    throw InputError(
        "--topology plans for another machine, and never measures; add "
        "--benchmark_list_tests, or use the command `topology` or `dryrun`");
  }
}

Runner& StartRunner(const CommandLine& command, Testbed& testbed) {
  RequireRealMachine(command);
  // Ranks notice when another hangs, but not when all hang at once, so a
  // cluster needs the watchdog too.
  return testbed.runner.emplace(std::make_unique<WatchedSite>(
      testbed.cluster != nullptr
          ? MakeClusterSite(*testbed.cluster)
          : std::make_unique<LocalSite>(testbed.machine.value()),
      testbed.watchdog.value()));
}

bool IsWedged(const Testbed& testbed) {
  return (testbed.runner && testbed.runner->wedged()) ||
         (testbed.burner && testbed.burner->wedged());
}

void Close(Testbed& testbed) {
  if (!testbed.watchdog) return;
  const Watchdog::Watch watch(*testbed.watchdog);
  testbed.runner.reset();
  testbed.burner.reset();
  testbed.machine.reset();
}

void PrintNames(const std::vector<Case>& cases) {
  std::string names;
  for (const Case& each : cases) names += FullName(each.name) + "\n";
  Print(names);
}

int RunPlan(const CommandLine& command, Testbed& testbed, Plan plan,
            View& view) {
  std::vector<Case> cases = Select(std::move(plan), command, testbed.topology);
  WarnOfUnjoinedHosts(cases, testbed.topology, command.settings);
  WarnOfShmemSettings(cases, testbed.topology);
  if (command.flags.list_tests) {
    PrintNames(cases);
    return 0;
  }
  return Measure(command, testbed.topology, StartRunner(command, testbed),
                 std::move(cases), view);
}

}  // namespace xbench
