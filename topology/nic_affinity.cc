#include "topology/nic_affinity.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "topology/nic_selection.h"

namespace xbench {
namespace {

// Where a GPU or a NUMA node is.
struct Site {
  std::vector<std::string> bridges;
  std::optional<int> node;
};

// Smaller is nearer.
std::pair<int64_t, int> Distance(const Site& site, const Nic& nic) {
  // A bridge's name holds its PCI domain, so equal bus numbers do not mislead.
  const int64_t shared =
      std::ranges::mismatch(site.bridges, nic.pcie.bridges).in1 -
      site.bridges.begin();
  enum Numa { kSameNode, kSameSocket, kUnknown, kOtherSocket };
  Numa numa = kOtherSocket;
  if (site.node && site.node == nic.numa_node) {
    numa = kSameNode;
  } else if (site.node && std::ranges::count(nic.socket_nodes, *site.node)) {
    numa = kSameSocket;
  } else if (!site.node || (!nic.numa_node && nic.socket_nodes.empty())) {
    numa = kUnknown;
  }
  return {-shared, numa};
}

// The nearest of `nics`, all of them if there is a tie.
std::vector<int> Closest(const Topology& topology, const Site& site,
                         std::vector<int> nics) {
  const auto distance = [&](int nic) {
    return Distance(site, topology.nics[nic]);
  };
  const auto least = distance(std::ranges::min(nics, {}, distance));
  std::erase_if(nics, [&](int nic) { return distance(nic) != least; });
  return nics;
}

// The list of sites[wanted]. It depends on the others' lists, so all are dealt
// together, one place at a time.
std::vector<int> Deal(const Topology& topology, const std::vector<Site>& sites,
                      size_t wanted) {
  std::vector<std::vector<int>> left(sites.size(), UsableNics(topology));
  std::vector<int> last(sites.size());
  std::vector<int> list;
  while (!left[wanted].empty()) {
    std::vector<std::vector<int>> ties(sites.size());
    for (size_t site = 0; site < sites.size(); ++site) {
      ties[site] = Closest(topology, sites[site], left[site]);
    }
    // Those with the least choice go first, and the others fill the gaps.
    std::vector<size_t> order(sites.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t site) {
      return std::pair(ties[site].size(), site);
    });
    std::map<int, int> users;
    for (const size_t site : order) {
      // Counting on from the site's last pick keeps later places even too.
      const int pick = std::ranges::min(ties[site], {}, [&](int nic) {
        return std::tuple(users[nic], nic < last[site], nic);
      });
      last[site] = pick;
      ++users[pick];
      std::erase(left[site], pick);
      if (site == wanted) list.push_back(pick);
    }
  }
  return list;
}

}  // namespace

std::vector<int> NearestNics(const Topology& topology, int gpu) {
  if (topology.FindGpu(gpu) == nullptr) return {};
  std::vector<Site> sites;
  sites.reserve(topology.gpus.size());
  for (const Gpu& each : topology.gpus) {
    sites.push_back({each.pcie.bridges, each.numa_node});
  }
  return Deal(topology, sites, gpu);
}

std::vector<int> NearestNicsOfNode(const Topology& topology, int node) {
  const NumaNode* found = topology.FindNode(node);
  if (found == nullptr) return {};
  std::vector<Site> sites;
  sites.reserve(topology.nodes.size());
  for (const NumaNode& each : topology.nodes) sites.push_back({{}, each.id});
  return Deal(topology, sites, found - topology.nodes.data());
}

int NearestHostMemory(const Topology& topology, int nic) {
  const Nic& device = topology.nics.at(nic);
  std::vector<int> near = device.socket_nodes;
  if (device.numa_node) near.insert(near.begin(), *device.numa_node);
  for (const int id : near) {
    if (topology.HostMemoryNode(id) == id) return id;
  }
  return topology.HostMemoryNode(std::nullopt);
}

}  // namespace xbench
