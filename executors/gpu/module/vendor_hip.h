// AMD's side of the vendor layer.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_H_
#define XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_H_

#include <hip/hip_runtime.h>

#include <fstream>
#include <string>
#include <tuple>
#include <vector>

#include "executors/gpu/module/hsa_calls.h"
#include "executors/gpu/pin_rate.h"
#include "executors/gpu/runtime.h"

namespace xbench::vendor {

using Stream = hipStream_t;
using Event = hipEvent_t;
using Properties = hipDeviceProp_t;

inline constexpr Vendor kVendor = Vendor::kAmd;

// Allocation flags of later releases; 0 where this one lacks them.
#ifdef hipDeviceMallocUncached
inline constexpr unsigned kUncachedFlag = hipDeviceMallocUncached;
#else
inline constexpr unsigned kUncachedFlag = 0;
#endif
#ifdef hipHostMallocUncached
inline constexpr unsigned kHostUncachedFlag = hipHostMallocUncached;
#else
inline constexpr unsigned kHostUncachedFlag = 0;
#endif

// "gfx90a", without its feature list.
inline std::string ArchitectureOf(const Properties& properties) {
  const std::string name = properties.gcnArchName;
  return name.substr(0, name.find(':'));
}

inline void Check(hipError_t status, const char* call) {
  if (status == hipSuccess) return;
  std::ignore = hipGetLastError();  // Or the next launch would report it again.
  std::string message = std::string(call) + ": " + hipGetErrorString(status);
  if (status == hipErrorOutOfMemory) {
    throw OutOfMemory(message + "; use a smaller --size");
  }
  if (status == hipErrorNoDevice) {
    message =
        "no AMD GPU, no driver or no access to /dev/kfd (" + message + ")";
  } else if (status == hipErrorNoBinaryForGpu ||
             status == hipErrorInvalidDeviceFunction) {
    int device = 0;
    Properties gpu{};
    std::ignore = hipGetDevice(&device);
    std::ignore = hipGetDeviceProperties(&gpu, device);
    message +=
        "; rebuild with -DCMAKE_HIP_ARCHITECTURES=" + ArchitectureOf(gpu);
  }
  throw Error(message);
}
#define XBENCH_CALL(function, ...) Check(function(__VA_ARGS__), #function)

inline bool Ready(hipError_t status, const char* call) {
  if (status == hipErrorNotReady) {
    std::ignore = hipGetLastError();  // Some releases keep it as an error.
    return false;
  }
  Check(status, call);
  return true;
}

// Devices.

inline void CountDevices(int& count) { XBENCH_CALL(hipGetDeviceCount, &count); }
inline void GetDevice(int& ordinal) { XBENCH_CALL(hipGetDevice, &ordinal); }
inline void SetDevice(int ordinal) { XBENCH_CALL(hipSetDevice, ordinal); }
inline void GetProperties(int ordinal, Properties& properties) {
  XBENCH_CALL(hipGetDeviceProperties, &properties, ordinal);
}

// Completes `gpu` with what only this vendor reports in this way.
inline void Describe(const Properties& properties, Gpu& gpu) {
  gpu.architecture = ArchitectureOf(properties);
  hipUUID uuid{};
  XBENCH_CALL(hipDeviceGetUuid, &uuid, gpu.ordinal);
  gpu.uuid.assign(uuid.bytes, sizeof uuid.bytes);
  std::ifstream("/sys/module/amdgpu/version") >> gpu.driver;
  int driver = 0;
  XBENCH_CALL(hipDriverGetVersion, &driver);
  if (gpu.driver.empty()) gpu.driver = "HIP " + std::to_string(driver);
  gpu.shared_bytes_per_block = static_cast<int>(properties.sharedMemPerBlock);
  // Bits per pin and reported cycle depend on the memory's type, which HIP does
  // not tell. So only the Instinct families get a ceiling.
  const bool hbm2 = gpu.architecture == "gfx906" ||
                    gpu.architecture == "gfx908" ||
                    gpu.architecture == "gfx90a";
  const bool hbm3 =
      gpu.architecture == "gfx942" || gpu.architecture == "gfx950";
  if (hbm2 || hbm3) {
    gpu.memory_rate = PinRate(properties.memoryClockRate, hbm3 ? 4 : 2,
                              properties.memoryBusWidth);
  }
  if (hbm3) gpu.cache_bytes = 256 << 20;  // The Infinity Cache, above the L2.
  if (properties.integrated != 0) gpu.host_link = LinkKind::kSameDevice;
  gpu.features = {
      .pageable_access = properties.pageableMemoryAccessUsesHostPageTables != 0,
      .host_access = properties.isLargeBar != 0,
      .managed_memory = properties.concurrentManagedAccess != 0,
      .fine_memory = true,
      .uncached_memory = kUncachedFlag != 0,
      .host_coherence = true,
      .uncached_host_memory = kHostUncachedFlag != 0,
      .cu_mask = true,
      .hsa_copy = true,
      .engine_choice = HsaCanChooseEngine(),
      .dma_buf = HsaCanExportDmaBuf()};
}

inline void Describe(GpuLink& link) {
  constexpr uint32_t kXgmiType = 4;  // HSA_AMD_LINK_INFO_TYPE_XGMI
  int can = 0;
  XBENCH_CALL(hipDeviceCanAccessPeer, &can, link.from, link.to);
  link.peer_access = can != 0;
  uint32_t type = 0;
  uint32_t hops = 0;
  if (hipExtGetLinkTypeAndHopCount(link.from, link.to, &type, &hops) !=
      hipSuccess) {
    std::ignore = hipGetLastError();
  } else if (type == kXgmiType) {
    link.kind = LinkKind::kXgmi;
    link.hops = static_cast<int>(hops);
  }
}

inline void EnablePeer(int peer) {
  const auto status = hipDeviceEnablePeerAccess(peer, 0);
  if (status != hipErrorPeerAccessAlreadyEnabled) {
    Check(status, "hipDeviceEnablePeerAccess");
  }
  std::ignore = hipGetLastError();
}

// Memory, on the current device.

inline void GetFreeBytes(size_t& free) {
  size_t total = 0;
  XBENCH_CALL(hipMemGetInfo, &free, &total);
}

inline void Allocate(MemoryKind kind, size_t bytes, void*& memory) {
  const auto on_host = [&](unsigned flags) {
    XBENCH_CALL(hipHostMalloc, &memory, bytes,
                flags | hipHostMallocPortable | hipHostMallocMapped |
                    hipHostMallocNumaUser);
  };
  if (kind == MemoryKind::kDevice) {
    XBENCH_CALL(hipMalloc, &memory, bytes);
  } else if (kind == MemoryKind::kManaged) {
    XBENCH_CALL(hipMallocManaged, &memory, bytes);
  } else if (kind == MemoryKind::kFine) {
    XBENCH_CALL(hipExtMallocWithFlags, &memory, bytes,
                hipDeviceMallocFinegrained);
  } else if (kind == MemoryKind::kUncached && kUncachedFlag != 0) {
    XBENCH_CALL(hipExtMallocWithFlags, &memory, bytes, kUncachedFlag);
  } else if (kind == MemoryKind::kCoherent) {
    on_host(hipHostMallocCoherent);
  } else if (kind == MemoryKind::kNonCoherent) {
    on_host(hipHostMallocNonCoherent);
  } else if (kind == MemoryKind::kHostUncached && kHostUncachedFlag != 0) {
    on_host(kHostUncachedFlag);
  } else if (kind == MemoryKind::kPinned) {
    on_host(0);
  } else {
    throw Error("this HIP release has no such memory kind");
  }
  // Without HSA_FORCE_FINE_GRAIN_PCIE=1, some GPUs "succeed" with no memory.
  if (memory == nullptr) throw Error("HIP returned no memory of this kind");
}

// Keeps managed memory on `ordinal`, whoever else touches it.
inline void Anchor(void* memory, size_t bytes, int ordinal, Stream stream) {
  XBENCH_CALL(hipMemPrefetchAsync, memory, bytes, ordinal, stream);
  XBENCH_CALL(hipMemAdvise, memory, bytes, hipMemAdviseSetPreferredLocation,
              ordinal);
  XBENCH_CALL(hipStreamSynchronize, stream);
}

inline void FreeDevice(void* memory) { std::ignore = hipFree(memory); }
inline void FreeHost(void* memory) { std::ignore = hipHostFree(memory); }
inline void Pin(void* memory, size_t bytes) {
  XBENCH_CALL(hipHostRegister, memory, bytes,
              hipHostRegisterPortable | hipHostRegisterMapped);
}
inline void Unpin(void* memory) { std::ignore = hipHostUnregister(memory); }
inline void GetDeviceAddress(void* host, void*& device) {
  XBENCH_CALL(hipHostGetDevicePointer, &device, host, 0);
}
inline std::optional<int> OwnerOf(const void* address) {
  hipPointerAttribute_t attributes{};
  XBENCH_CALL(hipPointerGetAttributes, &attributes, address);
  return attributes.device;
}

inline DmaBuf ExportDmaBuf(void* start, size_t bytes) {
  return HsaExportDmaBuf(start, bytes);
}

// Streams and events.

inline void Create(Stream& stream, const std::vector<uint32_t>& cu_mask) {
  if (cu_mask.empty()) {
    XBENCH_CALL(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking);
  } else {
    XBENCH_CALL(hipExtStreamCreateWithCUMask, &stream,
                static_cast<uint32_t>(cu_mask.size()), cu_mask.data());
  }
}
inline void Create(Event& event) {
  XBENCH_CALL(hipEventCreateWithFlags, &event, hipEventReleaseToSystem);
}
inline void Destroy(Stream stream) { std::ignore = hipStreamDestroy(stream); }
inline void Destroy(Event event) { std::ignore = hipEventDestroy(event); }
inline bool Idle(Stream stream) {
  return Ready(hipStreamQuery(stream), "hipStreamQuery");
}
inline bool Reached(Event event) {
  return Ready(hipEventQuery(event), "hipEventQuery");
}
inline void Record(Event event, Stream stream) {
  XBENCH_CALL(hipEventRecord, event, stream);
}
inline void WaitFor(Event event, Stream stream) {
  XBENCH_CALL(hipStreamWaitEvent, stream, event, 0);
}
inline void GetMilliseconds(Event from, Event to, float& milliseconds) {
  XBENCH_CALL(hipEventElapsedTime, &milliseconds, from, to);
}
inline void CheckLaunch() { Check(hipGetLastError(), "kernel launch"); }
inline void AllowSharedBytes(const void* /*kernel*/, int /*bytes*/) {}

// Copies.

inline void Copy(const CopyPiece& piece, Stream stream) {
  XBENCH_CALL(hipMemcpyAsync, piece.to, piece.from, piece.bytes,
              hipMemcpyDefault, stream);
}

inline void CopyBatch(const std::vector<CopyPiece>& /*pieces*/,
                      Stream /*stream*/) {
  throw Error("the HIP module has no batched copies");
}

inline std::unique_ptr<DirectCopy> NewDirectCopy(const CopyPiece& piece,
                                                 int engine) {
  return NewHsaCopy(piece, engine);
}

#undef XBENCH_CALL

// Device code.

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

#endif  // XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_H_
