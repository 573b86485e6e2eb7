// Transfers that a kernel starts, through NVSHMEM.

#ifndef XBENCH_EXECUTORS_SHMEM_SHMEM_EXECUTOR_H_
#define XBENCH_EXECUTORS_SHMEM_SHMEM_EXECUTOR_H_

#include "executors/executor.h"

namespace xbench {

const Executor& GetShmemExecutor();

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SHMEM_SHMEM_EXECUTOR_H_
