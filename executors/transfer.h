// The unit of work: an engine on some device sums its sources, as floats, into
// each of its destinations. No source is a fill; no destination is a read.

#ifndef XBENCH_EXECUTORS_TRANSFER_H_
#define XBENCH_EXECUTORS_TRANSFER_H_

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace xbench {

inline constexpr int kMaxBuffers = 8;  // Sources, and also destinations.
inline constexpr uint64_t kWordBytes = 4;
// The rank of everything in a run of one process. With several, nothing has it.
inline constexpr int kNoRank = -1;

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
};

struct Place {
  MemoryKind kind = MemoryKind::kPinned;
  int index = 0;  // A NUMA node's id, or a GPU's index.
  int rank = kNoRank;

  bool OnHost() const { return kind < MemoryKind::kDevice; }
  auto operator<=>(const Place&) const = default;
};

enum class Engine {
  kCpu,        // Tuned vector loops.
  kCpuMemcpy,  // The C library's memcpy.
  kCpuChase,   // Dependent loads in random order through the source.
  kGfx,
  kGfxBulk,  // Asynchronous copies through shared memory.
  kGfxChase,
  // The halves of a ping-pong. A kGfxPing is directly followed by its kGfxPong;
  // each stores a flag in its own destination and waits on the other's.
  kGfxPing,
  kGfxPong,
  kGfxEmpty,  // A kernel that does nothing.
  kGfxClock,  // Reads of the GPU's clock.
  kDma,
  kDmaBatch,  // One call that copies `sub_executors` pieces.
  // RDMA between NIC `device` and NIC `sub_index`. The first is at the source
  // of a write, and at the destination of a read.
  kNicWrite,
  kNicRead,
};

enum class DeviceKind { kCpu, kGpu, kNic };

// How a transfer's repeats follow each other.
enum class Pace {
  kQueued,  // Back to back.
  // Back to back, and counted only while all other transfers are busy too.
  kOverlapped,
  kRoundTrip,  // The host waits for each before it starts the next.
};

struct Transfer {
  std::vector<Place> sources;
  Engine engine = Engine::kCpu;
  int device = 0;  // The NUMA node, GPU or NIC that does the work.
  std::vector<Place> destinations;
  uint64_t bytes = 0;  // Of each buffer.
  // Threads, blocks, warps, pieces or queue pairs. See DefaultSubExecutors.
  int sub_executors = 1;
  // An XCC for a kernel, a copy engine for DMA, where -1 leaves it to the
  // runtime; the other NIC for RDMA.
  int sub_index = -1;
  Pace pace = Pace::kQueued;
  int laps = 1;        // A ping-pong's round trips in one repeat.
  int rank = kNoRank;  // Of `device`.

  auto operator<=>(const Transfer&) const = default;
};

DeviceKind KindOf(Engine engine);

// The destinations end up holding the sum of the sources.
bool MovesData(Engine engine);
bool IsChase(Engine engine);
bool IsPingPong(Engine engine);

// The result is a time, with no rate.
bool IsLatency(const Transfer& transfer);

// The bytes that a rate is computed from: each transfer's size once, however
// many buffers it has, and nothing for a latency.
uint64_t PayloadBytes(const Transfer& transfer);
uint64_t PayloadBytes(const std::vector<Transfer>& transfers);

// The sources, then the destinations.
std::vector<Place> PlacesOf(const Transfer& transfer);

// The ranks of the executor and the places, ascending and each once.
std::vector<int> RanksOf(const Transfer& transfer);
std::vector<int> RanksOf(const std::vector<Transfer>& transfers);
// With the executor and every place on `rank`.
Transfer OnRank(Transfer transfer, int rank);
// The rank of an RDMA transfer's other NIC, Transfer::sub_index.
int FarRank(const Transfer& transfer);

// "r1-"; empty for kNoRank.
std::string RankPrefix(int rank);
// "pinned", "fine" and so on.
std::string_view ToString(MemoryKind kind);
// "cpu0", "gpu1-fine", "r2-gpu0".
std::string ToString(Place place);
// "gpu1", for the device that does the work.
std::string DeviceName(const Transfer& transfer);
// "nic1", for an RDMA transfer's other NIC.
std::string FarNicName(const Transfer& transfer);
// "cpu0 -> gpu1 by gpu1".
std::string ToString(const Transfer& transfer);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_TRANSFER_H_
