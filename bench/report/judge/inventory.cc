#include "bench/report/judge/inventory.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "bench/report/text.h"
#include "executors/collective.h"

namespace xbench::report {
namespace {

using Device = RunContext::Device;

// The rate of a PCIe lane of generation 1, which doubles with each further one,
// rounded up. Only something other than PCIe can be faster.
constexpr double kFirstLaneRate = 0.3e9;

size_t CountRole(const std::vector<Endpoint>& endpoints, Role role) {
  return std::ranges::count(endpoints, role, &Endpoint::role);
}

Operation OneWayOperation(const std::vector<Endpoint>& endpoints) {
  const size_t sources = CountRole(endpoints, Role::kSource);
  if (sources != 1) return sources == 0 ? Operation::kWrite : Operation::kSum;
  return CountRole(endpoints, Role::kDestination) == 0 ? Operation::kRead
                                                       : Operation::kCopy;
}

Mover MoverOn(DeviceKind kind, bool copy_engine) {
  if (kind == DeviceKind::kGpu) {
    return copy_engine ? Mover::kDma : Mover::kKernel;
  }
  return kind == DeviceKind::kCpu ? Mover::kCpu : Mover::kNic;
}

Mover MoverOf(const Transfer& transfer) {
  return MoverOn(KindOf(transfer.engine), RowOf(transfer.engine).copy_engine);
}

// A result without a label has only its axes to go by.
Mover MoverOf(const Result& result) {
  if (!result.transfers.empty()) return MoverOf(result.transfers.front());
  const Axes& axes = result.axes;
  const Endpoint* by = axes.Find(Role::kExecutor);
  return MoverOn(by == nullptr ? DeviceKind::kGpu : by->device.kind,
                 axes.family == "DMA" || axes.operation.starts_with("dma") ||
                     axes.operation == "staged_copy");
}

bool IsTwoWay(const Result& result) {
  if (result.transfers.empty()) {
    return result.axes.family.ends_with("bidir") ||
           result.axes.operation.ends_with("bidir");
  }
  return result.transfers.size() > 1 &&
         result.transfers.front().pace == Pace::kOverlapped;
}

std::vector<DeviceId> OfKind(std::vector<DeviceId> devices, DeviceKind kind) {
  std::erase_if(devices, [&](DeviceId id) { return id.kind != kind; });
  return devices;
}

// How many PCIe links, from the root down, lead to both devices.
size_t SharedHops(const Device& a, const Device& b) {
  if (!HasTree(a) || !HasTree(b)) return 0;
  constexpr auto kPort = &RunContext::PcieHop::port;
  return std::ranges::mismatch(a.link.hops, b.link.hops, {}, kPort, kPort).in1 -
         a.link.hops.begin();
}

// The best that the slots above a device allow, in lanes of generation 1.
int DesignedLanes(const Device& device) {
  int least = 0;
  if (!HasTree(device)) return least;
  for (const RunContext::PcieHop& hop : device.link.hops) {
    if (hop.max_generation == 0 || hop.max_width == 0) continue;
    const int lanes = std::min(hop.max_width, 64)
                      << std::min(hop.max_generation - 1, 16);
    least = least == 0 ? lanes : std::min(least, lanes);
  }
  return least;
}

// No file lists the link between GPUs that no one process sees, but some boards
// join every pair. A bridge between cards has as many links, and joins only a
// few.
const RunContext::GpuLink* LinkOfBoard(const Device& a, const Device& b) {
  constexpr int kLeastBoardNvlinks = 8;  // Older boards have a partial mesh.
  constexpr int kXgmiMeshLinks = 7;
  static const RunContext::GpuLink nvlink{"nvlink", 1, true, /*switched=*/true};
  static const RunContext::GpuLink xgmi{"xgmi", 1, true, /*switched=*/false};
  if (a.name != b.name || a.pci_address == b.pci_address) return nullptr;
  const auto is = [&](const char* pattern) {
    return fnmatch(pattern, a.name.c_str(), FNM_CASEFOLD) == 0;
  };
  const int links = std::min(a.expected_links, b.expected_links);
  if (is("*Instinct*")) {
    return links >= kXgmiMeshLinks && !is("*MI2*") ? &xgmi : nullptr;
  }
  return links >= kLeastBoardNvlinks && is("*NVIDIA*") && !is("*PCIe*") &&
                 !is("*NVL*")
             ? &nvlink
             : nullptr;
}

}  // namespace

Inventory::Inventory(const RunContext& context) : context_(&context) {
  for (const auto& [name, device] : context.devices) {
    const std::optional<DeviceId> id = ParseDeviceId(name);
    if (!id || id->IsAll()) continue;
    devices_[*id] = &device;
    if (id->kind == DeviceKind::kCpu) nodes_[id->rank].push_back(*id);
  }
}

const Device& Inventory::Describe(DeviceId id) const {
  static const Device unlisted;
  const auto found = devices_.find(id);
  return found == devices_.end() ? unlisted : *found->second;
}

std::vector<DeviceId> Inventory::AllOf(int rank, DeviceKind kind) const {
  std::vector<DeviceId> all;
  for (auto at = devices_.lower_bound({rank, kind, 0});
       at != devices_.end() && at->first.rank == rank && at->first.kind == kind;
       ++at) {
    all.push_back(at->first);
  }
  return all;
}

std::optional<DeviceId> Inventory::NodeOf(DeviceId id) const {
  if (id.kind == DeviceKind::kCpu) return id;
  if (const std::optional<int> node = Describe(id).numa_node) {
    return DeviceId{id.rank, DeviceKind::kCpu, *node};
  }
  const auto nodes = nodes_.find(id.rank);
  if (nodes == nodes_.end() || nodes->second.size() > 1) return std::nullopt;
  return nodes->second.front();
}

std::string Inventory::HostOf(DeviceId id) const {
  const auto found = context_->rank_hosts.find(id.rank);
  return found == context_->rank_hosts.end() ? "" : found->second;
}

DeviceId Inventory::AsSeenBy(int rank, DeviceId gpu) const {
  if (gpu.rank == rank || gpu.kind != DeviceKind::kGpu ||
      HostOf(gpu) != HostOf({.rank = rank})) {
    return gpu;
  }
  const std::string& uuid = Describe(gpu).uuid;
  for (const DeviceId own : AllOf(rank, DeviceKind::kGpu)) {
    if (!uuid.empty() && Describe(own).uuid == uuid) return own;
  }
  return gpu;
}

Path Inventory::PathOf(const Result& result) const {
  const std::vector<Endpoint>& named = result.axes.endpoints;
  const bool all =
      std::ranges::any_of(named, &DeviceId::IsAll, &Endpoint::device);
  const bool two_way = IsTwoWay(result);
  const std::vector<Endpoint> endpoints =
      named.empty() && !result.transfers.empty()
          ? EndpointsOf(result.transfers.front())
          : named;
  Path path;
  path.mover = MoverOf(result);
  if (all || result.transfers.size() > 2) {
    path.operation =
        two_way ? Operation::kAllAtOnceTwoWay : Operation::kAllAtOnce;
  } else {
    path.operation = two_way ? Operation::kTwoWay : OneWayOperation(endpoints);
  }
  if (CollectiveOf(result.transfers)) path.operation = Operation::kCollective;
  path = Trace(endpoints, result.transfers, std::move(path));
  path.aliased |= result.Passed() && result.AllMarks().Has(Mark::kSharedGpu);

  // A scatter goes at the pace of the host that submits it, and a load takes
  // another share of the path in every run.
  const bool wanders =
      std::ranges::any_of(result.transfers, [](const Transfer& each) {
        return each.piece_bytes > 0 || IsBackground(each);
      });
  if (wanders) {
    path.uses_host = true;
    path.wiring_known = false;
  }

  // Files from before host_link was recorded show it by the ceiling.
  if (path.link == Link::kHostPcie && path.owners.size() == 1 && !wanders) {
    const RunContext::PcieLink& pcie = Describe(path.owners.front()).link;
    const double most = std::ldexp(kFirstLaneRate * pcie.max_width,
                                   pcie.max_generation - (two_way ? 0 : 1));
    if (pcie.max_generation > 0 && most > 0 && result.ceiling > most) {
      path.link = Link::kHostDirect;
    }
  }
  // NVSHMEM went through NICs of its own choice, and not over the GPUs' link.
  if (!result.transport.empty() && result.transport != "peer") {
    path.link = Link::kUnknown;
    path.wiring_known = false;
  }
  if (result.Passed() && result.AllMarks().Has(Mark::kStagedThroughHost)) {
    path.link = Link::kStaged;
    path.uses_host = true;
  }
  return path;
}

Path Inventory::PathOf(const Transfer& transfer) const {
  const std::vector<Endpoint> endpoints = EndpointsOf(transfer);
  Path path;
  path.operation = OneWayOperation(endpoints);
  path.mover = MoverOf(transfer);
  return Trace(endpoints, {transfer}, std::move(path));
}

Path Inventory::Trace(const std::vector<Endpoint>& endpoints,
                      const std::vector<Transfer>& transfers, Path path) const {
  std::vector<DeviceId>& devices = path.devices;
  for (size_t i = 0; i < endpoints.size(); ++i) {
    const DeviceId id = endpoints[i].device;
    const std::vector<DeviceId> each =
        id.IsAll() ? AllOf(id.rank, id.kind) : std::vector{id};
    devices.insert(devices.end(), each.begin(), each.end());
    path.crossing += "|" + Model(endpoints[i]);
    for (size_t j = 0; j < i; ++j) {
      path.crossing += "|" + Relation(endpoints[j].device, id);
    }
  }
  for (const Transfer& transfer : transfers) {
    path.uses_host |= transfer.pace == Pace::kRoundTrip;
    for (const Endpoint& end : EndpointsOf(transfer)) {
      devices.push_back(end.device);
    }
  }
  std::ranges::sort(devices);
  devices.erase(std::unique(devices.begin(), devices.end()), devices.end());
  path.aliased = std::ranges::any_of(
      devices, [&](DeviceId id) { return !Describe(id).alias_of.empty(); });
  // Another suite's name may list devices without saying what they do.
  if (CountRole(endpoints, Role::kOther) == endpoints.size()) {
    path.owners = devices;
    return path;
  }

  // Any further kind of device is slower than the links that lead to it.
  std::ranges::copy_if(devices, std::back_inserter(path.owners),
                       [](DeviceId id) { return id.kind > DeviceKind::kNic; });
  if (!path.owners.empty()) {
    path.link = Link::kDevice;
    path.uses_host = true;
    path.wiring_known = false;
    return path;
  }

  const std::vector<DeviceId> nodes = OfKind(devices, DeviceKind::kCpu);
  const std::vector<DeviceId> gpus = OfKind(devices, DeviceKind::kGpu);
  const std::vector<DeviceId> nics = OfKind(devices, DeviceKind::kNic);
  path.owners = !nics.empty() ? nics : !gpus.empty() ? gpus : nodes;
  path.uses_host |= !nodes.empty() || !nics.empty();
  if (!nics.empty()) {
    path.link = Link::kNetwork;
  } else if (gpus.empty()) {
    if (nodes.empty()) return path;
    path.link = nodes.size() == 1 ? Link::kHostMemory : Link::kBetweenNodes;
    path.wiring_known = nodes.size() == 1;
  } else if (!nodes.empty()) {
    const DeviceId gpu = gpus.front();
    TraceHostLink(
        gpu,
        path.AllAtOnce() ? NodeOf(gpu).value_or(nodes.front()) : nodes.front(),
        path);
    const auto source =
        std::ranges::find(endpoints, Role::kSource, &Endpoint::role);
    const bool from_host = source == endpoints.end()
                               ? path.mover == Mover::kCpu
                               : source->device.kind == DeviceKind::kCpu;
    if (!path.TwoWay()) {
      path.direction = from_host ? Direction::kToGpu : Direction::kToHost;
    }
  } else if (gpus.size() > 1) {
    TracePeers(gpus.front(), AsSeenBy(gpus.front().rank, gpus.back()), path);
  } else {
    // The host waits for a round trip, so its link is what that measures.
    path.link = path.uses_host ? Link::kHostUnplaced : Link::kGpuMemory;
  }
  return path;
}

void Inventory::TraceHostLink(DeviceId gpu, DeviceId node, Path& path) const {
  const std::string& kind = Describe(gpu).host_link;
  switch (DistanceBetween(gpu, node)) {
    case Distance::kUnknown:
      path.link = Link::kHostUnplaced;
      break;
    case Distance::kNode:
    case Distance::kSocket:
      path.link =
          kind.empty() || kind == "pcie" ? Link::kHostPcie : Link::kHostDirect;
      break;
    case Distance::kFar:
      path.link = Link::kHostFar;
      path.wiring_known = false;
  }
}

void Inventory::TracePeers(DeviceId a, DeviceId b, Path& path) const {
  const RunContext::GpuLink* link = FindLink(a, b);
  const std::string kind = link == nullptr ? "" : link->kind;
  if (kind == "same_device") {
    path.link = Link::kGpuMemory;
  } else if (kind == "nvlink" || kind == "xgmi") {
    path.link = kind == "nvlink" ? Link::kNvlink : Link::kXgmi;
  } else if (kind != "pcie") {
    path.wiring_known = false;
  } else {
    const Distance distance = DistanceBetween(a, b);
    if (!link->peer_access) {
      path.link = Link::kStaged;
    } else if (SharedHops(Describe(a), Describe(b)) > 0 && !path.AllAtOnce()) {
      path.link = Link::kPeerSwitch;
    } else if (distance == Distance::kNode || distance == Distance::kSocket) {
      path.link = Link::kPeerPcie;
    } else {
      path.link = Link::kPeerFar;
    }
    path.uses_host = path.link != Link::kPeerSwitch;
    // No file tells how a CPU joins its root complexes.
    path.wiring_known = path.link == Link::kPeerSwitch;
  }
}

Inventory::Distance Inventory::DistanceBetween(DeviceId a, DeviceId b) const {
  const std::optional<DeviceId> node_a = NodeOf(a);
  const std::optional<DeviceId> node_b = NodeOf(b);
  if (!node_a || !node_b) return Distance::kUnknown;
  if (node_a == node_b) return Distance::kNode;
  const std::optional<int> socket = Describe(*node_a).socket;
  return a.rank == b.rank && socket && socket == Describe(*node_b).socket
             ? Distance::kSocket
             : Distance::kFar;
}

const RunContext::GpuLink* Inventory::FindLink(DeviceId a, DeviceId b) const {
  if (a.kind != DeviceKind::kGpu || b.kind != a.kind) return nullptr;
  b = AsSeenBy(a.rank, b);
  if (a.rank != b.rank) {
    return HostOf(a) == HostOf(b) ? LinkOfBoard(Describe(a), Describe(b))
                                  : nullptr;
  }
  const auto found = context_->links.find({ToString(a), ToString(b)});
  return found == context_->links.end() ? nullptr : &found->second;
}

std::string Inventory::Model(const Endpoint& endpoint) const {
  const Device& device = Describe(endpoint.device);
  // A NIC's name only numbers it, so what its links can do stands for its
  // model.
  if (endpoint.device.kind == DeviceKind::kNic) {
    return fmt::format("{}x{} {} {} {}", device.link.max_generation,
                       device.link.max_width, DesignedLanes(device),
                       device.link_layer, device.port_rate.value_or(0));
  }
  // Memory with no CPUs is another technology; more CPUs copy faster.
  const int cpus = device.cpus.value_or(-1);
  return fmt::format(
      "{} {} {} {}", device.name,
      endpoint.role == Role::kExecutor ? cpus : std::min(cpus, 1),
      DesignedLanes(device), device.partitions);
}

std::string Inventory::Relation(DeviceId a, DeviceId b) const {
  if (a == b) return "same";
  if (a.IsAll() || b.IsAll()) return "all";
  if (a.kind == DeviceKind::kGpu) b = AsSeenBy(a.rank, b);
  if (a == b) return "shared";
  if (a.rank != b.rank) return "remote";
  std::string relation;
  if (const RunContext::GpuLink* link = FindLink(a, b)) {
    relation =
        fmt::format("{} {} {} ", link->kind, link->hops, link->peer_access);
    if (link->kind != "pcie") return relation;
  }
  const Device& first = Describe(a);
  const Device& second = Describe(b);
  if (!first.connector.empty() && first.connector == second.connector) {
    return "one port";  // The data may turn round inside the card.
  }
  if (HasTree(first) && HasTree(second)) {
    const size_t shared = SharedHops(first, second);
    relation += fmt::format(
        "{} {} {} ", shared > 0,
        first.link.hops.size() + second.link.hops.size() - 2 * shared,
        first.link.root_complex == second.link.root_complex);
  }
  return relation + std::to_string(static_cast<int>(DistanceBetween(a, b)));
}

std::vector<Endpoint> EndpointsOf(const Transfer& transfer) {
  std::vector<Endpoint> endpoints;
  endpoints.reserve(transfer.sources.size() + transfer.destinations.size() + 2);
  for (const Place place : transfer.sources) {
    endpoints.push_back(EndpointAt(Role::kSource, place));
  }
  for (const Place place : transfer.destinations) {
    endpoints.push_back(EndpointAt(Role::kDestination, place));
  }
  endpoints.push_back(
      {Role::kExecutor, ExecutingDevice(transfer), std::nullopt});
  if (KindOf(transfer.engine) == DeviceKind::kNic && transfer.sub_index >= 0 &&
      !transfer.sources.empty() && !transfer.destinations.empty()) {
    endpoints.push_back(
        {Role::kPeer,
         {FarRank(transfer), DeviceKind::kNic, transfer.sub_index},
         std::nullopt});
  }
  return endpoints;
}

bool HasTree(const Device& device) {
  return !device.link.hops.empty() && !device.link.emulated;
}

std::string DescribeLinkFault(const Device& device) {
  // A GPU that reaches the host some other way may leave PCIe idle.
  if (!device.host_link.empty() && device.host_link != "pcie") return "";
  const RunContext::PcieLink& link = device.link;
  std::vector<std::string> faults;
  if (link.width > 0 && link.width < link.max_width) {
    faults.push_back(fmt::format("x{} of x{}", link.width, link.max_width));
  }
  if (link.generation > 0 && link.generation < link.max_generation) {
    faults.push_back(fmt::format("generation {} of {}", link.generation,
                                 link.max_generation));
  }
  return Join(faults, " and ");
}

}  // namespace xbench::report
