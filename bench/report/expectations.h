// What a healthy machine must have and reach.

#ifndef XBENCH_BENCH_REPORT_EXPECTATIONS_H_
#define XBENCH_BENCH_REPORT_EXPECTATIONS_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xbench::report {

struct Run;

// A limit for the median of every benchmark whose whole name matches `pattern`,
// in which * stands for any text and ? for one character, as in the shell.
struct Floor {
  std::string pattern;
  std::optional<double> min_bytes_per_second;
  std::optional<double> max_ns;
};

struct Expectations {
  // Every floor that matches applies. One that matches nothing is a finding.
  std::vector<Floor> floors;
  // Exact counts by kind: "cpu" (NUMA nodes), "gpu" or "nic".
  std::map<std::string, int> device_counts;
};

// Reads the JSON of an --expect file. Throws InputError with the cause.
Expectations ParseExpectations(std::string_view bytes);

// The same from a file, which an InputError then names.
Expectations ReadExpectations(const std::string& path);

// The text of an --expect file with the devices of `run`, and a floor for each
// benchmark that lies `margin` (0.1 is 10%) below its speed.
std::string ExpectationsFileFor(const Run& run, double margin);

// Devices by kind, from the context, or else from the benchmarks' names.
std::map<std::string, int> CountDevices(const Run& run);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_EXPECTATIONS_H_
