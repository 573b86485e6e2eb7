// What the hardware allows a set of transfers: ceilings and caches.

#ifndef XBENCH_EXECUTORS_RUN_PHYSICS_H_
#define XBENCH_EXECUTORS_RUN_PHYSICS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "executors/transfer.h"
#include "topology/topology.h"

namespace xbench {

// The most payload bytes per second that `transfers` can reach together, set by
// the busiest link or GPU memory; for overlapped ones, the most that their
// rates can add up to. Empty unless all that they cross is known. Host memory's
// own limit is never known, so CPU transfers have no ceiling. Background loads
// do not count.
std::optional<double> Ceiling(const Topology& topology,
                              const std::vector<Transfer>& transfers);

// The last-level cache of the device that does the work; 0 if unknown.
uint64_t CacheBytes(const Topology& topology, const Transfer& transfer);

// Whether some device's transfers are small enough to run from its cache.
bool FitsInCache(const Topology& topology,
                 const std::vector<Transfer>& transfers);

// 256 MiB, doubled until it is four times the executor's cache.
uint64_t BytesBeyondCache(const Topology& topology, const Transfer& transfer);
// That, but at least 1 GiB unless a buffer is in host memory.
uint64_t DefaultBytes(const Topology& topology, const Transfer& transfer);

// A DMA copy between GPUs that the runtime must pass through host memory.
bool StagedThroughHost(const Topology& topology, const Transfer& transfer);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RUN_PHYSICS_H_
