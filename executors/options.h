// How transfers are run. Each default is the tuned value.

#ifndef XBENCH_EXECUTORS_OPTIONS_H_
#define XBENCH_EXECUTORS_OPTIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "executors/content.h"
#include "executors/transfer.h"
#include "topology/nic.h"

namespace xbench {

enum class Validation { kOff, kEnd, kEach };

enum class CpuIsa { kAuto, kPortable, kAvx2, kAvx512 };
enum class CpuStores { kAuto, kCached, kStreaming };

struct CpuOptions {
  CpuIsa isa = CpuIsa::kAuto;
  CpuStores stores = CpuStores::kAuto;

  bool operator==(const CpuOptions&) const = default;
};

// How the blocks of several transfers are ordered within one launch.
enum class BlockOrder { kByTransfer, kInterleaved, kShuffled };

// Which of unroll step (U), wave (W) and sub-executor (C) lie next to each
// other in memory, the nearest first.
enum class WaveOrder { kUwc, kUcw, kWuc, kWcu, kCuw, kCwu };

// kAuto is kBoth where an AMD Instinct GPU works in its own memory, else kNone.
enum class NonTemporal { kNone, kLoads, kStores, kBoth, kAuto };

// The handle by which a GPU reaches another rank's GPU memory. kAuto is kIpc
// within a host, and kFabric between hosts.
enum class GpuSharing { kAuto, kIpc, kDescriptor, kFabric };

struct GpuOptions {
  // The copy, read, write and sum kernel. A 0 is chosen to suit the transfer.
  int block_size = 0;
  int unroll = 0;     // Accesses in flight per thread: 1 to 8, 16 or 32.
  int word_size = 4;  // Floats per access: 1, 2 or 4.
  WaveOrder wave_order = WaveOrder::kWuc;
  BlockOrder block_order = BlockOrder::kByTransfer;
  NonTemporal non_temporal = NonTemporal::kAuto;
  bool warp_sub_executors = false;
  // Sub-executors stride over the whole buffer, rather than a slice each.
  bool single_team = true;
  // Copies, reads, writes and sums of two have kernels of their own.
  bool specialized = true;
  // One launch for all kernel transfers of a GPU, rather than a stream each.
  bool single_stream = true;

  // The bulk-copy kernel. Each warp runs a pipeline of its own.
  int bulk_block_size = 32;
  int bulk_shared_bytes = 0;  // 0 is chosen to suit the transfer.

  int flag_stride = 0;  // Bytes by which a ping-pong's flag moves each lap.
  // Polls after which a kernel gives up waiting.
  int64_t spin_limit = int64_t{1} << 22;

  bool events = true;  // False times by the host's clock.

  // AMD only.
  std::vector<int> cu_mask;  // Compute units allowed on each XCC; empty is all.
  // The XCC for each (executing GPU, destination GPU), row by row.
  std::vector<int> xcc_table;
  bool hsa_dma = false;

  GpuSharing sharing = GpuSharing::kAuto;

  bool operator==(const GpuOptions&) const = default;
};

struct NicOptions {
  NicSelection selection;  // Takes effect when the Machine is made.
  // The largest work request; a port's own limit may lower it.
  uint64_t chunk_bytes = uint64_t{1} << 30;
  int poll_batch = 16;  // The most completions taken in one poll.
  bool relaxed_ordering = true;
  int traffic_class = 0;  // The whole byte: DSCP times 4, plus the ECN bits.
  int service_level = 0;
  bool force_grh = false;  // A global route header on InfiniBand too.
  // InfiniBand's, without the membership bit; 0 is the best that both ends
  // have.
  int partition_key = 0;
  // About how long a request is sent again to a port that does not answer.
  double retry_seconds = 8;
  // How long the reachability probe waits for an answer; 0 skips the probe.
  double probe_seconds = 2;

  bool operator==(const NicOptions&) const = default;
};

// How requests reach the kernel. kAuto is io_uring where that works.
enum class StorageIo { kAuto, kUring, kThreads };

struct StorageOptions {
  // These four take effect when the Machine is made.
  std::vector<std::string> paths;  // paths[n] is "diskN".
  // They are TransferBench's: one that does not exist stands for a file that it
  // would create, and they add no benchmarks to the default run.
  bool transferbench_paths = false;
  bool allow_overwrite = false;
  bool allow_block_write = false;

  uint64_t request_bytes = 1 << 20;
  StorageIo io = StorageIo::kAuto;
  bool timed_sync = false;     // A write's time includes its flush.
  bool skip_register = false;  // cuFile or hipFile is not told of the buffer.

  bool operator==(const StorageOptions&) const = default;
};

// How NVSHMEM reaches another GPU. kAuto leaves the choice to the library.
enum class ShmemTransport {
  kAuto,
  kPeer,
  kIbrc,
  kIbDevx,
  kIbgda,
  kUcx,
  kLibfabric,
};

struct RunOptions {
  Validation validation = Validation::kEnd;
  bool validate_sources = false;
  int warmups = 1;  // Untimed samples before the first timed one.
  // Repeats within one timed sample; 0 takes enough to hide the timer's cost.
  // Where TakesSubIterations is false, a latency takes at least so many.
  int64_t sub_iterations = 0;
  double deadline_seconds = 60;  // For any one wait.
  uint64_t byte_offset = 0;      // Of every buffer, from a page boundary.
  uint64_t block_bytes = 256;    // Work is divided in multiples of this.
  bool huge_pages = true;
  FillStyle fill;
  CpuOptions cpu;
  GpuOptions gpu;
  NicOptions nic;
  StorageOptions storage;
  ShmemTransport shmem_transport = ShmemTransport::kAuto;

  bool operator==(const RunOptions&) const = default;
};

// Transfers that run at the same time.
struct Workload {
  std::vector<Transfer> transfers;
  RunOptions options;
  // If not empty, the transfers fall into runs of these lengths that share no
  // device, and each run gets figures of its own.
  std::vector<int> parts;

  bool operator==(const Workload&) const = default;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_OPTIONS_H_
