#include "executors/run/hung_devices.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "executors/host/comm_library.h"
#include "executors/host/machine.h"

namespace xbench {
namespace {

// The GPUs, NICs and disks of its own rank that `work` uses, named as in
// "gpu3".
std::set<std::string> DevicesOf(const Topology& machine, const RankWork& work) {
  std::set<std::string> names;
  const auto add = [&](int rank, DeviceKind kind, int index) {
    if (rank != work.rank || kind == DeviceKind::kCpu) return;
    if (kind == DeviceKind::kGpu) index = machine.PhysicalGpu(index);
    names.insert(fmt::format("{}{}", ToString(kind), index));
  };
  for (const auto& [position, transfer] : work.transfers) {
    const EngineRow& row = RowOf(transfer.engine);
    add(transfer.rank, row.kind, transfer.device);
    if (row.sub_index == SubIndex::kPeerNic) {
      add(FarRank(transfer), row.kind, transfer.sub_index);
    }
    for (const Place place : PlacesOf(transfer)) {
      add(place.rank, HolderOf(RowOf(place.kind).place), place.index);
    }
  }
  return names;
}

}  // namespace

void HungDevices::CheckUsable(const Topology& machine,
                              const RankWork& work) const {
  if (given_up_.empty()) return;
  for (const std::string& name : DevicesOf(machine, work)) {
    if (given_up_.contains(name)) {
      throw LostEarlier(fmt::format("not run: {} {}", name, kLostEarlier));
    }
  }
}

std::string HungDevices::NoteMiss(const Topology& machine, const RankWork& work,
                                  const std::string& who) {
  // The fault may be another rank's or a library's, which this one cannot tell.
  if (std::ranges::any_of(work.transfers, [](const auto& each) {
        return RanksOf(each.second).size() > 1 || UsesCommLibrary(each.second);
      })) {
    return "";
  }
  // A healthy GPU that copies to a hung one is late too, so the suspect is the
  // device that took part in the most misses. `who` only breaks a tie.
  int most = kMostMisses;
  std::vector<std::string> suspects;
  for (const std::string& name : DevicesOf(machine, work)) {
    const int misses = ++misses_[name];
    if (misses > most) suspects.clear();
    if (misses >= most) suspects.push_back(name);
    most = std::max(most, misses);
  }
  if (std::ranges::count(suspects, who) > 0) suspects = {who};
  if (suspects.size() != 1) return "";
  given_up_.insert(suspects[0]);
  return suspects[0];
}

}  // namespace xbench
