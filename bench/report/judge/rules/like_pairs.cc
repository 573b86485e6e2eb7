// Benchmarks of one operation and size, between the same models of device and
// across the same kinds of things, should be equally fast.
//
// A group's figures are cut into levels at wide gaps. A lower level is a fault
// if it belongs to some devices, or if the file proves that the wiring is
// equal. Otherwise the machine is built so, and each level is a group of its
// own.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <span>
#include <tuple>

#include "bench/report/judge/noise.h"
#include "bench/report/judge/rules/rules.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

// A gap within this many standard deviations of the peers is their own scatter.
constexpr double kScatterSigmas = 3;

// Fewer peers say too little about their scatter.
constexpr size_t kMinPeersForScatter = 6;

// As multiples of the tolerance: what figures get that differ on healthy
// machines too, and the gap that separates two levels.
constexpr double kWideTolerance = 5.0 / 3;
constexpr double kLevelGap = 2.0 / 3;
constexpr double kLeastLevelGap = 0.03;

// With fewer repetitions, a figure may be one bad moment.
constexpr int kMinTrustedRepetitions = 3;

using Group = std::vector<Measured*>;
using Rows = std::span<Measured* const>;

double LogSpeed(const Measured* one) { return std::log(one->figure.Speed()); }

std::set<DeviceId> OwnersOf(Rows rows) {
  std::set<DeviceId> owners;
  for (const Measured* one : rows) {
    owners.insert(one->path.owners.begin(), one->path.owners.end());
  }
  return owners;
}

// Where the file does not say which NUMA node is near a device, its fastest one
// is taken to be, so that the far socket raises no alarm.
std::vector<Group> SplitByDistance(const Group& group) {
  std::map<std::vector<DeviceId>, Group> by_owners;
  for (Measured* one : group) by_owners[one->path.owners].push_back(one);
  std::vector<Group> parts(2);
  for (const auto& [owners, members] : by_owners) {
    const Measured* fastest = std::ranges::max(members, {}, LogSpeed);
    for (Measured* one : members) parts[one == fastest ? 0 : 1].push_back(one);
  }
  return parts;
}

// Whether the `narrow` links of a board are lost ones. Boards that join pairs
// by unequal numbers of links give every GPU some of each.
bool AreLostLinks(const Group& wide, const Group& narrow,
                  const Survey& survey) {
  const std::set<DeviceId> well = OwnersOf(wide);
  const std::set<DeviceId> touched = OwnersOf(narrow);
  std::set<DeviceId> lacking = touched;
  std::erase_if(lacking, [&](DeviceId id) { return well.contains(id); });
  if (lacking.empty()) {
    return touched.size() < well.size() && 3 * narrow.size() < wide.size();
  }
  if (std::ranges::any_of(lacking, [&](DeviceId id) {
        const RunContext::Device& gpu = survey.inventory.Describe(id);
        return wide[0]->path.link == Link::kNvlink && gpu.expected_links > 0 &&
               gpu.active_links == gpu.expected_links && well.size() == 2;
      })) {
    return false;
  }
  const bool explained = std::ranges::all_of(narrow, [&](const Measured* one) {
    return std::ranges::any_of(
        one->path.owners, [&](DeviceId id) { return lacking.contains(id); });
  });
  // Part of an unequal board can look like this too, but not a whole one.
  constexpr size_t kWholeBoard = 8;
  if (!explained) return well.size() + lacking.size() >= kWholeBoard;
  return wide[0]->path.link == Link::kNvlink || well.size() > 2;
}

// A GPU that lost links has a ceiling to match, which must not excuse it.
std::vector<Group> SplitByWiring(const Group& group, const Survey& survey) {
  std::map<double, Group, std::greater<>> by_ceiling;
  for (Measured* one : group) {
    // Averaging the repetitions of a ceiling can move its last digits.
    by_ceiling[std::round(one->result->ceiling.value_or(0) / 1e8)].push_back(
        one);
  }
  std::vector<Group> parts;
  Group narrow;
  for (const auto& [ceiling, part] : by_ceiling) {
    if (!parts.empty() && ceiling > 0) {
      narrow.insert(narrow.end(), part.begin(), part.end());
    }
    parts.push_back(part);
  }
  const Measured& widest = *parts[0][0];
  if (narrow.empty() || widest.path.AllAtOnce() ||
      !AreLostLinks(parts[0], narrow, survey)) {
    return parts;
  }
  const double full = widest.result->ceiling.value_or(0);
  for (Measured* one : narrow) {
    const double own = one->result->ceiling.value_or(0);
    if (own > 0.98 * full || !one->figure.bandwidth) continue;
    one->judged = true;
    one->objections.push_back(
        {Grade::kSlow,
         fmt::format(
             "held to a ceiling of {} where like pairs have {}, so {} "
             "is down or narrow",
             FormatBandwidth(own), FormatBandwidth(full),
             one->path.link == Link::kNvlink ? "an NVLink" : "an xGMI link"),
         one->figure.Value() * full / own, ""});
  }
  return parts;
}

std::vector<Group> LikeGroups(Survey& survey) {
  std::map<std::string, Group> by_likeness;
  for (Measured& one : survey.measured) {
    if (one.result->axes.endpoints.empty() || one.HeldBack() ||
        one.marks.Has(Mark::kLoadEndedEarly) ||
        one.marks.Has(Mark::kPageCache)) {
      continue;
    }
    by_likeness[fmt::format(
                    "{}|{}|{}|{}|{}|{}{}", ShapeKey(one.result->axes),
                    one.result->transport, one.figure.bandwidth.has_value(),
                    ToString(one.path.link),
                    one.marks.Has(Mark::kNotOverlapped),
                    one.marks.Has(Mark::kNoCopyEngine), one.path.crossing)]
        .push_back(&one);
  }
  std::vector<Group> groups;
  for (const auto& [key, group] : by_likeness) {
    const Link link = group.front()->path.link;
    for (Group& part : link == Link::kHostUnplaced ? SplitByDistance(group)
                       : link == Link::kNvlink || link == Link::kXgmi
                           ? SplitByWiring(group, survey)
                           : std::vector<Group>{group}) {
      if (part.size() > 1) groups.push_back(std::move(part));
    }
  }
  return groups;
}

// A figure that lies behind its like pairs by more than the tolerance.
struct Laggard {
  Measured* measured;
  Objection objection;
  double share;
  size_t peers;
};

class GroupJudge {
 public:
  GroupJudge(const Measured& any, double tolerance,
             std::vector<Laggard>& laggards)
      : wiring_known_(any.path.wiring_known),
        // CPUs' figures and latencies move most between runs.
        steady_(wiring_known_ && any.path.mover != Mover::kCpu &&
                any.figure.bandwidth && !any.path.AllAtOnce()),
        tolerance_(tolerance),
        gap_(-std::log1p(-std::max(kLevelGap * tolerance, kLeastLevelGap))),
        laggards_(laggards) {}

  // `rows` descend in speed.
  void Judge(Rows rows) {
    while (rows.size() > 1) {
      size_t cut = 1;
      while (cut < rows.size() &&
             LogSpeed(rows[cut - 1]) - LogSpeed(rows[cut]) < gap_) {
        ++cut;
      }
      const Rows upper = rows.first(cut);
      const Rows lower = rows.subspan(cut);
      for (size_t i = 0; upper.size() > 1 && i < upper.size(); ++i) {
        Compare(*upper[i], upper, i, true);
      }
      if (!lower.empty() && IsNorm(upper, lower) && JudgeLower(upper, lower)) {
        return;
      }
      rows = lower;
    }
  }

 private:
  // One fast figure is no norm for several others, unless the references take
  // its side and the gap is wide.
  bool IsNorm(Rows upper, Rows lower) const {
    if (upper.size() > 1 || lower.size() == 1) return true;
    return steady_ && upper[0]->objections.empty() &&
           !upper[0]->marks.Has(Mark::kAboveCeiling) &&
           !lower[0]->objections.empty() &&
           lower[0]->figure.Speed() <
               (1 - kWideTolerance * tolerance_) * upper[0]->figure.Speed() &&
           BelongsToDevices(upper, lower);
  }

  // A device in one role: its links may be slow one way only.
  using Unit = std::pair<DeviceId, Role>;

  static std::vector<Unit> UnitsOf(const Measured& one) {
    std::vector<Unit> units;
    units.reserve(one.result->axes.endpoints.size());
    for (const Endpoint& each : one.result->axes.endpoints) {
      units.emplace_back(each.device,
                         one.path.TwoWay() ? Role::kOther : each.role);
    }
    return units;
  }

  // Whether every one of `lower` uses a device that is never as fast as
  // `upper`. Most devices can be the slow ones only among figures that should
  // be equal.
  bool BelongsToDevices(Rows upper, Rows lower) const {
    std::set<Unit> fast;
    std::map<DeviceKind, std::set<DeviceId>> all, slow;
    for (const Measured* one : upper) {
      for (const Unit& unit : UnitsOf(*one)) {
        fast.insert(unit);
        all[unit.first.kind].insert(unit.first);
      }
    }
    for (const Measured* one : lower) {
      for (const Unit& unit : UnitsOf(*one)) {
        all[unit.first.kind].insert(unit.first);
        if (!fast.contains(unit)) slow[unit.first.kind].insert(unit.first);
      }
    }
    return std::ranges::all_of(lower, [&](const Measured* one) {
      return std::ranges::any_of(UnitsOf(*one), [&](const Unit& unit) {
        const DeviceKind kind = unit.first.kind;
        return !fast.contains(unit) &&
               (steady_ || 2 * slow[kind].size() < all[kind].size());
      });
    });
  }

  // False if `lower` is to be judged as a group of its own.
  bool JudgeLower(Rows upper, Rows lower) {
    // Equal links that fall short of a reference which the others meet.
    const bool short_of_due = steady_ && upper.back()->meets_reference &&
                              !lower[0]->objections.empty();
    const bool fault =
        upper.size() == 1 || short_of_due || BelongsToDevices(upper, lower);
    // A few slow links are odd, unless every device has its share of them.
    const bool odd = lower.size() < upper.size() &&
                     OwnersOf(lower).size() < OwnersOf(upper).size();
    if (!fault && !odd) return false;
    const bool certain = fault || wiring_known_;
    for (Measured* one : lower) Compare(*one, upper, upper.size(), certain);
    return certain;
  }

  // `own` is its position among `rows`, or their count if it is not among them.
  void Compare(Measured& one, Rows rows, size_t own, bool certain) {
    const size_t peers = rows.size() - (own < rows.size() ? 1 : 0);
    // Of the `count` fastest peers.
    const auto median = [&](size_t count) {
      const auto peer = [&](size_t i) {
        return LogSpeed(rows[i < own ? i : i + 1]);
      };
      return std::midpoint(peer((count - 1) / 2), peer(count / 2));
    };
    const double centre = median(peers);
    const double usual = std::exp(centre);
    const double share = one.figure.Speed() / usual;
    if (share >= 1 - tolerance_ || one.figure.BestSpeed() >= usual) return;
    if (peers >= kMinPeersForScatter) {
      // Faults only slow things down, so the faster half shows the healthy
      // scatter. Its median lies 0.6745 standard deviations above the centre.
      const double sigma = (median((peers + 1) / 2) - centre) * kMadToSigma;
      if (-std::log(share) < kScatterSigmas * sigma) return;
    }
    const bool is_rate = one.figure.bandwidth.has_value();
    const double expected = is_rate ? usual : 1 / usual;
    // Its peers were measured at other moments of the host, as other runs are.
    const double noise =
        SlowestRerun(LogSpread(one.figure.time),
                     NoiseTraitsOf(*one.result, one.path, is_rate));
    // A GPU that is alone under its root port has no near pair to be fast with.
    const bool may_be_far =
        one.path.link == Link::kPeerPcie && one.meets_reference;
    const bool slow = certain && !may_be_far && -std::log(share) > noise &&
                      (steady_ || share < 1 - kWideTolerance * tolerance_);
    laggards_.push_back({&one,
                         {slow ? Grade::kSlow : Grade::kDoubtful,
                          fmt::format("{:.0f}% of the speed of {} ({})",
                                      100 * share, Count(peers, "like pair"),
                                      FormatFigure(expected, is_rate)),
                          expected, ""},
                         share,
                         peers});
  }

  bool wiring_known_;
  bool steady_;
  double tolerance_;
  double gap_;
  std::vector<Laggard>& laggards_;
};

// How many figures were judged, and how many of them lag, by what they use.
template <typename Key>
class Backing {
 public:
  Backing(Key (*key)(const Path&), const std::vector<Laggard>& laggards,
          const Survey& survey)
      : key_(key) {
    for (const Measured& one : survey.measured) {
      if (one.judged && one.figure.bandwidth) ++counts_[key(one.path)].first;
    }
    for (const Laggard& each : laggards) {
      ++counts_[key(each.measured->path)].second;
    }
  }

  std::pair<size_t, size_t> Of(const Path& path) const {
    return counts_.at(key_(path));
  }

 private:
  Key (*key_)(const Path&);
  std::map<Key, std::pair<size_t, size_t>> counts_;
};

// A figure that is a little behind fails no machine unless something backs it:
// a second measurement, its repetitions, or other figures of the same link.
void DoubtLoneLaggards(std::vector<Laggard>& laggards, const Survey& survey) {
  if (laggards.empty()) return;
  const Backing by_resource(
      +[](const Path& path) { return std::pair(path.resource(), path.owners); },
      laggards, survey);
  const Backing by_way(
      +[](const Path& path) {
        return std::tuple(path.link, path.direction, path.devices);
      },
      laggards, survey);
  for (Laggard& each : laggards) {
    const Measured& one = *each.measured;
    if (one.measured_twice ||
        each.share < 1 - kWideTolerance * survey.options.tolerance) {
      continue;
    }
    const auto [judged, behind] = by_resource.Of(one.path);
    const auto [judged_alike, behind_alike] = by_way.Of(one.path);
    const bool alone = behind == 1;
    const bool outvoted =
        (alone && judged > 1) ||
        (one.path.uses_host && 2 * behind_alike < judged_alike);
    if ((alone && each.peers == 1) ||
        (outvoted && one.figure.time.count < kMinTrustedRepetitions)) {
      each.objection.grade = Grade::kDoubtful;
    }
  }
}

}  // namespace

void JudgeLikePairs(Survey& survey) {
  std::vector<Laggard> laggards;
  for (Group& group : LikeGroups(survey)) {
    for (Measured* one : group) one->judged = true;
    std::ranges::sort(group, std::greater(),
                      [](const Measured* one) { return one->figure.Speed(); });
    GroupJudge(*group.front(), survey.options.tolerance, laggards).Judge(group);
  }
  DoubtLoneLaggards(laggards, survey);
  for (Laggard& each : laggards) {
    each.measured->lags |= each.objection.grade == Grade::kSlow;
    each.measured->objections.push_back(std::move(each.objection));
  }
}

}  // namespace xbench::report
