// A folder of results, kept apart by host and ordered by their recorded dates.

#ifndef XBENCH_BENCH_REPORT_HISTORY_H_
#define XBENCH_BENCH_REPORT_HISTORY_H_

#include <map>
#include <string>
#include <vector>

#include "bench/report/compare.h"
#include "bench/report/run.h"

namespace xbench::report {

// How many recent runs make a baseline, unless the user says otherwise.
inline constexpr size_t kDefaultNights = 14;

struct SkippedFile {
  std::string file;
  std::string cause;
};

// Files are named relative to the folder.
struct History {
  std::map<std::string, std::vector<Run>> hosts;  // Oldest first.
  std::vector<SkippedFile> skipped;
};

// Throws InputError with the cause if `run` has no date to be ordered by.
void RequireDate(const Run& run);

// Reads every result in a folder and its sub-folders, but for the files in
// `excluded`. Throws InputError only if the folder itself cannot be read.
History ReadHistory(const std::string& folder,
                    const std::vector<std::string>& excluded);

// Pools the last `count` runs of the host of `current` that are older than it.
// A benchmark is due if the last of them has it, or half of them do. Gives
// nothing where there is no such run.
std::optional<Baseline> RecentBaseline(const History& history,
                                       const Run& current, size_t count);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_HISTORY_H_
