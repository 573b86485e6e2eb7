// This machine, ready for work: its topology, runtimes and threads.

#ifndef XBENCH_EXECUTORS_MACHINE_H_
#define XBENCH_EXECUTORS_MACHINE_H_

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "executors/deadline.h"
#include "executors/gpu/runtime.h"
#include "executors/options.h"
#include "topology/topology.h"

namespace xbench {

class GpuContext;
class NicDevice;
class NicRuntime;
class Worker;

struct Backends {
  std::vector<std::unique_ptr<GpuRuntime>> gpu_runtimes;  // One per vendor.
  std::shared_ptr<NicRuntime> nic_runtime;  // Null if there is no NIC.
  std::vector<Omission> missing;
};

// Every back end that works here, and the reason for each that does not.
Backends LoadBackends();
// The part of that which loads verbs.
void LoadNicRuntime(Backends& backends);

// Is in the message of each failure that only follows from an earlier one.
inline constexpr std::string_view kLostEarlier = "was lost to an earlier fault";

// Not thread-safe.
class Machine {
 public:
  // If `alias_gpus` is not 0, presents the first GPU as that many. Opens
  // no NIC that `nics` filters out.
  explicit Machine(Backends backends, int alias_gpus = 0,
                   const NicSelection& nics = {});
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  const Topology& topology() const { return topology_; }

  // Starts the GPU on first use. Aliases share a context. Throws Error for a
  // GPU that was given up.
  GpuContext& gpu(int index);

  // After a fault such as a wild store, a runtime refuses every call until the
  // process ends. Gives up the GPUs in that state, and returns the names of
  // those that are new, such as "gpu0, gpu1".
  std::string GiveUpLostGpus();

  // Opens a usable NIC on first use.
  NicDevice& nic(int index);

  // `count` persistent threads, each bound to one CPU of `node`. Teams with
  // disjoint ranges of `first` to `first + count` share no thread.
  std::vector<Worker*> Team(int node, int first, int count);

  // The limit for a wait that begins now.
  Clock::time_point Deadline() const { return DeadlineAfter(wait_seconds_); }
  void set_wait_seconds(double seconds) { wait_seconds_ = seconds; }

 private:
  void DiscoverNics(const NicSelection& selection);

  Backends backends_;
  Topology topology_;
  std::map<int, std::unique_ptr<GpuContext>> contexts_;
  std::set<int> lost_gpus_;
  std::map<int, std::unique_ptr<NicDevice>> nics_;
  std::map<int, std::vector<std::unique_ptr<Worker>>> workers_;
  double wait_seconds_ = RunOptions().deadline_seconds;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_MACHINE_H_
