#include "executors/gpu/sharing.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "executors/gpu/gpu_space.h"
#include "executors/memory/buffer_pool.h"
#include "executors/wire.h"

namespace xbench {
namespace {

Refusal WhyNotByFabric(const Topology& topology, int a, int b) {
  for (const int rank : {a, b}) {
    const std::string& why = topology.Rank(rank).no_fabric;
    if (!why.empty()) return "fabric handles do not work: " + why;
  }
  const std::string& pod = topology.Rank(a).pod;
  if (OnOneHost(topology, a, b) ||
      (!pod.empty() && pod == topology.Rank(b).pod)) {
    return std::nullopt;
  }
  return "the ranks are not in one pod; use a NIC, or --force-single-pod if "
         "NVLink or UALoE does join them";
}

Refusal WhyNotThisPlace(const Topology& topology, const Transfer& transfer,
                        Place place, const GpuOptions& options) {
  const Topology& own = topology.Rank(transfer.rank);
  const Gpu* gpu = own.FindGpu(transfer.device);
  if (gpu == nullptr) {
    return WhyNot(topology,
                  Place{MemoryKind::kDevice, transfer.device, transfer.rank});
  }
  if (place.kind != MemoryKind::kDevice) {
    return "of another rank's memory, a GPU reaches only ordinary device "
           "memory (G); use a NIC";
  }
  if (gpu->vendor != topology.Rank(place.rank).gpus[place.index].vendor) {
    return "GPUs of two vendors cannot share memory; use a NIC";
  }
  if (IsPingPong(transfer.engine)) {
    return "a ping-pong and its flags must be on one rank";
  }
  if (!options.xcc_table.empty() || options.hsa_dma ||
      (RowOf(transfer.engine).sub_index == SubIndex::kCopyEngine &&
       transfer.sub_index >= 0)) {
    return "--xcc-table, --hsa-dma and a chosen copy engine apply only within "
           "a rank";
  }
  const std::optional<int> seen = GpuAsSeenBy(topology, transfer.rank, place);
  if (seen && *seen != transfer.device &&
      !own.FindLink(transfer.device, *seen)->peer_access) {
    return fmt::format("gpu{} has no peer access to gpu{}", transfer.device,
                       *seen);
  }
  if (SharingFor(topology, transfer, place, options) == GpuSharing::kFabric) {
    return WhyNotByFabric(topology, transfer.rank, place.rank);
  }
  if (OnOneHost(topology, transfer.rank, place.rank)) return std::nullopt;
  return "only fabric handles reach another host; leave --gpu-sharing at auto";
}

// Allocates this rank's buffers so that others can map them, and maps theirs.
class SharingConnection : public Connection {
 public:
  SharingConnection(const Executor& executor, Machine& machine,
                    const RankWork& work)
      : executor_(executor), machine_(machine), work_(work) {}

  std::unique_ptr<Block> TakeBlock(BufferPool& pool, BufferId buffer,
                                   uint64_t bytes) override {
    const auto note = work_.notes.find(buffer);
    if (note == work_.notes.end()) return nullptr;
    const Transfer& transfer = work_.transfers.at(buffer.first);
    auto block = pool.TakeShared(PlacesOf(transfer)[buffer.second], bytes,
                                 Unpack<GpuSharing>(note->second));
    offers_.push_back({transfer.rank, buffer, block->handle});
    return block;
  }

  std::vector<Offer> MakeOffers(
      const std::vector<BoundTransfer>& /*transfers*/) override {
    return offers_;
  }

  Jobs Connect(std::vector<BoundTransfer> transfers,
               const std::vector<Offer>& offers) override {
    // For the others, this rank only lends memory.
    std::erase_if(transfers, [&](const BoundTransfer& each) {
      return each.transfer.rank != work_.rank;
    });
    if (transfers.empty()) return {};
    for (const Offer& offer : offers) {
      const auto [position, slot] = offer.buffer;
      BoundTransfer& bound =
          *std::ranges::find(transfers, position, &BoundTransfer::position);
      Block& block = *imports_.emplace_back(std::make_unique<Block>(Block{
          .place = PlacesOf(bound.transfer)[slot], .handle = offer.bytes}));
      ImportBlock(machine_, bound.transfer.device, block);
      bound.at(slot) = BufferIn(block, bound.transfer, work_.options);
    }
    return executor_.Prepare(machine_, transfers, work_.options);
  }

 private:
  const Executor& executor_;
  Machine& machine_;
  const RankWork& work_;
  std::vector<Offer> offers_;
  std::vector<std::unique_ptr<Block>> imports_;
};

}  // namespace

Refusal WhyNotMapped(const Topology& topology, const Transfer& transfer,
                     const GpuOptions& options) {
  for (const Place place : PlacesOf(transfer)) {
    if (place.rank == transfer.rank) continue;
    if (Refusal why = WhyNotThisPlace(topology, transfer, place, options))
      return why;
  }
  return std::nullopt;
}

GpuSharing SharingFor(const Topology& topology, const Transfer& transfer,
                      Place place, const GpuOptions& options) {
  if (options.sharing != GpuSharing::kAuto) return options.sharing;
  return OnOneHost(topology, transfer.rank, place.rank) ? GpuSharing::kIpc
                                                        : GpuSharing::kFabric;
}

std::optional<int> GpuAsSeenBy(const Topology& topology, int rank,
                               Place place) {
  if (place.rank == rank) return place.index;
  if (!OnOneHost(topology, rank, place.rank)) return std::nullopt;
  const std::vector<Gpu>& gpus = topology.Rank(rank).gpus;
  const std::string& uuid = topology.Rank(place.rank).gpus[place.index].uuid;
  const auto found = std::ranges::find(gpus, uuid, &Gpu::uuid);
  if (uuid.empty() || found == gpus.end()) return std::nullopt;
  return static_cast<int>(found - gpus.begin());
}

void WriteSharingNotes(const Topology& topology,
                       std::map<int, RankWork>& ranks) {
  // By host and GPU.
  std::map<std::pair<std::string, std::string>, std::set<int>> users;
  for (auto& [rank, work] : ranks) {
    const Topology& machine = topology.Rank(rank);
    for (const auto& [position, transfer] : work.transfers) {
      if (BackendOf(transfer.engine) != Backend::kGpu) continue;
      if (transfer.rank == rank) {
        users[{machine.host_name, machine.gpus[transfer.device].uuid}].insert(
            rank);
        continue;
      }
      const std::vector<Place> places = PlacesOf(transfer);
      for (int slot = 0; slot < std::ssize(places); ++slot) {
        if (places[slot].rank != rank) continue;
        work.notes[{position, slot}] = Pack(
            SharingFor(topology, transfer, places[slot], work.options.gpu));
      }
    }
  }
  // Two processes take turns on a GPU, and its events do not count a process's
  // wait for its first turn. The host's clock does.
  for (const auto& [gpu, sharers] : users) {
    if (sharers.size() < 2) continue;
    for (const int rank : sharers) ranks[rank].options.gpu.events = false;
  }
}

std::unique_ptr<Connection> OpenSharing(const Executor& executor,
                                        Machine& machine,
                                        const RankWork& work) {
  return std::make_unique<SharingConnection>(executor, machine, work);
}

}  // namespace xbench
