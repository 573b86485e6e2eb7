// Takes timed samples of a workload, and decides how many repeats make one.

#ifndef XBENCH_EXECUTORS_SAMPLER_H_
#define XBENCH_EXECUTORS_SAMPLER_H_

#include <set>
#include <vector>

#include "executors/mark.h"
#include "executors/site.h"
#include "executors/timing.h"

namespace xbench {

class Sampler {
 public:
  // One of Workload::parts, or else the whole workload.
  struct Part {
    int first = 0;  // The position of its first transfer.
    std::vector<Transfer> transfers;
    bool synchronized = false;  // Several ranks execute it.
    std::set<Mark> marks;       // Those that its samples have shown.
    // Over this series: its threads' wait for a CPU, less what is harmless.
    double excess_idle_seconds = 0;
  };

  // Both outlive the sampler, and `site` has set `workload` up.
  Sampler(Site& site, const Workload& workload, int64_t max_repeats);

  // Settles the size of a sample.
  void Calibrate();
  void WarmUp();

  // A sample of each part. Measures again if the clocks disagree or a job
  // started early, and throws Error if that persists.
  std::vector<Sample> Measure();

  void BeginSeries();
  // Counts the repeats from 0 again, as the site does in Reset and Conclude.
  void RestartCount() { repeats_run_ = 0; }
  // Runs one more repeat, untimed, if that count is even.
  void MakeRepeatsOdd();

  int64_t repeats() const { return batch_.repeats * batch_.legs; }
  const std::vector<Part>& parts() const { return parts_; }

 private:
  Timings Run(Batch batch);
  Timings RunTrustworthy();
  bool Ragged(const Timings& timings) const;
  // The jobs of each part, with positions that count from the part's first.
  std::vector<std::vector<JobTiming>> Divide(const Timings& timings) const;
  // Returns false if a sample cannot hold more.
  bool DoubleLegs();

  Site& site_;
  const Workload& workload_;
  const int64_t max_repeats_;
  std::vector<Part> parts_;
  std::vector<size_t> part_at_;  // By position.
  Batch batch_;
  int64_t repeats_run_ = 0;
  std::set<int> doubted_;  // The ranks whose clocks have not yet agreed.
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SAMPLER_H_
