// The one interface behind which every kind of device stands.

#ifndef XBENCH_EXECUTORS_EXECUTOR_H_
#define XBENCH_EXECUTORS_EXECUTOR_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "executors/connection.h"
#include "executors/mark.h"
#include "executors/options.h"
#include "executors/transfer.h"
#include "topology/topology.h"

namespace xbench {

class Machine;
class Traffic;

// Why something cannot run, with the remedy if there is one; empty if it can.
using Refusal = std::optional<std::string>;

// The last-level cache of a device.
struct Cache {
  int owner = 0;       // Devices of one kind and rank with one owner share it.
  uint64_t bytes = 0;  // 0 if there is none, or it is unknown.
};

// Runs the engines of one Backend. It is stateless, and only Prepare and
// Open need the hardware, so the rest also serves for planning. Every
// `topology` holds all ranks; `topology.Rank(transfer.rank)` is a transfer's
// own machine. Only the first three methods must be written.
class Executor {
 public:
  virtual ~Executor() = default;

  // Given a transfer whose ranks and places exist, and which its row accepts.
  virtual Refusal WhyNot(const Topology& topology, const Transfer& transfer,
                         const RunOptions& options) const = 0;

  // Given a transfer that can run with one sub-executor.
  virtual int DefaultSubExecutors(const Topology& topology,
                                  const Transfer& transfer,
                                  const RunOptions& options) const = 0;

  // Jobs that together run `transfers`, whose buffers outlive them.
  virtual Jobs Prepare(Machine& machine,
                       const std::vector<BoundTransfer>& transfers,
                       const RunOptions& options) const = 0;

  // The devices of one machine that can work, which "*" stands for in a line.
  virtual std::vector<int> DevicesOn(const Topology& /*machine*/) const {
    return {};
  }

  // Why the transfer at `position`, which could run alone, cannot run with the
  // others of its workload.
  virtual Refusal WhyNotTogether(const Topology& /*topology*/,
                                 const Workload& /*workload*/,
                                 size_t /*position*/) const {
    return std::nullopt;
  }

  // The links and memories that a transfer loads. By default they are unknown,
  // and it has no ceiling.
  virtual void AddTraffic(const Transfer& transfer, Traffic& traffic) const;

  // The cache from which a small transfer would run. The device may not exist.
  virtual Cache CacheOf(const Topology& /*topology*/,
                        const Transfer& /*transfer*/) const {
    return {};
  }

  // The marks that hold for a transfer whatever its figure.
  virtual std::set<Mark> MarksOf(const Topology& /*topology*/,
                                 const Transfer& /*transfer*/) const {
    return {};
  }

  // The further marks of its `transfers` when they run together like this.
  virtual std::set<Mark> MarksTogether(
      const Topology& /*topology*/, const std::vector<Transfer>& /*transfers*/,
      const RunOptions& /*options*/) const {
    return {};
  }

  // Whether its device's clock should time it. If so, a figure that comes from
  // the host's clock is marked.
  virtual bool HasDeviceClock(const Transfer& /*transfer*/) const {
    return false;
  }

  // What each destination should hold afterwards, or what a read should have
  // read. `sources` is what the first source holds; each further one has the
  // next key. By default, it is their sum, in the order of a scatter's
  // pieces, or a ramp if there are none.
  virtual Content ResultOf(const BoundTransfer& bound, Content sources) const;

  // The rest is for an executor that reaches other ranks; see connection.h. By
  // default, a transfer must keep to its own rank.
  virtual bool ReachesOtherRanks() const { return false; }
  // On rank 0: adds to each rank's work what this executor needs to know there.
  virtual void WriteNotes(const Topology& /*topology*/,
                          std::map<int, RankWork>& /*ranks*/) const {}

  // On each rank. The arguments and the executor outlive the result, which by
  // default only calls Prepare.
  virtual std::unique_ptr<Connection> Open(Machine& machine,
                                           const RankWork& work) const;
};

// From the list in backends.cc.
const Executor& ExecutorOfBackend(Backend backend);
const Executor& ExecutorFor(DeviceKind kind);
inline const Executor& ExecutorOf(const Transfer& transfer) {
  return ExecutorOfBackend(BackendOf(transfer.engine));
}

// These allocate no buffer and touch no device.
Refusal WhyNot(const Topology& topology, Place place);
Refusal WhyNot(const Topology& topology, const Transfer& transfer,
               const RunOptions& options);
Refusal WhyNot(const Topology& topology, const Workload& workload);
// A topology with ranks lacks kNoRank, and one without has no other.
Refusal WhyNoRank(const Topology& topology, int rank);

// Both ranks exist.
bool OnOneHost(const Topology& topology, int a, int b);

// The count that fills the transfer's path, whatever its own count is; 1 for a
// transfer that cannot run.
int DefaultSubExecutors(const Topology& topology, Transfer transfer,
                        const RunOptions& options);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_EXECUTOR_H_
