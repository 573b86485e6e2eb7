// One result file as plain data.

#ifndef XBENCH_BENCH_REPORT_RUN_H_
#define XBENCH_BENCH_REPORT_RUN_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bench/report/statistics.h"

namespace xbench::report {

// A benchmark that passed, over all its repetitions.
struct Benchmark {
  bool HasMark(std::string_view mark) const {
    return std::ranges::find(marks, mark) != marks.end();
  }

  std::string name;
  Sample time;                      // real_time, in ns.
  std::optional<Sample> bandwidth;  // Bytes per second. Latency has none.
  std::optional<double> ceiling;    // Bytes per second.
  std::string label;
  std::vector<std::string> marks;
  // Only of nicrings: by route, the bytes per second of each repetition.
  std::map<std::string, std::vector<double>> hops;
};

// A benchmark that gave no figure.
struct Failure {
  std::string name;
  std::string message;
};

// A device's PCIe link as it was, and at its best. 0 is unknown.
struct PcieLink {
  int generation = 0;
  int width = 0;
  int max_generation = 0;
  int max_width = 0;
};

struct Device {
  std::string kind;  // "cpu", "gpu" or "nic".
  std::string name;
  std::optional<int> numa_node;
  std::optional<int> cpus;
  PcieLink link;
  bool active = false;  // A NIC whose port is up.
};

struct GpuLink {
  std::string kind;  // "nvlink", "xgmi", "pcie" or "same_device".
  int hops = 0;
  bool peer_access = false;
};

// Property values by subject: facts["gpu0"]["driver"]. A subject is a device, a
// GPU pair, kSettingsSubject, or "" for the run as a whole.
using Facts = std::map<std::string, std::map<std::string, std::string>>;
inline constexpr char kSettingsSubject[] = "settings";

struct Run {
  std::string file;
  std::string host;                  // Empty if not recorded.
  std::string date;                  // As recorded.
  std::optional<int64_t> timestamp;  // Unix seconds, if `date` is readable.

  // In the file's order. A name stands once, in one of the three.
  std::vector<Benchmark> benchmarks;
  std::vector<Failure> failures;
  std::vector<Failure> skipped;

  std::map<std::string, Device> devices;     // By id, such as "gpu3".
  std::map<std::string, std::string> hosts;  // By rank, such as "r1".
  std::map<std::pair<std::string, std::string>, GpuLink> links;
  Facts facts;  // All of the context that should stay the same between runs.
};

// Reads any Google Benchmark JSON. Throws InputError with the cause.
Run ParseRun(std::string_view bytes);

// The same from a file, which an InputError then names.
Run ReadRun(const std::string& path);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_RUN_H_
