// Copies between a GPU and the host by its copy engines, for other back ends.

#ifndef XBENCH_EXECUTORS_GPU_LANES_HOST_COPIER_H_
#define XBENCH_EXECUTORS_GPU_LANES_HOST_COPIER_H_

#include <memory>

#include "executors/memory/space.h"

namespace xbench {

// As MemorySpace::NewHostCopier.
std::unique_ptr<HostCopier> MakeGpuHostCopier(Machine& machine,
                                              const Buffer& buffer,
                                              const Buffer& host, int slots);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_LANES_HOST_COPIER_H_
