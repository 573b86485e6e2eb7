// Asking verbs devices what they are, without trusting their providers.

#ifndef XBENCH_EXECUTORS_RDMA_PROBE_H_
#define XBENCH_EXECUTORS_RDMA_PROBE_H_

#include <string>
#include <vector>

#include "topology/nic.h"

namespace xbench {

// Where the probe program writes: a provider may print on its standard output.
inline constexpr int kProbeDescriptor = 3;
inline constexpr double kProbeSeconds = 10;

// Opens each device in a child process, all at once. One whose child fails,
// crashes or outlasts `seconds` comes back with a fault. The children are
// spawned, not forked, so threads and GPU runtimes may be running.
std::vector<Nic> ProbeNics(const std::vector<std::string>& names,
                           double seconds = kProbeSeconds);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RDMA_PROBE_H_
