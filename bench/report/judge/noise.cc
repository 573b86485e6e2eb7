// docs/reports.md gives the measurements behind these constants.

#include "bench/report/judge/noise.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

#include "fixtures/presets/loaded_names.h"

namespace xbench::report {
namespace {

// Standard deviations between runs, whatever the repetitions show. A ping-pong
// depends on where its flag lands in memory, and a round trip on the CPU that
// the process got.
constexpr double kPingPongNoise = 0.05;
constexpr double kRoundTripNoise = 0.025;
// A file's blocks lie elsewhere in every run. So do the pages of a load, which
// matters little to a kernel's time, or within a GPU.
constexpr double kDiskNoise = 0.10;
constexpr double kLoadedNoise = 0.10;
constexpr double kLoadedGpuNoise = 0.025;
constexpr double kTailNoiseRatio = 2;

// Figures that move together share most of their noise, so their median is only
// this much steadier than one of them.
constexpr double kMedianNoiseShare = 0.75;
constexpr size_t kMinForMedian = 3;

// Real noise has longer tails than a normal distribution, so even a comparison
// of a few benchmarks is corrected as if for this many.
constexpr double kMinTests = 50;

// How many runs' worth of evidence the estimate from repetitions counts as.
constexpr double kEstimateWeight = 6;

// Two runs cannot tell their scatter from a change.
constexpr size_t kMinRunsForScatter = 3;

// The true degrees of freedom of three or four runs would blind the gate for
// its first week. With this floor it errs towards an alarm instead.
constexpr double kMinScatterFreedom = 10;

// Enough to make Student's distribution a normal one.
constexpr double kNormalFreedom = 1000;

using Group = std::vector<Change*>;

// The standard deviation between runs that goes with one within a run. On a
// shared host it grows as the square root: 1% gives 2.8%, and 9% gives 8.5%.
double NoiseBetweenRuns(double within, bool shared) {
  constexpr double kRootLaw = 0.283;
  constexpr double kLeastRatio = 0.92;
  constexpr double kMostPrivateRatio = 2.1;
  const double noise =
      std::max(kRootLaw * std::sqrt(within), kLeastRatio * within);
  return shared ? noise : std::min(noise, kMostPrivateRatio * within);
}

template <typename Read>
double MedianOf(const Group& group, const Read& read) {
  std::vector<double> values;
  values.reserve(group.size());
  for (const Change* change : group) values.push_back(read(*change));
  return values.empty() ? 0 : Median(std::move(values));
}

std::optional<double> Within(const Change& change) {
  const std::optional<double> a = change.before.within;
  const std::optional<double> b = change.after.within;
  if (a && b) return std::hypot(*a, *b) / std::numbers::sqrt2;
  return a ? a : b;
}

bool HasRepetitions(const Change& change) {
  return std::min(change.before.repetitions, change.after.repetitions) >=
         kMinRepetitions;
}

// The standard error of a change, if runs differed only as repetitions do.
double RepetitionError(const Change& change, double within) {
  return within * std::sqrt(1.0 / change.before.figure.time.count +
                            1.0 / change.after.figure.time.count);
}

// From a standard deviation between runs to the standard error of a change.
double RunError(const Change& change, double noise) {
  return noise *
         std::sqrt(1 / static_cast<double>(change.before.levels.size()) +
                   1 / static_cast<double>(change.after.levels.size()));
}

// The noise between runs, as measured on the sides that have enough of them.
struct Scatter {
  explicit Scatter(const Change& change) {
    double squares = 0;
    for (const Pool* side : {&change.before, &change.after}) {
      if (side->levels.size() < kMinRunsForScatter) continue;
      const auto more = static_cast<double>(side->levels.size() - 1);
      squares += more * std::pow(SeriesNoise(side->levels), 2);
      freedom += more;
    }
    if (freedom > 0) noise = std::sqrt(squares / freedom);
  }

  double noise = 0;
  double freedom = 0;
};

// Counts the changes that the scatter of repetitions does not explain.
struct Surprises {
  void Add(const Change& change, double within) {
    // Three standard errors, of a median.
    constexpr double kLimit = 3 * 1.25;
    ++of;
    if (std::abs(change.size) > kLimit * RepetitionError(change, within)) {
      ++count;
    }
  }
  // One alone may be the regression that is being looked for.
  bool Exceed(double share) const { return count > std::max(1.0, share * of); }

  double count = 0;
  double of = 0;
};

class Tester {
 public:
  Tester(std::span<Change> changes, double threshold)
      : tests_(std::max(kMinTests, static_cast<double>(changes.size()))) {
    std::map<std::string, Group> by_kind;
    for (Change& change : changes) {
      by_kind[change.traits.kind].push_back(&change);
    }
    for (auto& [name, group] : by_kind) {
      kinds_.push_back({std::move(group), 0, {}});
    }
    FindTypicalNoise();
    for (Kind& kind : kinds_) {
      for (const Change* change : kind.changes) {
        if (!HasRepetitions(*change)) continue;
        const double within = WithinRun(*change, kind);
        kind.surprises.Add(*change, within);
        all_.Add(*change, within);
        if (change->size <= threshold) not_slower_.Add(*change, within);
      }
    }
  }

  void Run() {
    Group measured;
    std::map<std::string, std::vector<std::pair<Change*, double>>> together;
    for (const Kind& kind : kinds_) {
      for (Change* change : kind.changes) {
        const double error = EstimatedError(*change, kind);
        if (error == 0) {
          measured.push_back(change);
          continue;
        }
        change->p_value = CorrectedP(change->size / error, tests_);
        change->detectable = limit_ * error;
        const NoiseTraits& traits = change->traits;
        if (traits.devices.empty()) continue;
        together[traits.kind + traits.devices].emplace_back(change, error);
      }
    }
    const double groups =
        std::max(kMinTests, static_cast<double>(together.size()));
    for (const auto& [key, members] : together) TestTogether(members, groups);
    TestByMeasuredNoise(measured);
  }

 private:
  struct Kind {
    Group changes;
    double within = 0;  // Their usual standard deviation within a run.
    Surprises surprises;
  };

  static double CorrectedP(double z, double tests) {
    return std::min(1.0, tests * std::erfc(std::abs(z) / std::numbers::sqrt2));
  }

  // Nine repetitions can look steady by luck, so like figures have a say.
  static double WithinRun(const Change& change, const Kind& kind) {
    return std::max(Within(change).value_or(0), kind.within);
  }

  // Runs without repetitions show it by how unequally like figures changed.
  void FindTypicalNoise() {
    std::vector<double> residuals;
    for (Kind& kind : kinds_) {
      Group repeated = kind.changes;
      std::erase_if(repeated, [](const Change* one) { return !Within(*one); });
      kind.within = MedianOf(
          repeated, [](const Change& one) { return Within(one).value_or(0); });
      if (!repeated.empty() || !kind.changes.front()->traits.shared ||
          kind.changes.size() < kMinForMedian) {
        continue;
      }
      const double centre =
          MedianOf(kind.changes, [](const Change& one) { return one.size; });
      const auto residual = [&](const Change& one) {
        return kMadToSigma * std::abs(one.size - centre) / std::numbers::sqrt2;
      };
      kind.within = MedianOf(kind.changes, residual);
      for (const Change* one : kind.changes)
        residuals.push_back(residual(*one));
    }
    if (residuals.empty()) return;
    const double overall = Median(std::move(residuals));
    for (Kind& kind : kinds_) {
      if (Within(*kind.changes.front())) continue;
      kind.within = std::max(kind.within, overall);
    }
  }

  // Whether runs differ by more than their repetitions explain. What the host
  // takes part in does, unless many figures prove otherwise. Anything else does
  // only if the figures that are no suspects show it.
  bool Drifts(const Change& change, const Kind& kind) const {
    constexpr double kMinProof = 20;
    constexpr double kChanceShare = 0.03;
    constexpr double kMinEvidence = 8;
    constexpr double kDriftShare = 0.1;
    if (change.traits.shared) {
      return !HasRepetitions(change) || all_.of < kMinProof ||
             all_.Exceed(kChanceShare) || kind.surprises.Exceed(kChanceShare);
    }
    return HasRepetitions(change) && not_slower_.of >= kMinEvidence &&
           not_slower_.Exceed(kDriftShare);
  }

  // The standard error of a change; 0 where nothing needs to be estimated.
  double EstimatedError(const Change& change, const Kind& kind) const {
    double estimate = change.traits.least;
    if (Drifts(change, kind)) {
      // A few repetitions may show only half of the scatter.
      const double within =
          WithinRun(change, kind) * (HasRepetitions(change) ? 1 : 2);
      estimate =
          std::max(estimate, NoiseBetweenRuns(within, change.traits.shared));
    }
    if (estimate < kRounding) return 0;
    const Scatter scatter(change);
    const double blend =
        std::sqrt((kEstimateWeight * estimate * estimate +
                   scatter.freedom * scatter.noise * scatter.noise) /
                  (kEstimateWeight + scatter.freedom));
    return RunError(change, std::max(blend, scatter.noise));
  }

  // A link that got slower slows all that crosses it, which their median shows
  // sooner than any one figure does.
  static void TestTogether(
      const std::vector<std::pair<Change*, double>>& members, double groups) {
    if (members.size() < kMinForMedian) return;
    std::vector<double> sizes, errors;
    for (const auto& [change, error] : members) {
      sizes.push_back(change->size);
      errors.push_back(error);
    }
    const double size = Median(std::move(sizes));
    const double error = kMedianNoiseShare * Median(std::move(errors));
    const double p_value = CorrectedP(size / error, groups);
    const double detectable =
        error * CriticalT(kSignificance / groups, kNormalFreedom);
    for (const auto& [change, own_error] : members) {
      change->detectable = std::min(change->detectable, detectable);
      if (size != 0 && change->size / size >= 0.5) {
        change->p_value = std::min(change->p_value.value_or(1), p_value);
      }
    }
  }

  // A change must stand out from the repetitions, and from the runs.
  static void TestByMeasuredNoise(const Group& changes) {
    const double chance =
        kSignificance / std::max(1.0, static_cast<double>(changes.size()));
    std::map<double, double> limits;  // By degrees of freedom.
    const auto limit = [&](double freedom) {
      if (!limits.contains(freedom))
        limits[freedom] = CriticalT(chance, freedom);
      return limits[freedom];
    };
    std::vector<double> p_values;
    for (Change* change : changes) {
      const auto sample = [&](const Pool& side) -> const Sample& {
        return change->by_bandwidth && side.figure.bandwidth
                   ? *side.figure.bandwidth
                   : side.figure.time;
      };
      const Sample& before = sample(change->before);
      const Sample& after = sample(change->after);
      if (std::min(before.count, after.count) >= kMinRepetitions) {
        change->p_value = DifferenceP(before, after);
        change->detectable =
            limit(before.count + after.count - 2) *
            RepetitionError(*change, Within(*change).value_or(0));
      }
      if (const Scatter scatter(*change); scatter.noise > 0) {
        const double freedom = std::max(scatter.freedom, kMinScatterFreedom);
        const double error = RunError(*change, scatter.noise);
        change->p_value = std::max(change->p_value.value_or(0),
                                   TwoSidedP(change->size / error, freedom));
        change->detectable =
            std::max(change->detectable, limit(freedom) * error);
      }
      if (change->p_value) p_values.push_back(*change->p_value);
    }
    const std::vector<double> adjusted = HolmAdjusted(p_values);
    auto next = adjusted.begin();
    for (Change* change : changes) {
      if (change->p_value) change->p_value = *next++;
    }
  }

  double tests_;
  double limit_ = CriticalT(kSignificance / tests_, kNormalFreedom);
  std::vector<Kind> kinds_;
  Surprises all_, not_slower_;
};

// All repetitions together, but with the median of the `typical` run.
Sample Pooled(const std::vector<const Sample*>& runs, const Sample& typical) {
  if (runs.size() == 1) return typical;
  std::vector<double> values;
  for (const Sample* run : runs) {
    if (run->values.empty()) values.push_back(run->median);
    values.insert(values.end(), run->values.begin(), run->values.end());
  }
  Sample pooled = Sample::Of(std::move(values));
  pooled.median = typical.median;
  return pooled;
}

}  // namespace

NoiseTraits NoiseTraitsOf(const Result& result, const Path& path,
                          bool has_bandwidth, std::optional<size_t> position) {
  NoiseTraits traits;
  if (path.devices.empty() || result.axes.kind == CaseKind::kForeign) {
    return traits;
  }
  if (position.value_or(0) < result.transfers.size() && !has_bandwidth) {
    const Transfer& transfer = result.transfers[position.value_or(0)];
    if (transfer.pace == Pace::kRoundTrip) traits.least = kRoundTripNoise;
    if (IsPingPong(transfer.engine)) traits.least = kPingPongNoise;
  }
  if (path.link == Link::kDevice) traits.least = kDiskNoise;
  if (result.axes.family == loaded::kFamily) {
    const bool on_gpu = path.link == Link::kGpuMemory ||
                        result.axes.operation == loaded::kNeighbour;
    traits.least = on_gpu ? kLoadedGpuNoise : kLoadedNoise;
  }
  // Concurrent transfers divide a link among them differently every time.
  traits.shared = path.uses_host || position.has_value();
  traits.kind = fmt::format(
      "{} {} {} {} {} {} {} {} {} {}", ToString(path.link),
      static_cast<int>(path.direction), path.mover == Mover::kCpu,
      path.TwoWay(), path.AllAtOnce(), has_bandwidth, position.has_value(),
      traits.shared, traits.least, result.axes.bytes.value_or(0));
  if (position || path.link == Link::kUnknown) return traits;
  for (const DeviceId id : path.owners) traits.devices += " " + ToString(id);
  return traits;
}

NoiseTraits NoiseTraitsOfPercentile(const Result& result, const Path& path,
                                    bool of_tail) {
  NoiseTraits traits = NoiseTraitsOf(result, path, /*has_bandwidth=*/false);
  traits.kind += of_tail ? " tail" : " median";
  if (of_tail) traits.least *= kTailNoiseRatio;
  return traits;
}

Pool Pool::Of(const std::vector<Figure>& runs) {
  Pool pool;
  pool.repetitions = runs.front().time.count;
  std::vector<double> spreads;
  for (const Figure& run : runs) {
    pool.levels.push_back(std::log(run.time.median));
    pool.repetitions = std::min(pool.repetitions, run.time.count);
    if (run.time.count > 1) spreads.push_back(LogSpread(run.time));
  }
  if (!spreads.empty()) pool.within = Median(std::move(spreads));
  // The median run, never the mean of two: with a step in the middle of the
  // window, that would be a level which the machine never had.
  std::vector<size_t> order(runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return pool.levels[i]; });
  const Figure& typical = runs[order[(runs.size() - 1) / 2]];
  std::vector<const Sample*> times, bandwidths;
  for (const Figure& run : runs) {
    times.push_back(&run.time);
    if (run.bandwidth) bandwidths.push_back(&*run.bandwidth);
  }
  pool.figure.time = Pooled(times, typical.time);
  if (typical.bandwidth) {
    pool.figure.bandwidth = Pooled(bandwidths, *typical.bandwidth);
  }
  return pool;
}

void TestChanges(std::span<Change> changes, double threshold) {
  Tester(changes, threshold).Run();
}

double SlowestRerun(double within, const NoiseTraits& traits) {
  static const double limit =
      CriticalT(kSignificance / kMinTests, kNormalFreedom);
  const double noise = traits.shared ? NoiseBetweenRuns(within, true) : 0;
  return limit * std::numbers::sqrt2 * std::max(noise, traits.least);
}

}  // namespace xbench::report
