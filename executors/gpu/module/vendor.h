// Chooses the vendor header. Both declare the same names in xbench::vendor, and
// they hold every difference between the vendors.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_VENDOR_H_
#define XBENCH_EXECUTORS_GPU_MODULE_VENDOR_H_

#ifdef __HIP__
#include "executors/gpu/module/vendor_hip.h"
#else
#include "executors/gpu/module/vendor_cuda.h"
#endif

#endif  // XBENCH_EXECUTORS_GPU_MODULE_VENDOR_H_
