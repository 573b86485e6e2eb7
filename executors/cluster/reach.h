// Whether and how a CPU or a GPU reaches memory on another rank.

#ifndef XBENCH_EXECUTORS_CLUSTER_REACH_H_
#define XBENCH_EXECUTORS_CLUSTER_REACH_H_

#include <optional>

#include "executors/executor.h"

namespace xbench {

// A topology with ranks lacks kNoRank, and one without has no other.
Refusal WhyNoRank(const Topology& topology, int rank);

// The rest is for transfers whose ranks and places exist.

Refusal WhyNotReach(const Topology& topology, const Transfer& transfer,
                    const RunOptions& options);

bool OnOneHost(const Topology& topology, int a, int b);

// Never kAuto.
GpuSharing SharingFor(const Topology& topology, const Transfer& transfer,
                      Place place, const GpuOptions& options);

// The index under which `rank` itself sees the GPU of `place`, if it does.
std::optional<int> GpuAsSeenBy(const Topology& topology, int rank, Place place);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_CLUSTER_REACH_H_
