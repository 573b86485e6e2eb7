// What a GPU module offers: a thin, vendor-neutral face on CUDA or HIP. All
// decisions are made above it. Failures throw Error, naming the vendor's call.
// No method changes the calling thread's current GPU.

#ifndef XBENCH_EXECUTORS_GPU_RUNTIME_H_
#define XBENCH_EXECUTORS_GPU_RUNTIME_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "executors/deadline.h"
#include "executors/gpu/kernel_calls.h"
#include "executors/host/descriptor.h"
#include "executors/memory/buffer.h"
#include "executors/memory/space.h"
#include "executors/options.h"
#include "executors/transfer.h"
#include "topology/discover.h"

namespace xbench {

class GpuEvent {
 public:
  virtual ~GpuEvent() = default;
  virtual bool Reached() = 0;
  // Both have been reached, on the same GPU.
  virtual double SecondsSince(GpuEvent& earlier) = 0;
};

// Where a copy's memory is, seen from the GPU that executes it.
enum class CopyEnds {
  kUnknown,  // Not measured, so the runtime may copy it in any way.
  kFromHost,
  kToHost,
  kLocal,
  kToPeer,
  kFromPeer,
};

struct CopyPiece {
  void* to;
  const void* from;
  uint64_t bytes;
  CopyEnds ends = CopyEnds::kUnknown;
};

// An in-order queue on one GPU. No call waits, but for the copies that
// BlocksHost in copy_route.h names.
class GpuStream {
 public:
  virtual ~GpuStream() = default;
  virtual void Launch(const KernelCall& call) = 0;
  virtual void Copy(const CopyPiece& piece) = 0;
  // Needs GpuFeatures::batched_copy.
  virtual void CopyBatch(const std::vector<CopyPiece>& pieces) = 0;
  // Reached when all earlier work has finished, and its writes are visible.
  virtual void Record(GpuEvent& event) = 0;
  virtual void WaitFor(GpuEvent& event) = 0;
  virtual bool Idle() = 0;
};

// A copy that bypasses the streams, through AMD's HSA.
class DirectCopy {
 public:
  virtual ~DirectCopy() = default;
  virtual void Start() = 0;
  virtual bool Finished() = 0;
};

// What another process needs to map some device memory: `bytes`, or for
// GpuSharing::kDescriptor, its own copy of `descriptor`.
struct ShareHandle {
  std::string bytes;
  int descriptor = -1;
};

struct SharedMemory {
  std::unique_ptr<Allocation> memory;  // Owns the descriptor too.
  ShareHandle handle;
};

// GPUs are named by the runtime's ordinal.
class GpuRuntime {
 public:
  virtual ~GpuRuntime() = default;

  virtual Vendor vendor() const = 0;
  virtual const GpuInventory& inventory() const = 0;

  // Any kind but kPageable. Host kinds follow the thread's memory policy, where
  // that can be read, and all GPUs can address them. Throws OutOfMemory.
  virtual std::unique_ptr<Allocation> Allocate(int ordinal, MemoryKind kind,
                                               uint64_t bytes) = 0;
  // Page-locks host memory, for all GPUs.
  virtual std::unique_ptr<Allocation> Pin(int ordinal, std::byte* start,
                                          uint64_t bytes) = 0;
  // The address at which a GPU sees page-locked host memory.
  virtual void* DeviceAddress(int ordinal, void* host) = 0;
  // The GPU that holds this memory, according to the driver.
  virtual std::optional<int> OwnerOf(const void* address) = 0;
  virtual uint64_t FreeBytes(int ordinal) = 0;
  // Needs GpuFeatures::dma_buf. `start` and `bytes` are those of a whole Block.
  virtual DmaBuf ExportDmaBuf(int ordinal, std::byte* start,
                              uint64_t bytes) = 0;
  // The same, mapped through PCIe, for a GPU whose host link is another.
  virtual DmaBuf ExportDmaBufOverPcie(int /*ordinal*/, std::byte* /*start*/,
                                      uint64_t /*bytes*/) {
    throw Error("the GPU's runtime cannot map a DMA-BUF through PCIe");
  }
  // Lets `ordinal` address the memory of `peer`. May be called again.
  virtual void EnablePeer(int ordinal, int peer) = 0;

  // Ordinary device memory for other processes too. `how` is not kAuto.
  virtual SharedMemory AllocateShared(int /*ordinal*/, GpuSharing /*how*/,
                                      uint64_t /*bytes*/) {
    throw Error("this runtime cannot share memory between processes");
  }
  // For GPU `ordinal`. `how` and `bytes` are as in the owner's call.
  virtual std::unique_ptr<Allocation> MapShared(int /*ordinal*/,
                                                GpuSharing /*how*/,
                                                const ShareHandle& /*handle*/,
                                                uint64_t /*bytes*/) {
    throw Error("this runtime cannot share memory between processes");
  }

  // `cu_mask` has a bit per compute unit, or is empty for all of them.
  virtual std::unique_ptr<GpuStream> NewStream(
      int ordinal, const std::vector<uint32_t>& cu_mask) = 0;
  virtual std::unique_ptr<GpuEvent> NewEvent(int ordinal) = 0;
  // Needs GpuFeatures::hsa_copy; and engine_choice unless `engine` is negative.
  // The executing GPU's engine makes it, as `piece.ends` says.
  virtual std::unique_ptr<DirectCopy> NewDirectCopy(const CopyPiece& piece,
                                                    int engine) = 0;

  // The host's clock, against which the calling thread checks that GPU's
  // events. A runtime that only simulates its GPUs simulates this too.
  virtual Clock::time_point HostTime(int /*ordinal*/) { return Clock::now(); }
};

// A module's entry point. Throws Error if there is no driver or no GPU. The
// number in its name changes with any interface in this folder.
using OpenGpuRuntime = GpuRuntime*();
inline constexpr const char* kGpuEntryPoint = "XbenchOpenGpuRuntime4";

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_RUNTIME_H_
