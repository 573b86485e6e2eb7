// NVIDIA's side of the vendor layer.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_VENDOR_CUDA_H_
#define XBENCH_EXECUTORS_GPU_MODULE_VENDOR_CUDA_H_

#include <cuda.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "executors/gpu/module/environment.h"
#include "executors/gpu/pin_rate.h"
#include "executors/gpu/runtime.h"

namespace xbench::vendor {

using Stream = cudaStream_t;
using Event = cudaEvent_t;
using Properties = cudaDeviceProp;

inline constexpr Vendor kVendor = Vendor::kNvidia;

inline void Check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report it again.
  std::string message = std::string(call) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfMemory(message + "; use a smaller --size");
  }
  if (status == cudaErrorInsufficientDriver) {
    message =
        "no NVIDIA driver, or one too old for this build (" + message + ")";
  } else if (status == cudaErrorNoKernelImageForDevice ||
             status == cudaErrorUnsupportedPtxVersion) {
    int device = 0;
    Properties gpu{};
    cudaGetDevice(&device);
    cudaGetDeviceProperties(&gpu, device);
    message += "; rebuild with -DCMAKE_CUDA_ARCHITECTURES=" +
               std::to_string(gpu.major * 10 + gpu.minor);
  }
  throw Error(message);
}
#define XBENCH_CALL(function, ...) Check(function(__VA_ARGS__), #function)

inline bool Ready(cudaError_t status, const char* call) {
  if (status == cudaErrorNotReady) return false;
  Check(status, call);
  return true;
}

// A function of the driver, which the module does not link.
template <typename Function>
Function* DriverFunction(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  XBENCH_CALL(cudaGetDriverEntryPointByVersion, name, &function, 12000,
              cudaEnableDefault, nullptr);
#else
  XBENCH_CALL(cudaGetDriverEntryPoint, name, &function, cudaEnableDefault,
              nullptr);
#endif
  if (function == nullptr) throw Error(std::string("the driver lacks ") + name);
  return reinterpret_cast<Function*>(function);
}
#define XBENCH_DRIVER(function) DriverFunction<decltype(function)>(#function)

inline void CheckDriver(CUresult status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = "unknown error";
  XBENCH_DRIVER(cuGetErrorString)(status, &cause);
  const std::string message = std::string(call) + ": " + cause;
  if (status != CUDA_ERROR_OUT_OF_MEMORY) throw Error(message);
  throw OutOfMemory(message + "; use a smaller --size");
}

// Devices.

// Before any other call. With the default of 8 connections, a ninth stream
// would wait behind another. The most, 32, would add over 1 us to every round
// trip on an H100.
inline void Configure() {
  environment::SetDefault("CUDA_DEVICE_MAX_CONNECTIONS", "16");
}

inline void CountDevices(int& count) {
  XBENCH_CALL(cudaGetDeviceCount, &count);
}
inline void GetDevice(int& ordinal) { XBENCH_CALL(cudaGetDevice, &ordinal); }
inline void SetDevice(int ordinal) { XBENCH_CALL(cudaSetDevice, ordinal); }
inline void GetProperties(int ordinal, Properties& properties) {
  XBENCH_CALL(cudaGetDeviceProperties, &properties, ordinal);
}

inline constexpr bool kHasBatchedCopy =
#ifdef XBENCH_HAS_BATCHED_COPY
    true;
#else
    false;
#endif

// Completes `gpu` with what only this vendor reports in this way.
inline void Describe(const Properties& properties, Gpu& gpu) {
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    XBENCH_CALL(cudaDeviceGetAttribute, &value, which, gpu.ordinal);
    return value;
  };
  const int generation = properties.major * 10 + properties.minor;
  gpu.architecture = "sm_" + std::to_string(generation);
  gpu.uuid.assign(properties.uuid.bytes, sizeof properties.uuid.bytes);
  std::ifstream("/sys/module/nvidia/version") >> gpu.driver;
  int driver = 0;
  XBENCH_CALL(cudaDriverGetVersion, &driver);
  if (gpu.driver.empty()) gpu.driver = "CUDA " + std::to_string(driver);
  gpu.shared_bytes_per_block =
      static_cast<int>(properties.sharedMemPerBlockOptin);
  gpu.memory_rate = PinRate(attribute(cudaDevAttrMemoryClockRate),
                            /*bits_per_cycle=*/2, properties.memoryBusWidth);
  // Address translation in hardware means NVLink to the host. The other way to
  // reach pageable memory (HMM) moves the pages to the GPU.
  const bool coherent = properties.pageableMemoryAccessUsesHostPageTables != 0;
  if (coherent) gpu.host_link = LinkKind::kNvlink;
  if (properties.integrated != 0) gpu.host_link = LinkKind::kSameDevice;
  bool bulk_code = false;
  for (const int built : {__CUDA_ARCH_LIST__}) {
    bulk_code |= built >= 900 && built <= generation * 10;
  }
  int dma_buf = 0;
  XBENCH_DRIVER(cuDeviceGetAttribute)(
      &dma_buf, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, gpu.ordinal);
  gpu.features = {.bulk_copy = bulk_code,
                  .batched_copy = kHasBatchedCopy && driver >= 12080,
                  .pageable_access = coherent,
                  .managed_memory = properties.concurrentManagedAccess != 0,
                  .dma_buf = dma_buf != 0};
  gpu.hardware_queues = static_cast<int>(
      std::clamp(environment::Number("CUDA_DEVICE_MAX_CONNECTIONS"), 0L, 32L));
}

inline void Describe(GpuLink& link) {
  int can = 0;
  XBENCH_CALL(cudaDeviceCanAccessPeer, &can, link.from, link.to);
  link.peer_access = can != 0;
}

inline void EnablePeer(int peer) {
  const auto status = cudaDeviceEnablePeerAccess(peer, 0);
  if (status != cudaErrorPeerAccessAlreadyEnabled) {
    Check(status, "cudaDeviceEnablePeerAccess");
  }
  cudaGetLastError();
}

// Memory, on the current device.

inline void GetFreeBytes(size_t& free) {
  size_t total = 0;
  XBENCH_CALL(cudaMemGetInfo, &free, &total);
}

inline void Allocate(MemoryKind kind, size_t bytes, void*& memory) {
  if (kind == MemoryKind::kDevice) {
    XBENCH_CALL(cudaMalloc, &memory, bytes);
  } else if (kind == MemoryKind::kManaged) {
    XBENCH_CALL(cudaMallocManaged, &memory, bytes);
  } else if (kind == MemoryKind::kPinned) {
    XBENCH_CALL(cudaHostAlloc, &memory, bytes,
                cudaHostAllocPortable | cudaHostAllocMapped);
  } else {
    throw Error("CUDA has no such memory kind");
  }
}

// Keeps managed memory on `ordinal`, whoever else touches it.
inline void Anchor(void* memory, size_t bytes, int ordinal, Stream stream) {
#if CUDART_VERSION >= 13000
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, ordinal};
  XBENCH_CALL(cudaMemPrefetchAsync, memory, bytes, gpu, 0, stream);
#else
  const int gpu = ordinal;
  XBENCH_CALL(cudaMemPrefetchAsync, memory, bytes, gpu, stream);
#endif
  XBENCH_CALL(cudaMemAdvise, memory, bytes, cudaMemAdviseSetPreferredLocation,
              gpu);
  XBENCH_CALL(cudaStreamSynchronize, stream);
}

inline void FreeDevice(void* memory) { cudaFree(memory); }
inline void FreeHost(void* memory) { cudaFreeHost(memory); }
inline void Pin(void* memory, size_t bytes) {
  XBENCH_CALL(cudaHostRegister, memory, bytes,
              cudaHostRegisterPortable | cudaHostRegisterMapped);
}
inline void Unpin(void* memory) { cudaHostUnregister(memory); }
inline void GetDeviceAddress(void* host, void*& device) {
  XBENCH_CALL(cudaHostGetDevicePointer, &device, host, 0);
}
inline std::optional<int> OwnerOf(const void* address) {
  cudaPointerAttributes attributes{};
  XBENCH_CALL(cudaPointerGetAttributes, &attributes, address);
  if (attributes.type != cudaMemoryTypeDevice &&
      attributes.type != cudaMemoryTypeManaged) {
    return std::nullopt;
  }
  return attributes.device;
}

inline DmaBuf ExportDmaBuf(void* start, size_t bytes, unsigned flags = 0) {
  // The range must be whole pages of the host.
  const auto page = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  const auto address = reinterpret_cast<uint64_t>(start);
  const uint64_t offset = address % page;
  int descriptor = -1;
  const CUresult status = XBENCH_DRIVER(cuMemGetHandleForAddressRange)(
      &descriptor, address - offset, (offset + bytes + page - 1) / page * page,
      CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, flags);
  CheckDriver(status, "cuMemGetHandleForAddressRange");
  return {Descriptor(descriptor), offset};
}
inline DmaBuf ExportDmaBufOverPcie(void* start, size_t bytes) {
  // CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE, which headers before CUDA 12.8
  // lack. An older driver refuses it.
  constexpr unsigned kMappingTypePcie = 1;
  return ExportDmaBuf(start, bytes, kMappingTypePcie);
}

// Streams and events.

inline void Create(Stream& stream, const std::vector<uint32_t>& cu_mask) {
  if (!cu_mask.empty()) throw Error("CUDA has no compute-unit masks");
  XBENCH_CALL(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
}
inline void Create(Event& event) { XBENCH_CALL(cudaEventCreate, &event); }
inline void Destroy(Stream stream) { cudaStreamDestroy(stream); }
inline void Destroy(Event event) { cudaEventDestroy(event); }
inline bool Idle(Stream stream) {
  return Ready(cudaStreamQuery(stream), "cudaStreamQuery");
}
inline bool Reached(Event event) {
  return Ready(cudaEventQuery(event), "cudaEventQuery");
}
inline void Record(Event event, Stream stream) {
  XBENCH_CALL(cudaEventRecord, event, stream);
}
inline void WaitFor(Event event, Stream stream) {
  XBENCH_CALL(cudaStreamWaitEvent, stream, event, 0);
}
inline void GetMilliseconds(Event from, Event to, float& milliseconds) {
  XBENCH_CALL(cudaEventElapsedTime, &milliseconds, from, to);
}
inline void CheckLaunch() { Check(cudaGetLastError(), "kernel launch"); }
inline void AllowSharedBytes(const void* kernel, int bytes) {
  XBENCH_CALL(cudaFuncSetAttribute, kernel,
              cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

// Copies.

inline void Copy(const CopyPiece& piece, Stream stream) {
  XBENCH_CALL(cudaMemcpyAsync, piece.to, piece.from, piece.bytes,
              cudaMemcpyDefault, stream);
}

inline void CopyBatch([[maybe_unused]] const std::vector<CopyPiece>& pieces,
                      [[maybe_unused]] Stream stream) {
#ifdef XBENCH_HAS_BATCHED_COPY
  std::vector<void*> to;
  std::vector<void*> from;
  std::vector<size_t> bytes;
  for (const CopyPiece& piece : pieces) {
    to.push_back(piece.to);
    from.push_back(const_cast<void*>(piece.from));
    bytes.push_back(piece.bytes);
  }
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  size_t first = 0;
#if CUDART_VERSION >= 13000
  XBENCH_CALL(cudaMemcpyBatchAsync, to.data(), from.data(), bytes.data(),
              pieces.size(), &attributes, &first, 1, stream);
#else
  size_t failed = 0;
  XBENCH_CALL(cudaMemcpyBatchAsync, to.data(), from.data(), bytes.data(),
              pieces.size(), &attributes, &first, 1, &failed, stream);
#endif
#else
  throw Error("this build has no batched copies");
#endif
}

inline std::unique_ptr<DirectCopy> NewDirectCopy(const CopyPiece& /*piece*/,
                                                 int /*engine*/) {
  throw Error("CUDA has no HSA copies");
}

#undef XBENCH_CALL
#undef XBENCH_DRIVER

// Device code.

__device__ inline unsigned WaveSize() { return 32; }
__device__ inline bool HasXccs() { return false; }
__device__ inline int XccId() { return 0; }

// Nanoseconds, common to all multiprocessors.
__device__ inline Atomic64 ClockTicks() {
  Atomic64 ticks = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ticks));
  return ticks;
}

// A finer clock, which serves only within one thread.
__device__ inline Atomic64 FineTicks() { return clock64(); }

// The same value, in a register of the thread's own. All of them are.
__device__ inline uint32_t PerThread(uint32_t value) { return value; }

// All lanes of the wave call it; lane 0 gets the sum.
__device__ inline uint32_t WaveSum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  for (int gap = 16; gap > 0; gap /= 2)
    value += __shfl_down_sync(~0U, value, gap);
  return value;
#endif
}

// The type that is loaded and stored with one instruction.
template <int kWords>
using Access =
    std::conditional_t<kWords == 4, uint4,
                       std::conditional_t<kWords == 2, uint2, unsigned>>;

template <bool kStreaming, typename T>
__device__ T Load(const T* from) {
  return kStreaming ? __ldcs(from) : __ldg(from);
}
template <bool kStreaming, typename T>
__device__ void Store(T* to, T value) {
  if constexpr (kStreaming) {
    __stcs(to, value);
  } else {
    __builtin_assume(__isGlobal(to));
    *to = value;
  }
}

// The bulk-copy engine (TMA) and its barriers, all in shared memory. Only one
// thread uses each barrier.
struct Bulk {
#if __CUDA_ARCH__ >= 900
  static constexpr bool kAvailable = true;
#else
  static constexpr bool kAvailable = false;
#endif

  __device__ static unsigned Shared(const void* address) {
    return static_cast<unsigned>(__cvta_generic_to_shared(address));
  }
  __device__ static void Prepare(uint64_t* barrier) {
    asm volatile(
        "mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" ::
            "r"(Shared(barrier))
        : "memory");
  }
  __device__ static void Fetch(void* to, const void* from, unsigned bytes,
                               uint64_t* barrier) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[%0], [%1], %2, [%3];" ::"r"(Shared(to)),
        "l"(from), "r"(bytes), "r"(Shared(barrier))
        : "memory");
  }
  __device__ static bool Fetched(uint64_t* barrier, unsigned phase) {
    unsigned done = 0;
    asm volatile(
        "{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
        "selp.u32 %0, 1, 0, p;}"
        : "=r"(done)
        : "r"(Shared(barrier)), "r"(phase)
        : "memory");
    return done != 0;
  }
  // Returns once the store before this one has released its shared memory.
  __device__ static void Send(void* to, const void* from, unsigned bytes) {
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 1;" ::"l"(
            to),
        "r"(Shared(from)), "r"(bytes)
        : "memory");
  }
  __device__ static void Drain() {
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
  }
};

}  // namespace xbench::vendor

#endif  // XBENCH_EXECUTORS_GPU_MODULE_VENDOR_CUDA_H_
