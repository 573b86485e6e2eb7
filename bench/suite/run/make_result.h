// The one place where the runner's samples become figures.

#ifndef XBENCH_BENCH_SUITE_RUN_MAKE_RESULT_H_
#define XBENCH_BENCH_SUITE_RUN_MAKE_RESULT_H_

#include "bench/results/result.h"
#include "fixtures/measurement.h"

namespace xbench {

// The result refers to the raw result's case. With `keep_samples`, it has the
// figures of each sample too.
// Each of `percentiles` of the samples' times becomes a metric.
Result MakeResult(const RawResult& raw, bool keep_samples,
                  const std::vector<int>& percentiles = {});

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_RUN_MAKE_RESULT_H_
