#include "executors/shmem/devices.h"

#include <fmt/core.h>

#include <algorithm>

#include "executors/host/comm_library.h"

namespace xbench {
namespace {

CommLibrary UnaskedLibrary() {
  return {.name = std::string(kNvshmem),
          .variables = VariablesInForce({"NVSHMEM_", "UCX_IB_"})};
}

}  // namespace

void ShmemDevices::Discover(bool survey, Topology& topology) {
  if (std::ranges::count(topology.gpus, Vendor::kNvidia, &Gpu::vendor) == 0)
    return;
  CommLibrary& entry = topology.libraries.emplace_back(UnaskedLibrary());
  if (!survey) return;
  try {
    entry = library();
  } catch (const Error& error) {
    entry.missing = error.what();
    topology.omissions.push_back({"shmem (NVSHMEM)", entry.missing});
  }
}

const CommLibrary& ShmemDevices::library() {
  // Within the least time that the start of a run is allowed.
  constexpr double kSecondsToLoad = 20;
  if (!library_) {
    const PeAnswer answer =
        PeProcess("its module", {}).Ask({}, DeadlineAfter(kSecondsToLoad));
    library_ = UnaskedLibrary();
    library_->version = VersionText(answer.version);
    library_->forces_grh = answer.forces_grh;
  }
  return *library_;
}

PePair& ShmemDevices::Claim(const std::string& key, int64_t serial) {
  if (const auto why = given_up_.find(key); why != given_up_.end()) {
    throw LostEarlier(
        fmt::format("not run: this pair {}: {}", kLostEarlier, why->second));
  }
  PePair& pair = pairs_[key];
  if (!pair.started || pair.serial != serial - 1) pair = {};
  pair.serial = serial;
  return pair;
}

void ShmemDevices::NoteFailure(const std::string& key, const std::string& why,
                               bool final) {
  if (++failures_[key] > 1 || final) given_up_[key] = why;
}

void ShmemDevices::CloseUnclaimed(int64_t serial) {
  std::erase_if(pairs_,
                [&](const auto& each) { return each.second.serial != serial; });
}

}  // namespace xbench
