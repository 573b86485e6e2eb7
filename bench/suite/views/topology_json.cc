#include "bench/suite/views/topology_json.h"

#include <nlohmann/json.hpp>

#include "bench/suite/output/report.h"

namespace xbench {
namespace {

using Json = nlohmann::ordered_json;

// A result has its ceilings in each row, so its devices lack them.
void AddCeilings(const Topology& topology, Json& devices) {
  for (Json& device : devices) {
    const auto id = ParseDeviceId(device["id"].get<std::string>());
    if (!id || id->kind != DeviceKind::kGpu) continue;
    const Gpu& gpu = topology.Rank(id->rank).gpus.at(id->index);
    if (!gpu.architecture.empty()) device["architecture"] = gpu.architecture;
    if (gpu.compute_units > 0) device["compute_units"] = gpu.compute_units;
    if (gpu.host_rate) device["host_bytes_per_second"] = *gpu.host_rate;
    if (gpu.memory_rate) device["memory_bytes_per_second"] = *gpu.memory_rate;
    if (!gpu.notes.empty()) device["notes"] = gpu.notes;
  }
}

Json LeftOut(const Topology& topology) {
  Json list = Json::array();
  const int count = static_cast<int>(topology.ranks.size());
  for (int rank = count == 0 ? kNoRank : 0; rank < count; ++rank) {
    for (const Omission& omission : topology.Rank(rank).omissions) {
      list.push_back({{"what", omission.what}, {"why", omission.why}});
      if (rank != kNoRank) list.back()["rank"] = rank;
    }
  }
  return list;
}

}  // namespace

std::string TopologyAsJson(const CommandLine& command,
                           const Topology& topology) {
  Json context = ContextAsJson({.command = command, .topology = topology});
  Json json = {{"host_name", topology.host_name},
               {"from_file", topology.planned}};
  for (const std::string key :
       {"version", "devices", "links", "ranks", "networks", "libraries"}) {
    if (context.contains("xbench_" + key)) json[key] = context["xbench_" + key];
  }
  AddCeilings(topology, json["devices"]);
  json["left_out"] = LeftOut(topology);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace xbench
