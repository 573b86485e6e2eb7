// The one interface behind which every kind of place stands.

#ifndef XBENCH_EXECUTORS_MEMORY_SPACE_H_
#define XBENCH_EXECUTORS_MEMORY_SPACE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "executors/content.h"
#include "executors/executor.h"
#include "executors/host/descriptor.h"
#include "executors/memory/buffer.h"
#include "topology/error.h"

namespace xbench {

// Device memory as another driver can import it.
struct DmaBuf {
  Descriptor descriptor;
  uint64_t offset = 0;  // Of the first byte asked for.
};

// Generates and compares data at one place, for one thread, while other threads
// use the same device.
class Inspector {
 public:
  virtual ~Inspector() = default;

  virtual void Fill(const Buffer& buffer, const Content& content) = 0;
  virtual std::optional<Mismatch> Compare(const Buffer& buffer,
                                          const Content& content) = 0;
};

// Copies parts of a buffer to or from one in pinned host memory, for one
// thread. Copies end in the order in which they were started.
class HostCopier {
 public:
  virtual ~HostCopier() = default;

  // `slot` names the copy until it has finished. Offsets are in bytes.
  virtual void Start(int slot, bool to_host, uint64_t offset,
                     uint64_t host_offset, uint64_t bytes) = 0;
  virtual bool Finished(int slot) = 0;
};

// Allocates buffers, and generates and compares their data where it lives. It
// is stateless. Each method returns when its work is done, or throws Error.
class MemorySpace {
 public:
  virtual ~MemorySpace() = default;

  // `machine` is that of the place's rank. Touches no device.
  virtual Refusal WhyNot(const Topology& machine, Place place) const = 0;

  // The indices of its places on one machine, which "*" stands for in a line.
  virtual std::vector<int> PlacesOn(const Topology& machine) const = 0;

  // Gives `block` at least `block.bytes` of memory, and checks that it is where
  // its place says. Throws OutOfMemory if freeing other blocks may help.
  virtual void Allocate(Machine& machine, Block& block) const = 0;

  virtual void Fill(Machine& machine, const Buffer& buffer,
                    const Content& content) const = 0;
  virtual std::optional<Mismatch> Compare(Machine& machine,
                                          const Buffer& buffer,
                                          const Content& content) const = 0;
  // The sum, modulo 2^32, of the first `words` words of `content`, as computed
  // at `place`.
  virtual uint32_t Checksum(Machine& machine, Place place, uint64_t words,
                            const Content& content) const = 0;

  // As Allocate, and sets the handle by which another rank maps the block.
  virtual void AllocateShared(Machine& /*machine*/, GpuSharing /*how*/,
                              Block& block) const {
    throw Error("another rank cannot map " + ToString(block.place));
  }
  // For a driver that reaches the buffer without the host, such as a NIC's.
  virtual DmaBuf ExportDmaBuf(Machine& /*machine*/,
                              const Buffer& buffer) const {
    throw Error(ToString(buffer.place()) + " cannot be exported");
  }
  // The same, for a driver that must reach it over PCIe where there is another
  // way too.
  virtual DmaBuf ExportDmaBufOverPcie(Machine& machine,
                                      const Buffer& buffer) const {
    return ExportDmaBuf(machine, buffer);
  }

  // For a back end that can reach only host memory. Both buffers outlive it.
  virtual std::unique_ptr<HostCopier> NewHostCopier(Machine& /*machine*/,
                                                    const Buffer& buffer,
                                                    const Buffer& /*host*/,
                                                    int /*slots*/) const {
    throw Error(ToString(buffer.place()) +
                " cannot be copied through the host");
  }

  // For a burn-in. Null if Fill and Compare serve several threads at once.
  virtual std::unique_ptr<Inspector> NewInspector(Machine& /*machine*/,
                                                  Place /*place*/) const {
    return nullptr;
  }
  // What could be allocated at `place` now; empty if that is unknown.
  virtual std::optional<uint64_t> FreeBytes(Machine& /*machine*/,
                                            Place /*place*/) const {
    return std::nullopt;
  }
};

// From the list in backends.cc.
const MemorySpace& SpaceOf(MemoryKind kind);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_MEMORY_SPACE_H_
