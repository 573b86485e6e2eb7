// An RDMA device as plain data.

#ifndef XBENCH_TOPOLOGY_NIC_H_
#define XBENCH_TOPOLOGY_NIC_H_

#include <optional>
#include <string>

#include "topology/pci.h"

namespace xbench {

struct Nic {
  std::string name;         // The verbs name, such as "mlx5_0".
  std::string pci_address;  // Empty for a software device.
  std::string uuid;         // The node GUID.
  std::string driver;
  std::optional<int> numa_node;  // The nearest; empty if unknown.
  PcieLink pcie;
};

}  // namespace xbench

#endif  // XBENCH_TOPOLOGY_NIC_H_
