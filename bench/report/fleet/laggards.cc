// One figure may be one bad moment of its host, and a fleet has a million. So
// figures that a fault would slow together are tested as a bundle, by their
// median gap, and a figure that lags alone must lag much further.

#include "bench/report/fleet/laggards.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "bench/report/fleet/problems.h"
#include "bench/report/judge/diagnosis/causes.h"
#include "bench/report/judge/statistics.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

// In a slow bundle, the figures with this share of the least gap are the slow
// ones. Those with half of it, anywhere, are too near to clear a device.
constexpr double kMemberGap = 0.75;
constexpr double kWeakGap = 0.5;

// A figure that nothing backs needs this multiple of its limit, and without
// repetitions, this much more time.
constexpr double kLoneLimits = 2;
constexpr double kLoneUnrepeatedEffect = 0.5;

// A bundle's figures share most of their noise.
constexpr double kBundleNoiseShare = 0.75;

// One figure or one bundle, across the hosts.
struct Series {
  void Add(double speed, double rerun_gap) {
    speeds.push_back(speed);
    rerun_gaps.push_back(rerun_gap);
  }
  void Settle(NormFinder& finder) {
    if (speeds.size() > 1) {
      usual_rerun_gap = Median(std::move(rerun_gaps));
      norm = finder.Find(std::move(speeds), steadiness, usual_rerun_gap);
    }
    speeds = std::vector<double>();
    rerun_gaps = std::vector<double>();
  }
  bool HasNorm() const { return norm.peers > 0; }

  Steadiness steadiness = Steadiness::kLoose;
  std::vector<double> speeds, rerun_gaps;
  Link link = Link::kUnknown;
  bool whole_link = false;  // A bundle of all of a host's rates on that link.
  Norm norm;
  double usual_rerun_gap = 0;
};

// Where a benchmark's figures go.
struct Placement {
  Series* series = nullptr;
  std::vector<Series*> bundles;
};

// A host's figure beside the norm.
struct Compared {
  const BriefFigure* figure = nullptr;
  const Placement* placement = nullptr;
  double gap = 0;  // Above 0 is slower.
  bool slow = false;
};

// A bundle's gap on one host: the one that more than half of its figures have.
double BundleGap(const std::vector<Compared*>& members) {
  std::vector<double> gaps;
  gaps.reserve(members.size());
  for (const Compared* each : members) gaps.push_back(each->gap);
  const auto middle = gaps.begin() + (std::ssize(gaps) - 1) / 2;
  std::ranges::nth_element(gaps, middle);
  return *middle;
}

using Bundles = std::unordered_map<Series*, std::vector<Compared*>>;

Bundles BundlesOf(std::vector<Compared>& figures) {
  Bundles bundles;
  for (Compared& each : figures) {
    for (Series* bundle : each.placement->bundles) {
      bundles[bundle].push_back(&each);
    }
  }
  std::erase_if(bundles, [](const auto& one) { return one.second.size() < 2; });
  return bundles;
}

bool LagsAlone(const Compared& one) {
  const Series& series = *one.placement->series;
  const Norm& norm = series.norm;
  if (!one.figure->repeated) {
    return one.figure->benchmark->is_rate &&
           one.gap > std::max(kLoneLimits * norm.limit,
                              std::log1p(kLoneUnrepeatedEffect));
  }
  const double limits =
      series.steadiness == Steadiness::kSteady ? 1 : kLoneLimits;
  return one.gap > limits * norm.limit &&
         norm.centre - one.figure->best > norm.limit / 2;
}

Finding FindingFor(const Compared& one) {
  const Benchmark& benchmark = *one.figure->benchmark;
  const Norm& norm = one.placement->series->norm;
  const auto value = [&](double speed) {
    return std::exp(benchmark.is_rate ? speed : -speed);
  };
  Finding finding;
  finding.kind = Finding::Kind::kSlow;
  finding.name = benchmark.outline.name;
  finding.figure = value(one.figure->speed);
  finding.expected = value(norm.centre);
  finding.is_bandwidth = benchmark.is_rate;
  finding.reason =
      fmt::format("{} is {:.0f}% of the speed of {} ({})",
                  FormatFigure(value(one.figure->speed), benchmark.is_rate),
                  100 * std::exp(-one.gap), Count(norm.peers, "like host"),
                  FormatFigure(value(norm.centre), benchmark.is_rate));
  finding.resource = benchmark.path.resource();
  finding.devices = benchmark.path.owners;
  finding.label = benchmark.outline.label;
  return finding;
}

// Latencies speak for a kind of link only if it has no rates.
void AddShares(const std::vector<Compared>& figures, Digest& digest) {
  std::map<Link, std::vector<const Compared*>> by_link;
  for (const Compared& each : figures) {
    by_link[each.figure->benchmark->path.link].push_back(&each);
  }
  for (const auto& [link, members] : by_link) {
    LinkShare& share = digest.shares[link];
    share.figures = members.size();
    const bool has_rates = std::ranges::any_of(members, [](const auto* each) {
      return each->figure->benchmark->is_rate;
    });
    std::vector<double> all;
    std::map<DeviceId, std::vector<double>> by_device;
    for (const Compared* each : members) {
      const Benchmark& benchmark = *each->figure->benchmark;
      if (each->slow || each->figure->slow_by_check) ++share.slow;
      if (benchmark.is_rate != has_rates) continue;
      all.push_back(each->gap);
      if (benchmark.path.AllAtOnce()) continue;
      for (const DeviceId id : benchmark.path.owners) {
        by_device[id].push_back(each->gap);
      }
    }
    share.worst = share.typical = std::exp(-Median(std::move(all)));
    for (const auto& [id, gaps] : by_device) {
      const double own = std::exp(-Median(gaps));
      if (share.worst_device && own >= share.worst) continue;
      share.worst = own;
      share.worst_device = id;
    }
  }
}

// Joins the causes found beside like hosts with those of `check`. Its
// references are coarse, so of a host that is slow throughout it may blame one
// link and clear the rest. Where the norms convict all the figures that it
// does, their causes take the place of its own. `beyond_norms` are the
// resources where they do not.
void MergeProblems(std::vector<Problem> found,
                   const std::set<Resource>& beyond_norms,
                   std::vector<Problem>& known) {
  const auto agree = [](const Problem& ours, const Problem& theirs) {
    return theirs.kind == Problem::Kind::kSlow &&
           ours.devices == theirs.devices &&
           std::ranges::includes(theirs.resources, ours.resources);
  };
  std::set<Resource> superseded;
  std::erase_if(known, [&](const Problem& theirs) {
    const auto is_beyond = [&](Resource each) {
      return beyond_norms.contains(each);
    };
    const auto agrees = [&](const Problem& ours) {
      return agree(ours, theirs);
    };
    const auto covers = [&](const Problem& ours) {
      return std::ranges::includes(ours.resources, theirs.resources);
    };
    if (theirs.kind != Problem::Kind::kSlow || theirs.resources.empty() ||
        !theirs.explanations.empty() ||
        std::ranges::any_of(theirs.resources, is_beyond) ||
        std::ranges::any_of(found, agrees) ||
        std::ranges::none_of(found, covers)) {
      return false;
    }
    superseded.insert(theirs.resources.begin(), theirs.resources.end());
    return true;
  });
  std::erase_if(found, [&](const Problem& ours) {
    return std::ranges::any_of(
        known, [&](const Problem& theirs) { return agree(ours, theirs); });
  });
  for (Problem& ours : found) {
    ours.against_fleet = std::ranges::none_of(
        ours.resources,
        [&](Resource each) { return superseded.contains(each); });
    ours.text = fmt::format("beside like hosts, {}{}", ours.text,
                            ours.against_fleet ? "" : "; it fails `check` too");
  }
  known.insert(known.begin(), found.begin(), found.end());
}

class GroupComparison {
 public:
  GroupComparison(const std::vector<Member>& group, NormFinder& finder,
                  size_t most_evidence)
      : group_(group), finder_(finder), most_evidence_(most_evidence) {
    SettleFigures();
    SettleBundles();
  }

  void JudgeAll(std::vector<std::string>& notes) {
    for (const Member& member : group_) Judge(member);
    for (const auto& [link, hosts] : ahead_) {
      notes.push_back(fmt::format(
          "over {}, {} far ahead of most like hosts; if that is the due speed, "
          "write floors from it with `xbench_report expect`",
          ToString(link),
          EnumerateHosts(hosts) + (hosts.size() == 1 ? " is" : " are")));
    }
  }

  std::map<std::string, GroupSpeed> Speeds() const {
    std::map<std::string, GroupSpeed> speeds;
    for (const auto& [benchmark, placement] : placements_) {
      const Series& series = *placement.series;
      if (!series.HasNorm() || series.link != benchmark->path.link) continue;
      double& norm = speeds[benchmark->outline.name].norm;
      norm = norm == 0 ? std::exp(series.norm.centre)
                       : std::min(norm, std::exp(series.norm.centre));
    }
    return speeds;
  }

 private:
  // Figures are matched by name, so that a GPU whose NVLinks are all down still
  // meets the norm of those that work. But which NUMA node is near a GPU may
  // differ between healthy hosts, and so may the model of a disk.
  const Placement& Place(const Benchmark& benchmark) {
    const auto [entry, is_new] = placements_.try_emplace(&benchmark);
    Placement& placement = entry->second;
    if (!is_new) return placement;
    const Path& path = benchmark.path;
    const bool is_far = path.link == Link::kHostFar;
    const auto [series, is_first] = figures_.try_emplace(
        {benchmark.outline.name, benchmark.is_rate, is_far,
         path.link == Link::kDevice ? std::string_view(path.crossing) : ""});
    if (is_first || benchmark.steadiness < series->second.steadiness) {
      series->second.steadiness = benchmark.steadiness;
      series->second.link = path.link;
    }
    placement.series = &series->second;

    const auto bundle = [&](const std::string& scope) {
      Series& added = bundles_[fmt::format(
          "{}|{}|{}|{}|{}", ToString(path.link), benchmark.is_rate,
          static_cast<int>(benchmark.steadiness), path.AllAtOnce(), scope)];
      added.steadiness = benchmark.steadiness;
      added.link = path.link;
      added.whole_link = scope.empty() && benchmark.is_rate;
      placement.bundles.push_back(&added);
    };
    bundle("");
    if (path.AllAtOnce()) return placement;
    std::string owners, endpoints;
    for (const DeviceId id : path.owners) {
      bundle(ToString(id));
      owners += ToString(id) + " ";
    }
    if (path.owners.size() > 1) bundle(owners);
    for (const DeviceId id : path.devices) endpoints += ToString(id) + " ";
    const Endpoint* source = benchmark.outline.axes.Find(Role::kSource);
    bundle(fmt::format("{}|{}|{}|{}", endpoints, static_cast<int>(path.mover),
                       static_cast<int>(path.direction),
                       source != nullptr && path.owners.size() > 1
                           ? ToString(source->device)
                           : ""));
    return placement;
  }

  void SettleFigures() {
    for (const Member& member : group_) {
      for (const BriefFigure& figure : member.digest->figures) {
        Series& series = *Place(*figure.benchmark).series;
        if (member.digest->lacks_devices) continue;
        series.Add(figure.speed, figure.rerun_gap);
      }
    }
    for (auto& [key, series] : figures_) series.Settle(finder_);
  }

  void SettleBundles() {
    for (const Member& member : group_) {
      if (member.digest->lacks_devices) continue;
      std::vector<Compared> figures = Compare(*member.digest);
      for (const auto& [bundle, members] : BundlesOf(figures)) {
        double rerun_gaps = 0;
        for (const Compared* each : members) {
          rerun_gaps += each->placement->series->usual_rerun_gap;
        }
        bundle->Add(-BundleGap(members),
                    kBundleNoiseShare * rerun_gaps /
                        static_cast<double>(members.size()));
      }
    }
    for (auto& [key, bundle] : bundles_) bundle.Settle(finder_);
  }

  std::vector<Compared> Compare(const Digest& digest) const {
    std::vector<Compared> figures;
    figures.reserve(digest.figures.size());
    for (const BriefFigure& figure : digest.figures) {
      const Placement& placement = placements_.at(figure.benchmark);
      const Series& series = *placement.series;
      const Path& path = figure.benchmark->path;
      // With a device gone, a name may stand for other links than elsewhere.
      if (!series.HasNorm() ||
          (digest.lacks_devices &&
           (path.AllAtOnce() || path.link != series.link))) {
        continue;
      }
      figures.push_back(
          {&figure, &placement, series.norm.centre - figure.speed});
    }
    return figures;
  }

  void Judge(const Member& member) {
    std::vector<Compared> figures = Compare(*member.digest);
    std::set<Link> ahead;
    for (const auto& [bundle, members] : BundlesOf(figures)) {
      // No other host has these figures on this kind of link, so their own
      // limits stand in for the bundle's.
      const Norm norm =
          bundle->HasNorm()
              ? bundle->norm
              : Norm{.limit = std::ranges::max(members, {}, Limit)
                                  ->placement->series->norm.limit};
      const double gap = norm.centre + BundleGap(members);
      if (bundle->whole_link && -gap > norm.limit) ahead.insert(bundle->link);
      if (gap <= norm.limit) continue;
      for (Compared* each : members) {
        each->slow |= each->gap > kMemberGap * LeastGap(*each);
      }
    }
    for (const Link link : ahead) ahead_[link].push_back(member);
    for (Compared& each : figures) each.slow |= LagsAlone(each);
    member.digest->compared = figures.size();
    AddShares(figures, *member.digest);
    AddProblems(std::move(figures), *member.digest);
  }

  static double Limit(const Compared* one) {
    return one->placement->series->norm.limit;
  }

  double LeastGap(const Compared& one) const {
    return finder_.LeastGap(one.placement->series->steadiness);
  }

  void AddProblems(std::vector<Compared> figures, Digest& digest) const {
    if (std::ranges::none_of(figures, &Compared::slow)) return;
    std::ranges::sort(figures, {}, [](const Compared& each) {
      return std::tuple(-each.gap,
                        std::string_view(each.figure->benchmark->outline.name));
    });
    CheckResult verdict;
    verdict.measured = figures.size();
    std::vector<Witness> witnesses;
    std::set<const BriefFigure*> convicted;
    for (const Compared& each : figures) {
      const Benchmark& benchmark = *each.figure->benchmark;
      witnesses.push_back({&benchmark.outline, &benchmark.path, each.slow,
                           !each.slow && each.gap > kWeakGap * LeastGap(each)});
      if (each.slow) verdict.findings.push_back(FindingFor(each));
      if (each.slow) convicted.insert(each.figure);
    }
    digest.loss = std::max(digest.loss, LossOf(verdict));
    std::set<Resource> beyond_norms;
    for (const BriefFigure& figure : digest.figures) {
      if (figure.slow_by_check && !convicted.contains(&figure)) {
        beyond_norms.insert(figure.benchmark->path.resource());
      }
    }
    verdict.common_causes =
        FindCauses(Inventory(digest.context), witnesses, Trouble::kSlow);
    MergeProblems(ProblemsOf(verdict, most_evidence_), beyond_norms,
                  digest.problems);
  }

  const std::vector<Member>& group_;
  NormFinder& finder_;
  size_t most_evidence_;
  std::map<std::tuple<std::string_view, bool, bool, std::string_view>, Series>
      figures_;
  std::unordered_map<std::string, Series> bundles_;
  std::unordered_map<const Benchmark*, Placement> placements_;
  std::map<Link, std::vector<Member>> ahead_;
};

}  // namespace

std::map<std::string, GroupSpeed> FindLaggards(
    const std::vector<Member>& group, NormFinder& finder, size_t most_evidence,
    std::vector<std::string>& notes) {
  GroupComparison comparison(group, finder, most_evidence);
  comparison.JudgeAll(notes);
  return comparison.Speeds();
}

}  // namespace xbench::report
