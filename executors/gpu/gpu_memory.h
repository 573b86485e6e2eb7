// The memory kinds that a GPU runtime allocates.

#ifndef XBENCH_EXECUTORS_GPU_GPU_MEMORY_H_
#define XBENCH_EXECUTORS_GPU_GPU_MEMORY_H_

#include "executors/buffer.h"
#include "executors/machine.h"

namespace xbench {

// Gives `block` its memory, and checks that it is where its place says. Throws
// OutOfMemory.
void AllocateRuntimeBlock(Machine& machine, Block& block);

// The same for ordinary device memory that another rank will map; also sets
// its handle.
void AllocateSharedBlock(Machine& machine, GpuSharing how, Block& block);

// Maps the block of another rank, whose place and handle are set, for `gpu`.
void ImportBlock(Machine& machine, int gpu, Block& block);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_GPU_MEMORY_H_
