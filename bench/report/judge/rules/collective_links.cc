#include "bench/report/judge/rules/collective_links.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "bench/report/judge/rules/rules.h"
#include "bench/report/text.h"
#include "executors/collective.h"

namespace xbench::report {
namespace {

using GpuPair = std::pair<DeviceId, DeviceId>;

// A link's rate, or what some rule expected in its place.
double HealthyRate(const Measured& link) {
  double rate = link.figure.Value();
  for (const Objection& each : link.objections) {
    if (each.grade != Grade::kImpossible) rate = std::max(rate, each.expected);
  }
  return rate;
}

// Lowers `allowance` to `rate`, for which `link` is to blame.
void Weaken(Allowance& allowance, const Measured& link, double rate) {
  if (rate >= allowance.actual) return;
  allowance.actual = rate;
  allowance.weakest = &link;
}

// A library splits its data evenly over parallel links, so all of them slow
// down with the weakest.
void WeakenEvenly(Allowance& allowance, const Measured& link, double due) {
  if (due == link.figure.Value()) return;
  Weaken(allowance, link, allowance.healthy * link.figure.Value() / due);
}

// Whether `hops` lead from each of `gpus` to every other.
bool Connects(const std::vector<DeviceId>& gpus,
              const std::vector<GpuPair>& hops) {
  for (const bool forwards : {true, false}) {
    std::set<DeviceId> reached = {gpus[0]};
    for (size_t before = 0;
         std::exchange(before, reached.size()) < reached.size();) {
      for (const auto& [from, to] : hops) {
        if (reached.contains(forwards ? from : to))
          reached.insert(forwards ? to : from);
      }
    }
    if (reached.size() < gpus.size()) return false;
  }
  return true;
}

bool IsFast(const RunContext::GpuLink* wiring) {
  return wiring != nullptr &&
         (wiring->kind == "nvlink" || wiring->kind == "xgmi");
}

// These two fix their pairs. For the others, the library chooses its rings.
bool HasFixedPairs(Collective collective) {
  return collective == Collective::kAllToAll ||
         collective == Collective::kSendReceive;
}

// `part` limits the collective too.
void Combine(const Allowance& part, Allowance& all) {
  all.healthy = std::min(all.healthy, part.healthy);
  all.wiring_known &= part.wiring_known;
  if (part.actual >= all.actual) return;
  all.actual = part.actual;
  all.weakest = part.weakest;
}

}  // namespace

CollectiveLinks::CollectiveLinks(const Survey& survey) : survey_(survey) {
  for (const Measured& one : survey.measured) {
    const Result& result = *one.result;
    if (result.axes.family != "collectives" || result.transfers.empty() ||
        !one.figure.bandwidth) {
      continue;
    }
    const Transfer& transfer = result.transfers[0];
    if (IsCollective(transfer)) {
      for (const DeviceId gpu : one.path.devices)
        gpus_[HostOf(gpu)].insert(gpu);
      continue;
    }
    if (transfer.sources.empty() || transfer.destinations.empty()) continue;
    const DeviceId from = DeviceOf(transfer.sources[0]);
    const DeviceId to = DeviceOf(transfer.destinations[0]);
    if (HostOf(from) == HostOf(to)) {
      within_hosts_[{from, to}] = &one;
      continue;
    }
    uplink_rates_.push_back(one.figure.Value());
    if (from.kind != DeviceKind::kGpu) {
      staged_uplinks_[HostOf(from)].push_back(&one);
    } else {
      uplinks_[from] = &one;
      if (one.path.link == Link::kNetwork)
        ++nic_users_[{HostOf(from), transfer.device}];
    }
  }
}

std::string CollectiveLinks::HostOf(DeviceId device) const {
  return survey_.inventory.HostOf(device);
}

const Measured* CollectiveLinks::Find(Hop hop) const {
  auto found = within_hosts_.find(hop);
  if (found == within_hosts_.end()) {
    // Without peer access, one rank copies between both GPUs.
    hop.second = survey_.inventory.AsSeenBy(hop.first.rank, hop.second);
    found = within_hosts_.find(hop);
  }
  return found == within_hosts_.end() ? nullptr : found->second;
}

// A port or slot that trained low has a ceiling to match, and no like pair.
double CollectiveLinks::DueRate(const Measured& uplink) const {
  const bool degraded =
      std::ranges::any_of(survey_.unmet, [&](const Finding& each) {
        return std::ranges::find_first_of(each.devices, uplink.path.owners) !=
               each.devices.end();
      });
  const double usual = degraded ? Median(uplink_rates_) : 0;
  const double own = HealthyRate(uplink);
  return own < (1 - survey_.options.tolerance) * usual ? usual : own;
}

Allowance CollectiveLinks::WithinHost(Collective collective, const Gpus& gpus,
                                      std::vector<Hop> hops) const {
  const bool fixed = HasFixedPairs(collective);
  Allowance allowance;
  std::vector<Hop> fast;
  std::vector<Hop> direct;  // Each has wires of its own.
  for (const Hop& hop : hops) {
    const RunContext::GpuLink* wiring =
        survey_.inventory.FindLink(hop.first, hop.second);
    allowance.wiring_known &= wiring != nullptr;
    if (!IsFast(wiring)) continue;
    fast.push_back(hop);
    allowance.link = wiring->kind == "xgmi" ? Link::kXgmi : Link::kNvlink;
    if (!wiring->switched && wiring->hops == 1 &&
        survey_.inventory.Describe(hop.first).partitions <= 1) {
      direct.push_back(hop);
    }
  }
  const auto suffice = [&](const std::vector<Hop>& some) {
    return fixed ? some.size() == hops.size() : Connects(gpus, some);
  };
  if (!suffice(fast)) allowance.link = Link::kUnknown;
  const bool mesh = collective != Collective::kSendReceive && suffice(direct);
  if (mesh) hops = direct;
  const size_t unmeasured =
      std::erase_if(hops, [&](const Hop& hop) { return Find(hop) == nullptr; });
  if (fixed || mesh ? unmeasured > 0 : !Connects(gpus, hops)) return allowance;

  const auto rate = [&](const Hop& hop) { return HealthyRate(*Find(hop)); };
  std::ranges::sort(hops, std::greater(), rate);
  if (fixed) {
    allowance.healthy =
        rate(hops.back()) * (mesh ? static_cast<double>(gpus.size() - 1) : 1);
  } else if (mesh) {
    std::map<DeviceId, double> sent;
    for (const Hop& hop : hops) sent[hop.first] += rate(hop);
    allowance.healthy = HUGE_VAL;
    for (const auto& [gpu, sum] : sent)
      allowance.healthy = std::min(allowance.healthy, sum);
  } else {
    // No ring does without the slowest link that is needed to join all.
    std::vector<Hop> fastest;
    for (size_t i = 0; !Connects(gpus, fastest); ++i)
      fastest.push_back(hops[i]);
    allowance.healthy = rate(fastest.back());
  }
  allowance.actual = allowance.healthy;
  for (const Hop& hop : hops) {
    const Measured& link = *Find(hop);
    if (mesh) {
      WeakenEvenly(allowance, link, rate(hop));
    } else if (rate(hop) > link.figure.Value() &&
               (fixed || rate(hop) > 0.8 * allowance.healthy)) {
      // A ring avoids the links that are slower by design.
      Weaken(allowance, link, link.figure.Value());
    }
  }
  return allowance;
}

Allowance CollectiveLinks::OutOfHost(const Gpus& gpus) const {
  const std::string host = HostOf(gpus[0]);
  Allowance allowance;
  std::set<const Measured*> used;
  for (const DeviceId gpu : gpus) {
    if (const auto own = uplinks_.find(gpu); own != uplinks_.end()) {
      const Measured& link = *own->second;
      const int users =
          link.path.link == Link::kNetwork
              ? nic_users_.at({host, link.result->transfers[0].device})
              : 1;
      allowance.healthy += DueRate(link) / users;
      used.insert(&link);
    } else if (staged_uplinks_.contains(host)) {
      for (const Measured* link : staged_uplinks_.at(host)) {
        allowance.healthy +=
            DueRate(*link) / static_cast<double>(gpus_.at(host).size());
        used.insert(link);
      }
    } else {
      return {};
    }
  }
  allowance.actual = allowance.healthy;
  for (const Measured* link : used)
    WeakenEvenly(allowance, *link, DueRate(*link));
  // Only then is the path that of the link, and a NIC's rate the one to reach.
  if (std::ranges::all_of(gpus, [&](DeviceId gpu) {
        return uplinks_.contains(gpu) &&
               uplinks_.at(gpu)->path.link == Link::kNetwork;
      })) {
    allowance.link = Link::kNetwork;
  }
  return allowance;
}

Allowance CollectiveLinks::AllowanceFor(const Result& result) const {
  const Collective collective = CollectiveOf(result.transfers).value();
  const size_t count = result.transfers.size();
  std::map<std::string, Gpus> hosts;
  std::map<std::string, Gpus> senders;  // Those whose successor is elsewhere.
  std::map<std::string, std::vector<Hop>> ring_hops;
  for (size_t i = 0; i < count; ++i) {
    const DeviceId gpu = ExecutingDevice(result.transfers[i]);
    const DeviceId next = ExecutingDevice(result.transfers[(i + 1) % count]);
    hosts[HostOf(gpu)].push_back(gpu);
    if (HostOf(next) == HostOf(gpu)) {
      ring_hops[HostOf(gpu)].emplace_back(gpu, next);
    } else {
      senders[HostOf(gpu)].push_back(gpu);
    }
  }
  const bool ring = collective == Collective::kSendReceive;
  Allowance all{.healthy = HUGE_VAL, .actual = HUGE_VAL};
  std::set<Link> inner_links;
  std::set<Link> outer_links;
  for (const auto& [host, gpus] : hosts) {
    std::vector<Hop> hops = ring ? ring_hops[host] : std::vector<Hop>();
    for (const DeviceId from : ring ? Gpus() : gpus) {
      for (const DeviceId to : gpus) {
        if (from != to) hops.emplace_back(from, to);
      }
    }
    if (!hops.empty()) {
      const Allowance within = WithinHost(collective, gpus, hops);
      inner_links.insert(within.link);
      Combine(within, all);
    }
    if (hosts.size() == 1) break;
    Allowance out = OutOfHost(ring ? senders[host] : gpus);
    outer_links.insert(out.link);
    if (collective == Collective::kAllToAll) {
      // Each GPU sends its own pieces, and some of those stay in the host.
      const auto own = static_cast<double>(gpus.size());
      const auto members = static_cast<double>(count);
      const double scale = (members - 1) / (members - own) / own;
      out.healthy *= scale;
      out.actual *= scale;
    }
    Combine(out, all);
  }
  const std::set<Link>& links = hosts.size() == 1 ? inner_links : outer_links;
  if (links.size() == 1 && !inner_links.contains(Link::kUnknown)) {
    all.link = *links.begin();
  }
  if (all.actual >= all.healthy) all.weakest = nullptr;
  return all;
}

std::optional<Straggler> FindStraggler(const Result& result) {
  // Members leave a collective a step or two apart.
  constexpr double kRatio = 1.25;
  constexpr double kLeastLagNanoseconds = 50e3;
  const std::optional<Collective> collective = CollectiveOf(result.transfers);
  const std::vector<Speed> times = result.Mean().transfers;
  // The root of a broadcast is done long before the last to receive, and the
  // hops of a ring of sends may be of unequal kinds.
  if (!collective || collective == Collective::kBroadcast ||
      collective == Collective::kSendReceive ||
      times.size() != result.transfers.size() ||
      result.AllMarks().Has(Mark::kSharedGpu)) {
    return std::nullopt;
  }
  const auto last = std::ranges::max_element(times, {}, &Speed::nanoseconds);
  std::vector<double> others;
  for (const Speed& each : times) {
    if (&each != &*last) others.push_back(each.nanoseconds);
  }
  const double usual = Median(std::move(others));
  if (usual <= 0 ||
      last->nanoseconds <
          std::max(kRatio * usual, usual + kLeastLagNanoseconds)) {
    return std::nullopt;
  }
  const DeviceId gpu = ExecutingDevice(result.transfers[last - times.begin()]);
  return Straggler{
      gpu, fmt::format("{} takes {}, and most of the others {}", ToString(gpu),
                       FormatTime(last->nanoseconds), FormatTime(usual))};
}

}  // namespace xbench::report
