#include "executors/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace xbench {
namespace {

Clock::time_point FirstStart(const std::vector<JobTiming>& jobs) {
  return std::ranges::min_element(jobs, {}, &JobTiming::start)->start;
}

double HostSeconds(const std::vector<JobTiming>& jobs) {
  return SecondsBetween(
      FirstStart(jobs),
      std::ranges::max_element(jobs, {}, &JobTiming::finish)->finish);
}

// By position: seconds from the first job's start to the end of each leg.
std::map<int, std::vector<double>> CommonLegs(
    const std::vector<JobTiming>& jobs) {
  const Clock::time_point start = FirstStart(jobs);
  std::map<int, std::vector<double>> all;
  for (const JobTiming& job : jobs) {
    for (auto [position, legs] : job.legs) {
      for (double& leg : legs) leg += SecondsBetween(start, job.start);
      all[position] = std::move(legs);
    }
  }
  return all;
}

// Seconds per leg of each transfer, over those of its legs that lie wholly in
// the window in which all transfers were busy.
std::optional<std::vector<double>> OverlappedLegSeconds(
    const std::map<int, std::vector<double>>& all) {
  double window_start = 0;
  double window_end = std::numeric_limits<double>::max();
  for (const auto& [position, legs] : all) {
    // A transfer may have been held back; it began one leg before its first.
    window_start = std::max(window_start, 2 * legs[0] - legs[1]);
    window_end = std::min(window_end, legs.back());
  }
  std::vector<double> seconds;
  for (const auto& [position, legs] : all) {
    const auto first = std::ranges::lower_bound(legs, window_start);
    const auto count = std::ranges::upper_bound(legs, window_end) - first - 1;
    if (count < 1) return std::nullopt;
    seconds.push_back((first[count] - first[0]) / static_cast<double>(count));
  }
  return seconds;
}

}  // namespace

double SpanSeconds(const std::vector<JobTiming>& jobs) {
  double last = 0;
  for (const auto& [position, legs] : CommonLegs(jobs)) {
    last = std::max(last, legs.back());
  }
  return last;
}

Sample CombineTimings(const std::vector<Transfer>& transfers, Batch batch,
                      const std::vector<JobTiming>& jobs) {
  Sample sample{.repeats = batch.repeats * batch.legs};
  const auto repeats = static_cast<double>(sample.repeats);
  sample.host_seconds = HostSeconds(jobs) / repeats;
  const bool all_latencies = PayloadBytes(transfers) == 0;
  for (const auto& [position, legs] : CommonLegs(jobs)) {
    const Transfer& transfer = transfers[position];
    const double each = legs.back() / repeats / transfer.laps;
    sample.transfer_seconds.push_back(each);
    if (all_latencies || !IsLatency(transfer)) {
      sample.seconds = std::max(sample.seconds, each);
    }
  }
  return sample;
}

std::optional<Sample> CombineOverlapped(const std::vector<Transfer>& transfers,
                                        Batch batch,
                                        const std::vector<JobTiming>& jobs) {
  const auto leg_seconds = OverlappedLegSeconds(CommonLegs(jobs));
  if (!leg_seconds) return std::nullopt;
  Sample sample = CombineTimings(transfers, batch, jobs);
  double rate = 0;
  for (size_t i = 0; i < transfers.size(); ++i) {
    sample.transfer_seconds[i] =
        (*leg_seconds)[i] / static_cast<double>(batch.repeats);
    rate +=
        static_cast<double>(transfers[i].bytes) / sample.transfer_seconds[i];
  }
  sample.seconds = static_cast<double>(PayloadBytes(transfers)) / rate;
  return sample;
}

std::optional<std::string> ClockDisagreement(
    const std::vector<JobTiming>& jobs) {
  // The host learns of the start and the finish some microseconds late.
  constexpr double kHostDelaySeconds = 100e-6;
  constexpr double kTickSeconds = 5e-6;
  constexpr double kTolerance = 0.03;
  const double device = SpanSeconds(jobs);
  const double host = HostSeconds(jobs);
  // Beside busy host threads, the polling thread may be late by a time slice.
  const bool host_is_prompt =
      std::ranges::all_of(jobs, &JobTiming::device_clock);
  const bool too_long = device > host * (1 + kTolerance) + kTickSeconds;
  const bool too_short =
      host_is_prompt && host > device * (1 + kTolerance) + kHostDelaySeconds;
  if (device > 0 && !too_long && !too_short) return std::nullopt;
  return fmt::format(
      "the device's clock measured {:.1f} us where the host's measured {:.1f} "
      "us",
      device * 1e6, host * 1e6);
}

}  // namespace xbench
