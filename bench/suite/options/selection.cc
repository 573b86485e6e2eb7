#include "bench/suite/options/selection.h"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "bench/suite/options/filter_limits.h"
#include "bench/suite/options/nvbandwidth.h"
#include "bench/suite/output/output.h"
#include "bench/suite/views/text.h"
#include "fixtures/settings/table.h"
#include "topology/nic_selection.h"

namespace xbench {
namespace {

// Google Benchmark's filter: an unanchored, extended regular expression.
class Filter {
 public:
  explicit Filter(std::string pattern, int options = 0) {
    negated_ = pattern.starts_with('-');
    if (negated_) pattern.erase(0, 1);
    if (pattern.empty() || pattern == "all") pattern = ".";
    RefuseCostlyFilter(pattern);
    const int status =
        regcomp(&regex_, pattern.c_str(), REG_EXTENDED | REG_NOSUB | options);
    if (status != 0) {
      std::array<char, 128> cause{};
      regerror(status, &regex_, cause.data(), cause.size());
      throw InputError(fmt::format(
          "--benchmark_filter: \"{}\" is not a regular expression ({}); .* "
          "stands for any text",
          pattern, cause.data()));
    }
  }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  ~Filter() { regfree(&regex_); }

  bool Matches(const std::string& name) const {
    return (regexec(&regex_, FullName(name).c_str(), 0, nullptr, 0) == 0) !=
           negated_;
  }

 private:
  regex_t regex_{};
  bool negated_;
};

// `kind` is "GPU" or "NIC".
std::string WhyNone(const std::string& kind, const Topology& topology) {
  std::string text = topology.planned
                         ? fmt::format("the topology file has no {}", kind)
                         : fmt::format("no {} is usable here", kind);
  for (const Omission& omission : topology.omissions) {
    if (omission.what.find(kind) != std::string::npos) {
      text += fmt::format("\n  {}: {}", omission.what, omission.why);
    }
  }
  return text;
}

bool Mentions(const std::string& text,
              std::initializer_list<const char*> words) {
  return std::ranges::any_of(
      words, [&](const char* word) { return text.find(word) != text.npos; });
}

std::string WhyEmpty(const Plan& plan, const std::string& pattern,
                     const Topology& topology) {
  const std::string lower = Normalize(pattern);
  if (Mentions(lower, {"rdma"})) {
    return "the RDMA family is called NIC: use --benchmark_filter=NIC/" +
           (UsableNics(topology).empty() ? "; but " + WhyNone("NIC", topology)
                                         : "");
  }
  if (UsableNics(topology).empty() && Mentions(lower, {"nic"})) {
    return WhyNone("NIC", topology);
  }
  if (topology.gpus.empty() && Mentions(lower, {"dma", "gfx", "gpu"})) {
    return WhyNone("GPU", topology);
  }
  const Filter filter(pattern);
  for (const RefusedCase& refused : plan.refused) {
    if (filter.Matches(refused.name)) {
      return fmt::format("{} cannot run: {}", refused.name, refused.why);
    }
  }
  const Filter any_case(pattern, REG_ICASE);
  for (const Case& each : plan.cases) {
    if (any_case.Matches(each.name)) {
      return fmt::format("the filter is case-sensitive; one name is {}",
                         each.name);
    }
  }
  if (Mentions(lower, {"scatter", "piece"})) {
    return "scattered pieces are measured with --piece-bytes, such as "
           "--piece-bytes=4K,64K";
  }
  if (Mentions(lower,
               {"pageable", "coherent", "uncached", "fine", "managed"})) {
    return "other memory kinds are measured with --host-memory and "
           "--gpu-memory";
  }
  return "--benchmark_list_tests lists the names";
}

void ReportRefusals(const Plan& plan, const Filter& filter) {
  std::map<std::string, std::vector<std::string>> names_by_reason;
  for (const RefusedCase& refused : plan.refused) {
    if (refused.cause == RefusedCase::Cause::kMachine ||
        !filter.Matches(refused.name)) {
      continue;
    }
    if (refused.cause == RefusedCase::Cause::kOptions) {
      throw InputError(fmt::format("{} cannot run with these settings: {}",
                                   refused.name, refused.why));
    }
    names_by_reason[refused.why].push_back(refused.name);
  }
  for (const auto& [why, names] : names_by_reason) {
    Warn(fmt::format("{} left out, such as {}: {}",
                     Count(names.size(), "benchmark"), names[0], why));
  }
}

void WarnOfCrowdedCpus(const std::vector<Case>& cases,
                       const Topology& topology) {
  for (const Case& each : cases) {
    std::map<std::pair<int, int>, size_t> threads;
    for (const Transfer& transfer : each.workload.transfers) {
      if (BackendOf(transfer.engine) != Backend::kCpu) continue;
      const size_t cpus =
          topology.Rank(transfer.rank).FindNode(transfer.device)->cpus.size();
      size_t& own = threads[{transfer.rank, transfer.device}];
      own += transfer.sub_executors;
      if (own > cpus) {
        return Warn(fmt::format("{} has more threads than {} has CPUs ({})",
                                each.name, DeviceName(transfer), cpus));
      }
    }
  }
}

}  // namespace

IdleSettings::IdleSettings(const Settings& settings)
    : idle_(ChangedSettings(settings)) {}

void IdleSettings::Note(const Case& each) {
  std::erase_if(idle_, [&](const Setting* setting) {
    return !setting->affects || setting->affects(each);
  });
}

void IdleSettings::WarnOfRest() const {
  for (const Setting* setting : idle_) {
    Warn(fmt::format("--{}{} has no effect{}", setting->flag,
                     setting->variable.empty()
                         ? ""
                         : fmt::format(" ({})", setting->variable),
                     setting->inert ? fmt::format(". {}", setting->help)
                                    : " on the selected benchmarks"));
  }
}

std::function<bool(const Case&)> FilterFor(const std::string& pattern) {
  return [filter = std::make_shared<Filter>(pattern)](const Case& each) {
    return filter->Matches(each.name);
  };
}

void CheckRequired(const std::vector<std::string>& required,
                   const Topology& topology) {
  for (const std::string& kind : required) {
    const bool gpu = kind == "gpu";
    for (int rank = 0; rank == 0 || rank < std::ssize(topology.ranks); ++rank) {
      const Topology& machine = topology.Rank(rank);
      if (!(gpu ? machine.gpus.empty() : UsableNics(machine).empty())) continue;
      throw InputError(fmt::format(
          "--require={}: {}{}", kind,
          topology.ranks.empty()
              ? ""
              : fmt::format("rank {} ({}): ", rank, machine.host_name),
          WhyNone(gpu ? "GPU" : "NIC", machine)));
    }
  }
}

std::vector<Case> Select(Plan plan, const CommandLine& command,
                         const Topology& topology) {
  const std::string& pattern = command.flags.filter;
  const Filter filter(pattern);
  const DeviceChoice& devices = command.settings.devices;
  const auto matches = [&](const Case& each) {
    return filter.Matches(each.name) && devices.Allows(each.workload.transfers);
  };
  if (std::ranges::none_of(plan.cases, matches)) {
    RefuseNvbandwidthCase(pattern);
    throw InputError(
        fmt::format("no benchmark{} matches \"{}\": {}",
                    devices.gpus.empty() && devices.nodes.empty()
                        ? ""
                        : " within --gpu-indices and --cpu-indices",
                    pattern, WhyEmpty(plan, pattern, topology)));
  }
  ReportRefusals(plan, filter);
  std::erase_if(plan.cases, std::not_fn(matches));
  IdleSettings idle(command.settings);
  for (const Case& each : plan.cases) idle.Note(each);
  idle.WarnOfRest();
  WarnOfCrowdedCpus(plan.cases, topology);
  return std::move(plan.cases);
}

}  // namespace xbench
