#include "executors/storage/file_space.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "executors/host/machine.h"
#include "executors/memory/host_content.h"
#include "executors/memory/loops/kernels.h"

namespace xbench {
namespace {

// Buffers begin at multiples of this, so that requests keep to an array's
// stripes.
constexpr uint64_t kStripeBytes = 1 << 20;
// Filling and comparing go in chunks of this size.
constexpr uint64_t kChunkBytes = 8 << 20;

uint64_t RoundUp(uint64_t bytes, uint64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

// What a block holds beside its buffer: guards, most of it in front.
uint64_t GuardBytes() { return BlockBytes({}, {}); }
uint64_t FrontBytes() { return GuardBytes() - kGuardWords * kWordBytes; }

struct Region : Allocation {
  std::byte* data() const override { return nullptr; }

  std::shared_ptr<File> file;
  uint64_t start = 0;  // In the file, of what follows the block's front guard.
};

const Region& RegionOf(const Buffer& buffer) {
  return static_cast<const Region&>(*buffer.block->memory);
}

// Some words of a buffer, within the whole sectors round them.
struct Chunk {
  uint64_t offset;  // These two are the sectors', in the file.
  uint64_t bytes;
  uint64_t lead_bytes;  // Before the first word.
  uint64_t first;       // These two count the buffer's words.
  uint32_t count;
};

// Calls `visit` until it returns false.
template <typename Visit>
void ForEachChunk(const Buffer& buffer, Visit visit) {
  constexpr uint64_t kChunkWords = kChunkBytes / kWordBytes;
  for (uint64_t first = 0; first < buffer.count; first += kChunkWords) {
    const uint64_t count = std::min(kChunkWords, buffer.count - first);
    const uint64_t at = FileOffsetOf(buffer) + first * kWordBytes;
    const uint64_t lead = at % kSectorBytes;
    if (!visit(Chunk{at - lead,
                     RoundUp(lead + count * kWordBytes, kSectorBytes), lead,
                     first, static_cast<uint32_t>(count)})) {
      return;
    }
  }
}

AlignedBytes RoomForChunk(const Buffer& buffer) {
  return AllocateAligned(
      RoundUp(std::min(kChunkBytes, buffer.count * kWordBytes), kSectorBytes) +
      kSectorBytes);
}

uint32_t* WordsIn(const AlignedBytes& sectors, const Chunk& chunk) {
  return reinterpret_cast<uint32_t*>(sectors.get() + chunk.lead_bytes);
}

class FileSpace : public MemorySpace {
 public:
  Refusal WhyNot(const Topology& machine, Place place) const override {
    const std::optional<Disk> disk = FindDisk(machine, place.index);
    if (disk) return disk->fault.empty() ? Refusal() : disk->fault;
    return fmt::format("there is no {}; {}", ToString(place),
                       machine.planned ? "a topology file has no storage"
                                       : "--storage or TB_STORAGE_PATHS lists "
                                         "the paths, of which the first is S0");
  }

  std::vector<int> PlacesOn(const Topology& machine) const override {
    return DisksOn(machine);
  }

  void Allocate(Machine& machine, Block& block) const override {
    FileRegions().Allocate(machine.topology(), block);
  }

  void Fill(Machine& /*machine*/, const Buffer& buffer,
            const Content& content) const override {
    const File& file = FileOf(buffer);
    const AlignedBytes sectors = RoomForChunk(buffer);
    ForEachChunk(buffer, [&](const Chunk& chunk) {
      if (chunk.count * kWordBytes < chunk.bytes)
        file.Read(sectors.get(), chunk.bytes, chunk.offset);
      FindCpuKernels(CpuIsa::kAuto)
          ->generate(content, chunk.first, chunk.count,
                     WordsIn(sectors, chunk));
      file.Write(sectors.get(), chunk.bytes, chunk.offset);
      return true;
    });
    // Or the device would still be busy with it during the first sample.
    file.Flush();
  }

  std::optional<Mismatch> Compare(Machine& /*machine*/, const Buffer& buffer,
                                  const Content& content) const override {
    const AlignedBytes sectors = RoomForChunk(buffer);
    const AlignedBytes wanted = RoomForChunk(buffer);
    std::optional<Mismatch> found;
    ForEachChunk(buffer, [&](const Chunk& chunk) {
      FileOf(buffer).Read(sectors.get(), chunk.bytes, chunk.offset);
      const uint32_t* actual = WordsIn(sectors, chunk);
      uint32_t* expected = WordsIn(wanted, chunk);
      FindCpuKernels(CpuIsa::kAuto)
          ->generate(content, chunk.first, chunk.count, expected);
      if (std::memcmp(actual, expected, chunk.count * kWordBytes) == 0)
        return true;
      const uint32_t* wrong =
          std::mismatch(actual, actual + chunk.count - 1, expected).first;
      found = {chunk.first + (wrong - actual), *wrong};
      return false;
    });
    return found;
  }

  uint32_t Checksum(Machine& machine, Place /*place*/, uint64_t words,
                    const Content& content) const override {
    return ChecksumOnHost(machine, machine.topology().HostMemoryNode({}), words,
                          content);
  }
};

}  // namespace

const MemorySpace& GetFileSpace() {
  static const FileSpace space;
  return space;
}

uint64_t FileRegions::BytesFor(const Disk& disk, uint64_t block_bytes) {
  const uint64_t own = block_bytes - GuardBytes();
  // The user's data gets no guards.
  return disk.writable
             ? kStripeBytes + RoundUp(own + kSectorBytes, kStripeBytes)
             : own;
}

void FileRegions::Allocate(const Topology& machine, Block& block) {
  const Disk disk = FindDisk(machine, block.place.index).value();
  auto& [file, used] = by_disk_[block.place.index];
  if (!file) file = std::make_shared<File>(disk, ToString(block.place));
  if (file->disk().direct != disk.direct) {
    throw Error(disk.path + " no longer takes O_DIRECT; run again");
  }
  const uint64_t first = used;
  used += BytesFor(disk, block.bytes);
  file->Claim(first, used);
  auto region = std::make_unique<Region>();
  region->file = file;
  region->start = first + (disk.writable ? kStripeBytes : 0);
  block.memory = std::move(region);
  block.single_use = true;  // So that its space and its lock are given back.
  block.foreign = !disk.writable;
}

const File& FileOf(const Buffer& buffer) { return *RegionOf(buffer).file; }

uint64_t FileOffsetOf(const Buffer& buffer) {
  return RegionOf(buffer).start + buffer.offset - FrontBytes();
}

}  // namespace xbench
