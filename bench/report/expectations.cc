#include "bench/report/expectations.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "bench/report/files.h"
#include "bench/report/input_error.h"
#include "bench/report/json_input.h"
#include "bench/report/name.h"
#include "bench/report/run.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

using nlohmann::json;

// The members of an object under their lower-case keys. A misspelt key must not
// leave a floor unchecked, so any that is not `allowed` is an error.
std::map<std::string, json> Members(const json& object, std::string_view what,
                                    const std::vector<std::string>& allowed) {
  if (!object.is_object()) {
    throw InputError(fmt::format("{} must be an object with keys from: {}",
                                 what, Join(allowed, ", ")));
  }
  std::map<std::string, json> members;
  for (const auto& [written, value] : object.items()) {
    const std::string key = Lower(Trim(written));
    if (std::ranges::find(allowed, key) == allowed.end()) {
      throw InputError(fmt::format("{} has the unknown key \"{}\"; use: {}",
                                   what, written, Join(allowed, ", ")));
    }
    if (!members.emplace(key, value).second) {
      throw InputError(fmt::format("{} has \"{}\" twice; keep one", what, key));
    }
  }
  return members;
}

Floor ParseFloor(const json& entry, size_t number) {
  const std::string what = fmt::format("floor {}", number);
  auto members = Members(entry, what, {"match", "min_gb_per_s", "max_ns"});
  const auto limit = [&](const std::string& key) -> std::optional<double> {
    if (!members.contains(key)) return std::nullopt;
    const std::optional<double> value = AsNumber(members[key]);
    if (value > 0.0) return value;
    throw InputError(fmt::format(
        "the {} of {} is {}; write a number above 0 with no unit, such as 48.5",
        key, what, members[key].dump()));
  };
  Floor floor{.min_bytes_per_second = limit("min_gb_per_s"),
              .max_ns = limit("max_ns")};
  if (floor.min_bytes_per_second) *floor.min_bytes_per_second *= 1e9;
  if (members["match"].is_string()) {
    floor.pattern = Trim(members["match"].get_ref<const std::string&>());
  }
  if (floor.pattern.empty() || (!floor.min_bytes_per_second && !floor.max_ns)) {
    throw InputError(fmt::format(
        R"({} needs a pattern and a limit, as in {{"match": "DMA/copy/*", )"
        R"("min_gb_per_s": 48}})",
        what));
  }
  return floor;
}

int ParseCount(const std::string& kind, const json& value) {
  const double count = AsNumber(value).value_or(-1);
  if (count < 0 || count > 1e9 || count != std::floor(count)) {
    throw InputError(fmt::format("the {} count is {}; write a whole number",
                                 kind, value.dump()));
  }
  return static_cast<int>(count);
}

// The pattern that matches this name alone.
std::string ExactPattern(std::string_view name) {
  std::string pattern;
  for (const char c : name) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace

Expectations ParseExpectations(std::string_view bytes) {
  auto members =
      Members(ParseTypedJson(bytes), "an --expect file", {"devices", "floors"});
  Expectations expectations;
  if (!members["devices"].is_null()) {
    for (const auto& [kind, value] :
         Members(members["devices"], "\"devices\"", {"cpu", "gpu", "nic"})) {
      expectations.device_counts[kind] = ParseCount(kind, value);
    }
  }
  const json& floors = members["floors"];
  if (!floors.is_null() && !floors.is_array()) {
    throw InputError("\"floors\" must be an array; put [ and ] around them");
  }
  for (const json& entry : floors) {
    expectations.floors.push_back(
        ParseFloor(entry, expectations.floors.size() + 1));
  }
  if (expectations.floors.empty() && expectations.device_counts.empty()) {
    throw InputError(
        "it expects nothing. Write one with: xbench_report expect GOOD.json");
  }
  return expectations;
}

Expectations ReadExpectations(const std::string& path) {
  try {
    return ParseExpectations(ReadFile(path));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

std::string ExpectationsFileFor(const Run& run, double margin) {
  std::vector<std::string> counts;
  for (const auto& [kind, count] : CountDevices(run)) {
    if (count > 0) counts.push_back(fmt::format("\"{}\": {}", kind, count));
  }
  // A floor a line, so that the file is easy to edit and to diff.
  std::vector<std::string> floors;
  for (const Benchmark& benchmark : run.benchmarks) {
    const bool is_rate = benchmark.bandwidth.has_value();
    floors.push_back(
        fmt::format(R"(    {{"match": {}, "{}": {:.6g}}})",
                    json(ExactPattern(benchmark.name)).dump(),
                    is_rate ? "min_gb_per_s" : "max_ns",
                    is_rate ? benchmark.bandwidth->median / 1e9 * (1 - margin)
                            : benchmark.time.median / (1 - margin)));
  }
  return fmt::format(
      "{{\n  \"devices\": {{{}}},\n  \"floors\": [\n{}\n  ]\n}}\n",
      Join(counts, ", "), Join(floors, ",\n"));
}

std::map<std::string, int> CountDevices(const Run& run) {
  std::map<std::string, int> counts = {{"cpu", 0}, {"gpu", 0}, {"nic", 0}};
  for (const auto& [id, device] : run.devices) {
    if (counts.contains(device.kind)) ++counts[device.kind];
  }
  if (!run.devices.empty()) return counts;
  std::set<std::string> seen;
  const auto count_places = [&](const std::string& name) {
    for (const Place& place : ParseName(name).places) {
      if (!place.IsAll() && seen.insert(place.device).second)
        ++counts[place.kind];
    }
  };
  for (const Benchmark& benchmark : run.benchmarks)
    count_places(benchmark.name);
  for (const Failure& failure : run.failures) count_places(failure.name);
  return counts;
}

}  // namespace xbench::report
