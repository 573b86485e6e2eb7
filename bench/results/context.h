// The machine and the settings of a run, as its result file describes them.

#ifndef XBENCH_BENCH_RESULTS_CONTEXT_H_
#define XBENCH_BENCH_RESULTS_CONTEXT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "executors/telemetry/telemetry.h"

namespace xbench {

struct RunContext {
  // One link of the PCIe tree. 0 is unknown.
  struct PcieHop {
    std::string port;        // Devices that list the same one share this link.
    int max_generation = 0;  // The best that both of its ends can do.
    int max_width = 0;
    double rate = 0;  // Bytes per second.
  };

  // A device's PCIe link as it was, and at its best. 0 is unknown.
  struct PcieLink {
    int generation = 0;
    int width = 0;
    int max_generation = 0;
    int max_width = 0;
    std::string root_complex;
    std::vector<PcieHop> hops;  // From the root complex down. May be empty.
    bool emulated = false;      // A hypervisor made the hops up.
  };

  // Texts are empty, and counts 0, where the file does not say.
  struct Device {
    std::string kind;  // "cpu", "gpu" or "nic".
    std::string name;
    std::optional<int> numa_node;
    std::optional<int> cpus;
    PcieLink link;
    bool active = false;  // A NIC whose port is up.
    std::string pci_address, uuid, serial, driver;
    std::optional<double> memory_bytes;
    std::optional<int> socket;  // Of a NUMA node.
    std::string alias_of;       // The id of the GPU that this one really is.
    std::string host_link;      // A GPU's, in the words of GpuLink::kind.
    int active_links = 0;       // A GPU's NVLinks or xGMI links.
    int expected_links = 0;
    int partition = 0;  // Which part of a card it is, and of how many.
    int partitions = 0;
    std::string link_layer;           // Of a NIC's port.
    std::optional<double> port_rate;  // Bytes per second.
    std::string firmware;
    // What the reachability probe found. A NIC that it did not try has no
    // network. `unreached` holds ids, and `needs_accept_local` those of them
    // that the kernel's setting of that name explains.
    std::optional<int> network;
    int reaches = 0;  // How many other NICs of its network it reaches.
    std::set<std::string> unreached, needs_accept_local;
    std::string subnet;     // Of an Ethernet port, even one that is down.
    std::string connector;  // Equal for the NICs of a rank that share a port.
  };

  struct GpuLink {
    std::string kind;  // "nvlink", "xgmi", "pcie" or "same_device".
    int hops = 0;
    bool peer_access = false;
    bool switched = false;  // All of a GPU's switched links share one rate.
  };

  // Property values by subject: facts["gpu0"]["driver"]. A subject is a device,
  // a GPU pair, a rank, kSettingsSubject, or "" for the run as a whole.
  using Facts = std::map<std::string, std::map<std::string, std::string>>;
  static constexpr char kSettingsSubject[] = "settings";

  bool by_xbench = false;            // It has an xbench_format.
  std::string host;                  // Empty if not recorded.
  std::string date;                  // As recorded.
  std::optional<int64_t> timestamp;  // Unix seconds, if `date` is readable.

  std::map<std::string, Device> devices;  // By ToString(DeviceId): "r1-gpu3".
  std::map<std::pair<std::string, std::string>, GpuLink> links;
  std::map<int, std::string> rank_hosts;  // Empty in a run of one process.
  // The benchmarks whose figure is from a second measurement.
  std::set<std::string> measured_twice;
  Facts facts;  // Everything that should stay the same between runs.
  std::vector<HostProfile> hosts;  // One for each rank. Old files have none.
};

// "PCIe 5 x16", with "?" for what is unknown; empty if both are.
std::string DescribePcie(const RunContext::PcieLink& link);

}  // namespace xbench

#endif  // XBENCH_BENCH_RESULTS_CONTEXT_H_
