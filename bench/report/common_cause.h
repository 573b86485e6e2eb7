#ifndef XBENCH_BENCH_REPORT_COMMON_CAUSE_H_
#define XBENCH_BENCH_REPORT_COMMON_CAUSE_H_

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "bench/report/run.h"

namespace xbench::report {

// Says what the benchmarks named in `bad` have in common and the others of the
// run lack: a line for each device or pair to blame. `adjective` says what is
// wrong with them, such as "slow".
std::vector<std::string> CommonCauses(const Run& run,
                                      const std::set<std::string>& bad,
                                      std::string_view adjective);

// "x8 of x16" for a PCIe link that runs below its best, and otherwise empty.
std::string DescribeLinkFault(const Device& device);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_COMMON_CAUSE_H_
