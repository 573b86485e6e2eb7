// An RDMA device as plain data.

#ifndef XBENCH_TOPOLOGY_NIC_H_
#define XBENCH_TOPOLOGY_NIC_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topology/pci.h"

namespace xbench {

enum class Vendor;
enum class LinkLayer { kInfiniBand, kEthernet };

using GidBytes = std::array<uint8_t, 16>;

// An entry of a port's table of global addresses.
struct Gid {
  int index = 0;
  GidBytes bytes{};
  bool roce_v2 = false;

  bool operator==(const Gid&) const = default;
};

struct NicPort {
  int number = 1;
  std::string state = "active";  // Or "down", "initializing", "armed".
  LinkLayer link_layer = LinkLayer::kInfiniBand;
  // Bytes per second one way, after line coding and before packet overhead.
  std::optional<double> rate;
  int mtu = 0;  // The active one, in bytes.
  int lid = 0;  // InfiniBand's local address.
  bool grh_required = false;
  uint64_t max_message_bytes = 0;
  std::vector<Gid> gids;  // Without the empty entries.

  bool Active() const { return state == "active"; }
};

// The outcome of registering some memory of one vendor's GPUs with a NIC.
struct GpuDirect {
  Vendor vendor{};
  bool works = false;
  std::string detail;  // The method that worked, or why each failed.
};

struct Nic {
  std::string name;         // The verbs name, such as "mlx5_0".
  std::string pci_address;  // Empty for a software device.
  std::string uuid;         // The node GUID.
  std::string driver;
  std::optional<int> numa_node;   // The nearest; empty if unknown.
  std::vector<int> socket_nodes;  // All nodes of the nearest socket.
  PcieLink pcie;

  // Why the device cannot be opened or used at all; empty if it can.
  std::string fault;
  // Empty if the device was never asked, as in a plain hwloc file. It is then
  // assumed to be active, and to reach every other.
  std::vector<NicPort> ports;
  int max_queue_pairs = 0;  // 0 if unknown.
  std::vector<GpuDirect> gpu_direct;

  // The user's choice; see NicSelection.
  int chosen_port = 0;
  int chosen_gid = -1;

  // The port in use; null if there is no such port, or none is known.
  const NicPort* Port() const;
  // The cause and the remedy; empty if the NIC can carry transfers.
  std::string WhyUnusable() const;
  bool Usable() const { return WhyUnusable().empty(); }
};

// The settings that decide which NICs there are, and how they are addressed.
struct NicSelection {
  std::string filter;  // Matches whole verbs names; empty keeps all.
  int port = 0;        // 0 is each device's first active port.
  int gid_index = -1;  // -1 is the best that both ends have.

  bool operator==(const NicSelection&) const = default;
};

std::string_view ToString(LinkLayer layer);

}  // namespace xbench

#endif  // XBENCH_TOPOLOGY_NIC_H_
