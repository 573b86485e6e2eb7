// The data that the page draws. web/types.js describes its shapes.

#ifndef XBENCH_BENCH_REPORT_PAGE_PAGE_DATA_H_
#define XBENCH_BENCH_REPORT_PAGE_PAGE_DATA_H_

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "bench/report/page/host_record.h"
#include "bench/report/page/troubles.h"

namespace xbench::report {

// A Host.
nlohmann::json DescribeHost(const HostRecord& host,
                            const std::vector<HostTrouble>& troubles);

// A HostSummary, less its `group` and `source`.
nlohmann::json SumUpHost(const HostRecord& host,
                         const std::vector<HostTrouble>& troubles);

// A BurnIn, of a run that is one.
nlohmann::json DescribeBurnIn(const RunRecord& run, const CheckResult& check);

// Six significant digits, which is a third of the text. Rounding the result to
// five or fewer gives what rounding `value` would.
double Shortened(double value);

// Null if the run has no scatter and no load.
nlohmann::json DescribeCurves(const RunRecord& run);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_PAGE_PAGE_DATA_H_
