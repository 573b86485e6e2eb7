// Made-up clusters.

#ifndef XBENCH_TESTS_CLUSTER_MACHINES_H_
#define XBENCH_TESTS_CLUSTER_MACHINES_H_

#include <string>

#include "executors/transfer.h"
#include "topology/topology.h"

namespace xbench {

// Each rank has one NUMA node and two NICs of 25 GB/s.
inline Topology MakeCluster(int ranks, int ranks_per_host = 1) {
  Topology machine{
      .nodes = {{.cpus = {0, 1}, .cores = 2, .memory_bytes = 1 << 30}}};
  for (const char* address : {"0000:01:00.0", "0000:02:00.0"}) {
    machine.nics.push_back(
        {.name = "nic",
         .pci_address = address,
         .numa_node = 0,
         .pcie = {.rate = 32e9},
         .ports = {
             {.rate = 25e9, .max_message_bytes = 1 << 30, .gids = {{}}}}});
  }
  Topology cluster = machine;
  for (int rank = 0; rank < ranks; ++rank) {
    machine.host_name = "node" + std::to_string(rank / ranks_per_host);
    cluster.ranks.push_back(machine);
  }
  return cluster;
}

// A write from `nic` of one rank to the same NIC of another.
inline Transfer WriteBetween(int from, int to, int nic = 0) {
  return {.sources = {{MemoryKind::kPinned, 0, from}},
          .engine = Engine::kNicWrite,
          .device = nic,
          .destinations = {{MemoryKind::kPinned, 0, to}},
          .bytes = 4096,
          .sub_index = nic,
          .rank = from};
}

}  // namespace xbench

#endif  // XBENCH_TESTS_CLUSTER_MACHINES_H_
