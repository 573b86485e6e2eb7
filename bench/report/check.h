// Judges one run with no baseline. Nothing here prints, so the suite can call
// it too: link xbench_report_lib and call CheckDocument.

#ifndef XBENCH_BENCH_REPORT_CHECK_H_
#define XBENCH_BENCH_REPORT_CHECK_H_

#include <string>
#include <string_view>
#include <vector>

#include "bench/report/expectations.h"
#include "bench/report/input_error.h"

namespace xbench::report {

struct CheckOptions {
  // How far below the speed of its like pairs a benchmark may lie.
  double tolerance = 0.15;
  // The share of its ceiling that a large, untuned transfer must reach.
  double min_ceiling_share = 0.4;
};

struct Finding {
  enum class Kind {
    kFailed,      // The benchmark gave no figure.
    kSlow,        // Below a floor, its like pairs, or far below its ceiling.
    kImpossible,  // Above its ceiling.
    kUnmet,       // A device count differs, or a floor could not be applied.
  };

  Kind kind = Kind::kFailed;
  std::string name;  // The benchmark. For kUnmet, maybe a pattern or "devices".
  std::string reason;
};

struct CheckResult {
  bool Passed() const { return findings.empty(); }

  // In the order of Kind, the slowest first. A benchmark is slow at most once.
  std::vector<Finding> findings;
  // "all 14 slow benchmarks involve gpu5; its PCIe link is x8 of x16".
  std::vector<std::string> causes;
  // Worth telling the user, but no reason to fail.
  std::vector<std::string> notes;
  size_t measured = 0;  // Benchmarks with a figure.
  size_t judged = 0;    // Those that a floor, ceiling or like pair could fail.
};

CheckResult Check(const Run& run, const Expectations& expectations = {},
                  const CheckOptions& options = {});

// Judges a result document (docs/result-format.md). Throws InputError if the
// text is not one, or holds neither a benchmark nor a failure.
CheckResult CheckDocument(std::string_view json,
                          const Expectations& expectations = {},
                          const CheckOptions& options = {});

// What `xbench_report check` prints: findings, notes, causes and the verdict.
std::string CheckAsText(const CheckResult& result);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_CHECK_H_
