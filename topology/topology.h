// A machine as plain data. Rates are bytes per second in one direction.

#ifndef XBENCH_TOPOLOGY_TOPOLOGY_H_
#define XBENCH_TOPOLOGY_TOPOLOGY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topology/nic.h"
#include "topology/pci.h"

namespace xbench {

struct NumaNode {
  // The operating system's id. Ids may be sparse, and need not include 0.
  int id = 0;
  std::string model;
  // The CPUs that this process may use, in the order to occupy them: one per
  // core, alternating between caches, and only then their siblings.
  std::vector<int> cpus;
  int cores = 0;
  // 0 if the node has no memory, or none that this process may use.
  uint64_t memory_bytes = 0;
  // The sum of the last-level caches above `cpus`.
  uint64_t cache_bytes = 0;
  // The node is a GPU's memory, which the kernel lists beside the host's.
  bool gpu_memory = false;
  // The processor package that it is part of, counted from 0; empty if unknown.
  std::optional<int> socket;

  bool CanExecute() const { return !cpus.empty(); }
  bool HasHostMemory() const { return memory_bytes > 0 && !gpu_memory; }
};

enum class Vendor { kNvidia, kAmd };
// kUnknown: the GPUs may have NVLink or xGMI, and nothing says whether they do.
enum class LinkKind { kPcie, kNvlink, kXgmi, kSameDevice, kUnknown };

// What a GPU and its runtime offer beyond plain kernels and copies.
struct GpuFeatures {
  bool bulk_copy = false;        // Asynchronous copies through shared memory.
  bool batched_copy = false;     // Many copies in one call.
  bool pageable_access = false;  // Kernels reach pageable host memory.
  bool host_access = false;      // CPUs reach device memory (a large BAR).
  bool managed_memory = false;
  bool fine_memory = false;      // Fine-grained device memory.
  bool uncached_memory = false;  // Uncached device memory.
  bool host_coherence = false;   // Coherent and non-coherent host memory.
  bool uncached_host_memory = false;
  bool cu_mask = false;        // Streams confined to some compute units.
  bool hsa_copy = false;       // Copies through HSA.
  bool engine_choice = false;  // Copies on a chosen engine.
  bool dma_buf = false;        // Device memory can be exported as a DMA-BUF.
};

// Where a runtime's copy call does not use the copy engine of the GPU that it
// was queued on. The defaults say that it always does.
struct CopyHabits {
  enum class End { kQueued, kSource, kDestination };

  // A kernel makes copies up to these sizes: any, and those between two GPUs.
  uint64_t kernel_bytes = 0;
  uint64_t peer_kernel_bytes = 0;
  // A kernel makes copies within one GPU: single ones, and batches.
  bool local_kernel = false;
  bool local_batch_kernel = false;
  // The engines are switched off, for HSA too: wholly, or between two GPUs.
  bool engines_off = false;
  bool peer_engines_off = false;
  // Managed memory counts as the host's, which the calling thread copies.
  bool managed_is_host = false;
  // Whose engine copies between two GPUs.
  End peer_engine = End::kQueued;
};

struct Gpu {
  Vendor vendor = Vendor::kNvidia;
  // The vendor runtime's number for it, under the process's visibility mask.
  int ordinal = 0;
  std::string name;
  std::string architecture;  // "sm_90", "gfx90a"; empty if unknown.
  std::string pci_address;   // Partitions of one card share it.
  std::string uuid;
  std::string driver;
  std::optional<int> numa_node;  // The nearest; empty if unknown.
  // The next six are 0 if unknown.
  uint64_t memory_bytes = 0;
  uint64_t cache_bytes = 0;
  int compute_units = 0;
  int shared_bytes_per_block = 0;
  int xccs = 0;          // AMD's compute dies.
  int copy_engines = 0;  // AMD's SDMA engines.
  int wave_size = 32;    // Threads in a warp or wavefront.
  // The memory's pin rate, which reads, writes and a card's partitions share.
  std::optional<double> memory_rate;
  PcieLink pcie;
  // What carries traffic to and from host memory.
  LinkKind host_link = LinkKind::kPcie;
  std::optional<double> host_rate;
  GpuFeatures features;
  // Set when this entry is a second name for an earlier GPU.
  std::optional<int> alias_of;
  std::string serial;  // The board's serial number; empty if unknown.
  // The card's NVLinks or xGMI links that are up, and how many should be. Both
  // are 0 if unknown, or if none is wired, as on a card without a bridge.
  int active_links = 0;
  int expected_links = 0;
  // The chip-to-chip NVLinks to a Grace CPU that are up; `host_rate` is theirs.
  int c2c_links = 0;
  // Which part of its card this is, and into how many the card is split (AMD's
  // compute partitions). The parts share the card's memory and all its links.
  int partition = 0;
  int partitions = 1;
  // Why a ceiling of this GPU is unknown or assumed, apart from `pcie.note`.
  std::vector<std::string> notes;
  // How many streams its runtime runs side by side; 0 if unknown.
  int hardware_queues = 0;
  CopyHabits copy_habits;
};

// The path from one GPU to another.
struct GpuLink {
  int from = 0;
  int to = 0;
  LinkKind kind = LinkKind::kPcie;
  // 1 for a direct link or a switched fabric; 0 if unknown.
  int hops = 0;
  // All of a GPU's switched links share `rate`.
  bool switched = false;
  std::optional<double> rate;
  // Kernels on `from` can address the memory of `to`.
  bool peer_access = false;
};

// A device that its back end describes. `topology` and the result files show it
// by its facts, and no other code need know what it is.
struct OtherDevice {
  std::string kind;  // What the names of such devices begin with.
  int index = 0;
  std::string name;  // Equal for devices that should be equally fast.
  std::optional<int> numa_node;  // The nearest; empty if unknown.
  // Keys as in a result file, and the same for all devices of a kind.
  std::vector<std::pair<std::string, std::string>> facts;
  std::string warning;  // For every run.
  std::string details;  // Bytes that only its back end reads.
};

// Something that will not be measured, and why.
struct Omission {
  std::string what;
  std::string why;

  bool operator==(const Omission&) const = default;
};

// A library through which applications move data between GPUs.
struct CommLibrary {
  std::string name;  // "NCCL", "RCCL" or "NVSHMEM".
  // Both are empty if the library was not looked for.
  std::string version;
  std::string missing;  // Why it cannot be used.
  // Its settings in the environment and in its files, each as "NAME=value".
  std::vector<std::string> variables;
  // It can be made to send a global route header on InfiniBand.
  bool forces_grh = false;

  bool operator==(const CommLibrary&) const = default;
};

struct Topology {
  std::string host_name;
  // Describes another machine: good for planning, never for measuring.
  bool planned = false;
  std::vector<NumaNode> nodes;  // Ascending by id.
  std::vector<Gpu> gpus;        // gpus[n] is "gpuN".
  std::vector<GpuLink> links;   // One per ordered pair of different GPUs.
  std::vector<Nic> nics;        // nics[n] is "nicN".
  // How many CPUs' worth of time the control group grants, if it is limited.
  std::optional<double> cpu_quota;
  std::vector<Omission> omissions;

  // Ranks with the same pod can reach each other's GPU memory. Both are looked
  // for only in a run of several ranks.
  std::string pod;        // Empty if there is none.
  std::string no_fabric;  // Why fabric handles fail; empty if they work.
  // Each rank's own machine, of which all the above is the first; empty in a
  // run of one process.
  std::vector<Topology> ranks;
  std::vector<OtherDevice> others;
  // Those for the vendors of `gpus`. A topology file has none.
  std::vector<CommLibrary> libraries;

  // This machine itself if it has no ranks, or if `rank` is negative.
  const Topology& Rank(int rank) const {
    return rank < 0 || ranks.empty() ? *this : ranks.at(rank);
  }

  // Each returns null if there is no such thing.
  const NumaNode* FindNode(int id) const;
  const Gpu* FindGpu(int index) const;
  const GpuLink* FindLink(int from, int to) const;

  // The GPU that `index` really is: itself, unless it is an alias.
  int PhysicalGpu(int index) const;
  // The first GPU on the same card: PhysicalGpu, unless that is a partition.
  int CardOf(int index) const;
  // `near` if it has host memory, else the first node that has.
  int HostMemoryNode(std::optional<int> near) const;
  // How many threads keep a node's cores busy within the CPU quota; at least 1.
  int UsefulThreads(const NumaNode& node) const;
};

std::string_view ToString(Vendor vendor);
std::string_view ToString(LinkKind kind);

// Replaces the GPUs with `count` entries that all are the first one. Throws
// InputError if there is no GPU.
void AliasGpus(Topology& topology, int count);

}  // namespace xbench

#endif  // XBENCH_TOPOLOGY_TOPOLOGY_H_
