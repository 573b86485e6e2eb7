// GpuRuntime over the vendor layer: the host side of both GPU modules.

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <type_traits>

#include "executors/gpu/module/launch.h"
#include "executors/gpu/module/vendor.h"
#include "executors/gpu/module/virtual_memory.h"
#include "executors/gpu/runtime.h"

namespace xbench {
namespace {

class ScopedDevice {
 public:
  explicit ScopedDevice(int ordinal) : ordinal_(ordinal) {
    vendor::GetDevice(previous_);
    vendor::SetDevice(ordinal);
  }
  ScopedDevice(const ScopedDevice&) = delete;
  ScopedDevice& operator=(const ScopedDevice&) = delete;
  ~ScopedDevice() {
    try {
      if (previous_ != ordinal_) vendor::SetDevice(previous_);
    } catch (const Error&) {
      // ignored: a lost device reports itself at the next call.
    }
  }

 private:
  int ordinal_;
  int previous_ = 0;
};

template <typename Handle>
struct Destroy {
  void operator()(Handle handle) const { vendor::Destroy(handle); }
};
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<Handle>>;

template <typename Handle, typename... Arguments>
Owned<Handle> Create(int ordinal, const Arguments&... arguments) {
  const ScopedDevice current(ordinal);
  Handle handle = nullptr;
  vendor::Create(handle, arguments...);
  return Owned<Handle>(handle);
}

class Memory : public Allocation {
 public:
  Memory(void* start, void (*release)(void*)) : memory_(start, release) {}
  std::byte* data() const override {
    return static_cast<std::byte*>(memory_.get());
  }

 private:
  std::unique_ptr<void, void (*)(void*)> memory_;
};

class Event : public GpuEvent {
 public:
  explicit Event(int ordinal) : event_(Create<vendor::Event>(ordinal)) {}

  static vendor::Event HandleOf(GpuEvent& event) {
    return static_cast<Event&>(event).event_.get();
  }

  bool Reached() override { return vendor::Reached(event_.get()); }
  double SecondsSince(GpuEvent& earlier) override {
    float milliseconds = 0;
    vendor::GetMilliseconds(HandleOf(earlier), event_.get(), milliseconds);
    return milliseconds / 1e3;
  }

 private:
  Owned<vendor::Event> event_;
};

template <typename Call>
void Dispatch(const Call& call, vendor::Stream stream) {
  if constexpr (!std::is_same_v<Call, MoveCall> &&
                !std::is_same_v<Call, FusedMoveCall>) {
    Launch(call, stream);
  } else if (call.shape.word_size == 4) {
    MoveKernels<4>::Launch(call, stream);
  } else if (call.shape.word_size == 2) {
    MoveKernels<2>::Launch(call, stream);
  } else {
    MoveKernels<1>::Launch(call, stream);
  }
}

class Stream : public GpuStream {
 public:
  Stream(int ordinal, const std::vector<uint32_t>& cu_mask)
      : ordinal_(ordinal), stream_(Create<vendor::Stream>(ordinal, cu_mask)) {}

  void Launch(const KernelCall& call) override {
    const ScopedDevice current(ordinal_);
    std::visit([&](const auto& each) { Dispatch(each, stream_.get()); }, call);
    vendor::CheckLaunch();
  }
  void Copy(const CopyPiece& piece) override {
    const ScopedDevice current(ordinal_);
    vendor::Copy(piece, stream_.get());
  }
  void CopyBatch(const std::vector<CopyPiece>& pieces) override {
    const ScopedDevice current(ordinal_);
    vendor::CopyBatch(pieces, stream_.get());
  }
  void Record(GpuEvent& event) override {
    const ScopedDevice current(ordinal_);
    vendor::Record(Event::HandleOf(event), stream_.get());
  }
  void WaitFor(GpuEvent& event) override {
    const ScopedDevice current(ordinal_);
    vendor::WaitFor(Event::HandleOf(event), stream_.get());
  }
  bool Idle() override { return vendor::Idle(stream_.get()); }

 private:
  int ordinal_;
  Owned<vendor::Stream> stream_;
};

// As nvidia-smi and rocminfo print it. AMD's 16 bytes are text already.
std::string FormatUuid(const std::string& bytes) {
  const auto is_hex = [](unsigned char c) { return std::isxdigit(c) != 0; };
  if (std::all_of(bytes.begin(), bytes.end(), is_hex)) return "GPU-" + bytes;
  std::string text = "GPU";
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    const auto byte = static_cast<unsigned char>(bytes[i]);
    text += "0123456789abcdef"[byte / 16];
    text += "0123456789abcdef"[byte % 16];
  }
  return text;
}

Gpu Describe(int ordinal) {
  vendor::Properties properties{};
  vendor::GetProperties(ordinal, properties);
  Gpu gpu;
  gpu.vendor = vendor::kVendor;
  gpu.ordinal = ordinal;
  gpu.name = properties.name;
  std::array<char, 32> address{};
  std::snprintf(address.data(), address.size(), "%04x:%02x:%02x.0",
                properties.pciDomainID, properties.pciBusID,
                properties.pciDeviceID);
  gpu.pci_address = address.data();
  gpu.memory_bytes = properties.totalGlobalMem;
  gpu.cache_bytes = properties.l2CacheSize;
  gpu.compute_units = properties.multiProcessorCount;
  gpu.wave_size = properties.warpSize;
  vendor::Describe(properties, gpu);
  gpu.uuid = FormatUuid(gpu.uuid);
  return gpu;
}

class Runtime : public GpuRuntime {
 public:
  Runtime() {
    vendor::Configure();
    int count = 0;
    vendor::CountDevices(count);
    if (count == 0) throw Error("the runtime lists no GPU");
    for (int from = 0; from < count; ++from) {
      inventory_.gpus.push_back(Describe(from));
      for (int to = 0; to < count; ++to) {
        if (from == to) continue;
        inventory_.links.push_back({.from = from, .to = to});
        vendor::Describe(inventory_.links.back());
      }
    }
  }

  Vendor vendor() const override { return vendor::kVendor; }
  const GpuInventory& inventory() const override { return inventory_; }

  std::unique_ptr<Allocation> Allocate(int ordinal, MemoryKind kind,
                                       uint64_t bytes) override {
    const ScopedDevice current(ordinal);
    void* start = nullptr;
    vendor::Allocate(kind, bytes, start);
    auto memory = std::make_unique<Memory>(
        start, Place{kind}.OnHost() ? vendor::FreeHost : vendor::FreeDevice);
    if (kind == MemoryKind::kManaged) {
      const auto stream =
          Create<vendor::Stream>(ordinal, std::vector<uint32_t>());
      vendor::Anchor(start, bytes, ordinal, stream.get());
    }
    return memory;
  }

  std::unique_ptr<Allocation> Pin(int ordinal, std::byte* start,
                                  uint64_t bytes) override {
    const ScopedDevice current(ordinal);
    vendor::Pin(start, bytes);
    return std::make_unique<Memory>(start, vendor::Unpin);
  }

  void* DeviceAddress(int ordinal, void* host) override {
    const ScopedDevice current(ordinal);
    void* address = nullptr;
    vendor::GetDeviceAddress(host, address);
    return address;
  }

  std::optional<int> OwnerOf(const void* address) override {
    return vendor::OwnerOf(address);
  }

  uint64_t FreeBytes(int ordinal) override {
    const ScopedDevice current(ordinal);
    size_t free = 0;
    vendor::GetFreeBytes(free);
    return free;
  }

  DmaBuf ExportDmaBuf(int ordinal, std::byte* start, uint64_t bytes) override {
    const ScopedDevice current(ordinal);
    return vendor::ExportDmaBuf(start, bytes);
  }

  DmaBuf ExportDmaBufOverPcie(int ordinal, std::byte* start,
                              uint64_t bytes) override {
    const ScopedDevice current(ordinal);
    return vendor::ExportDmaBufOverPcie(start, bytes);
  }

  void EnablePeer(int ordinal, int peer) override {
    const ScopedDevice current(ordinal);
    vendor::EnablePeer(peer);
  }

  SharedMemory AllocateShared(int ordinal, GpuSharing how,
                              uint64_t bytes) override {
    const ScopedDevice current(ordinal);
    if (how != GpuSharing::kIpc) {
      auto memory = std::make_unique<VirtualMemory>(ordinal, how, bytes);
      ShareHandle handle = memory->Create();
      return {std::move(memory), std::move(handle)};
    }
    // A smaller allocation may share its handle with its neighbours.
    constexpr uint64_t kUnit = 2 << 20;
    SharedMemory shared{Allocate(ordinal, MemoryKind::kDevice,
                                 (bytes + kUnit - 1) / kUnit * kUnit)};
    vendor::IpcHandle handle{};
    vendor::ExportIpc(shared.memory->data(), handle);
    shared.handle.bytes.assign(reinterpret_cast<char*>(&handle), sizeof handle);
    return shared;
  }

  std::unique_ptr<Allocation> MapShared(int ordinal, GpuSharing how,
                                        const ShareHandle& handle,
                                        uint64_t bytes) override {
    const ScopedDevice current(ordinal);
    if (how != GpuSharing::kIpc) {
      auto memory = std::make_unique<VirtualMemory>(ordinal, how, bytes);
      memory->Import(handle);
      return memory;
    }
    vendor::IpcHandle ipc{};
    handle.bytes.copy(reinterpret_cast<char*>(&ipc), sizeof ipc);
    void* start = nullptr;
    vendor::OpenIpc(ipc, start);
    return std::make_unique<Memory>(start, vendor::CloseIpc);
  }

  std::unique_ptr<GpuStream> NewStream(
      int ordinal, const std::vector<uint32_t>& cu_mask) override {
    return std::make_unique<Stream>(ordinal, cu_mask);
  }

  std::unique_ptr<GpuEvent> NewEvent(int ordinal) override {
    return std::make_unique<Event>(ordinal);
  }

  std::unique_ptr<DirectCopy> NewDirectCopy(const CopyPiece& piece,
                                            int engine) override {
    return vendor::NewDirectCopy(piece, engine);
  }

 private:
  GpuInventory inventory_;
};

}  // namespace
}  // namespace xbench

extern "C" __attribute__((visibility("default"))) xbench::GpuRuntime*
XbenchOpenGpuRuntime4() {
  return new xbench::Runtime();
}
