// A job that host threads run and time, behind one start barrier.

#ifndef XBENCH_EXECUTORS_THREADED_JOB_H_
#define XBENCH_EXECUTORS_THREADED_JOB_H_

#include <atomic>
#include <functional>
#include <vector>

#include "executors/job.h"
#include "executors/worker.h"

namespace xbench {

class ThreadedJob : public Job {
 public:
  // One thread's part. A transfer ends when the last of its strands does.
  struct Strand {
    Worker* worker = nullptr;    // No other strand's; outlives the samples.
    std::vector<int> positions;  // Of the transfers that it works for.
    // Does `repeats` repeats, and returns when their writes are visible.
    std::function<void(int64_t repeats, Clock::time_point deadline)> run;
  };

  void Arm(Batch batch, Clock::time_point deadline) override;
  void Start() noexcept override;
  void Join(Clock::time_point deadline) override;
  JobTiming Timing() override;

 protected:
  void AddStrand(Strand strand);
  // Sets JobTiming::idle_seconds, for two system calls around each strand.
  void WatchCpuTime() { watches_cpu_time_ = true; }

 private:
  enum class Signal { kWait, kGo, kCancel };

  void RunStrand(size_t index, Batch batch, Clock::time_point deadline);

  std::vector<Strand> strands_;
  std::vector<Worker*> workers_;
  // Per strand: its start, then the end of each leg.
  std::vector<std::vector<Clock::time_point>> stamps_;
  std::vector<double> cpu_seconds_;  // Per strand.
  bool watches_cpu_time_ = false;
  std::atomic<size_t> ready_ = 0;
  std::atomic<Signal> signal_ = Signal::kWait;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_THREADED_JOB_H_
