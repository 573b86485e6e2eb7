// The move kernels whose accesses are 8 bytes wide.

#include "executors/gpu/module/move_kernel.h"

template struct xbench::MoveKernels<2>;
