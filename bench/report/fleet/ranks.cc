#include "bench/report/fleet/ranks.h"

#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "bench/report/fleet/problems.h"
#include "bench/report/judge/inventory.h"
#include "bench/report/judge/rules/rules.h"
#include "bench/results/cut_run.h"
#include "fixtures/label.h"

namespace xbench::report {
namespace {

// An id, a link's "r1-gpu0->r1-gpu1" or a benchmark's name, without the rank.
std::string WithoutRank(std::string text, int rank) {
  const std::string prefix = RankPrefix(rank);
  for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) {
    if (at == 0 || text[at - 1] == ':' || text[at - 1] == '>') {
      text.erase(at, prefix.size());
    } else {
      ++at;
    }
  }
  return text;
}

// Of an id, or of the first in a link's subject.
int RankOf(const std::string& subject) {
  return ParseDeviceId(subject.substr(0, subject.find("->")))
      .value_or(DeviceId())
      .rank;
}

void DropRank(Telemetry& telemetry, int rank) {
  for (Readings& each : telemetry) each.device = WithoutRank(each.device, rank);
}

void DropRank(Result& result, int rank) {
  result.name = WithoutRank(std::move(result.name), rank);
  for (Endpoint& each : result.axes.endpoints) each.device.rank = kNoRank;
  for (Transfer& transfer : result.transfers) {
    transfer.rank = kNoRank;
    for (Place& place : transfer.sources) place.rank = kNoRank;
    for (Place& place : transfer.destinations) place.rank = kNoRank;
  }
  if (!result.transfers.empty()) result.label = Label(result.transfers);
  DropRank(result.telemetry, rank);
}

HostProfile WithoutRank(HostProfile profile) {
  const int rank = std::exchange(profile.rank, kNoRank);
  for (const auto& [id, version] : std::exchange(profile.firmware, {})) {
    profile.firmware[WithoutRank(id, rank)] = version;
  }
  DropRank(profile.readable, rank);
  for (AuditItem& item : profile.audit) {
    for (std::string& id : item.devices) id = WithoutRank(id, rank);
  }
  return profile;
}

void SplitContext(const RunContext& whole, std::map<int, RunRecord>& parts) {
  for (const auto& [rank, host] : whole.rank_hosts) {
    RunContext& part = parts[rank].context;
    part.by_xbench = whole.by_xbench;
    part.host = host;
    part.date = whole.date;
    part.timestamp = whole.timestamp;
    const std::string own = "r" + std::to_string(rank);
    for (const std::string& subject : {own, std::string()}) {
      if (!whole.facts.contains(subject)) continue;
      const auto& facts = whole.facts.at(subject);
      part.facts[""].insert(facts.begin(), facts.end());
    }
    if (whole.facts.contains(RunContext::kSettingsSubject)) {
      part.facts[RunContext::kSettingsSubject] =
          whole.facts.at(RunContext::kSettingsSubject);
    }
  }
  for (const auto& [id, device] : whole.devices) {
    const int rank = RankOf(id);
    if (!parts.contains(rank)) continue;
    RunContext::Device& copy =
        parts[rank].context.devices[WithoutRank(id, rank)] = device;
    copy.alias_of = WithoutRank(copy.alias_of, rank);
    // What a NIC reaches is a fact of the whole cluster, and is judged there.
    copy.network.reset();
    copy.reaches = 0;
    copy.unreached.clear();
    copy.needs_accept_local.clear();
    copy.subnet.clear();
  }
  for (const auto& [ends, link] : whole.links) {
    const int rank = RankOf(ends.first);
    if (!parts.contains(rank) || rank != RankOf(ends.second)) continue;
    parts[rank].context.links[{WithoutRank(ends.first, rank),
                               WithoutRank(ends.second, rank)}] = link;
  }
  for (const auto& [subject, facts] : whole.facts) {
    const int rank = RankOf(subject);
    if (!parts.contains(rank)) continue;
    parts[rank].context.facts[WithoutRank(subject, rank)] = facts;
  }
  for (const HostProfile& profile : whole.hosts) {
    if (!parts.contains(profile.rank)) continue;
    parts[profile.rank].context.hosts.push_back(WithoutRank(profile));
  }
}

std::set<int> RanksOf(const std::vector<DeviceId>& devices) {
  std::set<int> ranks;
  for (const DeviceId id : devices) ranks.insert(id.rank);
  return ranks;
}

// It is judged within its rank, and tells what a collective of several may
// reach.
bool IsLinkBeneathCollectives(const Result& result) {
  return result.axes.family == "collectives" && result.axes.operation == "link";
}

// Pins describe a host by itself, where a sound NIC may reach nothing. So they
// excuse only NICs that reach nothing on any rank.
Expectations LoneByDesign(const RunContext& context,
                          const FleetOptions& options) {
  Expectations lone;
  if (!options.expectations) return lone;
  for (Pin pin : options.expectations->pins) {
    if (pin.reaches != 0) continue;
    pin.pattern = "r*-" + pin.pattern;
    if (std::ranges::none_of(context.devices, [&](const auto& entry) {
          return entry.second.reaches > 0 &&
                 fnmatch(pin.pattern.c_str(), entry.first.c_str(),
                         FNM_CASEFOLD) == 0;
        })) {
      lone.pins.push_back(std::move(pin));
    }
  }
  return lone;
}

// A slow NIC slows its pairs with every other host, and those are not to blame.
// So findings go to the ranks that a cause names, and the rest to the fewest
// ranks that account for them. Both ends of a lone pair are named.
std::map<int, std::vector<Finding>> Apportion(const CheckResult& verdict) {
  std::set<int> blamed;
  for (const Cause& cause : verdict.common_causes) {
    blamed.merge(RanksOf(cause.devices));
  }
  std::vector<const Finding*> left;
  left.reserve(verdict.findings.size());
  for (const Finding& each : verdict.findings) left.push_back(&each);
  std::map<int, std::vector<Finding>> by_rank;
  while (!left.empty()) {
    std::map<int, size_t> counts;
    std::erase_if(left, [&](const Finding* finding) {
      const std::set<int> ranks = RanksOf(finding->devices);
      bool taken = ranks.empty();
      for (const int rank : ranks) {
        if (!blamed.contains(rank)) continue;
        by_rank[rank].push_back(*finding);
        taken = true;
      }
      if (ranks.empty()) by_rank[kNoRank].push_back(*finding);
      for (const int rank : ranks) counts[rank] += taken ? 0 : 1;
      return taken;
    });
    size_t most = 0;
    for (const auto& [rank, count] : counts) most = std::max(most, count);
    for (const auto& [rank, count] : counts) {
      if (count == most) blamed.insert(rank);
    }
  }
  return by_rank;
}

}  // namespace

SplitRun SplitByRank(RunRecord run) {
  SplitRun split;
  SplitContext(run.context, split.parts);
  const Inventory inventory(run.context);
  for (Result& result : run.results) {
    if (IsCut(result)) {
      for (auto& [rank, part] : split.parts) part.results.push_back(result);
      continue;
    }
    const std::set<int> ranks = RanksOf(inventory.PathOf(result).devices);
    const auto part = ranks.size() == 1 ? split.parts.find(*ranks.begin())
                                        : split.parts.end();
    if (part == split.parts.end()) {
      split.between.results.push_back(std::move(result));
      continue;
    }
    if (!split.sample) split.sample = result;
    if (IsLinkBeneathCollectives(result))
      split.between.results.push_back(result);
    DropRank(result, part->first);
    part->second.results.push_back(std::move(result));
  }
  for (auto& [rank, part] : split.parts) {
    if (run.burn_in) part.burn_in.emplace();
  }
  split.between.burn_in = std::move(run.burn_in);
  split.between.context = std::move(run.context);
  return split;
}

std::map<int, std::vector<Problem>> JudgeBetweenRanks(
    const SplitRun& split, const RunRecord* recheck,
    const FleetOptions& options) {
  const RunRecord& between = split.between;
  CheckResult verdict = Check(between, {}, options.check, recheck);
  if (between.results.empty() && split.sample) {
    // Whether some benchmark should have joined the hosts depends on the kind
    // of run.
    verdict.findings =
        Check({.context = between.context, .results = {*split.sample}})
            .findings;
    std::erase_if(verdict.findings, [](const Finding& each) {
      return each.kind != Finding::Kind::kUnmet;
    });
  }
  std::set<std::string> links;
  for (const Result& each : between.results) {
    if (IsLinkBeneathCollectives(each)) links.insert(each.name);
  }
  // A rank's own devices are judged with its part, and beside its like.
  std::erase_if(verdict.findings, [&](const Finding& each) {
    const bool of_one_rank = RanksOf(each.devices).size() == 1;
    return each.kind == Finding::Kind::kUnmet
               ? each.name == "devices" || of_one_rank
               : of_one_rank && links.contains(each.name);
  });
  // Only the whole run shows what a NIC fails to reach.
  Survey networks(between, options.check);
  JudgeNetworks(LoneByDesign(between.context, options), networks);
  for (Finding& each : networks.unmet) {
    if (RanksOf(each.devices).size() == 1) {
      verdict.findings.push_back(std::move(each));
    }
  }
  std::map<int, std::vector<Finding>> by_rank = Apportion(verdict);
  const std::vector<Finding>& of_all = by_rank[kNoRank];
  std::map<int, std::vector<Problem>> problems;
  for (const auto& [rank, host] : between.context.rank_hosts) {
    CheckResult own;
    own.findings = std::move(by_rank[rank]);
    own.findings.insert(own.findings.end(), of_all.begin(), of_all.end());
    for (const Cause& cause : verdict.common_causes) {
      if (cause.devices.empty() || RanksOf(cause.devices).contains(rank)) {
        own.common_causes.push_back(cause);
      }
    }
    for (Problem& problem : ProblemsOf(own, options.most_evidence)) {
      std::erase_if(problem.devices, [own_rank = rank](DeviceId id) {
        return id.rank != own_rank;
      });
      for (DeviceId& id : problem.devices) id.rank = kNoRank;
      problem.text = "between hosts, " + problem.text;
      problems[rank].push_back(std::move(problem));
    }
  }
  return problems;
}

}  // namespace xbench::report
