// Collectives among GPUs, through NCCL or RCCL.

#ifndef XBENCH_EXECUTORS_COLLECTIVES_COLLECTIVE_EXECUTOR_H_
#define XBENCH_EXECUTORS_COLLECTIVES_COLLECTIVE_EXECUTOR_H_

#include "executors/executor.h"

namespace xbench {

const Executor& GetCollectiveExecutor();

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_COLLECTIVES_COLLECTIVE_EXECUTOR_H_
