// Splits a result of several ranks, so that each host gets its own verdict.

#ifndef XBENCH_BENCH_REPORT_FLEET_RANKS_H_
#define XBENCH_BENCH_REPORT_FLEET_RANKS_H_

#include <map>
#include <optional>
#include <vector>

#include "bench/report/fleet/fleet.h"

namespace xbench::report {

struct SplitRun {
  // What each rank measured within itself, as if it had run alone: "r3-gpu1" is
  // "gpu1". A part may have no results.
  std::map<int, RunRecord> parts;
  // The rest, and all links beneath collectives, with the whole context.
  RunRecord between;
  // One result from within a rank, if there is any, as the file has it.
  std::optional<Result> sample;
};

SplitRun SplitByRank(RunRecord run);

// Judges the benchmarks between ranks, and lays each problem on the ranks that
// explain it. Devices lose their rank.
std::map<int, std::vector<Problem>> JudgeBetweenRanks(
    const SplitRun& split, const RunRecord* recheck,
    const FleetOptions& options);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_FLEET_RANKS_H_
