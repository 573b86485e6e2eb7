// AMD's side of the vendor layer: device code.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_DEVICE_H_
#define XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_DEVICE_H_

#include <hip/hip_runtime.h>

#include <cstdint>

#include "executors/gpu/kernel_calls.h"

namespace xbench::vendor {

__device__ inline unsigned WaveSize() { return warpSize; }

#if defined(__gfx942__) || defined(__gfx950__)
__device__ inline bool HasXccs() { return true; }
__device__ inline int XccId() {
  int id = 0;
  asm volatile("s_getreg_b32 %0, hwreg(HW_REG_XCC_ID, 0, 4)" : "=s"(id));
  return id;
}
#else
__device__ inline bool HasXccs() { return false; }
__device__ inline int XccId() { return 0; }
#endif

// At a constant rate that differs between GPUs.
__device__ inline Atomic64 ClockTicks() {
#ifdef __HIP_DEVICE_COMPILE__  // Older headers declare it in this pass alone.
  return wall_clock64();
#else
  return 0;
#endif
}

// It ticks every 10 to 40 ns. The shader's own counter is finer, but has only
// 20 bits on some GPUs.
__device__ inline Atomic64 FineTicks() { return ClockTicks(); }

// The same value, in a register of the thread's own. A load from an address
// that the whole wave shares would go through the scalar cache, which is not
// the path of a kernel's data.
__device__ inline uint32_t PerThread(uint32_t value) {
#ifdef __HIP_DEVICE_COMPILE__
  asm volatile("" : "+v"(value));
#endif
  return value;
}

// All lanes of the wave call it; lane 0 gets the sum.
__device__ inline uint32_t WaveSum(uint32_t value) {
  for (unsigned gap = WaveSize() / 2; gap > 0; gap /= 2) {
    value += __shfl_down(value, gap);
  }
  return value;
}

// The type that is loaded and stored with one instruction.
template <int kWords>
using Access = uint32_t __attribute__((ext_vector_type(kWords)));

// The empty statements keep the compiler from merging a streaming access with
// the plain one in the other branch, which would drop the hint.
template <bool kStreaming, typename T>
__device__ T Load(const T* from) {
  if constexpr (!kStreaming) return *from;
  asm volatile("");
  const T value = __builtin_nontemporal_load(from);
  asm volatile("");
  return value;
}
template <bool kStreaming, typename T>
__device__ void Store(T* to, T value) {
  if constexpr (kStreaming) {
    asm volatile("");
    __builtin_nontemporal_store(value, to);
    asm volatile("");
  } else {
    *to = value;
  }
}

struct Bulk {
  static constexpr bool kAvailable = false;
};

}  // namespace xbench::vendor

#endif  // XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_DEVICE_H_
