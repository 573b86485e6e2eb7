#include "bench/results/read_context.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "bench/results/date.h"
#include "bench/results/json_fields.h"
#include "bench/results/telemetry_json.h"
#include "fixtures/values.h"
#include "topology/error.h"

namespace xbench {
namespace {

using nlohmann::json;

constexpr int kFormat = 1;

// Keys that differ between any two runs, or that are read apart.
constexpr auto kNotPlainFacts = std::to_array<std::string_view>(
    {"date", "load_avg", "mhz_per_cpu", "executable", "caches",
     "xbench_devices", "xbench_links", "xbench_settings", "xbench_host",
     "xbench_ranks", "xbench_reach", "xbench_measured_twice", "xbench_hosts",
     "xbench_libraries"});

std::string AsText(const json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void CheckFormat(const json& format) {
  if (format.is_null()) return;
  const std::optional<double> number = AsNumber(format);
  if (number == kFormat) return;
  throw InputError(fmt::format(
      "its xbench_format is {}, {} format {}, which this xbench_report reads. "
      "Use the xbench_report of the xbench that wrote it",
      AsText(format), number > kFormat ? "newer than" : "not", kFormat));
}

// The array or object under `key`, which may be absent.
const json& Collection(const json& context, std::string_view key,
                       json::value_t type) {
  const json& value = Field(context, key);
  if (!value.is_null() && value.type() != type) {
    throw InputError(fmt::format(
        "its context.{} is not an {}; use the file as xbench_suite wrote it",
        key, json(type).type_name()));
  }
  return value;
}

RunContext::PcieLink ReadPcieLink(const json& link) {
  // Deeper than any real tree.
  constexpr size_t kMostHops = 32;
  RunContext::PcieLink pcie{
      .generation = CountField(link, "generation").value_or(0),
      .width = CountField(link, "width").value_or(0),
      .max_generation = CountField(link, "max_generation").value_or(0),
      .max_width = CountField(link, "max_width").value_or(0),
      .root_complex = TextField(link, "root_complex"),
      .emulated = FlagField(link, "emulated")};
  for (const json& hop : Field(link, "hops")) {
    if (TextField(hop, "port").empty() || pcie.hops.size() == kMostHops) break;
    pcie.hops.push_back({TextField(hop, "port"),
                         CountField(hop, "max_generation").value_or(0),
                         CountField(hop, "max_width").value_or(0),
                         NumberField(hop, "bytes_per_second").value_or(0)});
  }
  return pcie;
}

void ReadDevice(const json& entry, RunContext& run) {
  const std::string& id = TextField(entry, "id");
  if (id.empty()) {
    throw InputError(
        "a device in its context has no id; use the file as xbench_suite "
        "wrote it");
  }
  const RunContext::PcieLink pcie = ReadPcieLink(Field(entry, "link"));
  const json& port = Field(entry, "port");
  run.devices[id] = {
      .kind = TextField(entry, "kind"),
      .name = TextField(entry, "name"),
      .numa_node = CountField(entry, "numa_node"),
      .cpus = CountField(entry, "cpus"),
      .link = pcie,
      .active = TextField(port, "state") == "active",
      .pci_address = TextField(entry, "pci_address"),
      .uuid = TextField(entry, "uuid"),
      .serial = TextField(entry, "serial"),
      .driver = TextField(entry, "driver"),
      .memory_bytes = NumberField(entry, "memory_bytes"),
      .socket = CountField(entry, "socket"),
      .alias_of = TextField(entry, "alias_of"),
      .host_link = TextField(entry, "host_link"),
      .active_links = CountField(entry, "active_links").value_or(0),
      .expected_links = CountField(entry, "expected_links").value_or(0),
      .partition = CountField(entry, "partition").value_or(0),
      .partitions = CountField(entry, "partitions").value_or(0),
      .link_layer = TextField(port, "link_layer"),
      .port_rate = NumberField(port, "bytes_per_second")};
  auto& facts = run.facts[id];
  for (const auto& [key, value] : entry.items()) {
    if (key == "id" || key == "kind" || value.is_null()) continue;
    if (key == "link" && value.is_object()) {
      if (const std::string text = DescribePcie(pcie); !text.empty()) {
        facts[key] = text;
      }
    } else if (key == "memory_bytes" && AsNumber(value)) {
      // The kernel's own share moves by a few pages with every boot.
      facts["memory"] = fmt::format("{:.0f} GiB", *AsNumber(value) / (1 << 30));
    } else {
      facts[key] = AsText(value);
    }
  }
}

void ReadReach(const json& entry, RunContext& run) {
  const auto found = run.devices.find(TextField(entry, "id"));
  if (found == run.devices.end()) return;
  RunContext::Device& nic = found->second;
  nic.network = CountField(entry, "network");
  nic.reaches = CountField(entry, "reaches").value_or(0);
  nic.subnet = TextField(entry, "subnet");
  nic.connector = TextField(entry, "connector");
  for (const json& id : Field(entry, "unreached"))
    nic.unreached.insert(AsText(id));
  for (const json& id : Field(entry, "needs_accept_local")) {
    nic.needs_accept_local.insert(AsText(id));
  }
}

void ReadLink(const json& entry, RunContext& run) {
  const std::string& from = TextField(entry, "from");
  const std::string& to = TextField(entry, "to");
  const RunContext::GpuLink link{
      TextField(entry, "kind"), CountField(entry, "hops").value_or(0),
      FlagField(entry, "peer_access"), FlagField(entry, "switched")};
  run.links[{from, to}] = link;
  run.facts[from + "->" + to]["link"] =
      fmt::format("{}, {} hop{}, {}peer access", link.kind, link.hops,
                  link.hops == 1 ? "" : "s", link.peer_access ? "" : "no ");
}

// Its facts are the run's, or those of the ranks that it names.
void ReadLibrary(const json& entry, RunContext& run) {
  std::vector<std::string> subjects;
  for (const json& rank : Field(entry, "ranks")) {
    subjects.push_back("r" + AsText(rank));
  }
  if (subjects.empty()) subjects.emplace_back();
  const json& variables = Field(entry, "variables");
  for (const std::string& subject : subjects) {
    auto& facts = run.facts[subject];
    facts[TextField(entry, "name") + " version"] = TextField(entry, "version");
    if (!variables.is_object()) continue;
    for (const auto& [name, value] : variables.items()) {
      facts[name] = AsText(value);
    }
  }
}

void AddFacts(const HostProfile& host, RunContext& run) {
  auto& facts =
      run.facts[host.rank == kNoRank ? "" : fmt::format("r{}", host.rank)];
  facts.insert(host.facts.begin(), host.facts.end());
  std::map<std::string, AuditStatus> worst;
  for (const AuditItem& item : host.audit) {
    worst[item.check] = std::max(worst[item.check], item.status);
  }
  for (const auto& [check, status] : worst) {
    facts["audit " + check] = ToString(status);
  }
  for (const auto& [id, firmware] : host.firmware) {
    if (!run.devices.contains(id)) continue;
    run.facts[id]["firmware"] = run.devices[id].firmware = firmware;
  }
}

}  // namespace

std::string DescribePcie(const RunContext::PcieLink& link) {
  if (link.generation == 0 && link.width == 0) return "";
  return fmt::format(
      "PCIe {} x{}",
      link.generation > 0 ? std::to_string(link.generation) : "?",
      link.width > 0 ? std::to_string(link.width) : "?");
}

void ReadContext(const json& context, RunContext& run) {
  auto& general = run.facts[""];
  auto& settings = run.facts[RunContext::kSettingsSubject];
  if (!context.is_object()) return;
  CheckFormat(Field(context, "xbench_format"));
  run.by_xbench = context.contains("xbench_format");
  run.date = TextField(context, "date");
  run.timestamp = ParseDate(run.date);
  for (const auto& [key, value] : context.items()) {
    if (!value.is_null() &&
        std::ranges::find(kNotPlainFacts, key) == kNotPlainFacts.end()) {
      general[key] = AsText(value);
    }
  }
  run.host = Trim(TextField(context, "xbench_host"));
  if (run.host.empty()) run.host = Trim(TextField(context, "host_name"));
  if (!run.host.empty()) general["host_name"] = run.host;

  for (const auto& [key, value] :
       Collection(context, "xbench_settings", json::value_t::object).items()) {
    settings[key] = AsText(value);
  }
  for (const json& entry :
       Collection(context, "xbench_devices", json::value_t::array)) {
    ReadDevice(entry, run);
  }
  for (const json& entry :
       Collection(context, "xbench_libraries", json::value_t::array)) {
    ReadLibrary(entry, run);
  }
  for (const json& entry :
       Collection(context, "xbench_reach", json::value_t::array)) {
    ReadReach(entry, run);
  }
  for (const json& entry :
       Collection(context, "xbench_ranks", json::value_t::array)) {
    const int rank = CountField(entry, "rank").value_or(0);
    run.facts[fmt::format("r{}", rank)]["host"] = run.rank_hosts[rank] =
        TextField(entry, "host_name");
  }
  for (const json& entry :
       Collection(context, "xbench_links", json::value_t::array)) {
    ReadLink(entry, run);
  }
  for (const json& name :
       Collection(context, "xbench_measured_twice", json::value_t::array)) {
    run.measured_twice.insert(AsText(name));
  }
  run.hosts =
      ReadHosts(Collection(context, "xbench_hosts", json::value_t::array));
  for (const HostProfile& host : run.hosts) AddFacts(host, run);
}

}  // namespace xbench
