// From the jobs' clocks to the figures of one sample.

#ifndef XBENCH_EXECUTORS_TIMING_H_
#define XBENCH_EXECUTORS_TIMING_H_

#include <optional>
#include <string>
#include <vector>

#include "executors/job.h"
#include "executors/transfer.h"

namespace xbench {

struct Sample {
  int64_t repeats = 0;  // Of each transfer.
  // For one repeat, from the common start to the last finish. If all transfers
  // are latencies, the longest of them; if they are overlapped, the payload
  // over the sum of their rates.
  double seconds = 0;
  // For one repeat by the host's clock, with the cost of starting and polling.
  double host_seconds = 0;
  // For one repeat of each transfer, or one lap of a ping-pong.
  std::vector<double> transfer_seconds;
};

// Seconds from the first job's start to the last job's finish.
double SpanSeconds(const std::vector<JobTiming>& jobs);

// Times every transfer from the common start to its own finish.
Sample CombineTimings(const std::vector<Transfer>& transfers, Batch batch,
                      const std::vector<JobTiming>& jobs);

// Times each transfer over the legs during which all were busy. Empty if some
// transfer has no such leg. `batch` has at least two legs.
std::optional<Sample> CombineOverlapped(const std::vector<Transfer>& transfers,
                                        Batch batch,
                                        const std::vector<JobTiming>& jobs);

// Describes how the devices' clocks contradict the host's, if they do.
std::optional<std::string> ClockDisagreement(
    const std::vector<JobTiming>& jobs);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_TIMING_H_
