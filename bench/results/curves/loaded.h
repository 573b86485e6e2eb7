// The results of the preset `loaded`, put together for its tables and charts.

#ifndef XBENCH_BENCH_RESULTS_CURVES_LOADED_H_
#define XBENCH_BENCH_RESULTS_CURVES_LOADED_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/results/result.h"

namespace xbench {

struct LoadPoint {
  const Result* result = nullptr;
  double load_rate = 0;  // Bytes per second, as achieved; 0 when idle.
  double mean_ns = 0;
  double median_ns = 0;
  double p99_ns = 0;
};

struct LoadCurve {
  std::string title;  // "gpu0 reads cpu0, load from host".
  std::vector<LoadPoint>
      points;  // By step. At saturation, a further step may lose rate.
  // The point with the most load for each ns of its median: beyond it, latency
  // grows faster than the load. Nothing unless a later median is 15% higher.
  std::optional<size_t> knee;
};

// What a copy costs a kernel that runs beside it.
struct NeighbourCost {
  const Result* result = nullptr;
  std::string kernel;  // "gpu0, memory-bound".
  std::string copy;    // "dma, from host".
  double load_rate = 0;
  // 0.03 is 3% more time than alone. Nothing if it was not measured alone.
  std::optional<double> slowdown;
};

// Both pass over results that are not theirs, or have no figures.
std::vector<LoadCurve> LoadCurves(std::span<const Result* const> results);
std::vector<NeighbourCost> NeighbourCosts(
    std::span<const Result* const> results);

}  // namespace xbench

#endif  // XBENCH_BENCH_RESULTS_CURVES_LOADED_H_
