// Learns what the user's storage paths are, and what works on them.

#ifndef XBENCH_EXECUTORS_STORAGE_DISCOVER_H_
#define XBENCH_EXECUTORS_STORAGE_DISCOVER_H_

#include "executors/options.h"
#include "executors/storage/modules.h"
#include "topology/topology.h"

namespace xbench {

// Adds a disk for each path to `topology`, whose GPUs are known. One that
// cannot be used has a fault, which only those transfers report that need it.
// Unless `may_move_data`, no path is opened.
void DiscoverDisks(const StorageOptions& options, bool may_move_data,
                   FileLibraries& libraries, Topology& topology);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_DISCOVER_H_
