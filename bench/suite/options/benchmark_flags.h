// Google Benchmark's own flags. The suite reads them itself, because the
// library's versions spell them differently, and exit on a bad value.

#ifndef XBENCH_BENCH_SUITE_OPTIONS_BENCHMARK_FLAGS_H_
#define XBENCH_BENCH_SUITE_OPTIONS_BENCHMARK_FLAGS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xbench {

enum class Format { kConsole, kJson, kCsv };

struct BenchmarkFlags {
  std::string filter;
  bool list_tests = false;
  bool dry_run = false;
  // At most one of the two is set.
  std::optional<double> min_seconds;
  std::optional<int64_t> exact_iterations;
  double warmup_seconds = 0;
  int repetitions = 1;
  bool interleave = false;
  bool report_aggregates_only = false;
  bool display_aggregates_only = false;
  Format format = Format::kConsole;
  std::string out;
  Format out_format = Format::kJson;
  std::optional<bool> color;  // Unset: on a terminal.
  std::string time_unit;      // Empty: ns in files, and what suits the console.
  std::map<std::string, std::string> context;
  int verbosity = 0;
};

struct BenchmarkFlag {
  std::string_view name;    // Without the dashes.
  std::string_view values;  // Empty for a switch.
  std::string_view help;
  std::function<void(BenchmarkFlags&, const std::string&)> parse;  // InputError
};

const std::vector<BenchmarkFlag>& BenchmarkFlagTable();

// Hands the library the flags that steer its runs. With `fixed_iterations`, it
// accepts whatever one call of a benchmark measured.
void InitializeBenchmarkLibrary(const BenchmarkFlags& flags,
                                bool fixed_iterations);

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_OPTIONS_BENCHMARK_FLAGS_H_
