// Device memory of the virtual-memory API, as its owner or another process
// maps it.

#ifndef XBENCH_EXECUTORS_GPU_MODULE_VIRTUAL_MEMORY_H_
#define XBENCH_EXECUTORS_GPU_MODULE_VIRTUAL_MEMORY_H_

#include <optional>

#include "executors/gpu/module/vendor.h"

namespace xbench {

// The GPU is the current one. `how` is kDescriptor or kFabric.
class VirtualMemory : public Allocation {
 public:
  VirtualMemory(int ordinal, GpuSharing how, uint64_t bytes)
      : ordinal_(ordinal), how_(how) {
    vendor::GetGranularity(ordinal, how, alignment_);
    bytes_ = (bytes + alignment_ - 1) / alignment_ * alignment_;
  }
  VirtualMemory(const VirtualMemory&) = delete;
  VirtualMemory& operator=(const VirtualMemory&) = delete;
  ~VirtualMemory() override {
    try {
      if (mapped_) vendor::Unmap(start_, bytes_);
      if (start_ != nullptr) vendor::FreeRange(start_, bytes_);
      if (physical_) vendor::Release(*physical_);
    } catch (const Error&) {
      // ignored: a lost device reports itself at the next call.
    }
  }

  // One of these two is called, once.
  ShareHandle Create() {
    vendor::Physical physical{};
    vendor::CreatePhysical(ordinal_, how_, bytes_, physical);
    Map(physical);
    ShareHandle handle;
    if (how_ == GpuSharing::kDescriptor) {
      vendor::Export(physical, how_, &handle.descriptor);
      descriptor_ = Descriptor(handle.descriptor);
    } else {
      handle.bytes.resize(vendor::kFabricHandleBytes);
      vendor::Export(physical, how_, handle.bytes.data());
    }
    return handle;
  }
  void Import(const ShareHandle& handle) {
    vendor::Physical physical{};
    vendor::Import(how_, handle, physical);
    Map(physical);
  }

  std::byte* data() const override { return static_cast<std::byte*>(start_); }

 private:
  void Map(vendor::Physical physical) {
    physical_ = physical;
    vendor::Reserve(bytes_, alignment_, start_);
    vendor::Map(start_, bytes_, physical);
    mapped_ = true;
    vendor::GrantAccess(start_, bytes_, ordinal_);
  }

  int ordinal_;
  GpuSharing how_;
  size_t alignment_ = 1;
  size_t bytes_ = 0;
  std::optional<vendor::Physical> physical_;
  void* start_ = nullptr;
  bool mapped_ = false;
  Descriptor descriptor_;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_MODULE_VIRTUAL_MEMORY_H_
