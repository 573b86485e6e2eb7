// The scatters of a run, as each engine's rate against the size of its pieces.

#ifndef XBENCH_BENCH_RESULTS_CURVES_SCATTER_H_
#define XBENCH_BENCH_RESULTS_CURVES_SCATTER_H_

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "bench/results/result.h"

namespace xbench {

// By engine: "GFX", "DMA pulled", "DMA each".
using ScatterRivals = std::map<std::string, const Result*>;

struct ScatterRoute {
  std::string title;  // "cpu0 to gpu0".
  // By piece size. Of several sizes of buffer, the largest stands here.
  std::map<uint64_t, ScatterRivals> pieces;
};

// Of the pairs that passed or failed, in order of first appearance.
std::vector<ScatterRoute> ScatterRoutes(std::span<const Result* const> results);

// "GFX, 24 times DMA", or "GFX and DMA" if they lie within the noise of each
// other. Empty unless at least two passed.
std::string DescribeWinner(const ScatterRivals& rivals);

}  // namespace xbench

#endif  // XBENCH_BENCH_RESULTS_CURVES_SCATTER_H_
