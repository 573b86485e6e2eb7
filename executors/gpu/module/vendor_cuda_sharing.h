// NVIDIA's side of the vendor layer: memory that other processes map.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_VENDOR_CUDA_SHARING_H_
#define XBENCH_EXECUTORS_GPU_MODULE_VENDOR_CUDA_SHARING_H_

#include "executors/gpu/module/vendor_cuda.h"

namespace xbench::vendor {

using IpcHandle = cudaIpcMemHandle_t;
using Physical = CUmemGenericAllocationHandle;
inline constexpr size_t kFabricHandleBytes = 64;

#define XBENCH_DRIVER(function) DriverFunction<decltype(function)>(#function)
#define XBENCH_CALL(function, ...) \
  CheckDriver(XBENCH_DRIVER(function)(__VA_ARGS__), #function)

inline void ExportIpc(void* memory, IpcHandle& handle) {
  Check(cudaIpcGetMemHandle(&handle, memory), "cudaIpcGetMemHandle");
}
inline void OpenIpc(const IpcHandle& handle, void*& memory) {
  Check(cudaIpcOpenMemHandle(&memory, handle, cudaIpcMemLazyEnablePeerAccess),
        "cudaIpcOpenMemHandle");
}
inline void CloseIpc(void* memory) { cudaIpcCloseMemHandle(memory); }

// The virtual-memory API. `how` is kDescriptor or kFabric.

inline CUmemAllocationHandleType HandleType(GpuSharing how) {
  if (how == GpuSharing::kDescriptor)
    return CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
#ifdef XBENCH_HAS_FABRIC
  static_assert(sizeof(CUmemFabricHandle) <= kFabricHandleBytes);
  return CU_MEM_HANDLE_TYPE_FABRIC;
#else
  throw Error(
      "this build's CUDA is older than 12.3, and has no fabric handles");
#endif
}

inline CUmemAllocationProp PropertiesFor(int ordinal, GpuSharing how) {
  return {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
          .requestedHandleTypes = HandleType(how),
          .location = {CU_MEM_LOCATION_TYPE_DEVICE, ordinal}};
}

inline void GetGranularity(int ordinal, GpuSharing how, size_t& bytes) {
  const CUmemAllocationProp properties = PropertiesFor(ordinal, how);
  XBENCH_CALL(cuMemGetAllocationGranularity, &bytes, &properties,
              CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
}
inline void CreatePhysical(int ordinal, GpuSharing how, size_t bytes,
                           Physical& memory) {
  const CUmemAllocationProp properties = PropertiesFor(ordinal, how);
  XBENCH_CALL(cuMemCreate, &memory, bytes, &properties, 0);
}
// `handle` has room for a descriptor or a fabric handle.
inline void Export(Physical memory, GpuSharing how, void* handle) {
  XBENCH_CALL(cuMemExportToShareableHandle, handle, memory, HandleType(how), 0);
}
inline void Import(GpuSharing how, ShareHandle handle, Physical& memory) {
  void* const argument = how == GpuSharing::kDescriptor
                             ? reinterpret_cast<void*>(intptr_t{
                                   handle.descriptor})  // NOLINT(*-int-to-ptr)
                             : handle.bytes.data();
  XBENCH_CALL(cuMemImportFromShareableHandle, &memory, argument,
              HandleType(how));
}
inline void Reserve(size_t bytes, size_t alignment, void*& start) {
  XBENCH_CALL(cuMemAddressReserve, reinterpret_cast<CUdeviceptr*>(&start),
              bytes, alignment, 0, 0);
}
inline void Map(void* start, size_t bytes, Physical memory) {
  XBENCH_CALL(cuMemMap, reinterpret_cast<CUdeviceptr>(start), bytes, 0, memory,
              0);
}
inline void GrantAccess(void* start, size_t bytes, int ordinal) {
  const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, ordinal},
                               CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  XBENCH_CALL(cuMemSetAccess, reinterpret_cast<CUdeviceptr>(start), bytes,
              &access, 1);
}
inline void Unmap(void* start, size_t bytes) {
  XBENCH_CALL(cuMemUnmap, reinterpret_cast<CUdeviceptr>(start), bytes);
}
inline void FreeRange(void* start, size_t bytes) {
  XBENCH_CALL(cuMemAddressFree, reinterpret_cast<CUdeviceptr>(start), bytes);
}
inline void Release(Physical memory) { XBENCH_CALL(cuMemRelease, memory); }

#undef XBENCH_CALL
#undef XBENCH_DRIVER

}  // namespace xbench::vendor

#endif  // XBENCH_EXECUTORS_GPU_MODULE_VENDOR_CUDA_SHARING_H_
