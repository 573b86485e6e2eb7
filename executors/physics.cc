#include "executors/physics.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "executors/cluster/reach.h"
#include "executors/rdma/nic_rules.h"

namespace xbench {
namespace {

bool IsCopyEngine(Engine engine) {
  return engine == Engine::kDma || engine == Engine::kDmaBatch;
}

// Adds up the time that each shared resource is kept busy.
class Loads {
 public:
  explicit Loads(const Topology& topology) : topology_(topology) {}

  void Add(Transfer transfer) {
    if (KindOf(transfer.engine) == DeviceKind::kNic) return AddRdma(transfer);
    rank_ = transfer.rank;
    if (KindOf(transfer.engine) != DeviceKind::kGpu ||
        StagedThroughHost(topology_, transfer) || !SeeAsOwn(transfer.sources) ||
        !SeeAsOwn(transfer.destinations)) {
      known_ = false;
      return;
    }
    const auto bytes = static_cast<double>(transfer.bytes);
    const Place executor{MemoryKind::kDevice, transfer.device};
    if (IsCopyEngine(transfer.engine)) {
      for (const Place to : transfer.destinations) {
        Access(transfer.sources.front(), bytes);
        Cross(transfer.sources.front(), to, bytes);
        Access(to, bytes);
      }
      return;
    }
    for (const Place from : transfer.sources) {
      Access(from, bytes);
      Cross(from, executor, bytes);
    }
    for (const Place to : transfer.destinations) {
      Cross(executor, to, bytes);
      Access(to, bytes);
    }
  }

  // The least time in which everything added can finish.
  std::optional<double> Seconds() const {
    if (!known_ || seconds_.empty()) return std::nullopt;
    double most = 0;
    for (const auto& [resource, seconds] : seconds_) {
      most = std::max(most, seconds);
    }
    return most;
  }

 private:
  enum class Kind { kMemory, kHostLink, kFabric, kNicLink, kNicPort };
  static constexpr int kOutside = -1;  // The host, or a switch.

  const Topology& machine() const { return topology_.Rank(rank_); }

  // Returns false if a GPU is on another host, beyond a fabric of unknown rate.
  bool SeeAsOwn(std::vector<Place>& places) const {
    for (Place& place : places) {
      const std::optional<int> index = GpuAsSeenBy(topology_, rank_, place);
      if (!index) return false;
      place.index = *index;
    }
    return true;
  }

  // Ranks of one host may see the same device, under any index.
  std::string Identity(Kind kind, int index) const {
    if (index == kOutside || rank_ == kNoRank) return std::to_string(index);
    if (kind == Kind::kNicLink || kind == Kind::kNicPort) {
      return machine().nics[index].name + machine().nics[index].pci_address;
    }
    const std::string& uuid = machine().gpus[index].uuid;
    return uuid.empty() ? std::to_string(index) : uuid;
  }

  void Use(Kind kind, int from, int to, std::optional<double> rate,
           double bytes) {
    if (rate > 0) {
      seconds_[{machine().host_name, kind, Identity(kind, from),
                Identity(kind, to)}] += bytes / *rate;
    } else {
      known_ = false;
    }
  }

  void Access(Place place, double bytes) {
    if (place.OnHost()) return;
    const int gpu = machine().PhysicalGpu(place.index);
    Use(Kind::kMemory, gpu, gpu, machine().gpus[gpu].memory_rate, bytes);
  }

  void Cross(Place from, Place to, double bytes) {
    const int a = from.OnHost() ? kOutside : machine().PhysicalGpu(from.index);
    const int b = to.OnHost() ? kOutside : machine().PhysicalGpu(to.index);
    if (a == b) return;
    if (a == kOutside || b == kOutside) {
      Use(Kind::kHostLink, a, b, machine().gpus[std::max(a, b)].host_rate,
          bytes);
      return;
    }
    const GpuLink& link = *machine().FindLink(a, b);
    if (link.switched) {
      Use(Kind::kFabric, a, kOutside, link.rate, bytes);
      Use(Kind::kFabric, kOutside, b, link.rate, bytes);
    } else if (link.kind == LinkKind::kPcie && link.rate) {
      Use(Kind::kHostLink, a, kOutside, machine().gpus[a].pcie.rate, bytes);
      Use(Kind::kHostLink, kOutside, b, machine().gpus[b].pcie.rate, bytes);
    } else {
      Use(Kind::kFabric, a, b, link.rate, bytes);
    }
  }

  void AddRdma(const Transfer& transfer) {
    const auto bytes = static_cast<double>(transfer.bytes);
    const Place host;
    const Place source = transfer.sources.front();
    const Place destination = transfer.destinations.front();
    const int from = SourceNic(transfer);
    const int to = DestinationNic(transfer);
    const Nic& sender = topology_.Rank(source.rank).nics.at(from);
    const Nic& receiver = topology_.Rank(destination.rank).nics.at(to);
    // Otherwise it turns round inside the NIC.
    const bool on_wire =
        source.rank == destination.rank
            ? from != to
            : !OnOneHost(topology_, source.rank, destination.rank) ||
                  sender.name != receiver.name;

    rank_ = source.rank;
    Access(source, bytes);
    Cross(source, host, bytes);
    Use(Kind::kNicLink, kOutside, CardOf(from), sender.pcie.rate, bytes);
    if (on_wire) Use(Kind::kNicPort, from, kOutside, PortRate(sender), bytes);

    rank_ = destination.rank;
    if (on_wire) Use(Kind::kNicPort, kOutside, to, PortRate(receiver), bytes);
    Use(Kind::kNicLink, CardOf(to), kOutside, receiver.pcie.rate, bytes);
    Cross(host, destination, bytes);
    Access(destination, bytes);
  }

  static std::optional<double> PortRate(const Nic& nic) {
    return nic.Port() != nullptr ? nic.Port()->rate : std::nullopt;
  }

  // The first NIC on the same PCIe link: a card has a function for each port.
  int CardOf(int nic) const {
    const auto slot = [](const Nic& each) {
      return each.pci_address.substr(0, each.pci_address.find('.'));
    };
    const std::vector<Nic>& nics = machine().nics;
    return static_cast<int>(std::ranges::find(nics, slot(nics[nic]), slot) -
                            nics.begin());
  }

  const Topology& topology_;
  int rank_ = kNoRank;  // Whose resources are being loaded.
  std::map<std::tuple<std::string, Kind, std::string, std::string>, double>
      seconds_;
  bool known_ = true;
};

}  // namespace

std::optional<double> Ceiling(const Topology& topology,
                              const std::vector<Transfer>& transfers) {
  Loads loads(topology);
  for (const Transfer& transfer : transfers) {
    if (!IsLatency(transfer)) loads.Add(transfer);
  }
  const std::optional<double> seconds = loads.Seconds();
  if (!seconds) return std::nullopt;
  return static_cast<double>(PayloadBytes(transfers)) / *seconds;
}

uint64_t CacheBytes(const Topology& topology, const Transfer& transfer) {
  const DeviceKind kind = KindOf(transfer.engine);
  const Topology& machine = topology.Rank(transfer.rank);
  const NumaNode* node = machine.FindNode(transfer.device);
  const Gpu* gpu = machine.FindGpu(transfer.device);
  if (kind == DeviceKind::kCpu && node != nullptr) return node->cache_bytes;
  if (kind == DeviceKind::kGpu && gpu != nullptr) return gpu->cache_bytes;
  return 0;
}

bool FitsInCache(const Topology& topology,
                 const std::vector<Transfer>& transfers) {
  // One buffer of each transfer counts: the others may bypass the cache.
  std::map<std::tuple<int, DeviceKind, int>, uint64_t> bytes;
  const auto device = [&](const Transfer& transfer) {
    const DeviceKind kind = KindOf(transfer.engine);
    return std::tuple(
        transfer.rank, kind,
        kind == DeviceKind::kGpu
            ? topology.Rank(transfer.rank).PhysicalGpu(transfer.device)
            : transfer.device);
  };
  for (const Transfer& each : transfers) bytes[device(each)] += each.bytes;
  return std::ranges::any_of(transfers, [&](const Transfer& each) {
    const bool sized = PayloadBytes(each) > 0 || IsChase(each.engine);
    return sized && bytes[device(each)] <= CacheBytes(topology, each);
  });
}

uint64_t DefaultBytes(const Topology& topology, const Transfer& transfer) {
  constexpr uint64_t kCacheMultiple = 4;
  constexpr uint64_t kLargest = uint64_t{1} << 36;
  uint64_t bytes = std::ranges::any_of(PlacesOf(transfer), &Place::OnHost)
                       ? uint64_t{256} << 20
                       : uint64_t{1} << 30;
  while (bytes / kCacheMultiple < CacheBytes(topology, transfer) &&
         bytes < kLargest) {
    bytes *= 2;
  }
  return bytes;
}

bool StagedThroughHost(const Topology& topology, const Transfer& transfer) {
  if (!IsCopyEngine(transfer.engine)) return false;
  const Place from = transfer.sources.front();
  return std::ranges::any_of(transfer.destinations, [&](Place to) {
    if (from.OnHost() || to.OnHost() || from.index == to.index) return false;
    if (from.rank != to.rank) return false;  // Mapped, or else refused.
    const int other = transfer.device == from.index ? to.index : from.index;
    return !topology.Rank(transfer.rank)
                .FindLink(transfer.device, other)
                ->peer_access;
  });
}

}  // namespace xbench
