#include "executors/gpu/gpu_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "executors/gpu/copy_route.h"
#include "executors/gpu/gpu_traffic.h"
#include "executors/gpu/kernel_plan.h"
#include "executors/gpu/lanes/lane_plan.h"

namespace xbench {
namespace {

constexpr int kMaxPieces = 65536;

bool HasPageable(const Transfer& transfer) {
  return std::ranges::any_of(PlacesOf(transfer), [](Place place) {
    return place.kind == MemoryKind::kPageable;
  });
}

Refusal WhyNotThisVendor(const Topology& topology, const Gpu& gpu,
                         Place place) {
  const bool special_host =
      place.OnHost() && RowOf(place.kind).needs != nullptr;
  if (special_host
          ? !gpu.features.host_coherence
          : place.OnGpu() && topology.gpus[place.index].vendor != gpu.vendor) {
    return fmt::format(
        "{} GPUs cannot use {}, which another vendor's runtime "
        "owns",
        ToString(gpu.vendor), ToString(place));
  }
  return std::nullopt;
}

Refusal WhyNotThroughHsa(const Topology& topology, const Transfer& transfer) {
  if (HasPageable(transfer)) {
    return "HSA cannot copy pageable memory; use pinned memory";
  }
  if (std::ranges::count(PlacesOf(transfer), MemoryKind::kManaged,
                         &Place::kind) > 0) {
    return "this copy engine can be reached only through HSA, which cannot "
           "copy managed memory; use ordinary device memory";
  }
  if (IsStagedCopy(topology, transfer)) {
    return "HSA cannot copy between GPUs without peer access; drop --hsa-dma "
           "(USE_HSA_DMA) and the sub-index";
  }
  return std::nullopt;
}

// Why `transfers`, which are kGfx on one GPU, are too many threads for a
// launch.
Refusal WhyNotLaunched(const Topology& topology,
                       const std::vector<Transfer>& transfers,
                       const GpuOptions& options) {
  if (topology.gpus[transfers[0].device].vendor != Vendor::kAmd) {
    return std::nullopt;
  }
  const uint64_t threads = LaunchThreads(topology, transfers, options);
  if (threads <= kMaxAmdLaunchThreads) return std::nullopt;
  return fmt::format(
      "gpu{} would launch {} threads at once, and HIP takes at most {}; use "
      "fewer sub-executors. With a chosen XCC, each is launched on every XCC",
      transfers[0].device, threads, kMaxAmdLaunchThreads);
}

Refusal WhyNotCopyEngine(const Topology& topology, const Transfer& transfer,
                         const GpuOptions& options) {
  const Gpu& gpu = topology.gpus[transfer.device];
  if (transfer.sources.size() != 1 || transfer.destinations.empty()) {
    return "a copy engine needs one source and at least one destination";
  }
  const auto own = [&](Place place) {
    return place.OnGpu() && place.rank == transfer.rank &&
           place.index == transfer.device;
  };
  if (!own(transfer.sources[0]) &&
      !std::ranges::all_of(transfer.destinations, own)) {
    return fmt::format(
        "the runtime would not use gpu{}'s copy engine for memory that is all "
        "elsewhere; name the GPU at either end",
        transfer.device);
  }
  if (transfer.engine != Engine::kDma) {
    if (RowOf(transfer.engine).batched && !gpu.features.batched_copy) {
      return std::string(
                 "batched copies need a build with CUDA 12.8 or ROCm 7.1, or "
                 "later") +
             (transfer.piece_bytes > 0 ? "; --scatter-calls=each or D@scatter "
                                         "makes a call for each piece"
                                       : "");
    }
    if (StreamUsesOtherEngine(topology, transfer)) {
      return "HIP would give these pieces to the other GPU's copy engine; name "
             "that GPU as the executor";
    }
    if (transfer.sub_index >= 0)
      return "a batched copy or a scatter takes no sub-index";
    if (transfer.sub_executors > kMaxPieces) {
      return fmt::format("a batch has at most {} pieces", kMaxPieces);
    }
    return std::nullopt;
  }
  if (transfer.sub_index >= 0 && !gpu.features.engine_choice) {
    return "choosing a copy engine needs an AMD GPU and ROCm 6; drop the "
           "sub-index";
  }
  if (gpu.copy_engines > 0 && transfer.sub_index >= gpu.copy_engines) {
    return fmt::format("gpu{} has copy engines 0 to {}", transfer.device,
                       gpu.copy_engines - 1);
  }
  if (options.hsa_dma && !gpu.features.hsa_copy) {
    return "--hsa-dma (USE_HSA_DMA) needs an AMD GPU; leave it off";
  }
  if (!IsDirectCopy(topology, transfer, options)) return std::nullopt;
  return WhyNotThroughHsa(topology, transfer);
}

Refusal WhyNotMove(const Topology& topology, const Transfer& transfer,
                   const GpuOptions& options) {
  const Gpu& gpu = topology.gpus[transfer.device];
  const MoveShape shape = ShapeFor(gpu, transfer, options);
  if (shape.block_size * shape.unroll * shape.word_size > kMaxBlockWords) {
    return fmt::format(
        "{} threads cannot each keep {} loads of {} floats in registers; lower "
        "the block size or the unroll until the product is at most {}",
        shape.block_size, shape.unroll, shape.word_size, kMaxBlockWords);
  }
  if (shape.block_size % gpu.wave_size != 0) {
    return fmt::format("the block size must be a multiple of {}",
                       gpu.wave_size);
  }
  int xcc = transfer.sub_index;
  if (!options.xcc_table.empty()) {
    const size_t cells = topology.gpus.size() * topology.gpus.size();
    if (options.xcc_table.size() != cells) {
      return fmt::format(
          "--xcc-table (XCC_PREF_TABLE) needs {} values, one per GPU pair",
          cells);
    }
    xcc = std::max(xcc, std::ranges::max(options.xcc_table));
  }
  if (xcc >= 0 && gpu.vendor != Vendor::kAmd) {
    return "only AMD GPUs have XCCs; drop the sub-index and --xcc-table "
           "(XCC_PREF_TABLE)";
  }
  const bool count_known = gpu.xccs > 0 || !topology.planned;
  if (count_known && xcc >= std::max(1, gpu.xccs)) {
    return fmt::format("gpu{} has XCCs 0 to {}", transfer.device,
                       std::max(1, gpu.xccs) - 1);
  }
  return WhyNotLaunched(topology, {transfer}, options);
}

Refusal WhyNotBulk(const Gpu& gpu, const Transfer& transfer,
                   const GpuOptions& options) {
  if (!gpu.features.bulk_copy) {
    return "the bulk-copy engine needs an NVIDIA GPU of sm_90 or later, and "
           "code built for it";
  }
  if (transfer.sources.size() != 1 || transfer.destinations.size() != 1) {
    return "a bulk copy has one source and one destination";
  }
  if (gpu.shared_bytes_per_block > 0 &&
      options.bulk_shared_bytes > gpu.shared_bytes_per_block) {
    return fmt::format(
        "a block has at most {} bytes of shared memory; lower "
        "--bulk-shared-bytes",
        gpu.shared_bytes_per_block);
  }
  if (BulkChunkBytes(gpu, transfer, options) == 0) {
    return "too little shared memory for that many warps; raise "
           "--bulk-shared-bytes or lower --bulk-block-size";
  }
  return std::nullopt;
}

// What holds for every kernel.
Refusal WhyNotKernel(const Topology& topology, const Transfer& transfer,
                     const GpuOptions& options) {
  const Gpu& gpu = topology.gpus[transfer.device];
  for (const Place place : PlacesOf(transfer)) {
    if (place.OnGpu() && place.rank == transfer.rank &&
        place.index != transfer.device &&
        !topology.FindLink(transfer.device, place.index)->peer_access) {
      return fmt::format("gpu{} has no peer access to gpu{}", transfer.device,
                         place.index);
    }
  }
  if (HasPageable(transfer) && !gpu.features.pageable_access) {
    return "this GPU's kernels cannot reach pageable memory in place; use "
           "pinned memory or DMA";
  }
  if (transfer.sub_executors > kMaxBlocks) {
    return fmt::format("a kernel has at most {} sub-executors", kMaxBlocks);
  }
  if (transfer.sub_index >= 0 &&
      RowOf(transfer.engine).sub_index == SubIndex::kNothing) {
    return "this executor takes no sub-index";
  }
  if (!options.cu_mask.empty()) {
    if (!gpu.features.cu_mask) {
      return "--cu-mask (CU_MASK) needs an AMD GPU; leave it unset";
    }
    const int units = gpu.compute_units / std::max(1, gpu.xccs);
    if (units > 0 && std::ranges::max(options.cu_mask) >= units) {
      return fmt::format("--cu-mask (CU_MASK) takes units 0 to {} here",
                         units - 1);
    }
  }
  return std::nullopt;
}

}  // namespace

Refusal WhyNotOnGpu(const Topology& topology, const Transfer& transfer,
                    const RunOptions& options) {
  const Gpu* gpu = topology.FindGpu(transfer.device);
  if (gpu == nullptr) {
    return WhyNot(topology, Place{MemoryKind::kDevice, transfer.device});
  }
  for (const Place place : PlacesOf(transfer)) {
    if (place.rank != transfer.rank) continue;
    if (Refusal why = WhyNotThisVendor(topology, *gpu, place)) return why;
  }
  const Engine engine = transfer.engine;
  if (RowOf(engine).copy_engine) {
    return WhyNotCopyEngine(topology, transfer, options.gpu);
  }
  if (Refusal why = WhyNotKernel(topology, transfer, options.gpu)) return why;
  if (engine == Engine::kGfx)
    return WhyNotMove(topology, transfer, options.gpu);
  if (engine == Engine::kGfxBulk)
    return WhyNotBulk(*gpu, transfer, options.gpu);
  if (engine == Engine::kGfxScatter) return std::nullopt;
  if (engine != Engine::kGfxEmpty && transfer.pace != Pace::kQueued) {
    return "this kernel times its own loop, so it takes no pace";
  }
  if (IsPingPong(engine)) {
    if (transfer.sources.size() > 1 || transfer.destinations.size() != 1) {
      return "each half of a ping-pong has one destination and at most one "
             "source";
    }
  } else if (!IsChase(engine) && !PlacesOf(transfer).empty()) {
    return "an empty, clock or compute kernel has no source and no destination";
  }
  return std::nullopt;
}

Refusal WhyNotInOneLaunch(const Topology& topology, const Workload& workload,
                          size_t position) {
  const Transfer& own = workload.transfers[position];
  const Topology& machine = topology.Rank(own.rank);
  const GpuOptions& options = workload.options.gpu;
  if (machine.gpus[own.device].vendor != Vendor::kAmd) return std::nullopt;
  const auto beside = [&](const Transfer& each) {
    return each.engine == Engine::kGfx && each.rank == own.rank &&
           each.device == own.device;
  };
  // The last of a GPU's transfers answers for all, which can each run alone.
  const auto& all = workload.transfers;
  if (std::any_of(all.begin() + static_cast<ptrdiff_t>(position) + 1, all.end(),
                  beside)) {
    return std::nullopt;
  }
  std::vector<Transfer> kernels;
  std::ranges::copy_if(all, std::back_inserter(kernels), beside);
  for (const auto& lane : GroupIntoLanes(machine, kernels, options)) {
    std::vector<Transfer> launch;
    launch.reserve(lane.size());
    for (const size_t index : lane) launch.push_back(kernels[index]);
    if (Refusal why = WhyNotLaunched(machine, launch, options)) return why;
  }
  return std::nullopt;
}

Refusal WhyNotAPingPong(const Topology& topology, const Workload& workload,
                        size_t position) {
  const std::vector<Transfer>& transfers = workload.transfers;
  const Transfer& half = transfers[position];
  const size_t at =
      half.engine == Engine::kGfxPing ? position + 1 : position - 1;
  if (at >= transfers.size() || !IsPingPong(transfers[at].engine) ||
      transfers[at].engine == half.engine || transfers[at].laps != half.laps ||
      transfers[at].bytes != half.bytes) {
    return "a ping must be followed by a pong of the same size and laps";
  }
  if (transfers[at].rank != half.rank) {
    return "both halves of a ping-pong must be on one rank";
  }
  Transfer watching = half;  // It polls the other half's flag.
  watching.destinations = transfers[at].destinations;
  return WhyNot(topology, watching, workload.options);
}

}  // namespace xbench
