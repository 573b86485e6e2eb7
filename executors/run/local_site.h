// One process's share of a workload: its buffers and its jobs.

#ifndef XBENCH_EXECUTORS_RUN_LOCAL_SITE_H_
#define XBENCH_EXECUTORS_RUN_LOCAL_SITE_H_

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "executors/connection.h"
#include "executors/executor.h"
#include "executors/host/machine.h"
#include "executors/memory/buffer_pool.h"
#include "executors/run/site.h"

namespace xbench {

class Probes;
class HungDevices;

using ExecutorLookup = std::function<const Executor&(DeviceKind)>;

// As a Site, it runs whole workloads. As one rank of many, it takes SetUp and
// Run in two steps each, between which the ranks meet.
class LocalSite : public Site {
 public:
  // `machine` outlives the site.
  explicit LocalSite(Machine& machine, ExecutorLookup lookup = ExecutorFor);
  ~LocalSite() override;

  const Topology& topology() const override { return machine_.topology(); }
  Readiness SetUp(const Workload& workload) override;
  Timings Run(Batch batch) override;
  void Reset() override;
  void CheckDestinations() override;
  std::map<int, Counters> Conclude() override;
  void StartProbes(const std::vector<Transfer>& transfers) override;
  Telemetry ReadProbes() override;
  std::vector<HostProfile> Profile(bool with_readable) override;
  bool wedged() const override { return wedged_; }

  // Frees the last workload's buffers, which no other rank may still map.
  std::vector<Offer> Open(RankWork given);
  Readiness Connect(const std::vector<Offer>& offers);

  // Go must follow, and reports whatever failed here.
  void Arm(Batch batch);
  Timings Go();

  // Ends the jobs, and lets go of other ranks' memory.
  void Disconnect();

  Probes& probes();

 private:
  struct Work;

  // Runs `step`; if it throws, gives up the workload.
  template <typename Step>
  auto Guarded(Step step);
  // The workload has missed its deadline. Returns what a message should add.
  std::string NoteMiss(const std::string& who);
  void Bind(Work& work, int position);
  JobEvidence TakeEvidence();

  Machine& machine_;
  ExecutorLookup lookup_;
  BufferPool pool_;
  std::unique_ptr<Probes> probes_;  // Made at their first use.
  std::unique_ptr<HungDevices> hung_;
  std::unique_ptr<Work> work_;
  bool wedged_ = false;
  int64_t serial_ = 0;  // For the RankWork::serial of whole workloads.
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RUN_LOCAL_SITE_H_
