// How one rank's ends of a workload's NVSHMEM transfers are set up and run.

#ifndef XBENCH_EXECUTORS_SHMEM_CONNECTION_H_
#define XBENCH_EXECUTORS_SHMEM_CONNECTION_H_

#include <memory>

#include "executors/connection.h"
#include "executors/host/machine.h"

namespace xbench {

std::unique_ptr<Connection> OpenShmem(Machine& machine, const RankWork& work);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SHMEM_CONNECTION_H_
