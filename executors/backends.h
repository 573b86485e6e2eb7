// The list of back ends. Only this header and its source know them all: the
// rest of xbench reaches a back end through Executor, MemorySpace and Devices.

#ifndef XBENCH_EXECUTORS_BACKENDS_H_
#define XBENCH_EXECUTORS_BACKENDS_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "executors/gpu/runtime.h"
#include "executors/host/machine.h"
#include "topology/topology.h"

namespace xbench {

class Machine;
class NicRuntime;

// The modules that were loaded, from which a Machine is made.
struct Backends {
  std::vector<std::unique_ptr<GpuRuntime>> gpu_runtimes;  // One per vendor.
  std::shared_ptr<NicRuntime> nic_runtime;  // Null if there is no NIC.
  std::vector<Omission> missing;
  // Whether discovery may wake an idle link with traffic, to learn its speed.
  bool may_move_data = true;
  RunOptions options;  // For the back ends whose devices the user names.
  // Whether discovery loads NCCL, RCCL and NVSHMEM, to learn if they are there.
  // Otherwise each is loaded by its first transfer.
  bool surveys_libraries = false;
};

// Every back end that works here, and the reason for each that does not.
Backends LoadBackends();
// The part of that which loads verbs.
void LoadNicRuntime(Backends& backends);

// The reachability probe, which sets Nic::network and Nic::unreached on every
// rank of `topology`. `ask` has each rank in its argument call
// AnswerNetworkProbe, and returns their answers; a machine without ranks is
// rank 0.
void ProbeNetworks(const NicOptions& options,
                   const std::function<std::map<int, std::string>(
                       const std::map<int, std::string>&)>& ask,
                   Topology& topology);
std::string AnswerNetworkProbe(Machine& machine, std::string_view request);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_BACKENDS_H_
