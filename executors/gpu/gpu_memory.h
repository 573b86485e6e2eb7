// The memory kinds that a GPU runtime allocates.

#ifndef XBENCH_EXECUTORS_GPU_GPU_MEMORY_H_
#define XBENCH_EXECUTORS_GPU_GPU_MEMORY_H_

#include "executors/buffer.h"
#include "executors/machine.h"

namespace xbench {

// Gives `block` its memory, and checks that it is where its place says. Throws
// OutOfMemory.
void AllocateRuntimeBlock(Machine& machine, Block& block);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_GPU_MEMORY_H_
