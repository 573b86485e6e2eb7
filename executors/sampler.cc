#include "executors/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace xbench {
namespace {

// Long enough that starting and stopping, some microseconds, cost about 0.1%.
constexpr double kSampleSeconds = 4e-3;
// Ranks leave a barrier tens of microseconds apart.
constexpr double kSynchronizedSampleSeconds = 20e-3;
// Overlapped transfers lose a leg at each end of the window.
constexpr int kOverlappedLegs = 5;
constexpr int kMaxOverlappedLegs = 40;

// Whether a GPU's events should have timed it.
bool HasDeviceClock(const Transfer& transfer) {
  return KindOf(transfer.engine) == DeviceKind::kGpu &&
         transfer.pace != Pace::kRoundTrip;
}

double ExcessIdleSeconds(const std::vector<JobTiming>& jobs) {
  constexpr double kHarmlessShare = 0.1;
  constexpr double kHarmlessSeconds = 20e-6;
  return std::ranges::max_element(jobs, {}, &JobTiming::idle_seconds)
             ->idle_seconds -
         kHarmlessShare * SpanSeconds(jobs) - kHarmlessSeconds;
}

bool TookTime(const JobTiming& job) {
  return std::ranges::all_of(
      job.legs, [](const auto& each) { return each.second.back() > 0; });
}

}  // namespace

Sampler::Sampler(Site& site, const Workload& workload, int64_t max_repeats)
    : site_(site), workload_(workload), max_repeats_(max_repeats) {
  for (const Transfer& each : workload.transfers) doubted_.insert(each.rank);
  std::vector<int> lengths = workload.parts;
  if (lengths.empty()) lengths = {static_cast<int>(workload.transfers.size())};
  for (const int length : lengths) {
    const int first = static_cast<int>(part_at_.size());
    const auto begin = workload.transfers.begin() + first;
    part_at_.insert(part_at_.end(), length, parts_.size());
    parts_.push_back(
        {first,
         {begin, begin + length},
         std::count_if(begin, begin + length, [&](const Transfer& each) {
           return each.rank != begin->rank;
         }) > 0});
  }
}

Timings Sampler::Run(Batch batch) {
  repeats_run_ += batch.repeats * batch.legs;
  return site_.Run(batch);
}

void Sampler::Calibrate() {
  const bool overlapped = workload_.transfers[0].pace == Pace::kOverlapped;
  const int legs = overlapped ? kOverlappedLegs : 1;
  if (workload_.options.sub_iterations > 0) {
    batch_ = {workload_.options.sub_iterations, legs};
    return;
  }
  const int64_t most = std::max<int64_t>(1, max_repeats_ / legs);
  const double target = (std::ranges::any_of(parts_, &Part::synchronized)
                             ? kSynchronizedSampleSeconds
                             : kSampleSeconds) /
                        legs;
  // The first runs are mostly overhead, so approach the target in steps.
  for (batch_ = {1, 1}; batch_.repeats < most;) {
    constexpr double kMaxGrowth = 200;
    // The quickest part decides, or a slow link would shorten the others'
    // samples; but no part's sample grows beyond this many times the target.
    constexpr double kMaxStretch = 25;
    double quickest = HUGE_VAL;
    double slowest = 1e-9;
    for (const std::vector<JobTiming>& jobs : Divide(Run(batch_))) {
      quickest = std::min(quickest, SpanSeconds(jobs));
      slowest = std::max(slowest, SpanSeconds(jobs));
    }
    const double seconds = std::max(quickest, slowest / kMaxStretch);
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

void Sampler::BeginSeries() {
  RestartCount();
  for (Part& part : parts_) part.excess_idle_seconds = 0;
}

void Sampler::MakeRepeatsOdd() {
  if (repeats_run_ % 2 == 0) Run({});
}

bool Sampler::Ragged(const Timings& timings) const {
  constexpr double kTolerance = 0.02;
  return std::ranges::any_of(parts_, &Part::synchronized) &&
         timings.start_spread > kTolerance * SpanSeconds(timings.jobs);
}

Timings Sampler::RunTrustworthy() {
  // A busy host delays its own stamps, which does not harm the device's. So
  // clocks that agreed once are trusted after a few more tries.
  constexpr int kTriesOnceAgreed = 3;
  constexpr int kTries = 25;
  std::string trouble;
  for (int tries = 1; tries <= kTries; ++tries) {
    Timings timings = Run(batch_);
    if (std::ranges::any_of(timings.jobs, &JobTiming::false_start)) {
      trouble = "the GPU started before all of its work was queued";
      if (tries >= kTriesOnceAgreed) break;
      continue;
    }
    if (tries < kTriesOnceAgreed && Ragged(timings)) continue;
    const std::map<int, std::string>& texts = timings.disagreements;
    std::erase_if(doubted_, [&](int rank) { return !texts.contains(rank); });
    if (texts.empty() || (doubted_.empty() && tries >= kTriesOnceAgreed &&
                          std::ranges::all_of(timings.jobs, TookTime))) {
      return timings;
    }
    const int rank =
        doubted_.empty() ? texts.begin()->first : *doubted_.begin();
    trouble = rank == kNoRank
                  ? texts.at(rank)
                  : fmt::format("on rank {} ({}), {}", rank,
                                site_.topology().Rank(rank).host_name,
                                texts.at(rank));
  }
  throw Error(fmt::format(
      "no trustworthy time: {}. Stop other work on this machine, or time by "
      "the host's clock with --gpu-events=off",
      trouble));
}

bool Sampler::DoubleLegs() {
  if (batch_.legs >= kMaxOverlappedLegs) return false;
  if (2 * repeats() > max_repeats_) {
    if (batch_.repeats == 1 || workload_.options.sub_iterations > 0) {
      return false;
    }
    batch_.repeats /= 2;
  }
  batch_.legs *= 2;
  return true;
}

std::vector<std::vector<JobTiming>> Sampler::Divide(
    const Timings& timings) const {
  std::vector<std::vector<JobTiming>> by_part(parts_.size());
  for (const JobTiming& job : timings.jobs) {
    std::optional<size_t> last;
    for (const auto& [position, legs] : job.legs) {
      const size_t part = part_at_.at(position);
      if (std::exchange(last, part) != part) {
        by_part[part].push_back({.start = job.start,
                                 .finish = job.finish,
                                 .device_clock = job.device_clock,
                                 .idle_seconds = job.idle_seconds});
      }
      by_part[part].back().legs[position - parts_[part].first] = legs;
    }
  }
  return by_part;
}

std::vector<Sample> Sampler::Measure() {
  std::vector<Sample> samples;
  while (samples.size() < parts_.size()) {
    samples.clear();
    const Timings timings = RunTrustworthy();
    const bool ragged = Ragged(timings);
    for (const std::vector<JobTiming>& jobs : Divide(timings)) {
      Part& part = parts_[samples.size()];
      if (ragged && part.synchronized) part.marks.insert(Mark::kRaggedStart);
      for (const JobTiming& job : jobs) {
        for (const auto& [position, legs] : job.legs) {
          if (!job.device_clock && HasDeviceClock(part.transfers[position])) {
            part.marks.insert(Mark::kHostTimed);
          }
        }
      }
      part.excess_idle_seconds += ExcessIdleSeconds(jobs);
      std::optional<Sample> sample;
      if (part.transfers[0].pace == Pace::kOverlapped &&
          !part.marks.contains(Mark::kNotOverlapped)) {
        sample = CombineOverlapped(part.transfers, batch_, jobs);
        // One transfer may just be much slower than another.
        if (!sample && DoubleLegs()) break;
        if (!sample) part.marks.insert(Mark::kNotOverlapped);
      }
      samples.push_back(sample ? *sample
                               : CombineTimings(part.transfers, batch_, jobs));
    }
  }
  return samples;
}

}  // namespace xbench
