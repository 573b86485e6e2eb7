// Copies that go straight to an AMD GPU's SDMA engines through HSA. Only the
// HIP module has them.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_HSA_COPY_H_
#define XBENCH_EXECUTORS_GPU_MODULE_HSA_COPY_H_

#include <memory>

#include "executors/gpu/runtime.h"

namespace xbench {

// Whether the HSA headers of this build can name an engine.
bool HsaCanChooseEngine();

// `piece` holds addresses as the GPU sees them. HIP has started HSA already.
// A negative `engine` leaves the choice to HSA.
std::unique_ptr<DirectCopy> NewHsaCopy(const CopyPiece& piece, int engine);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_MODULE_HSA_COPY_H_
