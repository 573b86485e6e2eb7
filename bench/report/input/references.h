// What healthy machines reach: references.json, and a user's file like it.

#ifndef XBENCH_BENCH_REPORT_INPUT_REFERENCES_H_
#define XBENCH_BENCH_REPORT_INPUT_REFERENCES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/report/judge/path.h"

namespace xbench::report {

// A speed, as a share of the benchmark's ceiling or in bytes per second.
struct Level {
  double value = 0;
  bool is_share = true;
};

struct Reference {
  // Which benchmarks it is for. What is empty matches all, but for `operation`,
  // which then matches those of one transfer.
  std::vector<Link> links;
  std::optional<Operation> operation;
  std::optional<Mover> mover;
  std::optional<Direction> direction;
  std::string model;  // A shell pattern for the GPU's or the CPU's name.
  std::optional<double> min_ceiling;  // Bytes per second.

  std::optional<Level> normal;  // Below this, a figure is worth a note.
  std::optional<Level> slow;    // Below this, it fails.
  // Shares are taken of at most this rate, where the engine cannot fill a link.
  std::optional<double> engine_limit;
  std::string source;

  // These are only for Operation::kCollective, whose rates are bus bandwidths,
  // and whose shares are of what its links allow.
  std::vector<Collective> collectives;
  std::optional<int> gpus;  // In the communicator.
  double min_bytes = 0;
};

// Of those that match a benchmark, the last to give a level decides that level.
using References = std::vector<Reference>;

// The text of references.json.
extern const std::string_view kBuiltInReferences;

const References& BuiltInReferences();

// Throws InputError with the cause.
References ParseReferences(std::string_view bytes);

// The built-in ones, and after them those of the file, unless `path` is empty.
References ReadReferences(const std::string& path);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_INPUT_REFERENCES_H_
