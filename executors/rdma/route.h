// How two ports address each other. Pure functions, free of verbs.

#ifndef XBENCH_EXECUTORS_RDMA_ROUTE_H_
#define XBENCH_EXECUTORS_RDMA_ROUTE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "executors/options.h"
#include "topology/nic.h"

namespace xbench {

// All that one end of a connection tells the other. It holds no pointer or
// handle, so that it can travel between processes.
struct EndpointRecord {
  int lid = 0;
  Gid gid;
  bool needs_grh = false;
  int mtu = 0;
  uint64_t max_message_bytes = 0;
  int reads_served = 0;       // RDMA reads that a queue pair answers at a time.
  uint32_t first_packet = 0;  // The sequence number that it starts sending at.
  std::vector<uint32_t> queue_pairs;
  // The buffer that the other end may read or write.
  uint64_t address = 0;
  uint32_t key = 0;
};

// The fields of a global route header.
struct Grh {
  GidBytes destination{};
  int source_index = 0;  // In the sender's own GID table.
  int hop_limit = 0;
  int traffic_class = 0;
};

// What one end puts in its packets.
struct NicPath {
  int destination_lid = 0;
  int service_level = 0;
  int mtu = 0;
  std::optional<Grh> grh;
};

// True on RoCE, on a port that demands it, and when forced.
bool NeedsGrh(const NicPort& port, const NicOptions& options);

NicPath PathBetween(const EndpointRecord& local, const EndpointRecord& remote,
                    const NicOptions& options);

// A GID of each NIC's port, both of one RoCE version and address family: the
// user's, or else routable before link-local, v2 before v1, IPv4 before IPv6,
// and the longest common prefix. Empty if there is no such pair. Both NICs have
// a port, and the answer does not depend on which comes first.
std::optional<std::pair<Gid, Gid>> ChooseGids(const Nic& a, const Nic& b);

// "192.0.2.1" or "fe80::1".
std::string ToString(const GidBytes& gid);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RDMA_ROUTE_H_
