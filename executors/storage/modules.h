// Loads the storage back end's modules. Both throw Error with what is missing.

#ifndef XBENCH_EXECUTORS_STORAGE_MODULES_H_
#define XBENCH_EXECUTORS_STORAGE_MODULES_H_

#include <memory>

#include "executors/storage/file_library.h"
#include "executors/storage/io_queue.h"
#include "topology/topology.h"

namespace xbench {

std::unique_ptr<IoQueue> MakeUringQueue(int depth);

// A process has one of each, which stays open.
FileLibrary& LoadFileLibrary(Vendor vendor);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_MODULES_H_
