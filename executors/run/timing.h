// From the jobs' clocks to the figures of one sample.

#ifndef XBENCH_EXECUTORS_RUN_TIMING_H_
#define XBENCH_EXECUTORS_RUN_TIMING_H_

#include <optional>
#include <string>
#include <vector>

#include "executors/job.h"
#include "executors/transfer.h"

namespace xbench {

struct Sample {
  // Of each transfer that moves data, or else of the slowest latency.
  int64_t repeats = 0;
  // For one repeat, from the common start to the last finish. If all transfers
  // are latencies, the longest of them; if they are overlapped, the payload
  // over the sum of their rates. Background loads do not count.
  double seconds = 0;
  // For one repeat by the host's clock, with the cost of starting and polling.
  double host_seconds = 0;
  // For one repeat of each transfer, or one lap of a ping-pong. For a
  // background load, while the other transfers ran.
  std::vector<double> transfer_seconds;
  // What `host_seconds` covers, by the clocks that timed the transfers. It is
  // `seconds`, unless they are overlapped or some are latencies.
  double span_seconds = 0;
};

// Seconds from the first job's start to the last job's finish.
double SpanSeconds(const std::vector<JobTiming>& jobs);

// Times a transfer that moves data from the common start to its own finish, and
// a latency from the start of its own job.
Sample CombineTimings(const std::vector<Transfer>& transfers, Batch batch,
                      const std::vector<JobTiming>& jobs);

// Times each transfer over the legs during which all were busy. Empty if some
// transfer has no such leg. `batch` has at least two legs.
std::optional<Sample> CombineOverlapped(const std::vector<Transfer>& transfers,
                                        Batch batch,
                                        const std::vector<JobTiming>& jobs);

// How well the other traffic of a sample covered what was measured under it.
struct Coverage {
  bool loads_began_late = false;  // One was not under way at the common start.
  double loads_short_seconds =
      0;  // By so much, one ended before the last finish.
  // How long the longest-running latency went on after the first transfer that
  // moves data had ended; negative if it ended first.
  double latency_alone_seconds = 0;
  double measured_seconds = 0;  // From the common start to the last finish.
};

// The ranks' clocks are known to agree within `margin_seconds`.
Coverage CoverageOf(const std::vector<Transfer>& transfers,
                    const std::vector<JobTiming>& jobs, double margin_seconds);

// A load that began this long ago counts as under way, even in its first
// repeat.
inline constexpr double kSettledLoadSeconds = 0.25;
// That time for `load`. CPU threads have no queue to wait in, and need less.
double SettledSeconds(const Transfer& load);

// Describes how some job's device clock contradicts the host's, if one does.
std::optional<std::string> ClockDisagreement(
    const std::vector<JobTiming>& jobs);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RUN_TIMING_H_
