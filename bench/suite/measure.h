// Runs cases under Google Benchmark, and writes their results.

#ifndef XBENCH_BENCH_SUITE_MEASURE_H_
#define XBENCH_BENCH_SUITE_MEASURE_H_

#include <vector>

#include "bench/suite/command_line.h"
#include "bench/suite/view.h"
#include "executors/runner.h"
#include "fixtures/case.h"

namespace xbench {

inline constexpr int kExitFailed = 1;
inline constexpr int kExitBadInput = 2;

// Returns the exit status. Throws InputError before it measures anything, and
// Error if the results could not be written.
int Measure(const CommandLine& command, const Topology& topology,
            Runner& runner, const std::vector<Case>& cases, View& view);

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_MEASURE_H_
