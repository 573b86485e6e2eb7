// This machine, ready for work: its topology, its threads and its open devices.

#ifndef XBENCH_EXECUTORS_HOST_MACHINE_H_
#define XBENCH_EXECUTORS_HOST_MACHINE_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "executors/deadline.h"
#include "executors/options.h"
#include "topology/error.h"
#include "topology/topology.h"

namespace xbench {

struct Backends;
class GpuContext;
class NicDevice;
class Worker;

// Is in the message of each LostEarlier.
inline constexpr std::string_view kLostEarlier = "was lost to an earlier fault";

// A failure that only follows from an earlier one, which was reported.
class LostEarlier : public Error {
 public:
  using Error::Error;
};

// What one back end keeps open for as long as the machine lives.
class Devices {
 public:
  virtual ~Devices() = default;

  // After a failure: gives up the devices that no longer answer, and returns
  // the names of those that are new, such as "gpu0".
  virtual std::vector<std::string> GiveUpLost() { return {}; }

  // Adds to `topology` what only a run of several ranks needs to know. Takes at
  // most `seconds`, and returns false if it left a call to a driver hanging.
  virtual bool DescribeToRanks(Topology& /*topology*/, double /*seconds*/) {
    return true;
  }

  // Closes what it kept for earlier workloads, and the one with this
  // RankWork::serial has not claimed.
  virtual void CloseUnclaimed(int64_t /*serial*/) {}
};

// Not thread-safe.
class Machine {
 public:
  // If `alias_gpus` is not 0, presents the first GPU as that many. Opens
  // no NIC that `nics` filters out. Defined in backends.cc.
  explicit Machine(Backends backends, int alias_gpus = 0,
                   const NicSelection& nics = {});
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  const Topology& topology() const { return topology_; }

  // The back end's devices of type `Kind`, which the constructor made.
  template <typename Kind>
  Kind& devices() {
    for (const auto& each : devices_) {
      if (auto* found = dynamic_cast<Kind*>(each.get())) return *found;
    }
    throw Error("a back end's devices are missing from backends.cc");
  }
  // Short for GpuDevices::Open and NicDevices::Open, and defined beside them.
  GpuContext& gpu(int index);
  NicDevice& nic(int index);

  // These ask every back end, as Devices describes. The names are joined, as in
  // "gpu0, gpu1".
  std::string GiveUpLostDevices();
  bool DescribeToRanks(Topology& topology, double seconds);
  void CloseUnclaimed(int64_t serial) {
    for (const auto& each : devices_) each->CloseUnclaimed(serial);
  }
  // The earlier name of GiveUpLostDevices.
  std::string GiveUpLostGpus() { return GiveUpLostDevices(); }

  // `count` persistent threads, each bound to one CPU of `node`. Teams with
  // disjoint ranges of `first` to `first + count` share no thread.
  std::vector<Worker*> Team(int node, int first, int count);

  // The limit for a wait that begins now.
  Clock::time_point Deadline() const { return DeadlineAfter(wait_seconds_); }
  void set_wait_seconds(double seconds) { wait_seconds_ = seconds; }

 private:
  Topology topology_;
  std::vector<std::unique_ptr<Devices>> devices_;
  std::map<int, std::vector<std::unique_ptr<Worker>>> workers_;
  double wait_seconds_ = RunOptions().deadline_seconds;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_HOST_MACHINE_H_
