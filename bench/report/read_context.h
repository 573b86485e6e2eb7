#ifndef XBENCH_BENCH_REPORT_READ_CONTEXT_H_
#define XBENCH_BENCH_REPORT_READ_CONTEXT_H_

#include <nlohmann/json_fwd.hpp>

#include "bench/report/run.h"

namespace xbench::report {

// Fills in the host, date, devices, links and facts of `run` from a result's
// `context`. Throws InputError for an xbench_format that it does not know.
void ReadContext(const nlohmann::json& context, Run& run);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_READ_CONTEXT_H_
