// Runs one workload at a time: owns its buffers and jobs, starts the jobs
// together, and validates outside the timed span.

#ifndef XBENCH_EXECUTORS_RUNNER_H_
#define XBENCH_EXECUTORS_RUNNER_H_

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "executors/buffer_pool.h"
#include "executors/executor.h"
#include "executors/machine.h"
#include "executors/mark.h"
#include "executors/timing.h"

namespace xbench {

// Use:  Prepare, then any number of series of  Begin, Measure..., End.
// A figure is validated only once End has returned. Every method may throw
// Error, after which the next call must be Prepare.
class Runner {
 public:
  using ExecutorLookup = std::function<const Executor&(DeviceKind)>;

  // `machine` outlives the runner.
  explicit Runner(Machine& machine, ExecutorLookup lookup = ExecutorFor);
  ~Runner();

  // Allocates, fills and warms up. Does nothing if `workload` is prepared.
  void Prepare(const Workload& workload);

  void Begin();
  Sample Measure();
  // Returns the jobs' further results, under their JSON keys.
  std::map<std::string, double> End();

  // Repeats of each transfer in a sample of the prepared workload.
  int64_t repeats() const;
  // Those that hold for the prepared workload, whatever its figure.
  std::set<Mark> marks() const;

  // Some work never finished. Its buffers and threads are kept for ever, and
  // destroying the runner or the machine may hang.
  bool wedged() const { return wedged_; }

 private:
  class Prepared;

  // Runs `step`; if it throws, gives up the prepared workload.
  template <typename Step>
  auto Guarded(Step step);

  Machine& machine_;
  ExecutorLookup lookup_;
  BufferPool pool_;
  std::unique_ptr<Prepared> prepared_;
  bool wedged_ = false;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RUNNER_H_
