// Finds the benchmarks of a run that should be equally fast: the same operation
// and size, between the same models of device, over the same kind of link.

#ifndef XBENCH_BENCH_REPORT_LIKE_PAIRS_H_
#define XBENCH_BENCH_REPORT_LIKE_PAIRS_H_

#include <optional>
#include <vector>

#include "bench/report/name.h"
#include "bench/report/run.h"

namespace xbench::report {

struct Standing {
  size_t peers = 0;  // Not counting the benchmark itself.
  double usual = 0;  // Their median: bytes per second, or ns for a latency.
  double share = 1;  // The benchmark's speed over theirs.
  // The peers scatter enough, or its own repetitions do, to explain the gap.
  bool within_noise = false;
};

// One entry for each of run.benchmarks; empty where it has no like pair.
std::vector<std::optional<Standing>> StandingAmongLikePairs(const Run& run);

// The link between the first two GPUs of a name, or null.
const GpuLink* GpuLinkOf(const Run& run, const NameParts& name);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_LIKE_PAIRS_H_
