// Transfers by a GPU's kernels and copy engines.

#ifndef XBENCH_EXECUTORS_GPU_GPU_EXECUTOR_H_
#define XBENCH_EXECUTORS_GPU_GPU_EXECUTOR_H_

#include "executors/executor.h"

namespace xbench {

const Executor& GetGpuExecutor();

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_GPU_EXECUTOR_H_
