// The one interface behind which every kind of engine stands.

#ifndef XBENCH_EXECUTORS_EXECUTOR_H_
#define XBENCH_EXECUTORS_EXECUTOR_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "executors/options.h"
#include "executors/transfer.h"
#include "topology/topology.h"

namespace xbench {

struct BoundTransfer;
class Job;
class Machine;

// Why something cannot run, with the remedy if there is one; empty if it can.
using Refusal = std::optional<std::string>;

// Stateless. Only Prepare needs the hardware, so the rest also serves for
// planning.
class Executor {
 public:
  virtual ~Executor() = default;

  // Given a transfer whose places exist. For a NIC, `topology` holds all ranks;
  // for the others, it is the machine of the transfer's own rank.
  virtual Refusal WhyNot(const Topology& topology, const Transfer& transfer,
                         const RunOptions& options) const = 0;

  // Given a transfer that can run with one sub-executor.
  virtual int DefaultSubExecutors(const Topology& topology,
                                  const Transfer& transfer,
                                  const RunOptions& options) const = 0;

  // Jobs that together run `transfers`, whose buffers outlive them.
  virtual std::vector<std::unique_ptr<Job>> Prepare(
      Machine& machine, const std::vector<BoundTransfer>& transfers,
      const RunOptions& options) const = 0;
};

const Executor& ExecutorFor(DeviceKind kind);

// These allocate no buffer and touch no device.
Refusal WhyNot(const Topology& topology, Place place);
Refusal WhyNot(const Topology& topology, const Transfer& transfer,
               const RunOptions& options);
Refusal WhyNot(const Topology& topology, const Workload& workload);

// The count that fills the transfer's path, whatever its own count is; 1 for a
// transfer that cannot run.
int DefaultSubExecutors(const Topology& topology, Transfer transfer,
                        const RunOptions& options);

// Whether a transfer's count of sub-executors changes what it does.
bool HasSubExecutors(Engine engine);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_EXECUTOR_H_
