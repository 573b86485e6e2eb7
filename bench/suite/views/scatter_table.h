// The closing table of the scatters.

#ifndef XBENCH_BENCH_SUITE_VIEWS_SCATTER_TABLE_H_
#define XBENCH_BENCH_SUITE_VIEWS_SCATTER_TABLE_H_

#include <string>
#include <vector>

#include "bench/results/result.h"

namespace xbench {

// Each engine's rate against piece size, and the winner. Empty without
// scatters.
std::string FormatScatters(const std::vector<Result>& results);

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_VIEWS_SCATTER_TABLE_H_
