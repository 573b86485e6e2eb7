#include "executors/threaded_job.h"

#include <algorithm>
#include <ctime>

namespace xbench {
namespace {

double ThreadCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) +
         1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

void ThreadedJob::AddStrand(Strand strand) {
  workers_.push_back(strand.worker);
  strands_.push_back(std::move(strand));
}

void ThreadedJob::RunStrand(size_t index, Batch batch,
                            Clock::time_point deadline) {
  ++ready_;
  // Spinning, because waking a sleeping thread takes tens of microseconds.
  while (signal_ == Signal::kWait) std::this_thread::yield();
  if (signal_ == Signal::kCancel) return;
  std::vector<Clock::time_point>& stamps = stamps_[index];
  const double cpu_start = watches_cpu_time_ ? ThreadCpuSeconds() : 0;
  stamps[0] = Clock::now();
  for (int leg = 1; leg <= batch.legs; ++leg) {
    strands_[index].run(batch.repeats, deadline);
    stamps[leg] = Clock::now();
  }
  if (watches_cpu_time_) cpu_seconds_[index] = ThreadCpuSeconds() - cpu_start;
}

void ThreadedJob::Arm(Batch batch, Clock::time_point deadline) {
  signal_ = Signal::kWait;
  ready_ = 0;
  stamps_.assign(strands_.size(),
                 std::vector<Clock::time_point>(batch.legs + 1));
  cpu_seconds_.assign(strands_.size(), 0);
  std::vector<Worker*> posted;
  try {
    for (size_t index = 0; index < strands_.size(); ++index) {
      workers_[index]->Post([=, this] { RunStrand(index, batch, deadline); });
      posted.push_back(workers_[index]);
    }
    SpinUntil([&] { return ready_ == strands_.size(); }, deadline,
              "the start of a host thread");
  } catch (...) {
    signal_ = Signal::kCancel;
    WaitForAll(posted, deadline);
    throw;
  }
}

void ThreadedJob::Start() noexcept { signal_ = Signal::kGo; }

void ThreadedJob::Join(Clock::time_point deadline) {
  WaitForAll(workers_, deadline);
}

JobTiming ThreadedJob::Timing() {
  JobTiming timing{.start = Clock::time_point::max()};
  for (const auto& stamps : stamps_) {
    timing.start = std::min(timing.start, stamps.front());
    timing.finish = std::max(timing.finish, stamps.back());
  }
  for (size_t index = 0; index < strands_.size(); ++index) {
    const auto& stamps = stamps_[index];
    // A clock too coarse to have moved says nothing.
    if (stamps.back() == timing.finish && cpu_seconds_[index] > 0) {
      timing.idle_seconds =
          SecondsBetween(timing.start, timing.finish) - cpu_seconds_[index];
    }
    for (const int position : strands_[index].positions) {
      std::vector<double>& legs = timing.legs[position];
      legs.resize(stamps.size() - 1);
      for (size_t leg = 0; leg < legs.size(); ++leg) {
        legs[leg] =
            std::max(legs[leg], SecondsBetween(timing.start, stamps[leg + 1]));
      }
    }
  }
  return timing;
}

}  // namespace xbench
