// The communication libraries in the "context" of a result file.

#ifndef XBENCH_BENCH_SUITE_LIBRARIES_LIBRARIES_JSON_H_
#define XBENCH_BENCH_SUITE_LIBRARIES_LIBRARIES_JSON_H_

#include <nlohmann/json_fwd.hpp>

#include "bench/suite/output/report.h"

namespace xbench {

// Adds "xbench_libraries", for those that the results use; without results,
// for those that were found.
void AddLibraries(const Report& report, nlohmann::ordered_json& context);

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_LIBRARIES_LIBRARIES_JSON_H_
