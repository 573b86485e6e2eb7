// Takes timed samples of a workload, and takes again those that cannot be
// trusted.

#ifndef XBENCH_EXECUTORS_RUN_SAMPLER_H_
#define XBENCH_EXECUTORS_RUN_SAMPLER_H_

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "executors/mark.h"
#include "executors/run/site.h"
#include "executors/run/timing.h"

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
    // Likewise: the time that a latency ran after the traffic beside it ended.
    double excess_unloaded_seconds = 0;
  };

  // Both outlive the sampler, and `site` has set `workload` up.
  Sampler(Site& site, const Workload& workload, int64_t max_repeats);

  // Settles the size of a sample.
  void Calibrate();
  // Ends early once `cancelled()`, which it asks before each sample.
  void WarmUp(const std::function<bool()>& cancelled = nullptr);

  // A sample of each part. Measures again if a load ended early, the clocks
  // disagree or a job started early, and throws Error if the last two persist.
  std::vector<Sample> Measure();

  void BeginSeries();
  // Counts the repeats from 0 again, as the site does in Reset and Conclude.
  void RestartCount() { repeats_run_.clear(); }
  // Runs a little more, untimed, if that count is even for some read.
  void MakeRepeatsOdd();

  int64_t repeats() const { return batch_.repeats * batch_.legs; }
  const std::vector<Part>& parts() const { return parts_; }

 private:
  Timings Run(const Batch& batch);
  // Lengthens the loads of `batch` until they cover the other transfers, or
  // until that proves to be in vain. Throws Error if those wait for the loads.
  Timings RunUnderLoad(Batch& batch);
  Timings RunTrustworthy();
  // Notes in `part` what its jobs show beside their times.
  void NoteMarks(Part& part, const std::vector<JobTiming>& jobs,
                 const Timings& all) const;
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
  std::map<int, int64_t> repeats_run_;  // By position, of the reads.
  int load_extensions_ = 0;  // Since the loads last covered a sample.
  // The last trial had a sample's counts, and so is the first of the warm-up.
  bool tried_in_full_ = false;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RUN_SAMPLER_H_
