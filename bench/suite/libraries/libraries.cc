#include "bench/suite/libraries/libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "bench/report/text.h"
#include "bench/suite/output/output.h"
#include "executors/cluster/coordinator.h"
#include "executors/collective.h"
#include "executors/host/comm_library.h"
#include "executors/shmem/environment.h"

namespace xbench {
namespace {

std::vector<int> AllRanks(const Topology& topology) {
  std::vector<int> ranks;
  for (int rank = 0; rank == 0 || rank < std::ssize(topology.ranks); ++rank) {
    ranks.push_back(rank);
  }
  return ranks;
}

std::optional<int> TakeMetric(std::string_view key, Figures& figures) {
  const Metric* metric = figures.FindMetric(key);
  if (metric == nullptr) return std::nullopt;
  const int value = static_cast<int>(metric->value);
  std::erase_if(figures.metrics,
                [&](const Metric& each) { return each.key == key; });
  return value;
}

}  // namespace

bool AsksAboutLibraries(const CommandLine& command) {
  if (command.words.empty()) return false;
  const std::string word = Normalize(command.words[0]);
  // Only NVSHMEM can tell whether it takes that setting.
  return word == "topology" || word == "collectives" || word == "shmem" ||
         command.settings.run.nic.force_grh;
}

void NoteLibraries(const std::vector<Transfer>& transfers,
                   const Topology& topology,
                   std::set<std::string_view>& names) {
  for (const Transfer& each : transfers) {
    if (!UsesCommLibrary(each)) continue;
    const Vendor vendor = topology.Rank(each.rank).gpus.at(each.device).vendor;
    names.insert(IsCollective(each) ? CollectiveLibraryOf(vendor) : kNvshmem);
  }
}

std::vector<LibraryOnRanks> LibrariesOnRanks(
    const Topology& topology, const std::set<std::string_view>& names) {
  const std::vector<int> ranks = AllRanks(topology);
  std::vector<LibraryOnRanks> all;
  for (const std::string_view name : names) {
    for (const int rank : ranks) {
      const CommLibrary* own = FindLibrary(topology.Rank(rank), name);
      if (own == nullptr || !own->missing.empty()) continue;
      auto like = std::ranges::find(all, *own, &LibraryOnRanks::library);
      if (like == all.end()) like = all.insert(like, {*own});
      like->ranks.push_back(rank);
    }
  }
  for (LibraryOnRanks& each : all) {
    if (each.ranks.size() == ranks.size()) each.ranks.clear();
  }
  return all;
}

std::vector<std::string> DescribeLibraries(const std::vector<Case>& cases,
                                           const Topology& topology) {
  constexpr size_t kMostLines = 8;
  std::set<std::string_view> names;
  for (const Case& each : cases) {
    NoteLibraries(each.workload.transfers, topology, names);
  }
  std::vector<std::string> lines;
  for (const auto& [library, ranks] : LibrariesOnRanks(topology, names)) {
    if (lines.size() == kMostLines) {
      lines.emplace_back("The result file has the other ranks' variables");
      break;
    }
    lines.push_back(report::Printable(fmt::format(
        "{}{}{}{}, with {}", library.name, library.version.empty() ? "" : " ",
        library.version, ranks.empty() ? "" : " on " + DescribeRanks(ranks),
        library.variables.empty() ? "none of its variables set"
                                  : report::Join(library.variables, " "))));
  }
  return lines;
}

void WarnOfShmemSettings(const std::vector<Case>& cases,
                         const Topology& topology) {
  const auto user = std::ranges::find_if(cases, [](const Case& each) {
    return std::ranges::any_of(
        each.workload.transfers, [](const Transfer& one) {
          return BackendOf(one.engine) == Backend::kShmem;
        });
  });
  if (user == cases.end()) return;
  std::map<std::string, std::vector<int>> ranks_by_text;
  for (const int rank : AllRanks(topology)) {
    const Topology& machine = topology.Rank(rank);
    const CommLibrary* library = FindLibrary(machine, kNvshmem);
    const ShmemEnvironment environment = ShmemEnvironmentFor(
        machine, library == nullptr ? CommLibrary() : *library,
        user->workload.options);
    for (const std::string& text : environment.warnings) {
      ranks_by_text[report::Printable(text)].push_back(rank);
    }
  }
  for (const auto& [text, ranks] : ranks_by_text) {
    Warn(topology.ranks.empty() ? text : DescribeRanks(ranks) + ": " + text);
  }
}

void AddLibraryFigures(Result& result, Figures& figures) {
  std::vector<std::string> libraries;
  for (const std::string_view name : {kNccl, kRccl, kNvshmem}) {
    if (const std::optional<int> version = TakeMetric(name, figures)) {
      libraries.push_back(fmt::format("{} {}", name, VersionText(*version)));
    }
  }
  if (libraries.empty()) return;
  result.library = report::Join(libraries, ", ");
  const std::vector<Transfer>& transfers = result.transfers;
  if (const std::optional<int> code = TakeMetric(kTransportCounter, figures)) {
    // Several transfers may each have had their own.
    const bool told = *code != static_cast<int>(ShmemTransport::kAuto) &&
                      transfers.size() == 1;
    result.transport = told ? ShmemTransportNames().at(*code) : "unknown";
  }
  const double rate = figures.bytes_per_second.value_or(0);
  if (const std::optional<Collective> collective = CollectiveOf(transfers)) {
    figures.metrics.push_back(
        {"bus_bytes_per_second", "bytes/s",
         rate * BusFactor(*collective, static_cast<int>(transfers.size()))});
  }
  const int message = RowOf(transfers[0].engine).message_bytes;
  if (message > 0 &&
      std::ranges::count(transfers, transfers[0].engine, &Transfer::engine) ==
          std::ssize(transfers)) {
    figures.metrics.push_back({"messages_per_second", "1/s", rate / message});
  }
}

}  // namespace xbench
