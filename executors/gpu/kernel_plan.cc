#include "executors/gpu/kernel_plan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <string_view>

namespace xbench {
namespace {

constexpr uint64_t kLineBytes = 128;
constexpr int kMaxBlockSize = 1024;
// Stands in for the count where a topology file does not give it.
constexpr int kTypicalComputeUnits = 64;
constexpr uint64_t kLargestChunkBytes = 32 << 10;
constexpr uint64_t kBulkTileBytes = 8 << 10;

constexpr uint64_t DivideUp(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

// Whether an AMD Instinct GPU works in its own memory.
bool InInstinctMemory(const Gpu& gpu, const Transfer& transfer) {
  return gpu.architecture.starts_with("gfx9") &&
         std::ranges::all_of(PlacesOf(transfer), [&](Place place) {
           return place.OnGpu() && place.rank == transfer.rank &&
                  place.index == transfer.device;
         });
}

// TransferBench's settings, for a block on each compute unit: its defaults, and
// for an MI300X's own memory, those of its health check. None is tuned here.
MoveShape AmdShape(const Gpu& gpu, const Transfer& transfer,
                   const GpuOptions& options) {
  const bool deep =
      gpu.architecture == "gfx906" || gpu.architecture == "gfx90a";
  MoveShape shape{256, deep ? 8 : 4, options.word_size, options.specialized};
  if (!deep && options.block_size == 0 && options.unroll == 0 &&
      !transfer.sources.empty() && InInstinctMemory(gpu, transfer)) {
    const bool reads = transfer.destinations.empty();
    const bool copies = !reads && transfer.sources.size() == 1;
    shape.block_size = reads ? 384 : copies ? 320 : 256;
    shape.unroll = copies ? 8 : 7;
  }
  if (options.block_size > 0) shape.block_size = options.block_size;
  if (options.unroll > 0) shape.unroll = options.unroll;
  return shape;
}

// For many short blocks, each of which moves one tile and ends. The hardware
// then walks through memory in order, which is what the DRAM likes best.
MoveShape TileShape(const Gpu& gpu, const Transfer& transfer,
                    const GpuOptions& options) {
  if (gpu.vendor == Vendor::kAmd) return AmdShape(gpu, transfer, options);
  const bool reads = transfer.destinations.empty();
  const int words_in_flight = reads ? 16 : 4;
  const bool wide = reads || transfer.pace == Pace::kOverlapped;
  MoveShape shape{options.block_size, options.unroll, options.word_size,
                  options.specialized};
  if (shape.unroll == 0) shape.unroll = words_in_flight / shape.word_size;
  if (shape.block_size == 0) {
    shape.block_size = wide && shape.unroll * shape.word_size <= 64 ? 512 : 256;
  }
  return shape;
}

// For few long blocks, whose speed is the bytes that they have in flight.
MoveShape LoopShape(const Transfer& transfer, const GpuOptions& options) {
  MoveShape shape{options.block_size, options.unroll, options.word_size,
                  options.specialized};
  // With 8, blocks lie a power of two apart and crowd the same memory channels.
  if (shape.unroll == 0) shape.unroll = transfer.sources.size() > 1 ? 4 : 6;
  if (shape.block_size == 0) {
    shape.block_size = std::min(
        kMaxBlockSize, kMaxBlockWords / (shape.unroll * shape.word_size));
  }
  return shape;
}

// What one sub-executor moves in one round.
uint64_t TileBytes(const Gpu& gpu, const MoveShape& shape,
                   const GpuOptions& options) {
  return kWordBytes * shape.word_size * shape.unroll *
         (options.warp_sub_executors ? gpu.wave_size : shape.block_size);
}

}  // namespace

bool IsLocal(const Topology& topology, const Transfer& transfer) {
  return std::ranges::all_of(PlacesOf(transfer), [&](Place place) {
    return place.OnGpu() && place.rank == transfer.rank &&
           topology.PhysicalGpu(place.index) ==
               topology.PhysicalGpu(transfer.device);
  });
}

bool HasOneTileEach(const Gpu& gpu, const Transfer& transfer,
                    const GpuOptions& options) {
  return DivideUp(transfer.bytes, transfer.sub_executors) <=
         TileBytes(gpu, TileShape(gpu, transfer, options), options);
}

MoveShape ShapeFor(const Gpu& gpu, const Transfer& transfer,
                   const GpuOptions& options) {
  const MoveShape tile = TileShape(gpu, transfer, options);
  if (gpu.vendor == Vendor::kAmd) return tile;
  MoveShape loop = LoopShape(transfer, options);
  if (options.warp_sub_executors && options.block_size == 0) {
    loop.block_size = tile.block_size;  // Spreads few warps over more units.
  }
  return HasOneTileEach(gpu, transfer, options) ? tile : loop;
}

NonTemporal NonTemporalFor(const Gpu& gpu, const Transfer& transfer,
                           const GpuOptions& options) {
  if (options.non_temporal != NonTemporal::kAuto) return options.non_temporal;
  return InInstinctMemory(gpu, transfer) ? NonTemporal::kBoth
                                         : NonTemporal::kNone;
}

int XccFor(const Topology& topology, const Transfer& transfer,
           const GpuOptions& options) {
  if (transfer.sub_index >= 0 || options.xcc_table.empty() ||
      transfer.destinations.empty() || !transfer.destinations[0].OnGpu()) {
    return transfer.sub_index;
  }
  // Another rank may have more GPUs than the table has columns.
  const size_t column = transfer.destinations[0].index;
  const size_t gpus = topology.gpus.size();
  return column < gpus ? options.xcc_table[transfer.device * gpus + column]
                       : -1;
}

MoveShape LaunchShape(const Topology& topology,
                      const std::vector<Transfer>& transfers,
                      const GpuOptions& options) {
  const Gpu& gpu = topology.gpus[transfers[0].device];
  // The shape that suits its longest-running blocks.
  const auto longest = std::ranges::max_element(
      transfers, {},
      [](const Transfer& each) { return each.bytes / each.sub_executors; });
  MoveShape shape = ShapeFor(gpu, *longest, options);
  for (const Transfer& each : transfers) {
    if (XccFor(topology, each, options) >= 0) {
      shape.xccs = std::max(1, gpu.xccs);
    }
  }
  return shape;
}

uint64_t LaunchThreads(const Topology& topology,
                       const std::vector<Transfer>& transfers,
                       const GpuOptions& options) {
  const MoveShape shape = LaunchShape(topology, transfers, options);
  const int wave_size = topology.gpus[transfers[0].device].wave_size;
  const int per_block =
      options.warp_sub_executors ? shape.block_size / wave_size : 1;
  uint64_t blocks = 0;
  for (const Transfer& each : transfers) {
    blocks += DivideUp(each.sub_executors, per_block);
  }
  return blocks * shape.xccs * shape.block_size;
}

int DefaultBlocks(const Topology& topology, const Transfer& transfer,
                  const GpuOptions& options) {
  const Gpu& gpu = topology.gpus[transfer.device];
  const bool bulk = transfer.engine == Engine::kGfxBulk;
  const uint64_t tiles = DivideUp(
      transfer.bytes,
      bulk ? kBulkTileBytes
           : TileBytes(gpu, TileShape(gpu, transfer, options), options));
  uint64_t blocks =
      gpu.compute_units > 0 ? gpu.compute_units : kTypicalComputeUnits;
  // Both directions of a host link share one launch, tile by tile.
  const bool two_way = transfer.pace == Pace::kOverlapped &&
                       std::ranges::any_of(PlacesOf(transfer), &Place::OnHost);
  if (gpu.vendor == Vendor::kAmd) {
    if (!bulk && XccFor(topology, transfer, options) >= 0) {
      blocks = DivideUp(blocks, std::max(1, gpu.xccs));
    }
  } else if (IsLocal(topology, transfer) || (two_way && !bulk)) {
    blocks = kMaxBlocks;
  }
  if (options.warp_sub_executors && !bulk) {
    blocks *= kMaxBlockSize / gpu.wave_size;
  }
  return static_cast<int>(std::min({blocks, tiles, uint64_t{kMaxBlocks}}));
}

ScatterCall PlanScatter(const Transfer& transfer, const RunOptions& options) {
  constexpr uint64_t kWideBytes = 16;
  const uint64_t access =
      (transfer.bytes | transfer.piece_bytes | options.byte_offset) %
                  kWideBytes ==
              0
          ? kWideBytes
          : kWordBytes;
  return {
      .blocks = static_cast<uint32_t>(transfer.sub_executors),
      .access_words = static_cast<uint32_t>(access / kWordBytes),
      .piece_accesses = static_cast<uint32_t>(transfer.piece_bytes / access),
      .accesses = transfer.bytes / access};
}

int DefaultScatterBlocks(const Transfer& transfer, const RunOptions& options) {
  return static_cast<int>(std::min<uint64_t>(
      DivideUp(PlanScatter(transfer, options).accesses, kScatterTileAccesses),
      kMaxBlocks));
}

BodySplit SplitBody(const RunOptions& options, uint64_t bytes, int word_size) {
  const uint64_t words = bytes / kWordBytes;
  const uint64_t head =
      std::min(words, (0 - options.byte_offset) % kLineBytes / kWordBytes);
  return {static_cast<uint32_t>(head), (words - head) / word_size,
          static_cast<uint32_t>((words - head) % word_size)};
}

MoveTask PlanMove(const Transfer& transfer, const MoveShape& shape,
                  int wave_size, const RunOptions& options) {
  const GpuOptions& gpu = options.gpu;
  const BodySplit split = SplitBody(options, transfer.bytes, shape.word_size);
  const auto workers = static_cast<uint64_t>(transfer.sub_executors);
  const uint64_t block_waves = shape.block_size / wave_size;
  const uint64_t workers_per_block = gpu.warp_sub_executors ? block_waves : 1;
  const uint64_t worker_waves = block_waves / workers_per_block;

  MoveTask task;
  task.accesses = split.accesses;
  task.head_words = split.head_words;
  task.tail_words = split.tail_words;
  task.blocks = static_cast<uint32_t>(DivideUp(workers, workers_per_block));
  task.last_block_waves = static_cast<uint32_t>(
      workers * worker_waves - (task.blocks - 1) * block_waves);
  task.source_count = static_cast<int>(transfer.sources.size());
  task.destination_count = static_cast<int>(transfer.destinations.size());
  const bool both = gpu.non_temporal == NonTemporal::kBoth;
  task.streaming_loads = both || gpu.non_temporal == NonTemporal::kLoads;
  task.streaming_stores = both || gpu.non_temporal == NonTemporal::kStores;

  constexpr std::array<std::string_view, 6> kOrders = {"UWC", "UCW", "WUC",
                                                       "WCU", "CUW", "CWU"};
  uint64_t worker_stride = 0;
  task.step = wave_size;
  for (const char axis : kOrders[static_cast<size_t>(gpu.wave_order)]) {
    if (axis == 'U') {
      task.unroll_stride = task.step;
      task.step *= shape.unroll;
    } else if (axis == 'W') {
      task.wave_stride = task.step;
      task.step *= worker_waves;
    } else if (gpu.single_team) {
      worker_stride = task.step;
      task.step *= workers;
    }
  }
  uint64_t worker_slice = 0;
  task.slice = task.accesses;
  if (!gpu.single_team) {
    const uint64_t unit =
        DivideUp(options.block_bytes, kWordBytes * shape.word_size);
    task.slice = DivideUp(DivideUp(task.accesses, unit), workers) * unit;
    worker_stride = worker_slice = task.slice;
  }
  task.block_stride = worker_stride * workers_per_block;
  task.block_slice = worker_slice * workers_per_block;
  if (gpu.warp_sub_executors) {
    task.wave_stride = worker_stride;
    task.wave_slice = worker_slice;
  }
  return task;
}

std::vector<BlockRole> OrderBlocks(const std::vector<MoveTask>& tasks,
                                   BlockOrder order) {
  std::vector<BlockRole> roles;
  for (uint32_t task = 0; task < tasks.size(); ++task) {
    for (uint32_t block = 0; block < tasks[task].blocks; ++block) {
      roles.push_back({task, block});
    }
  }
  if (order == BlockOrder::kInterleaved) {
    std::ranges::stable_sort(roles, {}, &BlockRole::block);
  } else if (order == BlockOrder::kShuffled) {
    // The same order in every run. Each task's blocks keep theirs, because the
    // kernel takes a task's end from its last blocks.
    std::ranges::shuffle(roles, std::mt19937(roles.size()));
    std::vector<uint32_t> next(tasks.size());
    for (BlockRole& role : roles) role.block = next[role.task]++;
  }
  return roles;
}

uint32_t BulkChunkBytes(const Gpu& gpu, const Transfer& transfer,
                        const GpuOptions& options) {
  constexpr int kHopperSharedBytes = 227 << 10;
  const uint64_t warps = options.bulk_block_size / gpu.wave_size;
  const auto chunk_within = [&](uint64_t shared_bytes) {
    // Each chunk also needs a barrier.
    const uint64_t each = shared_bytes / (warps * kBulkStages);
    return (each - std::min(each, sizeof(uint64_t))) / kLineBytes * kLineBytes;
  };
  if (options.bulk_shared_bytes > 0) {
    return static_cast<uint32_t>(chunk_within(options.bulk_shared_bytes));
  }
  const uint64_t most =
      chunk_within(gpu.shared_bytes_per_block > 0 ? gpu.shared_bytes_per_block
                                                  : kHopperSharedBytes);
  // At least two chunks for each warp, so that one is sent while one is
  // fetched.
  const uint64_t share = std::bit_ceil(
      DivideUp(transfer.bytes, 2 * warps * transfer.sub_executors));
  return static_cast<uint32_t>(
      std::min(most, std::clamp(share, kLineBytes, kLargestChunkBytes)));
}

}  // namespace xbench
