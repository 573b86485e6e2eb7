#include "bench/report/judge/path.h"

#include <array>
#include <cstddef>

namespace xbench::report {

std::string_view ToString(Resource resource) {
  constexpr std::array<std::string_view, 11> kNames = {
      "",
      "GPU memory",
      "host link",
      "NVLink",
      "xGMI",
      "PCIe peer path",
      "host memory",
      "link between NUMA nodes",
      "network link",
      "I/O",
      "collective"};
  return kNames.at(static_cast<size_t>(resource));
}

const std::vector<std::string>& LinkNames() {
  static const std::vector<std::string> names = {
      "unknown",     "gpu_memory",    "host_pcie", "host_direct",
      "host_far",    "host_unplaced", "nvlink",    "xgmi",
      "peer_switch", "peer_pcie",     "peer_far",  "staged",
      "host_memory", "between_nodes", "network",   "device"};
  return names;
}

const std::vector<std::string>& OperationNames() {
  static const std::vector<std::string> names = {"copy",
                                                 "read",
                                                 "write",
                                                 "sum",
                                                 "two_way",
                                                 "all_at_once",
                                                 "all_at_once_two_way",
                                                 "collective"};
  return names;
}

const std::vector<std::string>& MoverNames() {
  static const std::vector<std::string> names = {"gfx", "dma", "cpu", "nic"};
  return names;
}

const std::vector<std::string>& DirectionNames() {
  static const std::vector<std::string> names = {"none", "to_gpu", "to_host"};
  return names;
}

const std::string& ToString(Link link) {
  return LinkNames().at(static_cast<size_t>(link));
}

Resource Path::resource() const {
  if (operation == Operation::kCollective) return Resource::kCollective;
  switch (link) {
    case Link::kUnknown:
      break;
    case Link::kGpuMemory:
      return Resource::kGpuMemory;
    case Link::kHostPcie:
    case Link::kHostDirect:
    case Link::kHostFar:
    case Link::kHostUnplaced:
      return Resource::kHostLink;
    case Link::kNvlink:
      return Resource::kNvlink;
    case Link::kXgmi:
      return Resource::kXgmi;
    case Link::kPeerSwitch:
    case Link::kPeerPcie:
    case Link::kPeerFar:
    case Link::kStaged:
      return Resource::kPeerPcie;
    case Link::kHostMemory:
      return Resource::kHostMemory;
    case Link::kBetweenNodes:
      return Resource::kNodeLink;
    case Link::kNetwork:
      return Resource::kNetwork;
    case Link::kDevice:
      return Resource::kDevice;
  }
  return Resource::kUnknown;
}

}  // namespace xbench::report
