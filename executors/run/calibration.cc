#include "executors/run/calibration.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "executors/run/timing.h"

namespace xbench {
namespace {

// The first trials are mostly overhead, so counts approach their aim in steps.
constexpr double kMaxGrowth = 200;
constexpr double kNearEnough = 0.7;

// Grows `count`, with which something took `seconds`, so that it takes `aim`.
// Returns whether the step was so large that another trial must check it.
bool Grow(int64_t& count, double seconds, double aim, int64_t most) {
  if (seconds > kNearEnough * aim || count >= most) return false;
  const double growth = std::min(kMaxGrowth, aim / std::max(seconds, 1e-9));
  count = std::min(most, static_cast<int64_t>(
                             std::ceil(static_cast<double>(count) * growth)));
  return growth >= kMaxGrowth / 10 && count < most;
}

class Calibration {
 public:
  Calibration(const Workload& workload, const CalibrationGoal& goal,
              const Trial& trial)
      : workload_(workload),
        goal_(goal),
        trial_(trial),
        aim_(goal.sample_seconds) {
    const int64_t chosen = workload.options.sub_iterations;
    batch_.repeats = std::max<int64_t>(1, chosen);
    std::map<int, size_t> games;  // By rank: the group of its ping-pongs.
    for (int position = 0; position < std::ssize(workload.transfers);
         ++position) {
      const Transfer& transfer = workload.transfers[position];
      if (IsBackground(transfer)) {
        loads_.push_back(position);
      } else if (!IsLatency(transfer) ||
                 (chosen > 0 && TakesSubIterations(transfer))) {
        shared_.push_back(position);
        continue;
      } else {
        // Ping-pongs wait for each other, and share launches.
        const size_t group =
            IsPingPong(transfer.engine)
                ? games.try_emplace(transfer.rank, latencies_.size())
                      .first->second
                : latencies_.size();
        if (group == latencies_.size()) latencies_.emplace_back();
        latencies_[group].push_back(position);
      }
      batch_.own_repeats[position] =
          IsBackground(transfer) ? 1 : batch_.repeats;
    }
  }

  Batch Run() && {
    if (!loads_.empty()) SizeLoads();
    if (!shared_.empty() && workload_.options.sub_iterations == 0)
      CountShared();
    if (!latencies_.empty()) CountLatencies();
    batch_.legs = goal_.legs;
    return std::move(batch_);
  }

 private:
  // By position: the seconds that one leg took.
  std::map<int, double> Try() {
    std::map<int, double> seconds;
    for (const JobTiming& job : trial_(batch_)) {
      for (const auto& [position, legs] : job.legs) {
        seconds[position] = legs.back() / static_cast<double>(legs.size());
      }
    }
    return seconds;
  }

  void SizeLoads() {
    constexpr double kLeastLegSeconds = 2.5e-3;
    // A load's own rate comes from the legs that lie within the sample.
    constexpr double kLegsInSample = 4;
    constexpr double kLongestSampleSeconds = 0.5;
    double leg = 0;
    double shortest = 0;  // Of the legs, as they will be.
    for (bool again = true; std::exchange(again, false);) {
      const std::map<int, double> seconds = Try();
      leg = kLeastLegSeconds;
      for (const int load : loads_) leg = std::max(leg, seconds.at(load));
      shortest = leg;
      for (const int load : loads_) {
        int64_t& count = batch_.own_repeats[load];
        const double each = seconds.at(load) / static_cast<double>(count);
        again |= Grow(count, seconds.at(load), leg, INT32_MAX);
        shortest = std::clamp(each * static_cast<double>(count),
                              kNearEnough * leg, shortest);
      }
    }
    double settled = 0;
    for (const int load : loads_) {
      settled = std::max(settled, SettledSeconds(workload_.transfers[load]));
    }
    // A chase does not slow a load, so the legs round the sample give its rate.
    const bool only_chases =
        std::ranges::all_of(workload_.transfers, [](const Transfer& each) {
          return IsBackground(each) || IsChase(each.engine);
        });
    aim_ = std::clamp(kLegsInSample * (only_chases ? kLeastLegSeconds : leg),
                      aim_, kLongestSampleSeconds);
    batch_.lead_seconds = std::min(1.5 * leg, 2 * settled);
    constexpr double kReserve = 1.4;
    batch_.load_legs = static_cast<int>(
        std::ceil((batch_.lead_seconds + kReserve * aim_) / shortest));
  }

  void CountShared() {
    // The quickest part decides, or a slow link would shorten the others'
    // samples; but no part's sample grows beyond this many times the aim.
    constexpr double kMaxStretch = 25;
    const int64_t most = std::max<int64_t>(1, goal_.max_repeats / goal_.legs);
    for (bool again = most > 1; again;) {
      const std::map<int, double> seconds = Try();
      std::map<size_t, double> spans;
      for (const int position : shared_) {
        double& span = spans[goal_.part_at[position]];
        span = std::max(span, seconds.at(position));
      }
      double quickest = HUGE_VAL;
      double slowest = 0;
      for (const auto& [part, span] : spans) {
        quickest = std::min(quickest, span);
        slowest = std::max(slowest, span);
      }
      again = Grow(batch_.repeats, std::max(quickest, slowest / kMaxStretch),
                   aim_ / goal_.legs, most);
    }
  }

  // How long the latency at `position` should run.
  double AimOf(int position, const std::map<int, double>& seconds) const {
    // Leaves room for the traffic to end a little sooner next time.
    constexpr double kShareOfTraffic = 0.8;
    constexpr double kLeastSeconds = 500e-6;
    double shortest = HUGE_VAL;
    for (const int other : shared_) {
      if (goal_.part_at[other] == goal_.part_at[position] &&
          !IsLatency(workload_.transfers[other])) {
        shortest = std::min(shortest, seconds.at(other));
      }
    }
    return std::isinf(shortest)
               ? aim_
               : std::max(kLeastSeconds, kShareOfTraffic * shortest);
  }

  void CountLatencies() {
    // A trial that was held up looks long enough, so the counts must stand in
    // two trials running.
    for (int settled = 0; settled < 2;) {
      const std::map<int, double> seconds = Try();
      ++settled;
      for (const std::vector<int>& group : latencies_) {
        const Transfer& transfer = workload_.transfers[group[0]];
        // The others loop in one command, or wait for each.
        const bool queues_commands =
            TakesSubIterations(transfer) && transfer.pace != Pace::kRoundTrip;
        double longest = 0;
        for (const int position : group)
          longest = std::max(longest, seconds.at(position));
        int64_t count = batch_.own_repeats[group[0]];
        if (Grow(count, longest, AimOf(group[0], seconds),
                 queues_commands ? goal_.max_repeats : INT32_MAX)) {
          settled = 0;
        }
        for (const int position : group) batch_.own_repeats[position] = count;
      }
      // For a job that knows only the one count.
      if (shared_.empty()) {
        batch_.repeats =
            std::min(goal_.max_repeats, batch_.own_repeats[latencies_[0][0]]);
      }
    }
  }

  const Workload& workload_;
  const CalibrationGoal& goal_;
  const Trial& trial_;
  double aim_;  // The seconds of a sample.
  // These three hold positions.
  std::vector<int> shared_;                  // Those that take Batch::repeats.
  std::vector<std::vector<int>> latencies_;  // Each group has one count.
  std::vector<int> loads_;
  Batch batch_;
};

}  // namespace

Batch Calibrate(const Workload& workload, const CalibrationGoal& goal,
                const Trial& trial) {
  return Calibration(workload, goal, trial).Run();
}

}  // namespace xbench
