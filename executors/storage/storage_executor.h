// The executor of the transfers between a disk and memory.

#ifndef XBENCH_EXECUTORS_STORAGE_STORAGE_EXECUTOR_H_
#define XBENCH_EXECUTORS_STORAGE_STORAGE_EXECUTOR_H_

#include "executors/executor.h"

namespace xbench {

const Executor& GetStorageExecutor();

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_STORAGE_EXECUTOR_H_
