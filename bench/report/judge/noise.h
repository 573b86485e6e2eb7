// How far a figure moves between runs of an unchanged machine, and so whether a
// change is real. Repetitions share one process and one moment of the host, so
// their scatter understates that.

#ifndef XBENCH_BENCH_REPORT_JUDGE_NOISE_H_
#define XBENCH_BENCH_REPORT_JUDGE_NOISE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/report/judge/figure.h"
#include "bench/report/judge/path.h"

namespace xbench::report {

// With fewer repetitions, a test that is corrected for hundreds of benchmarks
// lets clear regressions through, so none is made.
inline constexpr int kMinRepetitions = 5;

// The chance of even one false alarm in a comparison.
inline constexpr double kSignificance = 0.05;

// What is known of a figure's noise before it is measured.
struct NoiseTraits {
  // Equal for figures that are about equally noisy.
  std::string kind;
  // Equal for those of a kind that use the same devices, and so move together.
  // Empty where that is not known.
  std::string devices;
  // It depends on the host or the network, which other work shares.
  bool shared = false;
  // The least standard deviation of its logarithm between runs.
  double least = 0;
};

// Of a whole benchmark, or with `position`, of one of its concurrent transfers.
NoiseTraits NoiseTraitsOf(const Result& result, const Path& path,
                          bool has_bandwidth,
                          std::optional<size_t> position = std::nullopt);

// Of a latency's median, or with `of_tail`, of its p99.
NoiseTraits NoiseTraitsOfPercentile(const Result& result, const Path& path,
                                    bool of_tail);

// One figure in the runs on one side of a comparison.
struct Pool {
  // `runs` must not be empty.
  static Pool Of(const std::vector<Figure>& runs);

  Figure figure;  // All repetitions, with the median of the median run.
  std::vector<double> levels;  // Each run's logarithm of time, in order.
  // The standard deviation of that logarithm within a run, if it has
  // repetitions.
  std::optional<double> within;
  int repetitions = 0;  // The fewest in one run.
};

struct Change {
  NoiseTraits traits;
  Pool before, after;
  bool by_bandwidth = false;  // Judge that, as it lost more than the time did.
  double size = 0;            // The logarithm of the ratio: above 0 is slower.

  // Set by TestChanges.
  std::optional<double> p_value;  // Corrected. None if it could not be tested.
  double detectable = 0;          // About the least `size` that is significant.
};

// Tests all changes of one comparison together, because each tells something of
// the others' noise. `threshold` is the least size that counts.
void TestChanges(std::span<Change> changes, double threshold);

// How much slower another run of an unchanged machine may be, as the logarithm
// of the ratio. `within` is the standard deviation of that logarithm within a
// run.
double SlowestRerun(double within, const NoiseTraits& traits);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_JUDGE_NOISE_H_
