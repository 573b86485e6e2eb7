#include "bench/report/input/references.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "bench/report/input/typed_file.h"
#include "bench/results/json_input.h"
#include "topology/error.h"

namespace xbench::report {
namespace {

using nlohmann::json;

constexpr size_t kMostReferences = 1000;

std::optional<double> Rate(const TypedObject& object, std::string_view key) {
  const std::optional<double> rate = object.Positive(key);
  return rate ? std::optional(*rate * 1e9) : std::nullopt;
}

std::optional<Level> ParseLevel(const TypedObject& object,
                                const std::string& name) {
  const std::string key = name + "_percent";
  const std::optional<double> rate = Rate(object, name + "_gb_per_s");
  const json* written = object.Find(key);
  if (written == nullptr) {
    return rate ? std::optional(Level{*rate, false}) : std::nullopt;
  }
  if (rate) object.Refuse(key, "keep either that or the rate");
  const double percent = AsNumber(*written).value_or(-1);
  // A fraction here would quietly ask for next to nothing.
  if (percent != 0 && (percent < 1 || percent > 100)) {
    object.Refuse(key, "write a percentage from 1 to 100, or 0 for no limit");
  }
  return Level{percent / 100, true};
}

// "link" is one name or an array of them.
std::vector<Link> ParseLinks(const TypedObject& object) {
  std::vector<Link> links;
  const json* written = object.Find("link");
  if (written == nullptr) return links;
  for (const json& name : written->is_array() ? *written : json{*written}) {
    const json alone = {{"link", name}};
    links.push_back(TypedObject(alone, object.what(), {"link"})
                        .Choice<Link>("link", LinkNames())
                        .value_or(Link::kUnknown));
  }
  if (links.empty()) object.Refuse("link", "name a kind of link");
  return links;
}

// "collective" is one name or an array of them.
std::vector<Collective> ParseCollectives(const TypedObject& object) {
  std::vector<std::string> names;
  for (const EngineRow& row : EngineRows()) {
    if (row.collective) names.emplace_back(row.name);
  }
  std::vector<Collective> collectives;
  const json* written = object.Find("collective");
  if (written == nullptr) return collectives;
  for (const json& name : written->is_array() ? *written : json{*written}) {
    const json alone = {{"collective", name}};
    collectives.push_back(TypedObject(alone, object.what(), {"collective"})
                              .Choice<Collective>("collective", names)
                              .value_or(Collective::kAllReduce));
  }
  if (collectives.empty()) object.Refuse("collective", "name a collective");
  return collectives;
}

void ParseCollectiveKeys(const TypedObject& object, Reference& reference) {
  reference.collectives = ParseCollectives(object);
  reference.gpus = object.Whole("gpus");
  reference.min_bytes = object.Positive("min_mib").value_or(0) * (1 << 20);
  if (!reference.collectives.empty() && !reference.operation) {
    reference.operation = Operation::kCollective;
  }
  const auto refuse_any = [&](std::initializer_list<const char*> keys,
                              const char* remedy) {
    for (const char* key : keys) {
      if (object.Find(key) != nullptr) object.Refuse(key, remedy);
    }
  };
  if (reference.operation == Operation::kCollective) {
    refuse_any({"engine", "direction", "min_ceiling_gb_per_s",
                "engine_limit_gb_per_s"},
               "a collective has none; drop it");
  } else {
    refuse_any({"collective", "gpus", "min_mib"},
               R"(it goes with "operation": "collective")");
  }
}

Reference ParseReference(const json& entry, size_t number) {
  const TypedObject object(
      entry, fmt::format("reference {}", number),
      {"link", "operation", "engine", "direction", "model",
       "min_ceiling_gb_per_s", "normal_percent", "normal_gb_per_s",
       "slow_percent", "slow_gb_per_s", "engine_limit_gb_per_s", "source",
       "collective", "gpus", "min_mib"});
  Reference reference{ParseLinks(object),
                      object.Choice<Operation>("operation", OperationNames()),
                      object.Choice<Mover>("engine", MoverNames()),
                      object.Choice<Direction>("direction", DirectionNames()),
                      object.Text("model"),
                      Rate(object, "min_ceiling_gb_per_s"),
                      ParseLevel(object, "normal"),
                      ParseLevel(object, "slow"),
                      Rate(object, "engine_limit_gb_per_s"),
                      object.Text("source")};
  ParseCollectiveKeys(object, reference);
  if (!reference.normal && !reference.slow && !reference.engine_limit) {
    throw InputError(fmt::format(
        R"({} needs a level, as in {{"link": "nvlink", "normal_percent": 75}})",
        object.what()));
  }
  return reference;
}

}  // namespace

References ParseReferences(std::string_view bytes) {
  const json document = ParseTypedJson(bytes);
  const TypedObject file(document, "a --references file", {"references"});
  const json& entries = file.Array("references");
  if (entries.empty() || entries.size() > kMostReferences) {
    throw InputError(fmt::format(
        "it must hold from 1 to {} references; `xbench_report references` "
        "prints the built-in ones as an example",
        kMostReferences));
  }
  References references;
  for (const json& entry : entries) {
    references.push_back(ParseReference(entry, references.size() + 1));
  }
  return references;
}

const References& BuiltInReferences() {
  static const References references = ParseReferences(kBuiltInReferences);
  return references;
}

References ReadReferences(const std::string& path) {
  References references = BuiltInReferences();
  if (path.empty()) return references;
  try {
    for (Reference& more : ParseReferences(ReadTypedFile(path))) {
      if (more.source.empty()) more.source = path;
      references.push_back(std::move(more));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
  return references;
}

}  // namespace xbench::report
