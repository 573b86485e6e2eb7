#include "bench/suite/views/topology_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "bench/suite/views/network_text.h"
#include "bench/suite/views/text.h"
#include "executors/rdma/locked_memory.h"
#include "executors/rdma/route.h"
#include "topology/nic_affinity.h"

namespace xbench {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

std::string Section(const std::string& title, const TextRows& table,
                    size_t left_columns) {
  if (table.size() < 2) return "";
  return fmt::format("\n{}\n{}", title, FormatTable(table, left_columns));
}

std::string Capacity(uint64_t bytes) {
  return bytes > 0 ? FormatCapacity(bytes) : "-";
}

std::string Rate(std::optional<double> rate) {
  return rate ? fmt::format("{:.1f} GB/s", *rate / 1e9) : "-";
}

std::string Near(std::optional<int> node) {
  return node ? fmt::format("cpu{}", *node) : "unknown";
}

std::string Nodes(const Topology& topology) {
  TextRows table = {{"", "Model", "CPUs", "Cores", "Memory", "Cache"}};
  for (const NumaNode& node : topology.nodes) {
    if (node.gpu_memory) continue;
    table.push_back({fmt::format("cpu{}", node.id), node.model,
                     std::to_string(node.cpus.size()),
                     std::to_string(node.cores), Capacity(node.memory_bytes),
                     Capacity(node.cache_bytes)});
  }
  std::string text = Section("NUMA nodes", table, 2);
  if (topology.cpu_quota) {
    text += fmt::format("  The control group grants {:.3g} CPUs.\n",
                        *topology.cpu_quota);
  }
  return text;
}

std::string HostLink(const Gpu& gpu) {
  if (gpu.host_link == LinkKind::kPcie) return DescribePcie(gpu.pcie);
  if (gpu.c2c_links > 0) return fmt::format("nvlink ({} C2C)", gpu.c2c_links);
  return std::string(ToString(gpu.host_link));
}

std::string Gpus(const Topology& topology) {
  TextRows table = {{"", "Model", "PCI address", "Near", "Host link",
                     "Its ceiling", "Memory", "Pin rate", "Cache", "Units"}};
  for (size_t index = 0; index < topology.gpus.size(); ++index) {
    const Gpu& gpu = topology.gpus[index];
    table.push_back(
        {fmt::format("gpu{}", index),
         gpu.alias_of ? fmt::format("alias of gpu{}", *gpu.alias_of) : gpu.name,
         gpu.pci_address, Near(gpu.numa_node), HostLink(gpu),
         Rate(gpu.host_rate), Capacity(gpu.memory_bytes), Rate(gpu.memory_rate),
         Capacity(gpu.cache_bytes),
         gpu.compute_units > 0 ? std::to_string(gpu.compute_units) : "-"});
  }
  std::set<std::string> drivers;
  for (const Gpu& gpu : topology.gpus) {
    if (!gpu.driver.empty()) drivers.insert(gpu.driver);
  }
  return Section("GPUs", table, 5) +
         (drivers.empty()
              ? ""
              : fmt::format("  Driver: {}\n", fmt::join(drivers, ", ")));
}

// A code in each cell and a legend, so that sixteen GPUs fit on a screen.
std::string Links(const Topology& topology) {
  if (topology.links.empty()) return "";
  std::vector<std::string> kinds;
  TextRows table(topology.gpus.size() + 1,
                 std::vector<std::string>(topology.gpus.size() + 1, "-"));
  table[0][0] = "from \\ to";
  for (const GpuLink& link : topology.links) {
    std::string kind(ToString(link.kind));
    if (link.switched && link.kind != LinkKind::kPcie) kind += ", switched";
    if (link.hops > 1) kind += fmt::format(", {} hops", link.hops);
    kind +=
        link.rate ? ", " + Rate(link.rate) + " each way" : ", ceiling unknown";
    if (!link.peer_access) kind += ", no peer access";
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
    table[0][link.from + 1] = table[link.from + 1][0] =
        fmt::format("gpu{}", link.from);
    table[link.from + 1][link.to + 1] =
        fmt::format("L{}", std::ranges::find(kinds, kind) - kinds.begin() + 1);
  }
  std::string text = Section("GPU links", table, 1);
  for (size_t i = 0; i < kinds.size(); ++i) {
    text += fmt::format("  L{}: {}\n", i + 1, kinds[i]);
  }
  return text;
}

std::string Nics(const Topology& topology) {
  TextRows table = {
      {"", "Name", "PCI address", "Near", "Host link", "Its ceiling"}};
  for (size_t index = 0; index < topology.nics.size(); ++index) {
    const Nic& nic = topology.nics[index];
    const bool on_bus = !nic.pci_address.empty();
    table.push_back({fmt::format("nic{}", index), nic.name,
                     on_bus ? nic.pci_address : "-", Near(nic.numa_node),
                     on_bus ? DescribePcie(nic.pcie) : "-",
                     Rate(nic.pcie.rate)});
  }
  return Section("NICs", table, 5);
}

// The GID that the NIC uses towards itself and its like.
std::string ChosenAddress(const Nic& nic) {
  if (!nic.provider.empty()) return nic.provider + " " + nic.provider_address;
  const NicPort& port = *nic.Port();
  const Gid gid = ChooseGids(nic, nic).value().first;
  const std::string kind =
      port.link_layer == LinkLayer::kInfiniBand
          ? fmt::format("LID {}{}", port.lid,
                        port.grh_required ? ", GRH required" : "")
          : fmt::format("RoCE v{}", gid.roce_v2 ? 2 : 1);
  return fmt::format("{}: {} ({})", gid.index, ToString(gid.bytes), kind);
}

std::string Ports(const Topology& topology) {
  TextRows table = {{"", "Port", "State", "Link layer", "Rate", "MTU", "GID"}};
  for (size_t index = 0; index < topology.nics.size(); ++index) {
    const Nic& nic = topology.nics[index];
    const std::string name = fmt::format("nic{}", index);
    if (!nic.fault.empty() && nic.ports.empty()) {
      table.push_back({name, "-", "inactive", "-", "-", "-", "-"});
    }
    for (const NicPort& port : nic.ports) {
      table.push_back(
          {name, std::to_string(port.number), port.state,
           std::string(ToString(port.link_layer)),
           port.rate ? fmt::format("{:.4g} Gb/s", *port.rate * 8 / 1e9) : "-",
           std::to_string(port.mtu),
           nic.Usable() && &port == nic.Port() ? ChosenAddress(nic)
                                               : "not in use"});
    }
  }
  std::string text = Section("NIC ports", table, table[0].size());
  if (const auto limit = LockedMemoryLimit();
      limit && !text.empty() && !topology.planned) {
    text += fmt::format(
        "  Without CAP_IPC_LOCK, a benchmark's host buffers must fit in the "
        "locked-memory limit of {} bytes (ulimit -l).\n",
        *limit);
  }
  return text;
}

std::string GpusAndNics(const Topology& topology) {
  constexpr size_t kShown = 3;
  TextRows table = {{"", "Nearest NICs", "Memory registers with the first"}};
  std::vector<std::vector<int>> nearest = NearestNicsOfAllGpus(topology);
  for (int gpu = 0; gpu < std::ssize(topology.gpus); ++gpu) {
    std::vector<int>& nics = nearest[gpu];
    if (nics.empty()) continue;
    nics.resize(std::min(nics.size(), kShown));
    std::string verdict = "not tried";
    for (const GpuDirect& trial : topology.nics[nics[0]].gpu_direct) {
      if (trial.vendor != topology.gpus[gpu].vendor) continue;
      verdict = (trial.works ? "yes, through " : "no: ") + trial.detail;
      if (trial.works &&
          UsesDataDirect(topology.nics[nics[0]], topology.gpus[gpu])) {
        verdict = "yes, through Data Direct";
      }
    }
    table.push_back({fmt::format("gpu{}", gpu),
                     fmt::format("nic{}", fmt::join(nics, ", nic")), verdict});
  }
  return Section("GPUs and NICs", table, table[0].size());
}

std::vector<std::string> NotesOn(const Gpu& gpu) {
  std::vector<std::string> notes = gpu.notes;
  if (gpu.active_links < gpu.expected_links) {
    notes.push_back(fmt::format(
        "only {} of {} {} are up", gpu.active_links, gpu.expected_links,
        gpu.vendor == Vendor::kNvidia ? "NVLinks" : "xGMI links"));
  }
  if (gpu.partitions > 1) {
    notes.push_back(
        fmt::format("a card's {} partitions share its pin rate and its links",
                    gpu.partitions));
  }
  if (gpu.host_link == LinkKind::kPcie && !gpu.pcie.note.empty()) {
    notes.push_back(gpu.pcie.note);
  }
  return notes;
}

// "gpu0 to gpu3, gpu7", from ascending indices.
std::string DeviceList(const std::string& kind,
                       const std::vector<int>& indices) {
  std::vector<std::string> parts;
  for (size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() &&
           indices[last + 1] == indices[last] + 1) {
      ++last;
    }
    parts.push_back(fmt::format("{}{}", kind, indices[first]));
    if (last > first) {
      parts.back() += fmt::format("{}{}{}", last > first + 1 ? " to " : ", ",
                                  kind, indices[last]);
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// What the tables cannot say, once for all the devices that it holds for.
std::string Notes(const Topology& topology) {
  const std::string emulated =
      "the PCIe bridges above are emulated, so only the device's own link is "
      "known";
  std::map<std::pair<std::string, std::string>, std::vector<int>> devices;
  for (int index = 0; index < std::ssize(topology.gpus); ++index) {
    const Gpu& gpu = topology.gpus[index];
    for (const std::string& note : NotesOn(gpu)) {
      devices[{"gpu", note}].push_back(index);
    }
    if (gpu.pcie.emulated) devices[{"gpu", emulated}].push_back(index);
  }
  for (int index = 0; index < std::ssize(topology.nics); ++index) {
    if (topology.nics[index].pcie.emulated) {
      devices[{"nic", emulated}].push_back(index);
    }
  }
  std::string text;
  for (const auto& [what, indices] : devices) {
    text +=
        fmt::format("  {}: {}\n", DeviceList(what.first, indices), what.second);
  }
  return text.empty() ? "" : "\nNotes\n" + text;
}

// "file_system" gives "File system".
std::string Heading(std::string key) {
  std::ranges::replace(key, '_', ' ');
  key[0] = static_cast<char>(key[0] - 'a' + 'A');
  return key;
}

std::string Others(const Topology& topology) {
  std::map<std::string, std::vector<std::vector<std::string>>> tables;
  for (const OtherDevice& device : topology.others) {
    auto& rows = tables[device.kind];
    if (rows.empty()) {
      rows.push_back({"", "Node"});
      for (const auto& [key, text] : device.facts)
        rows[0].push_back(Heading(key));
    }
    rows.push_back(
        {fmt::format("{}{}", device.kind, device.index),
         device.numa_node ? fmt::format("cpu{}", *device.numa_node) : "?"});
    for (const auto& [key, text] : device.facts)
      rows.back().push_back(text.empty() ? "?" : text);
  }
  std::string text;
  for (const auto& [kind, rows] : tables) {
    text += fmt::format("\n{}s\n{}", Heading(kind),
                        FormatTable(rows, rows[0].size()));
  }
  return text;
}

std::string LeftOut(const Topology& topology, const Plan& plan) {
  std::string text;
  for (const Omission& omission : topology.omissions) {
    text += fmt::format("  {}: {}\n", omission.what, omission.why);
  }
  std::map<std::string, std::pair<size_t, std::set<std::string>>> by_reason;
  for (const RefusedCase& refused : plan.refused) {
    auto& [count, operations] = by_reason[refused.why];
    ++count;
    const std::string& name = refused.name;
    operations.insert(name.substr(0, name.find('/', name.find('/') + 1)));
  }
  for (const auto& [why, what] : by_reason) {
    text += fmt::format("  {} of {}: {}\n", Count(what.first, "benchmark"),
                        fmt::join(what.second, ", "), why);
  }
  return text.empty() ? "" : "\nLeft out\n" + text;
}

}  // namespace

std::string DescribePcie(const PcieLink& link) {
  if (link.generation == 0) return "PCIe";
  std::string text = fmt::format("PCIe {} x{}", link.generation, link.width);
  if (link.generation < link.max_generation || link.width < link.max_width) {
    text += fmt::format(" (of {} x{})", link.max_generation, link.max_width);
  }
  return text;
}

std::string SummarizeTopology(const Topology& topology) {
  std::string gpus = Count(topology.gpus.size(), "GPU");
  if (!topology.gpus.empty()) {
    std::set<std::string> models;
    for (const Gpu& gpu : topology.gpus) models.insert(gpu.name);
    gpus += fmt::format(" ({}{})",
                        topology.gpus.back().alias_of ? "ALIASES of one " : "",
                        fmt::join(models, ", "));
  }
  const auto nodes =
      std::ranges::count(topology.nodes, false, &NumaNode::gpu_memory);
  std::set<std::string> hosts;
  for (const Topology& rank : topology.ranks) hosts.insert(rank.host_name);
  const std::string ranks =
      hosts.empty()
          ? ""
          : fmt::format("{} ranks on {}, the first on ", topology.ranks.size(),
                        Count(hosts.size(), "host"));
  return ranks + fmt::format("{}: {}, {}, {}",
                             topology.host_name.empty() ? "unnamed"
                                                        : topology.host_name,
                             Count(nodes, "NUMA node"), gpus,
                             Count(topology.nics.size(), "NIC"));
}

std::vector<std::string> NicWarnings(const Topology& topology,
                                     const NicOptions& options) {
  std::vector<std::string> warnings;
  std::vector<std::string> without_grh;
  std::map<std::string, std::vector<std::string>> by_reason;
  for (size_t index = 0; index < topology.nics.size(); ++index) {
    const Nic& nic = topology.nics[index];
    const std::string name = fmt::format("nic{} ({})", index, nic.name);
    const NicPort* port = nic.Port();
    if (nic.management_bridge) continue;
    if (nic.Usable()) {
      if (port != nullptr && nic.provider.empty() &&
          !NeedsGrh(*port, options)) {
        without_grh.push_back(name);
      }
    } else if (port == nullptr || port->Active() || nic.chosen_port > 0) {
      // A port without a cable is ordinary, unless the user asked for it.
      by_reason[nic.WhyUnusable()].push_back(name);
    }
  }
  warnings.reserve(by_reason.size());
  for (const auto& [why, names] : by_reason) {
    warnings.push_back(
        fmt::format("leaving out {}: {}", fmt::join(names, ", "), why));
  }
  const auto needs_grh = [&](bool given, const char* flag) {
    if (!given || without_grh.empty()) return;
    warnings.push_back(fmt::format(
        "{} has no effect on {}: InfiniBand carries it only in a global route "
        "header; add --nic-force-grh",
        flag, fmt::join(without_grh, ", ")));
  };
  needs_grh(options.traffic_class != 0, "--nic-traffic-class");
  needs_grh(options.selection.gid_index >= 0, "--nic-gid-index");
  return warnings;
}

std::string FormatTopology(const Topology& topology, const Plan& plan) {
  return SummarizeTopology(topology) + "\n" +
         (topology.planned ? "Read from a file; where it does not say, peer "
                             "access and active ports are assumed.\n"
                           : "") +
         Nodes(topology) + Gpus(topology) + Links(topology) + Nics(topology) +
         Ports(topology) + FormatNetworks(topology) + GpusAndNics(topology) +
         Others(topology) + Notes(topology) + LeftOut(topology, plan) +
         fmt::format("\n{} can run.\n", Count(plan.cases.size(), "benchmark"));
}

}  // namespace xbench
