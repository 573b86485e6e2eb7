// The engines: the ways in which a device moves data or measures a latency.

#ifndef XBENCH_EXECUTORS_ENGINE_H_
#define XBENCH_EXECUTORS_ENGINE_H_

#include <optional>
#include <string_view>
#include <vector>

#include "executors/place.h"

namespace xbench {

// What does the work, or holds the data.
enum class DeviceKind { kCpu, kGpu, kNic, kDisk };

// The code that runs an engine. Each has an Executor, in executors/backends.cc.
// A kind of device has a back end of its own, and others may use it too.
enum class Backend { kCpu, kGpu, kNic, kStorage, kCollectives, kShmem };

// Only append to this: programs that use the library rely on the values.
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
  // Many pieces of Transfer::piece_bytes, in a random order at both ends.
  kGfxScatter,       // One kernel over a table of them.
  kDmaScatter,       // A copy call for each.
  kDmaBatchScatter,  // One call for all.
  // Chases that also time single loads, for their percentiles.
  kCpuTimedChase,
  kGfxTimedChase,
  kGfxCompute,  // A kernel that keeps the arithmetic units busy.
  // Between a disk and memory.
  kFileHost,      // Host memory, with O_DIRECT.
  kFileGpu,       // The next where that works, and else the one after it.
  kFileLibrary,   // cuFile or hipFile.
  kFilePipeline,  // Through pinned host memory.
  // One GPU's part in a collective of NCCL or RCCL; see collective.h.
  kAllReduce,
  kAllGather,
  kReduceScatter,
  kAllToAll,
  kBroadcast,
  kSendReceive,
  // NVSHMEM's calls in a kernel. At Pace::kRoundTrip, a put carries a signal
  // and is answered.
  kShmemPut,
  kShmemGet,
  kShmemMessages,  // A put of its own for every 8 bytes.
};

// What one repeat of a transfer does. All but kMove measure a latency.
enum class Action {
  kMove,   // Sums the sources into each destination.
  kChase,  // Loads one pointer of a chain.
  kPing,   // Stores a flag, and waits for the answer.
  kPong,   // Waits for a flag, and answers it.
  kCall,   // Makes one call or reading, which touches no buffer.
};

// What Transfer::sub_index chooses.
enum class SubIndex { kNothing, kXcc, kCopyEngine, kPeerNic, kGroup };

// What a collective does with its members' buffers.
enum class Collective {
  kAllReduce,
  kAllGather,
  kReduceScatter,
  kAllToAll,
  kBroadcast,    // From the first member.
  kSendReceive,  // Each member sends to the next, in a ring.
};

// All that the rest of xbench knows of one engine. The rows are in engine.cc.
struct EngineRow {
  Engine engine = Engine::kCpu;
  DeviceKind kind = DeviceKind::kCpu;
  // In the transfer language. The first row with a letter is its plain meaning,
  // and the others add "@" and their modifier.
  char letter = 0;
  std::string_view modifier;
  std::string_view name;   // In the names of benchmarks, and in results.
  std::string_view title;  // Of its executor, in TransferBench's tables.
  Action action = Action::kMove;
  bool has_sub_executors = true;  // Their count changes what it does.
  SubIndex sub_index = SubIndex::kNothing;
  bool copy_engine = false;  // A GPU's DMA engine does the work, not a kernel.
  bool pulls = false;  // Of two ends, the one at the destination does the work.
  // The memory that it can be given.
  std::vector<PlaceKind> accepts = {PlaceKind::kHost, PlaceKind::kGpu};
  // Set if another back end runs it than that of its kind of device.
  std::optional<Backend> backend;
  bool batched = false;   // It needs the runtime's call for many copies.
  bool scatters = false;  // It moves pieces of Transfer::piece_bytes.
  std::optional<Collective> collective;
  // Not 0 if it moves its data in messages of this size, whose rate is wanted.
  int message_bytes = 0;
};

const std::vector<EngineRow>& EngineRows();
const EngineRow& RowOf(Engine engine);

// What the names of its devices begin with: "cpu", "gpu" or "nic".
std::string_view ToString(DeviceKind kind);

Backend BackendOf(DeviceKind kind);
DeviceKind HolderOf(PlaceKind kind);

// Short ways to ask a row.
DeviceKind KindOf(Engine engine);
Backend BackendOf(Engine engine);
bool MovesData(Engine engine);
bool IsChase(Engine engine);
bool IsPingPong(Engine engine);
bool HasSubExecutors(Engine engine);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_ENGINE_H_
