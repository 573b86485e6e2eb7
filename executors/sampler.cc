#include "executors/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace xbench {
namespace {

// Long enough that starting and stopping, some microseconds, cost about 0.1%.
constexpr double kSampleSeconds = 4e-3;
// Overlapped transfers lose a leg at each end of the window.
constexpr int kOverlappedLegs = 5;
constexpr int kMaxOverlappedLegs = 40;

}  // namespace

void Sampler::AddJob(std::unique_ptr<Job> job) {
  const auto at = job->Polled() ? jobs_.begin() : jobs_.end();
  jobs_.insert(at, std::move(job));
}

int64_t Sampler::MaxRepeats() const {
  int64_t most = jobs_.front()->MaxRepeats();
  for (const auto& job : jobs_) most = std::min(most, job->MaxRepeats());
  return most;
}

std::vector<JobTiming> Sampler::Run(Batch batch) {
  const Clock::time_point deadline =
      DeadlineAfter(workload_.options.deadline_seconds);
  // A job that was armed must be run and waited for, even if another failed.
  std::exception_ptr failure;
  const auto attempt = [&](auto step) {
    try {
      step();
      return true;
    } catch (const Timeout&) {
      failure = std::current_exception();
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
    return false;
  };
  size_t armed = 0;
  while (armed < jobs_.size() &&
         attempt([&] { jobs_[armed]->Arm(batch, deadline); })) {
    ++armed;
  }
  for (size_t i = 0; i < armed; ++i) jobs_[i]->Start();
  for (size_t i = 0; i < armed; ++i) {
    attempt([&] { jobs_[i]->Join(deadline); });
  }
  if (failure) std::rethrow_exception(failure);
  std::vector<JobTiming> timings(armed);
  for (size_t i = 0; i < armed; ++i) timings[i] = jobs_[i]->Timing();

  repeats_run_ += batch.repeats * batch.legs;
  for (const JobTiming& timing : timings) {
    if (timing.device_clock) continue;
    for (const auto& [position, legs] : timing.legs) {
      host_timed_.insert(position);
    }
  }
  return timings;
}

void Sampler::Calibrate() {
  for (const auto& job : jobs_) {
    job->Prime(DeadlineAfter(workload_.options.deadline_seconds));
  }
  const bool overlapped = workload_.transfers[0].pace == Pace::kOverlapped;
  const int legs = overlapped ? kOverlappedLegs : 1;
  if (workload_.options.sub_iterations > 0) {
    batch_ = {workload_.options.sub_iterations, legs};
    return;
  }
  const int64_t most = std::max<int64_t>(1, MaxRepeats() / legs);
  const double target = kSampleSeconds / legs;
  // The first runs are mostly overhead, so approach the target in steps.
  for (batch_ = {1, 1}; batch_.repeats < most;) {
    constexpr double kMaxGrowth = 200;
    const double seconds = std::max(SpanSeconds(Run(batch_)), 1e-9);
    if (seconds > 0.7 * target) break;
    const double growth = std::min(kMaxGrowth, target / seconds);
    batch_.repeats = std::min(
        most, static_cast<int64_t>(
                  std::ceil(static_cast<double>(batch_.repeats) * growth)));
    if (growth < kMaxGrowth / 10) break;
  }
  batch_.legs = legs;
}

void Sampler::WarmUp() {
  for (int i = 0; i < workload_.options.warmups; ++i) Run(batch_);
}

void Sampler::MakeRepeatsOdd() {
  if (repeats_run_ % 2 == 0) Run({});
}

std::vector<JobTiming> Sampler::RunTrustworthy() {
  // A busy host delays its own stamps, which does not harm the device's. So
  // clocks that agreed once are trusted after a few more tries.
  constexpr int kTriesOnceAgreed = 3;
  constexpr int kTries = 25;
  std::string trouble;
  for (int tries = 1; tries <= kTries; ++tries) {
    std::vector<JobTiming> timings = Run(batch_);
    if (std::ranges::any_of(timings, &JobTiming::false_start)) {
      trouble = "the GPU started before all of its work was queued";
      if (tries >= kTriesOnceAgreed) break;
      continue;
    }
    const std::optional<std::string> disagreement = ClockDisagreement(timings);
    if (!disagreement || (clocks_agreed_ && tries >= kTriesOnceAgreed &&
                          SpanSeconds(timings) > 0)) {
      clocks_agreed_ = true;
      return timings;
    }
    trouble = *disagreement;
  }
  throw Error(fmt::format(
      "no trustworthy time: {}. Stop other work on this machine, or time by "
      "the host's clock with --gpu-events=off",
      trouble));
}

bool Sampler::DoubleLegs() {
  if (batch_.legs >= kMaxOverlappedLegs) return false;
  if (2 * repeats() > MaxRepeats()) {
    if (batch_.repeats == 1 || workload_.options.sub_iterations > 0)
      return false;
    batch_.repeats /= 2;
  }
  batch_.legs *= 2;
  return true;
}

Sample Sampler::Measure() {
  const std::vector<Transfer>& transfers = workload_.transfers;
  while (true) {
    const std::vector<JobTiming> timings = RunTrustworthy();
    if (transfers[0].pace == Pace::kOverlapped && !took_turns_) {
      if (auto sample = CombineOverlapped(transfers, batch_, timings))
        return *sample;
      // One transfer may just be much slower than another.
      if (DoubleLegs()) continue;
      took_turns_ = true;
    }
    return CombineTimings(transfers, batch_, timings);
  }
}

std::pair<JobEvidence, int64_t> Sampler::TakeEvidence() {
  JobEvidence all;
  for (const auto& job : jobs_) {
    JobEvidence evidence = job->TakeEvidence();
    all.checksums.merge(evidence.checksums);
    for (const auto& [key, value] : evidence.counters) {
      double& worst = all.counters.try_emplace(key, value).first->second;
      worst = std::max(worst, value);
    }
  }
  return {std::move(all), std::exchange(repeats_run_, 0)};
}

}  // namespace xbench
