// Memory that transfers read and write.

#ifndef XBENCH_EXECUTORS_BUFFER_H_
#define XBENCH_EXECUTORS_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "executors/transfer.h"
#include "topology/error.h"

namespace xbench {

// There is not enough memory now; freeing other buffers may help.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

// Owns a range of memory, or its registration with a device.
class Allocation {
 public:
  virtual ~Allocation() = default;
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
};

// Some words of a block. The host may follow `words` only into host memory.
// There is no block if the buffer is on another rank, and not mapped here.
struct Buffer {
  Block* block = nullptr;
  uint32_t* words = nullptr;
  uint64_t count = 0;

  Place place() const { return block->place; }
};

// A transfer with its buffers.
struct BoundTransfer {
  Transfer transfer;
  int position = 0;  // In the workload.
  std::vector<Buffer> sources;
  std::vector<Buffer> destinations;
  uint32_t ramp_key = 0;  // With no source, word i is RampWord(ramp_key, i).

  uint64_t words() const { return transfer.bytes / kWordBytes; }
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

#endif  // XBENCH_EXECUTORS_BUFFER_H_
