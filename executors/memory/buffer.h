// Memory that transfers read and write.

#ifndef XBENCH_EXECUTORS_MEMORY_BUFFER_H_
#define XBENCH_EXECUTORS_MEMORY_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "executors/options.h"
#include "executors/transfer.h"
#include "topology/error.h"

namespace xbench {

// There is not enough memory now; freeing other buffers may help.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

// Owns a range of memory, a file, or their registration with a device.
class Allocation {
 public:
  virtual ~Allocation() = default;
  // Null if it has no address, as a file has none.
  virtual std::byte* data() const = 0;
};

class GpuRuntime;

// An allocation at a place, which serves one buffer after another.
struct Block {
  Place place;
  uint64_t bytes = 0;
  bool huge_pages = true;
  bool placement_verified = true;
  std::unique_ptr<Allocation> memory;
  std::string handle;     // If not empty, another rank can map it by this.
  bool imported = false;  // Another rank's, mapped for one GPU of this one.
  // Declared after `memory`, so that they are released before it.
  std::map<const GpuRuntime*, std::unique_ptr<Allocation>> pins;
  bool single_use = false;  // The pool does not keep it for another buffer.
  // It holds the user's data, so it is never written, and what is read from it
  // cannot be validated.
  bool foreign = false;
};

// Some words of a block, which only the block's MemorySpace need be able to
// reach. There is no block if the buffer is on another rank, and not mapped
// here.
struct Buffer {
  Block* block = nullptr;
  // Null if the block has no address. The host may follow it only into host
  // memory.
  uint32_t* words = nullptr;
  uint64_t count = 0;
  uint64_t offset = 0;  // Of its first word in the block, in bytes.

  Place place() const { return block->place; }
};

// The `count` words of `block` that begin at byte `offset`.
Buffer BufferAt(Block& block, uint64_t offset, uint64_t count);

// Each buffer needs this many spare words before and after it.
inline constexpr uint64_t kGuardWords = 64;

// The size of a block that holds one buffer of `transfer` and its guards, and
// that buffer. Every rank finds it at the same offset.
uint64_t BlockBytes(const Transfer& transfer, const RunOptions& options);
Buffer BufferIn(Block& block, const Transfer& transfer,
                const RunOptions& options);

// A transfer with its buffers.
struct BoundTransfer {
  Transfer transfer;
  int position = 0;  // In the workload.
  std::vector<Buffer> sources;
  std::vector<Buffer> destinations;
  uint32_t ramp_key = 0;  // With no source, word i is RampWord(ramp_key, i).
  // By slot, as in `at`: what Connection::ContentOf gave.
  std::map<size_t, Content> contents;

  uint64_t words() const { return transfer.bytes / kWordBytes; }
  // The buffer at `slot` of PlacesOf(transfer).
  Buffer& at(size_t slot) {
    return slot < sources.size() ? sources[slot]
                                 : destinations[slot - sources.size()];
  }
};

// A range of words.
struct Share {
  uint64_t first = 0;
  uint64_t count = 0;
};

// Part `part` of `words` words divided into `parts` nearly equal ranges that
// begin at multiples of `unit` words.
Share ShareOf(uint64_t words, uint64_t unit, uint64_t part, uint64_t parts);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_MEMORY_BUFFER_H_
