#include "bench/results/curves/loaded.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "fixtures/presets/loaded_names.h"

namespace xbench {
namespace {

bool IsPassed(const Result& result, std::string_view operation) {
  return result.Passed() && result.axes.family == loaded::kFamily &&
         result.axes.operation == operation &&
         result.axes.Find(Role::kExecutor) != nullptr;
}

std::string NameOf(const Axes& axes, Role role) {
  const Endpoint* found = axes.Find(role);
  return found == nullptr ? "" : ToString(*found);
}

std::string LoadOf(const Axes& axes) {
  std::string words(axes.ValueOf(loaded::kLoad));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string TitleOf(const Axes& axes) {
  const std::string by = NameOf(axes, Role::kExecutor);
  const std::string peer = NameOf(axes, Role::kPeer);
  return fmt::format("{}; load: {}",
                     peer.empty() ? by + " reads " + NameOf(axes, Role::kSource)
                                  : by + " to " + peer + " and back",
                     LoadOf(axes));
}

// The load is the second transfer.
std::optional<double> LoadRate(const Result& result, const Figures& mean) {
  if (result.transfers.size() == 1) return 0;
  return mean.transfers.size() == 2 ? mean.transfers[1].bytes_per_second
                                    : std::nullopt;
}

std::optional<size_t> KneeOf(const std::vector<LoadPoint>& points) {
  const auto best = std::ranges::max_element(
      points, {},
      [](const LoadPoint& each) { return each.load_rate / each.median_ns; });
  if (best->load_rate == 0) return std::nullopt;
  constexpr double kRise = 1.15;
  const bool rises =
      std::any_of(best, points.end(), [&](const LoadPoint& each) {
        return each.median_ns > kRise * best->median_ns;
      });
  return rises ? std::optional<size_t>(best - points.begin()) : std::nullopt;
}

}  // namespace

std::vector<LoadCurve> LoadCurves(std::span<const Result* const> results) {
  std::vector<LoadCurve> curves;
  std::map<std::string, size_t> positions;
  for (const Result* result : results) {
    if (!IsPassed(*result, loaded::kLatency)) continue;
    const Figures mean = result->Mean();
    const Metric* median = mean.FindMetric("p50_ns");
    const Metric* p99 = mean.FindMetric("p99_ns");
    const std::optional<double> rate = LoadRate(*result, mean);
    if (median == nullptr || p99 == nullptr || median->value <= 0 || !rate)
      continue;
    const auto [at, is_new] =
        positions.try_emplace(TitleOf(result->axes), curves.size());
    if (is_new) curves.push_back({at->first});
    curves[at->second].points.push_back(
        {result, *rate, mean.nanoseconds, median->value, p99->value});
  }
  for (LoadCurve& curve : curves) {
    // The steps have one digit.
    std::ranges::stable_sort(curve.points, {}, [](const LoadPoint& each) {
      return each.result->axes.ValueOf(loaded::kStep);
    });
    curve.knee = KneeOf(curve.points);
  }
  return curves;
}

std::vector<NeighbourCost> NeighbourCosts(
    std::span<const Result* const> results) {
  const auto kernel_of = [](const Axes& axes) {
    return fmt::format("{}, {}-bound", NameOf(axes, Role::kExecutor),
                       axes.ValueOf(loaded::kKernel));
  };
  std::map<std::string, double> alone;
  for (const Result* result : results) {
    if (IsPassed(*result, loaded::kNeighbour) &&
        result->transfers.size() == 1) {
      alone[kernel_of(result->axes)] = result->Mean().nanoseconds;
    }
  }
  std::vector<NeighbourCost> costs;
  for (const Result* result : results) {
    if (!IsPassed(*result, loaded::kNeighbour) || result->transfers.size() != 2)
      continue;
    const Axes& axes = result->axes;
    const Figures mean = result->Mean();
    const std::optional<double> rate = LoadRate(*result, mean);
    if (!rate) continue;
    NeighbourCost& cost = costs.emplace_back(NeighbourCost{
        result, kernel_of(axes),
        fmt::format("{}, {}", axes.ValueOf(loaded::kBeside), LoadOf(axes)),
        *rate});
    if (const auto found = alone.find(cost.kernel); found != alone.end()) {
      cost.slowdown = mean.nanoseconds / found->second - 1;
    }
  }
  return costs;
}

}  // namespace xbench
