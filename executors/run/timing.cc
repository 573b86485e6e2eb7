#include "executors/run/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace xbench {
namespace {

// One transfer's times, in seconds from a common origin.
struct Track {
  double start = 0;          // Of its job.
  std::vector<double> legs;  // The end of each.
  int64_t leg_repeats = 0;

  int64_t repeats() const { return leg_repeats * std::ssize(legs); }
};
using Tracks = std::map<int, Track>;  // By position.

Clock::time_point FirstStart(const std::vector<JobTiming>& jobs) {
  return std::ranges::min_element(jobs, {}, &JobTiming::start)->start;
}

Tracks TracksOf(const std::vector<JobTiming>& jobs, Clock::time_point origin,
                const Batch& batch = {}) {
  Tracks tracks;
  for (const JobTiming& job : jobs) {
    const double start = SecondsBetween(origin, job.start);
    for (auto [position, legs] : job.legs) {
      for (double& leg : legs) leg += start;
      tracks[position] = {start, std::move(legs),
                          job.RepeatsOf(position, batch)};
    }
  }
  return tracks;
}

double LastFinish(const Tracks& tracks) {
  double last = 0;
  for (const auto& [position, track] : tracks) {
    last = std::max(last, track.legs.back());
  }
  return last;
}

// A sample's tracks, from the common start of the measured transfers.
struct Timeline {
  Tracks measured;
  Tracks loads;
  double host_seconds = 0;  // Until the host saw the last of them finish.
};

Timeline TimelineOf(const std::vector<Transfer>& transfers,
                    const std::vector<JobTiming>& jobs,
                    const Batch& batch = {}) {
  std::vector<JobTiming> measured;
  std::vector<JobTiming> loads;
  for (const JobTiming& job : jobs) {
    const bool load =
        !job.legs.empty() && IsBackground(transfers[job.legs.begin()->first]);
    (load ? loads : measured).push_back(job);
  }
  const Clock::time_point origin = FirstStart(measured);
  return {
      TracksOf(measured, origin, batch), TracksOf(loads, origin, batch),
      SecondsBetween(
          origin,
          std::ranges::max_element(measured, {}, &JobTiming::finish)->finish)};
}

// Seconds per repeat over the legs that lie wholly between `from` and `to`.
std::optional<double> SecondsWithin(const Track& track, double from,
                                    double to) {
  const auto first = std::ranges::lower_bound(track.legs, from);
  const auto count = std::ranges::upper_bound(track.legs, to) - first - 1;
  if (count < 1) return std::nullopt;
  return (first[count] - first[0]) /
         static_cast<double>(count * track.leg_repeats);
}

// Seconds per repeat of a load, while the transfers that ended at `finish` ran.
double LoadSeconds(const Track& load, double finish) {
  if (const auto seconds = SecondsWithin(load, 0, finish)) return *seconds;
  // Its legs are too long for that, so those round it must do.
  return (load.legs.back() - load.start) / static_cast<double>(load.repeats());
}

// How late the host can have been in seeing the job at `index` finish.
double UnwatchedSeconds(const std::vector<JobTiming>& jobs, size_t index,
                        double promptly) {
  const JobTiming& job = jobs[index];
  if (job.unwatched_seconds) return *job.unwatched_seconds;
  // A job that does not tell was joined in its turn, perhaps long after its
  // end.
  const bool queued_behind =
      index > 0 && jobs[index - 1].device_clock &&
      std::abs(SecondsBetween(jobs[index - 1].finish, job.finish)) < promptly;
  return queued_behind ? SecondsBetween(job.start, job.finish) : 0;
}

}  // namespace

double SettledSeconds(const Transfer& load) {
  constexpr double kSettledThreadSeconds = 2e-3;
  return BackendOf(load.engine) == Backend::kCpu ? kSettledThreadSeconds
                                                 : kSettledLoadSeconds;
}

double SpanSeconds(const std::vector<JobTiming>& jobs) {
  return LastFinish(TracksOf(jobs, FirstStart(jobs)));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the released signature.
Sample CombineTimings(const std::vector<Transfer>& transfers, Batch batch,
                      const std::vector<JobTiming>& jobs) {
  const Timeline timeline = TimelineOf(transfers, jobs, batch);
  Sample sample{.transfer_seconds = std::vector<double>(transfers.size())};
  const bool all_latencies = PayloadBytes(transfers) == 0;
  for (const auto& [position, track] : timeline.measured) {
    const Transfer& transfer = transfers[position];
    const double from = IsLatency(transfer) ? track.start : 0;
    const double each = (track.legs.back() - from) /
                        static_cast<double>(track.repeats()) / transfer.laps;
    sample.transfer_seconds[position] = each;
    if ((all_latencies || !IsLatency(transfer)) && each >= sample.seconds) {
      sample.seconds = each;
      sample.repeats = track.repeats();
    }
  }
  sample.host_seconds =
      timeline.host_seconds / static_cast<double>(sample.repeats);
  const double finish = LastFinish(timeline.measured);
  sample.span_seconds = finish / static_cast<double>(sample.repeats);
  for (const auto& [position, track] : timeline.loads) {
    sample.transfer_seconds[position] = LoadSeconds(track, finish);
  }
  return sample;
}

std::optional<Sample> CombineOverlapped(const std::vector<Transfer>& transfers,
                                        Batch batch,
                                        const std::vector<JobTiming>& jobs) {
  const Tracks tracks = TimelineOf(transfers, jobs, batch).measured;
  // The window in which all transfers were busy.
  double from = 0;
  double to = std::numeric_limits<double>::max();
  for (const auto& [position, track] : tracks) {
    // A transfer may have been held back; it began one leg before its first.
    from = std::max(from, 2 * track.legs[0] - track.legs[1]);
    to = std::min(to, track.legs.back());
  }
  Sample sample = CombineTimings(transfers, std::move(batch), jobs);
  double rate = 0;
  for (const auto& [position, track] : tracks) {
    const std::optional<double> seconds = SecondsWithin(track, from, to);
    if (!seconds) return std::nullopt;
    sample.transfer_seconds[position] = *seconds;
    rate += static_cast<double>(transfers[position].bytes) / *seconds;
  }
  sample.seconds = static_cast<double>(PayloadBytes(transfers)) / rate;
  return sample;
}

Coverage CoverageOf(const std::vector<Transfer>& transfers,
                    const std::vector<JobTiming>& jobs, double margin_seconds) {
  const Timeline timeline = TimelineOf(transfers, jobs);
  Coverage coverage{.measured_seconds = LastFinish(timeline.measured)};
  for (const auto& [position, load] : timeline.loads) {
    if (std::min(load.legs.front(),
                 load.start + SettledSeconds(transfers[position])) >
        -margin_seconds) {
      coverage.loads_began_late = true;
    }
    coverage.loads_short_seconds =
        std::max(coverage.loads_short_seconds,
                 coverage.measured_seconds + margin_seconds - load.legs.back());
  }
  std::optional<double> first_moved;
  std::optional<double> last_latency;
  for (const auto& [position, track] : timeline.measured) {
    const double end = track.legs.back();
    if (IsLatency(transfers[position])) {
      last_latency = std::max(last_latency.value_or(end), end);
    } else {
      first_moved = std::min(first_moved.value_or(end), end);
    }
  }
  if (first_moved && last_latency) {
    coverage.latency_alone_seconds = *last_latency - *first_moved;
  }
  return coverage;
}

std::optional<std::string> ClockDisagreement(
    const std::vector<JobTiming>& jobs) {
  // The host learns of the start and the finish some microseconds late.
  constexpr double kHostDelaySeconds = 100e-6;
  constexpr double kTickSeconds = 5e-6;
  constexpr double kTolerance = 0.03;
  for (size_t index = 0; index < jobs.size(); ++index) {
    const JobTiming& job = jobs[index];
    const double device = SpanSeconds({job});
    const double host = SecondsBetween(job.start, job.finish);
    // The job was still running when the host last looked.
    const double seen_busy =
        host - UnwatchedSeconds(jobs, index, kHostDelaySeconds);
    const bool too_long = device > host * (1 + kTolerance) + kTickSeconds;
    const bool too_short =
        job.device_clock &&
        seen_busy > device * (1 + kTolerance) + kHostDelaySeconds;
    if (device > 0 && !too_long && !too_short) continue;
    return fmt::format(
        "the device's clock measured {:.1f} us where the host's measured "
        "{:.1f} "
        "us",
        device * 1e6, host * 1e6);
  }
  return std::nullopt;
}

}  // namespace xbench
