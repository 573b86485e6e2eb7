// RDMA writes and reads over reliable connections.

#ifndef XBENCH_EXECUTORS_RDMA_NIC_EXECUTOR_H_
#define XBENCH_EXECUTORS_RDMA_NIC_EXECUTOR_H_

#include "executors/executor.h"

namespace xbench {

const Executor& GetNicExecutor();

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RDMA_NIC_EXECUTOR_H_
