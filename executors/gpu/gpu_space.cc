#include "executors/gpu/gpu_space.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "executors/gpu/context.h"
#include "executors/gpu/lanes/host_copier.h"
#include "executors/gpu/lanes/inspector.h"
#include "executors/memory/host_content.h"
#include "executors/memory/host_memory.h"
#include "executors/memory/host_space.h"

namespace xbench {
namespace {

// System calls that the headers of glibc 2.28 lack. Their numbers are the same
// on x86-64 and Arm.
constexpr int kPidfdOpen = 434;
constexpr int kPidfdGetfd = 438;

void AllocateSpecialHostBlock(Machine& machine, Block& block) {
  const std::vector<Gpu>& gpus = machine.topology().gpus;
  const auto owner = std::ranges::find_if(
      gpus, [](const Gpu& gpu) { return gpu.features.host_coherence; });
  GpuContext& context = machine.gpu(static_cast<int>(owner - gpus.begin()));
  CheckRoomFor(block);
  {
    const ScopedMemoryPolicy policy(block.place.index);
    block.memory = context.runtime().Allocate(context.ordinal(),
                                              block.place.kind, block.bytes);
  }
  TouchPages(machine, block.place.index, block.memory->data(), block.bytes);
  VerifyPlacement(machine.topology(), block);
}

void MakeSureOfRoom(GpuContext& context, Block& block) {
  const bool managed = block.place.kind == MemoryKind::kManaged;
  // Managed memory beyond what is free would be granted, and then thrash.
  constexpr uint64_t kManagedReserveBytes = 256 << 20;
  // Whole pages of any host, so that the block can be exported.
  constexpr uint64_t kPageBytes = 64 << 10;
  block.bytes = (block.bytes + kPageBytes - 1) / kPageBytes * kPageBytes;
  const uint64_t free = context.runtime().FreeBytes(context.ordinal());
  if (block.bytes + (managed ? kManagedReserveBytes : 0) > free) {
    throw OutOfMemory(fmt::format(
        "a buffer on {} needs {} MiB, and the GPU has {} MiB free; use a "
        "smaller --size",
        ToString(block.place), block.bytes >> 20, free >> 20));
  }
}

void CheckOwner(GpuContext& context, const Block& block) {
  if (context.runtime().OwnerOf(block.memory->data()) != context.ordinal()) {
    throw Error(fmt::format(
        "the driver says that a buffer allocated for {} is not on that GPU",
        ToString(block.place)));
  }
}

// Block::handle is this, and then the runtime's own bytes.
struct HandleHead {
  uint64_t bytes;
  GpuSharing how;
  pid_t process;
  int descriptor;
};

Descriptor CopyDescriptor(const HandleHead& head, Place owner) {
  const Descriptor process(
      static_cast<int>(syscall(kPidfdOpen, head.process, 0)));
  const int copy = process.get() < 0
                       ? -1
                       : static_cast<int>(syscall(kPidfdGetfd, process.get(),
                                                  head.descriptor, 0));
  if (copy >= 0) return Descriptor(copy);
  throw Error(fmt::format(
      "cannot take the descriptor of {} from its process: {}. That needs Linux "
      "5.6, and leave to trace it (kernel.yama.ptrace_scope=0); use "
      "--gpu-sharing=ipc",
      ToString(owner), std::strerror(errno)));
}

bool Offers(const Gpu& gpu, MemoryKind kind) {
  const auto feature = RowOf(kind).needs;
  return feature == nullptr || gpu.features.*feature;
}

class RuntimeHostSpace : public HostSpace {
 public:
  Refusal WhyNot(const Topology& machine, Place place) const override {
    if (Refusal why = HostSpace::WhyNot(machine, place)) return why;
    if (std::ranges::any_of(machine.gpus, [&](const Gpu& gpu) {
          return Offers(gpu, place.kind);
        })) {
      return std::nullopt;
    }
    return fmt::format(
        "{} host memory needs an AMD GPU whose runtime offers it; use pinned "
        "or pageable memory",
        ToString(place.kind));
  }

  void Allocate(Machine& machine, Block& block) const override {
    AllocateSpecialHostBlock(machine, block);
  }
};

class GpuSpace : public MemorySpace {
 public:
  Refusal WhyNot(const Topology& machine, Place place) const override {
    const Gpu* gpu = machine.FindGpu(place.index);
    if (gpu == nullptr) {
      return fmt::format(
          "there is no {}gpu{}; `xbench_suite topology` lists the GPUs",
          RankPrefix(place.rank), place.index);
    }
    if (Offers(*gpu, place.kind)) return std::nullopt;
    return fmt::format(
        "this {} GPU's runtime has no {} memory; use ordinary device memory",
        ToString(gpu->vendor), ToString(place.kind));
  }

  std::vector<int> PlacesOn(const Topology& machine) const override {
    std::vector<int> gpus(machine.gpus.size());
    std::iota(gpus.begin(), gpus.end(), 0);
    return gpus;
  }

  void Allocate(Machine& machine, Block& block) const override {
    AllocateRuntimeBlock(machine, block);
  }

  void Fill(Machine& machine, const Buffer& buffer,
            const Content& content) const override {
    machine.gpu(buffer.place().index).Fill(buffer, content);
  }

  std::optional<Mismatch> Compare(Machine& machine, const Buffer& buffer,
                                  const Content& content) const override {
    return machine.gpu(buffer.place().index).Compare(buffer, content);
  }

  uint32_t Checksum(Machine& machine, Place place, uint64_t words,
                    const Content& content) const override {
    return machine.gpu(place.index).Checksum(words, content);
  }

  std::unique_ptr<Inspector> NewInspector(Machine& machine,
                                          Place place) const override {
    return MakeGpuInspector(machine, place.index);
  }

  std::unique_ptr<HostCopier> NewHostCopier(Machine& machine,
                                            const Buffer& buffer,
                                            const Buffer& host,
                                            int slots) const override {
    return MakeGpuHostCopier(machine, buffer, host, slots);
  }

  std::optional<uint64_t> FreeBytes(Machine& machine,
                                    Place place) const override {
    GpuContext& context = machine.gpu(place.index);
    return context.runtime().FreeBytes(context.ordinal());
  }

  void AllocateShared(Machine& machine, GpuSharing how,
                      Block& block) const override {
    AllocateSharedBlock(machine, how, block);
  }

  DmaBuf ExportDmaBuf(Machine& machine, const Buffer& buffer) const override {
    return Export(machine, buffer, /*over_pcie=*/false);
  }

  DmaBuf ExportDmaBufOverPcie(Machine& machine,
                              const Buffer& buffer) const override {
    return Export(machine, buffer, /*over_pcie=*/true);
  }

 private:
  static DmaBuf Export(Machine& machine, const Buffer& buffer, bool over_pcie) {
    GpuContext& context = machine.gpu(buffer.place().index);
    if (!context.gpu().features.dma_buf) {
      throw Error(context.gpu().vendor == Vendor::kNvidia
                      ? "the GPU's driver exports none, which takes NVIDIA's "
                        "open kernel modules and a data-centre GPU"
                      : "the GPU's runtime exports none, which takes a newer "
                        "ROCm");
    }
    std::byte* start = buffer.block->memory->data();
    // Where PCIe is the host link, there is no other mapping to choose from.
    const auto call = over_pcie && context.gpu().host_link != LinkKind::kPcie
                          ? &GpuRuntime::ExportDmaBufOverPcie
                          : &GpuRuntime::ExportDmaBuf;
    DmaBuf exported = (context.runtime().*call)(context.ordinal(), start,
                                                buffer.block->bytes);
    exported.offset += reinterpret_cast<std::byte*>(buffer.words) - start;
    return exported;
  }
};

}  // namespace

const MemorySpace& GetGpuSpace() {
  static const GpuSpace space;
  return space;
}

const MemorySpace& GetRuntimeHostSpace() {
  static const RuntimeHostSpace space;
  return space;
}

void AllocateRuntimeBlock(Machine& machine, Block& block) {
  if (block.place.OnHost()) return AllocateSpecialHostBlock(machine, block);
  GpuContext& context = machine.gpu(block.place.index);
  GpuRuntime& runtime = context.runtime();
  MakeSureOfRoom(context, block);
  block.memory =
      runtime.Allocate(context.ordinal(), block.place.kind, block.bytes);
  CheckOwner(context, block);
  if (block.place.kind == MemoryKind::kManaged) {
    // Makes it resident, so that the next check of free memory counts it.
    context.Fill(BufferAt(block, 0, block.bytes / kWordBytes), Content());
  }
}

void AllocateSharedBlock(Machine& machine, GpuSharing how, Block& block) {
  GpuContext& context = machine.gpu(block.place.index);
  MakeSureOfRoom(context, block);
  SharedMemory shared =
      context.runtime().AllocateShared(context.ordinal(), how, block.bytes);
  block.memory = std::move(shared.memory);
  CheckOwner(context, block);
  const HandleHead head{block.bytes, how, getpid(), shared.handle.descriptor};
  block.handle.assign(reinterpret_cast<const char*>(&head), sizeof head);
  block.handle += shared.handle.bytes;
}

void ImportBlock(Machine& machine, int gpu, Block& block) {
  HandleHead head{};
  block.handle.copy(reinterpret_cast<char*>(&head), sizeof head);
  const Descriptor descriptor = head.how == GpuSharing::kDescriptor
                                    ? CopyDescriptor(head, block.place)
                                    : Descriptor();
  GpuContext& context = machine.gpu(gpu);
  block.bytes = head.bytes;
  block.imported = true;
  block.memory = context.runtime().MapShared(
      context.ordinal(), head.how,
      {block.handle.substr(sizeof head), descriptor.get()}, head.bytes);
}

}  // namespace xbench
