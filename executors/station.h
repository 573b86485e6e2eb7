// One process's share of a workload: its buffers and its jobs.

#ifndef XBENCH_EXECUTORS_STATION_H_
#define XBENCH_EXECUTORS_STATION_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "executors/buffer_pool.h"
#include "executors/executor.h"
#include "executors/machine.h"
#include "executors/site.h"

namespace xbench {

// A transfer's position in the workload, and an index into its PlacesOf.
using BufferId = std::pair<int, int>;

// All that a rank needs to know of a workload.
struct Assignment {
  int rank = kNoRank;
  RunOptions options;
  // By position: those with their executor or a buffer on this rank.
  std::map<int, Transfer> transfers;
  // By position: the other rank's NIC, for RDMA between two.
  std::map<int, Nic> other_nics;
  // Of the GPU buffers that one rank holds and another maps.
  std::map<BufferId, GpuSharing> sharing;
};

// What another rank needs to reach a buffer: an RDMA endpoint's record, or a
// handle to GPU memory.
struct Offer {
  int to_rank = kNoRank;
  BufferId buffer;
  std::string bytes;
};

using ExecutorLookup = std::function<const Executor&(DeviceKind)>;

// As a Site, it runs whole workloads. As one rank of many, it takes SetUp and
// Run in two steps each, between which the ranks meet.
class Station : public Site {
 public:
  // `machine` outlives the station.
  explicit Station(Machine& machine, ExecutorLookup lookup = ExecutorFor);
  ~Station() override;

  const Topology& topology() const override { return machine_.topology(); }
  Readiness SetUp(const Workload& workload) override;
  Timings Run(Batch batch) override;
  void Reset() override;
  void CheckDestinations() override;
  std::map<int, Counters> Conclude() override;
  bool wedged() const override { return wedged_; }

  // Frees the last workload's buffers, which no other rank may still map.
  std::vector<Offer> Open(Assignment assignment);
  Readiness Connect(const std::vector<Offer>& offers);
  // Go must follow, and reports whatever failed here.
  void Arm(Batch batch);
  Timings Go();
  // Ends the jobs, and lets go of other ranks' memory.
  void Disconnect();

 private:
  struct Work;

  // Runs `step`; if it throws, gives up the workload.
  template <typename Step>
  auto Guarded(Step step);
  void Bind(Work& work, int position, std::vector<Offer>& offers);
  JobEvidence TakeEvidence();

  Machine& machine_;
  ExecutorLookup lookup_;
  BufferPool pool_;
  std::unique_ptr<Work> work_;
  bool wedged_ = false;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STATION_H_
