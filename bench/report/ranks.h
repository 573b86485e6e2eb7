// What can be judged only in a run of several ranks.

#ifndef XBENCH_BENCH_REPORT_RANKS_H_
#define XBENCH_BENCH_REPORT_RANKS_H_

#include <string>
#include <vector>

#include "bench/report/run.h"

namespace xbench::report {

// "rank 2 (node7) has 7 gpus, and most ranks have 8", for each rank with fewer
// GPUs or active NICs than over half of all. Such a rank has no slow figure,
// only fewer.
std::vector<std::string> RanksThatLackDevices(const Run& run);

// The same machines, with a benchmark for each hop of the run's nicrings.
Run HopsOf(const Run& run);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_RANKS_H_
