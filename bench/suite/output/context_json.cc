// Describes the machine and the settings, for the "context" of a result file.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/results/telemetry_json.h"
#include "bench/suite/libraries/libraries_json.h"
#include "bench/suite/output/reach_json.h"
#include "bench/suite/output/report.h"
#include "bench/version.h"
#include "fixtures/settings/table.h"

namespace xbench {
namespace {

using Json = nlohmann::ordered_json;

// Unknown values are left out: an empty text, a zero, an empty optional.
void Put(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}
void Put(Json& object, const char* key, uint64_t number) {
  if (number > 0) object[key] = number;
}

template <typename Link>
void PutLanes(Json& object, const Link& link) {
  Put(object, "generation", link.generation);
  Put(object, "width", link.width);
  Put(object, "max_generation", link.max_generation);
  Put(object, "max_width", link.max_width);
}

template <typename Device>
Json BusDevice(const std::string& rank, const char* kind, size_t index,
               const Device& device) {
  Json json = {{"id", fmt::format("{}{}{}", rank, kind, index)},
               {"kind", kind}};
  Put(json, "name", device.name);
  Put(json, "pci_address", device.pci_address);
  Put(json, "uuid", device.uuid);
  Put(json, "driver", device.driver);
  if (device.numa_node) json["numa_node"] = *device.numa_node;
  Json link;
  PutLanes(link, device.pcie);
  if (!device.pcie.bridges.empty()) {
    link["root_complex"] = device.pcie.bridges.front();
  }
  for (const PcieHop& hop : device.pcie.hops) {
    Json entry = {{"port", hop.port}};
    PutLanes(entry, hop);
    if (hop.rate) entry["bytes_per_second"] = *hop.rate;
    link["hops"].push_back(entry);
  }
  if (device.pcie.emulated) link["emulated"] = true;
  if (!link.is_null()) json["link"] = link;
  return json;
}

// `rank` is the prefix of the ids.
void AddDevices(const Topology& topology, const std::string& rank,
                Json& devices) {
  for (const NumaNode& node : topology.nodes) {
    if (node.gpu_memory) continue;
    Json json = {{"id", fmt::format("{}cpu{}", rank, node.id)},
                 {"kind", "cpu"},
                 {"cpus", node.cpus.size()}};
    Put(json, "name", node.model);
    Put(json, "memory_bytes", node.memory_bytes);
    Put(json, "cache_bytes", node.cache_bytes);
    if (node.socket) json["socket"] = *node.socket;
    devices.push_back(json);
  }
  for (size_t index = 0; index < topology.gpus.size(); ++index) {
    const Gpu& gpu = topology.gpus[index];
    Json json = BusDevice(rank, "gpu", index, gpu);
    Put(json, "memory_bytes", gpu.memory_bytes);
    Put(json, "cache_bytes", gpu.cache_bytes);
    Put(json, "serial", gpu.serial);
    json["host_link"] = ToString(gpu.host_link);
    Put(json, "active_links", gpu.active_links);
    Put(json, "expected_links", gpu.expected_links);
    if (gpu.partitions > 1) {
      json["partition"] = gpu.partition;
      json["partitions"] = gpu.partitions;
    }
    if (gpu.alias_of)
      json["alias_of"] = fmt::format("{}gpu{}", rank, *gpu.alias_of);
    devices.push_back(json);
  }
  for (size_t index = 0; index < topology.nics.size(); ++index) {
    Json json = BusDevice(rank, "nic", index, topology.nics[index]);
    if (const NicPort* port = topology.nics[index].Port()) {
      json["port"] = {{"number", port->number},
                      {"state", port->state},
                      {"link_layer", ToString(port->link_layer)},
                      {"mtu", port->mtu}};
      if (port->rate) json["port"]["bytes_per_second"] = *port->rate;
    }
    devices.push_back(json);
  }
  for (const OtherDevice& device : topology.others) {
    Json json = {{"id", fmt::format("{}{}{}", rank, device.kind, device.index)},
                 {"kind", device.kind}};
    Put(json, "name", device.name);
    if (device.numa_node) json["numa_node"] = *device.numa_node;
    for (const auto& [key, text] : device.facts) Put(json, key.c_str(), text);
    devices.push_back(json);
  }
}

void AddLinks(const Topology& topology, const std::string& rank, Json& links) {
  for (const GpuLink& link : topology.links) {
    Json json = {{"from", fmt::format("{}gpu{}", rank, link.from)},
                 {"to", fmt::format("{}gpu{}", rank, link.to)},
                 {"kind", ToString(link.kind)},
                 {"peer_access", link.peer_access}};
    Put(json, "hops", link.hops);
    if (link.rate) json["bytes_per_second"] = *link.rate;
    if (link.switched) json["switched"] = true;
    links.push_back(json);
  }
}

void AddMachines(const Topology& topology, Json& context) {
  Json devices = Json::array();
  Json links = Json::array();
  Json ranks = Json::array();
  const int count = static_cast<int>(topology.ranks.size());
  for (int rank = count == 0 ? kNoRank : 0; rank < count; ++rank) {
    const Topology& machine = topology.Rank(rank);
    AddDevices(machine, RankPrefix(rank), devices);
    AddLinks(machine, RankPrefix(rank), links);
    ranks.push_back({{"rank", rank}, {"host_name", machine.host_name}});
    Put(ranks.back(), "pod", machine.pod);
  }
  context["xbench_devices"] = std::move(devices);
  context["xbench_links"] = std::move(links);
  if (count > 0) context["xbench_ranks"] = std::move(ranks);
  AddReach(topology, context);
}

}  // namespace

Json ContextAsJson(const Report& report) {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  Json caches = Json::array();
  for (const auto& cache : cpu.caches) {
    caches.push_back({{"type", cache.type},
                      {"level", cache.level},
                      {"size", cache.size},
                      {"num_sharing", cache.num_sharing}});
  }
  Json settings = Json::object();
  for (const Setting* setting : ChangedSettings(report.command.settings)) {
    settings[std::string(setting->flag)] =
        setting->binding.show(report.command.settings);
  }
  const BenchmarkFlags& flags = report.command.flags;
  if (flags.min_seconds) {
    settings["benchmark_min_time"] = fmt::format("{}s", *flags.min_seconds);
  }
  Json context = {
      {"date", report.date},
      {"host_name", report.topology.host_name},
      {"executable", report.command.program},
      {"num_cpus", cpu.num_cpus},
      {"mhz_per_cpu", std::lround(cpu.cycles_per_second / 1e6)},
      {"cpu_scaling_enabled", cpu.scaling == benchmark::CPUInfo::ENABLED},
      {"caches", caches},
      {"load_avg", cpu.load_avg},
#ifdef NDEBUG
      {"library_build_type", "release"},
#else
      {"library_build_type", "debug"},
#endif
      {"xbench_format", "1"},
      {"xbench_version", kVersion},
      {"xbench_commit", kCommit},
      {"xbench_settings", settings}};
  AddMachines(report.topology, context);
  AddLibraries(report, context);
  context["xbench_hosts"] = HostsAsJson(report.hosts);
  if (!report.measured_twice.empty()) {
    context["xbench_measured_twice"] = report.measured_twice;
  }
  for (const auto& [key, value] : flags.context) {
    if (context.contains(key)) {
      throw InputError(fmt::format(
          "--benchmark_context: the suite writes \"{}\" itself; choose another "
          "key",
          key));
    }
    context[key] = value;
  }
  return context;
}

}  // namespace xbench
