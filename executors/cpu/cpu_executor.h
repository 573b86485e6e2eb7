// Transfers by threads bound to a NUMA node.

#ifndef XBENCH_EXECUTORS_CPU_CPU_EXECUTOR_H_
#define XBENCH_EXECUTORS_CPU_CPU_EXECUTOR_H_

#include "executors/executor.h"

namespace xbench {

const Executor& GetCpuExecutor();

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_CPU_CPU_EXECUTOR_H_
