// AMD's side of the vendor layer: memory that other processes map.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_SHARING_H_
#define XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_SHARING_H_

#include "executors/gpu/module/vendor_hip.h"

namespace xbench::vendor {

using IpcHandle = hipIpcMemHandle_t;
using Physical = hipMemGenericAllocationHandle_t;
inline constexpr size_t kFabricHandleBytes = 64;

#define XBENCH_CALL(function, ...) Check(function(__VA_ARGS__), #function)

inline void ExportIpc(void* memory, IpcHandle& handle) {
  XBENCH_CALL(hipIpcGetMemHandle, &handle, memory);
}
inline void OpenIpc(const IpcHandle& handle, void*& memory) {
  XBENCH_CALL(hipIpcOpenMemHandle, &memory, handle,
              hipIpcMemLazyEnablePeerAccess);
}
inline void CloseIpc(void* memory) {
  std::ignore = hipIpcCloseMemHandle(memory);
}

// The virtual-memory API. `how` is kDescriptor or kFabric.

inline hipMemAllocationHandleType HandleType(GpuSharing how) {
  if (how == GpuSharing::kDescriptor)
    return hipMemHandleTypePosixFileDescriptor;
#ifdef XBENCH_HAS_FABRIC
  static_assert(sizeof(hipMemFabricHandle_t) <= kFabricHandleBytes);
  return hipMemHandleTypeFabric;
#else
  throw Error("this build's HIP has no fabric handles");
#endif
}

inline hipMemAllocationProp PropertiesFor(int ordinal, GpuSharing how) {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.requestedHandleType = HandleType(how);
  properties.location = {hipMemLocationTypeDevice, ordinal};
  return properties;
}

inline void GetGranularity(int ordinal, GpuSharing how, size_t& bytes) {
  const hipMemAllocationProp properties = PropertiesFor(ordinal, how);
  XBENCH_CALL(hipMemGetAllocationGranularity, &bytes, &properties,
              hipMemAllocationGranularityRecommended);
}
inline void CreatePhysical(int ordinal, GpuSharing how, size_t bytes,
                           Physical& memory) {
  const hipMemAllocationProp properties = PropertiesFor(ordinal, how);
  XBENCH_CALL(hipMemCreate, &memory, bytes, &properties, 0);
}
// `handle` has room for a descriptor or a fabric handle.
inline void Export(Physical memory, GpuSharing how, void* handle) {
  XBENCH_CALL(hipMemExportToShareableHandle, handle, memory, HandleType(how),
              0);
}
inline void Import(GpuSharing how, ShareHandle handle, Physical& memory) {
  void* argument = handle.bytes.data();
  if (how == GpuSharing::kDescriptor) {
    // Before ROCm 7.1, it takes the descriptor's address.
    int version = 0;
    XBENCH_CALL(hipRuntimeGetVersion, &version);
    argument = version < 70'100'000
                   ? &handle.descriptor
                   : reinterpret_cast<void*>(
                         intptr_t{handle.descriptor});  // NOLINT(*-int-to-ptr)
  }
  XBENCH_CALL(hipMemImportFromShareableHandle, &memory, argument,
              HandleType(how));
}
inline void Reserve(size_t bytes, size_t alignment, void*& start) {
  XBENCH_CALL(hipMemAddressReserve, &start, bytes, alignment, nullptr, 0);
}
inline void Map(void* start, size_t bytes, Physical memory) {
  XBENCH_CALL(hipMemMap, start, bytes, 0, memory, 0);
}
inline void GrantAccess(void* start, size_t bytes, int ordinal) {
  hipMemAccessDesc access{};
  access.location = {hipMemLocationTypeDevice, ordinal};
  access.flags = hipMemAccessFlagsProtReadWrite;
  XBENCH_CALL(hipMemSetAccess, start, bytes, &access, 1);
}
inline void Unmap(void* start, size_t bytes) {
  XBENCH_CALL(hipMemUnmap, start, bytes);
}
inline void FreeRange(void* start, size_t bytes) {
  XBENCH_CALL(hipMemAddressFree, start, bytes);
}
inline void Release(Physical memory) { XBENCH_CALL(hipMemRelease, memory); }

#undef XBENCH_CALL

}  // namespace xbench::vendor

#endif  // XBENCH_EXECUTORS_GPU_MODULE_VENDOR_HIP_SHARING_H_
