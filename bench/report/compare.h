// The regression gate.

#ifndef XBENCH_BENCH_REPORT_COMPARE_H_
#define XBENCH_BENCH_REPORT_COMPARE_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/report/run.h"

namespace xbench::report {

// With fewer repetitions, a test that is corrected for hundreds of benchmarks
// lets clear regressions through, so the threshold alone decides.
inline constexpr int kMinRepetitions = 5;

// The chance of even one false alarm in a comparison.
inline constexpr double kSignificance = 0.05;

// How a benchmark's level moves between runs, which repetitions cannot show.
struct Scatter {
  double sigma = 0;  // Of the logarithm of time.
  size_t runs = 0;
};

// What a run is compared with: one run, or several pooled.
struct Baseline {
  Run run;
  std::map<std::string, Scatter> scatter;  // By benchmark, where known.
};

// Worst first. The first three fail the gate.
enum class Verdict {
  kFailed,
  kMissing,
  kRegression,
  kNoisy,  // Beyond the threshold, either way, but not significant.
  kSame,
  kFaster,
  kNew,
};

struct ComparedBenchmark {
  std::string name;
  Verdict verdict = Verdict::kSame;
  std::optional<Benchmark> base, current;
  std::optional<double> change;   // In time: 0.05 is 5% slower.
  std::optional<double> p_value;  // Corrected. None if it could not be tested.
  std::string note;
};

struct Comparison {
  size_t CountOf(Verdict verdict) const;
  bool Passed() const;

  std::string base_file, current_file;
  double threshold = 0;
  std::vector<ComparedBenchmark> rows;  // Worst first.
  std::vector<std::string> context_changes;
};

// `threshold` is a relative change in time, such as 0.05.
Comparison Compare(const Baseline& baseline, const Run& current,
                   double threshold);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_COMPARE_H_
