// The threads of all CPU transfers of a workload, as one job.

#ifndef XBENCH_EXECUTORS_CPU_CPU_JOB_H_
#define XBENCH_EXECUTORS_CPU_CPU_JOB_H_

#include <memory>
#include <vector>

#include "executors/buffer.h"
#include "executors/job.h"
#include "executors/machine.h"
#include "executors/options.h"

namespace xbench {

// Transfers on one node get different CPUs while there are any. Priming the
// job chooses the fastest loop for each transfer.
std::unique_ptr<Job> MakeCpuJob(Machine& machine,
                                const std::vector<BoundTransfer>& transfers,
                                const RunOptions& options);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_CPU_CPU_JOB_H_
