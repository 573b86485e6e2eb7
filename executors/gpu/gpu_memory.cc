#include "executors/gpu/gpu_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "executors/cpu/host_content.h"
#include "executors/cpu/host_memory.h"
#include "executors/gpu/context.h"

namespace xbench {
namespace {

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

}  // namespace

void AllocateRuntimeBlock(Machine& machine, Block& block) {
  if (block.place.OnHost()) return AllocateSpecialHostBlock(machine, block);
  GpuContext& context = machine.gpu(block.place.index);
  GpuRuntime& runtime = context.runtime();
  const bool managed = block.place.kind == MemoryKind::kManaged;
  // Managed memory beyond what is free would be granted, and then thrash.
  constexpr uint64_t kManagedReserveBytes = 256 << 20;
  // Whole pages of any host, so that the block can be exported.
  constexpr uint64_t kPageBytes = 64 << 10;
  block.bytes = (block.bytes + kPageBytes - 1) / kPageBytes * kPageBytes;
  const uint64_t free = runtime.FreeBytes(context.ordinal());
  if (block.bytes + (managed ? kManagedReserveBytes : 0) > free) {
    throw OutOfMemory(fmt::format(
        "a buffer on {} needs {} MiB, and the GPU has {} MiB free; use a "
        "smaller --size",
        ToString(block.place), block.bytes >> 20, free >> 20));
  }
  block.memory =
      runtime.Allocate(context.ordinal(), block.place.kind, block.bytes);
  if (runtime.OwnerOf(block.memory->data()) != context.ordinal()) {
    throw Error(fmt::format(
        "the driver says that a buffer allocated for {} is not on that GPU",
        ToString(block.place)));
  }
  if (managed) {
    // Makes it resident, so that the next check of free memory counts it.
    context.Fill({&block, reinterpret_cast<uint32_t*>(block.memory->data()),
                  block.bytes / kWordBytes},
                 Content());
  }
}

}  // namespace xbench
