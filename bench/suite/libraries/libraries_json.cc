#include "bench/suite/libraries/libraries_json.h"

#include <nlohmann/json.hpp>

#include "bench/suite/libraries/libraries.h"

namespace xbench {

void AddLibraries(const Report& report, nlohmann::ordered_json& context) {
  std::set<std::string_view> names;
  for (const Result* result : report.results) {
    NoteLibraries(result->transfers, report.topology, names);
  }
  for (const CommLibrary& each : report.topology.libraries) {
    if (report.results.empty() && !each.version.empty())
      names.insert(each.name);
  }
  for (const auto& [library, ranks] :
       LibrariesOnRanks(report.topology, names)) {
    nlohmann::ordered_json entry = {{"name", library.name}};
    if (!library.version.empty()) entry["version"] = library.version;
    entry["variables"] = nlohmann::ordered_json::object();
    for (const std::string& line : library.variables) {
      const size_t equals = line.find('=');
      entry["variables"][line.substr(0, equals)] = line.substr(equals + 1);
    }
    if (!ranks.empty()) entry["ranks"] = ranks;
    context["xbench_libraries"].push_back(std::move(entry));
  }
}

}  // namespace xbench
