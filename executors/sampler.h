// Takes timed samples of a workload's jobs, and decides how many repeats make
// one.

#ifndef XBENCH_EXECUTORS_SAMPLER_H_
#define XBENCH_EXECUTORS_SAMPLER_H_

#include <memory>
#include <set>
#include <vector>

#include "executors/job.h"
#include "executors/options.h"
#include "executors/timing.h"

namespace xbench {

class Sampler {
 public:
  // `workload` outlives the sampler.
  explicit Sampler(const Workload& workload) : workload_(workload) {}

  void AddJob(std::unique_ptr<Job> job);

  // Primes the jobs, and settles the size of a sample.
  void Calibrate();
  void WarmUp();

  // Measures again if the clocks disagree or a job started early, and throws
  // Error if that persists.
  Sample Measure();

  // Everything that the jobs saw since the last call, and how many repeats that
  // covers, discarded samples included.
  std::pair<JobEvidence, int64_t> TakeEvidence();

  // Runs one more repeat, untimed, if the next TakeEvidence would cover an even
  // number.
  void MakeRepeatsOdd();

  int64_t repeats() const { return batch_.repeats * batch_.legs; }
  // Whether the host's clock timed the transfer at `position`.
  bool HostTimed(int position) const { return host_timed_.contains(position); }

  // Overlapped transfers ran one after another, and were timed as queued ones.
  bool took_turns() const { return took_turns_; }

 private:
  std::vector<JobTiming> Run(Batch batch);
  std::vector<JobTiming> RunTrustworthy();
  int64_t MaxRepeats() const;
  // Returns false if a sample cannot hold more.
  bool DoubleLegs();

  const Workload& workload_;
  std::vector<std::unique_ptr<Job>> jobs_;  // The polled ones first.
  Batch batch_;
  int64_t repeats_run_ = 0;
  std::set<int> host_timed_;
  bool clocks_agreed_ = false;
  bool took_turns_ = false;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SAMPLER_H_
