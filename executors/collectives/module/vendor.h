// Every difference between NCCL and RCCL. RCCL keeps NCCL's names, and takes
// HIP's streams.

#ifndef XBENCH_EXECUTORS_COLLECTIVES_MODULE_VENDOR_H_
#define XBENCH_EXECUTORS_COLLECTIVES_MODULE_VENDOR_H_

#ifdef XBENCH_RCCL
#include <hip/hip_runtime_api.h>
#include <rccl/rccl.h>
#define XBENCH_GPU(name) hip##name
#else
#include <cuda_runtime_api.h>
#include <nccl.h>
#define XBENCH_GPU(name) cuda##name
#endif

#endif  // XBENCH_EXECUTORS_COLLECTIVES_MODULE_VENDOR_H_
