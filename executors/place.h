// Where a buffer is: a kind of memory, and the device that holds it.

#ifndef XBENCH_EXECUTORS_PLACE_H_
#define XBENCH_EXECUTORS_PLACE_H_

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace xbench {

struct GpuFeatures;

// The rank of everything in a run of one process. With several, nothing has it.
inline constexpr int kNoRank = -1;

// What holds the memory. Each has a MemorySpace, in executors/backends.cc.
enum class PlaceKind { kHost, kGpu, kDisk };

// Only append to this: programs that use the library rely on the values.
enum class MemoryKind {
  // Host memory, on a NUMA node.
  kPinned,  // Page-locked from the moment that a GPU first uses it.
  kPageable,
  kCoherent,
  kNonCoherent,
  kHostUncached,
  // A GPU's memory.
  kDevice,
  kFine,
  kUncached,
  kManaged,
  kFile,  // A part of a file or of a block device.
};

using GpuFeature = bool GpuFeatures::*;

// All that is particular to one kind of memory. The rows are in place.cc.
struct MemoryRow {
  MemoryKind kind = MemoryKind::kPinned;
  PlaceKind place = PlaceKind::kHost;
  char letter = 0;        // In the transfer language.
  std::string_view name;  // In settings, and in the names of benchmarks.
  bool ordinary = false;  // The usual kind at its place, which names leave out.
  // If set, only a GPU runtime with this feature can allocate it.
  GpuFeature needs = nullptr;
};

const std::vector<MemoryRow>& MemoryRows();
const MemoryRow& RowOf(MemoryKind kind);

struct Place {
  MemoryKind kind = MemoryKind::kPinned;
  int index = 0;  // A NUMA node's id, or a GPU's or a disk's index.
  int rank = kNoRank;

  // Neither is the opposite of the other: there may be other kinds of place.
  bool OnHost() const { return RowOf(kind).place == PlaceKind::kHost; }
  bool OnGpu() const { return RowOf(kind).place == PlaceKind::kGpu; }
  auto operator<=>(const Place&) const = default;
};

// "r1-"; empty for kNoRank.
std::string RankPrefix(int rank);
// What the names of its places begin with: "cpu", "gpu" or "disk".
std::string_view ToString(PlaceKind kind);
// "pinned", "fine" and so on.
std::string_view ToString(MemoryKind kind);
// "cpu0", "gpu1-fine", "r2-gpu0".
std::string ToString(Place place);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_PLACE_H_
