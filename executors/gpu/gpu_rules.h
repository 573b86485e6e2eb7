// Which transfers a GPU can run.

#ifndef XBENCH_EXECUTORS_GPU_GPU_RULES_H_
#define XBENCH_EXECUTORS_GPU_GPU_RULES_H_

#include "executors/executor.h"

namespace xbench {

// As Executor::WhyNot.
Refusal WhyNotOnGpu(const Topology& topology, const Transfer& transfer,
                    const RunOptions& options);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_GPU_RULES_H_
