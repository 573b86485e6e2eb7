// A result's repetitions as statistical samples.

#ifndef XBENCH_BENCH_REPORT_JUDGE_FIGURE_H_
#define XBENCH_BENCH_REPORT_JUDGE_FIGURE_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/report/judge/statistics.h"
#include "bench/results/result.h"

namespace xbench::report {

struct Figure {
  // What users read: bytes per second, or for a latency, ns.
  double Value() const { return bandwidth ? bandwidth->median : time.median; }
  // The same in a form where bigger is always better.
  double Speed() const { return bandwidth ? Value() : 1 / Value(); }
  double BestSpeed() const {
    return bandwidth ? bandwidth->High() : 1 / time.Low();
  }

  Sample time;                      // In ns.
  std::optional<Sample> bandwidth;  // Bytes per second. A latency has none.
};

// Of a result that passed.
Figure FigureOf(const Result& result);

// How many concurrent transfers of a result that passed have figures of their
// own; 0 for a single transfer.
size_t CountTimedTransfers(const Result& result);

// Of one of those. Nothing if the file gives it no time above 0.
std::optional<Figure> FigureOf(const Result& result, size_t position);
std::optional<Sample> BandwidthOf(const Result& result, size_t position);

// Of a metric that is a time. Nothing if the result lacks it.
std::optional<Figure> FigureOfMetric(const Result& result,
                                     std::string_view key);

// The marks of any repetition, as result files spell them.
std::vector<std::string> MarkNames(const Result& result);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_JUDGE_FIGURE_H_
