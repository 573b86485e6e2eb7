#include "tests/language/properties.h"

#include <set>

#include "executors/storage/disk.h"
#include "executors/wire.h"
#include "fixtures/label.h"
#include "fixtures/language/script_plan.h"
#include "topology/error.h"

namespace xbench {
namespace {

std::string BrokenName(const std::string& name) {
  constexpr size_t kLongest = 200 - sizeof "/manual_time_median";
  const size_t odd = name.find_first_not_of(
      "abcdefghijklmnopqrstuvwxyz0123456789/:_-", name.find('/'));
  return name.size() <= kLongest && odd == name.npos ? ""
                                                     : "a bad name: " + name;
}

// As a user would: the label, and the size in the name.
std::string BrokenLabel(const Case& each, const Topology& topology) {
  const std::string label = Label(each.workload.transfers);
  Settings settings{.run = each.workload.options};
  const std::string size = each.name.substr(each.name.rfind("/bytes:") + 7);
  if (std::stoull(size) > 0) settings.sizes = {std::stoull(size)};
  try {
    const Plan again =
        PlanScript(ParseScript("label", label), topology, settings).plan;
    if (again.cases.size() == 1 && again.cases[0].workload == each.workload) {
      return "";
    }
    return label + " is not the transfers of " + each.name;
  } catch (const InputError& error) {
    return each.name + " has a label that is refused: " + error.what();
  }
}

}  // namespace

Topology RichMachine(int gpus) {
  Topology topology{
      .nodes = {{.id = 0, .cpus = {0, 1}, .cores = 2, .memory_bytes = 1},
                {.id = 8, .cpus = {2, 3}, .cores = 2, .memory_bytes = 1},
                {.id = 9, .memory_bytes = 1}}};
  for (int from = 0; from < gpus; ++from) {
    topology.gpus.push_back({.vendor = Vendor::kAmd,
                             .numa_node = from < gpus / 2 ? 0 : 8,
                             .compute_units = 8,
                             .xccs = 2,
                             .copy_engines = 3,
                             .features = {true, true, true, true, true, true,
                                          true, true, true, true, true, true}});
    for (int to = 0; to < gpus; ++to) {
      if (from == to) continue;
      topology.links.push_back({.from = from,
                                .to = to,
                                .kind = LinkKind::kXgmi,
                                .hops = 1,
                                .peer_access = true});
    }
  }
  for (const int node : {0, 0, 8, 8}) {
    topology.nics.push_back({.numa_node = node});
  }
  return topology;
}

Topology RichMachineFor(std::string_view preset, int gpus) {
  Topology topology = RichMachine(gpus);
  if (preset == "nvme") {
    const Disk disk{
        .path = "/scratch", .writable = true, .room_bytes = 1ULL << 40};
    topology.others.push_back({.kind = "disk", .details = Pack(disk)});
  }
  if (preset != "shmem") return topology;
  for (Gpu& gpu : topology.gpus) gpu.vendor = Vendor::kNvidia;
  return topology;
}

std::string BrokenProperty(const Plan& plan, const Topology& topology) {
  std::set<std::string> names;
  for (const Case& each : plan.cases) {
    if (!names.insert(each.name).second) return each.name + " comes twice";
    std::string broken = BrokenName(each.name) + BrokenLabel(each, topology);
    if (!broken.empty()) return broken;
  }
  return "";
}

}  // namespace xbench
