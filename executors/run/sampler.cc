#include "executors/run/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "executors/executor.h"
#include "executors/run/calibration.h"
#include "executors/run/validator.h"

namespace xbench {
namespace {

// Long enough that starting and stopping, some microseconds, cost about 0.1%.
constexpr double kSampleSeconds = 4e-3;
// A GPU starts and stops more promptly than threads do, and has most pairs.
constexpr double kGpuSampleSeconds = 2e-3;
// Ranks leave a barrier tens of microseconds apart.
constexpr double kSynchronizedSampleSeconds = 20e-3;
// Overlapped transfers lose a leg at each end of the window.
constexpr int kOverlappedLegs = 5;
constexpr int kMaxOverlappedLegs = 40;

// Waiting, or running without the traffic, for this share of a sample is
// harmless.
constexpr double kHarmlessShare = 0.1;

double ExcessIdleSeconds(const std::vector<JobTiming>& jobs,
                         double span_seconds) {
  constexpr double kHarmlessSeconds = 20e-6;
  double excess = -HUGE_VAL;
  for (const JobTiming& job : jobs) {
    // A load runs for longer than the sample.
    const double seconds = std::max(span_seconds, SpanSeconds({job}));
    excess = std::max(
        excess, job.idle_seconds - kHarmlessShare * seconds - kHarmlessSeconds);
  }
  return excess;
}

bool IsOverlapped(const Transfer& transfer) {
  return transfer.pace == Pace::kOverlapped;
}

bool IsGpuWork(const Transfer& transfer) {
  return BackendOf(transfer.engine) == Backend::kGpu;
}

bool TookTime(const JobTiming& job) {
  return std::ranges::all_of(
      job.legs, [](const auto& each) { return each.second.back() > 0; });
}

}  // namespace

Sampler::Sampler(Site& site, const Workload& workload, int64_t max_repeats)
    : site_(site), workload_(workload), max_repeats_(max_repeats) {
  std::vector<int> lengths = workload.parts;
  if (lengths.empty()) {
    lengths.push_back(static_cast<int>(workload.transfers.size()));
  }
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

Timings Sampler::Run(const Batch& batch) {
  for (int position = 0; position < std::ssize(workload_.transfers);
       ++position) {
    const Transfer& transfer = workload_.transfers[position];
    if (!IsRead(transfer)) continue;
    repeats_run_[position] +=
        batch.RepeatsOf(position) *
        (IsBackground(transfer) ? batch.load_legs : batch.legs);
  }
  return site_.Run(batch);
}

Timings Sampler::RunUnderLoad(Batch& batch) {
  constexpr int kMaxExtensions = 6;
  // Samples in a row that outlasted the load, each longer than the one before.
  int outlasted = 0;
  double last_seconds = 0;
  while (true) {
    Timings timings = Run(batch);
    if (batch.lead_seconds == 0)
      return timings;  // There is no load, or none yet.
    const Coverage coverage =
        CoverageOf(workload_.transfers, timings.jobs, timings.start_spread);
    if (!coverage.loads_began_late && coverage.loads_short_seconds == 0) {
      load_extensions_ = 0;
      return timings;
    }
    const bool grew = std::exchange(last_seconds, coverage.measured_seconds) <
                      coverage.measured_seconds;
    outlasted = grew && coverage.loads_short_seconds > 0 ? outlasted + 1 : 0;
    if (outlasted > kMaxExtensions) {
      throw Error(
          "the measured transfers wait until the background load has ended, "
          "however long it is, so they share an engine or a queue with it; "
          "run one of them on another engine, such as a kernel in place of "
          "DMA");
    }
    if (load_extensions_ == kMaxExtensions) return timings;
    ++load_extensions_;
    const double needed = batch.lead_seconds + coverage.measured_seconds;
    const double lasted =
        std::max(needed - coverage.loads_short_seconds, needed / 8);
    double more = 0;
    if (coverage.loads_began_late) {
      more = std::min(batch.lead_seconds,
                      2 * kSettledLoadSeconds - batch.lead_seconds);
      batch.lead_seconds += more;
    }
    constexpr double kReserve = 1.2;
    batch.load_legs = static_cast<int>(
        std::ceil(batch.load_legs * kReserve * (needed + more) / lasted));
  }
}

void Sampler::Calibrate() {
  const CalibrationGoal goal{
      .sample_seconds = std::ranges::any_of(parts_, &Part::synchronized)
                            ? kSynchronizedSampleSeconds
                        : std::ranges::all_of(workload_.transfers, IsGpuWork)
                            ? kGpuSampleSeconds
                            : kSampleSeconds,
      .legs = std::ranges::any_of(workload_.transfers, IsOverlapped)
                  ? kOverlappedLegs
                  : 1,
      .max_repeats = max_repeats_,
      .part_at = part_at_};
  std::optional<Batch> last;
  batch_ = xbench::Calibrate(workload_, goal, [&](Batch& batch) {
    Timings timings = RunUnderLoad(batch);
    last = batch;
    return std::move(timings.jobs);
  });
  tried_in_full_ = last && last->repeats == batch_.repeats &&
                   last->own_repeats == batch_.own_repeats;
}

void Sampler::WarmUp(const std::function<bool()>& cancelled) {
  for (int i = tried_in_full_ ? 1 : 0; i < workload_.options.warmups; ++i) {
    if (cancelled && cancelled()) return;
    RunUnderLoad(batch_);
  }
}

void Sampler::BeginSeries() {
  RestartCount();
  for (Part& part : parts_) {
    part.excess_idle_seconds = 0;
    part.excess_unloaded_seconds = 0;
  }
}

void Sampler::MakeRepeatsOdd() {
  Batch batch;
  bool needed = false;
  for (int position = 0; position < std::ssize(workload_.transfers);
       ++position) {
    const Transfer& transfer = workload_.transfers[position];
    if (!IsRead(transfer)) continue;
    const bool even = repeats_run_[position] % 2 == 0;
    needed = needed || even;
    (batch_.own_repeats.contains(position) ? batch.own_repeats[position]
                                           : batch.repeats) = even ? 1 : 2;
  }
  if (needed) Run(batch);
}

bool Sampler::Ragged(const Timings& timings) const {
  constexpr double kTolerance = 0.02;
  return std::ranges::any_of(parts_, &Part::synchronized) &&
         timings.start_spread > kTolerance * SpanSeconds(timings.jobs);
}

Timings Sampler::RunTrustworthy() {
  // Of many ranks, one may disagree in every try. So a sample also counts once
  // each rank has agreed in one of a few tries.
  constexpr int kFewTries = 3;
  constexpr int kTries = 25;
  std::set<int> doubted;
  for (const Transfer& each : workload_.transfers) doubted.insert(each.rank);
  std::string trouble;
  for (int tries = 1; tries <= kTries; ++tries) {
    Timings timings = RunUnderLoad(batch_);
    if (std::ranges::any_of(timings.jobs, &JobTiming::false_start)) {
      trouble = "the GPU started before all of its work was queued";
      if (tries >= kFewTries) break;
      continue;
    }
    if (tries < kFewTries && Ragged(timings)) continue;
    const std::map<int, std::string>& texts = timings.disagreements;
    std::erase_if(doubted, [&](int rank) { return !texts.contains(rank); });
    if (texts.empty() || (doubted.empty() && tries >= kFewTries &&
                          std::ranges::all_of(timings.jobs, TookTime))) {
      return timings;
    }
    const int rank = doubted.empty() ? texts.begin()->first : *doubted.begin();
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
      JobTiming& own = by_part[part].back();
      own.legs[position - parts_[part].first] = legs;
      own.repeats[position - parts_[part].first] =
          job.RepeatsOf(position, batch_);
    }
  }
  return by_part;
}

void Sampler::NoteMarks(Part& part, const std::vector<JobTiming>& jobs,
                        const Timings& all) const {
  if (part.synchronized && Ragged(all)) part.marks.insert(Mark::kRaggedStart);
  for (const JobTiming& job : jobs) {
    for (const auto& [position, legs] : job.legs) {
      const Transfer& transfer = part.transfers[position];
      if (!job.device_clock && ExecutorOf(transfer).HasDeviceClock(transfer)) {
        part.marks.insert(Mark::kHostTimed);
      }
    }
  }
  const Coverage coverage = CoverageOf(part.transfers, jobs, all.start_spread);
  if (coverage.loads_began_late || coverage.loads_short_seconds > 0) {
    part.marks.insert(Mark::kLoadEndedEarly);
  }
  part.excess_unloaded_seconds += coverage.latency_alone_seconds -
                                  kHarmlessShare * coverage.measured_seconds;
  part.excess_idle_seconds +=
      ExcessIdleSeconds(jobs, coverage.measured_seconds);
}

std::vector<Sample> Sampler::Measure() {
  std::vector<Sample> samples;
  while (samples.size() < parts_.size()) {
    samples.clear();
    const Timings timings = RunTrustworthy();
    for (const std::vector<JobTiming>& jobs : Divide(timings)) {
      Part& part = parts_[samples.size()];
      NoteMarks(part, jobs, timings);
      std::optional<Sample> sample;
      if (std::ranges::any_of(part.transfers, IsOverlapped) &&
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
