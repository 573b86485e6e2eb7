// The move kernels whose accesses are 4 bytes wide.

#include "executors/gpu/module/move_kernel.h"

template struct xbench::MoveKernels<1>;
