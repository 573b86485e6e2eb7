#include "executors/telemetry/path_parts.h"

#include <fmt/core.h>

namespace xbench {
namespace {

using enum DevicePart;

void AddNic(const Topology& machine, int index, std::set<PathPart>& parts) {
  if (index < 0 || index >= std::ssize(machine.nics)) return;
  parts.insert(
      {{DeviceKind::kNic, index, kPcie}, {DeviceKind::kNic, index, kPort}});
}

void AddGpu(const Topology& machine, int rank, int index,
            const Transfer& transfer, std::set<PathPart>& parts) {
  if (machine.FindGpu(index) == nullptr) return;
  const int card = machine.CardOf(index);
  const auto add = [&](DevicePart part) {
    parts.insert({DeviceKind::kGpu, card, part});
  };
  for (const DevicePart part : {kMemory, kChip, kSharing}) add(part);
  const auto reach_host = [&] {
    add(machine.gpus[card].host_link == LinkKind::kPcie ? kPcie : kGpuLink);
  };
  const auto reach_gpu = [&](int other_rank, int other) {
    if (other_rank == rank && machine.FindGpu(other) != nullptr) {
      if (machine.CardOf(other) == card) return;
      const LinkKind kind = machine.FindLink(index, other)->kind;
      if (kind != LinkKind::kPcie) add(kGpuLink);
      if (kind == LinkKind::kPcie || kind == LinkKind::kUnknown) add(kPcie);
    } else {
      // Only rank 0 knows what joins the GPUs of two ranks.
      add(kGpuLink);
      add(kPcie);
    }
  };
  if (KindOf(transfer.engine) == DeviceKind::kGpu) {
    reach_gpu(transfer.rank, transfer.device);
    if (RowOf(transfer.engine).backend == Backend::kCollectives ||
        RowOf(transfer.engine).backend == Backend::kShmem) {
      add(kGpuLink);  // The path is the library's choice.
      add(kPcie);
    }
  } else {
    reach_host();
    add(kPcie);
  }
  for (const Place place : PlacesOf(transfer)) {
    if (place.OnGpu()) {
      reach_gpu(place.rank, place.index);
    } else {
      reach_host();
    }
  }
}

}  // namespace

std::string PathPart::Device(int rank) const {
  return fmt::format("{}{}{}", RankPrefix(rank), ToString(kind), index);
}

std::set<PathPart> PartsOnPath(const Topology& machine, int rank,
                               const std::vector<Transfer>& transfers) {
  std::set<PathPart> parts;
  for (const Transfer& transfer : transfers) {
    const DeviceKind kind = KindOf(transfer.engine);
    for (const Place place : PlacesOf(transfer)) {
      if (place.OnGpu() && place.rank == rank) {
        AddGpu(machine, rank, place.index, transfer, parts);
      }
    }
    if (kind == DeviceKind::kGpu && transfer.rank == rank) {
      AddGpu(machine, rank, transfer.device, transfer, parts);
    }
    if (kind != DeviceKind::kNic) continue;
    if (transfer.rank == rank) AddNic(machine, transfer.device, parts);
    if (FarRank(transfer) == rank) AddNic(machine, transfer.sub_index, parts);
  }
  return parts;
}

std::set<PathPart> AllParts(const Topology& machine) {
  std::set<PathPart> parts;
  for (int index = 0; index < std::ssize(machine.gpus); ++index) {
    for (const DevicePart part : {kPcie, kGpuLink, kMemory, kChip, kSharing}) {
      parts.insert({DeviceKind::kGpu, machine.CardOf(index), part});
    }
  }
  for (int index = 0; index < std::ssize(machine.nics); ++index) {
    AddNic(machine, index, parts);
  }
  return parts;
}

}  // namespace xbench
