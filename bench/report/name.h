// What a benchmark's name says about it.

#ifndef XBENCH_BENCH_REPORT_NAME_H_
#define XBENCH_BENCH_REPORT_NAME_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xbench::report {

// A part of a name such as "src:r1-gpu0-fine".
struct Place {
  // Whether it stands for every device of its kind, as "dst:gpus" does.
  bool IsAll() const { return device.ends_with('s'); }

  std::string role;    // "src". Empty where the place stands alone.
  std::string rank;    // "r1-", or empty.
  std::string kind;    // "gpu".
  std::string device;  // "r1-gpu0".
  std::string memory;  // "-fine", or empty.
};

struct NameParts {
  std::string family;
  std::vector<Place> places;
  // From "bytes:N", or else the first bare number, as in "BM_copy/4096".
  std::optional<uint64_t> size;
  // The other parts, less Google Benchmark's "manual_time" and "real_time". The
  // first is the operation.
  std::vector<std::string> others;
  std::string shape;         // The name with "gpu" for every "r1-gpu0".
  std::string without_size;  // The name with "*" for the size.
};

// Takes any name; one of another suite simply has no places.
NameParts ParseName(std::string_view name);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_NAME_H_
