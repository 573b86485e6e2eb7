#include "bench/results/axes/axes_json.h"

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "bench/results/json_fields.h"
#include "bench/results/spelling.h"

namespace xbench {
namespace {

using nlohmann::json;
using nlohmann::ordered_json;

struct RoleKey {
  Role role;
  const char* key;
  bool is_list;  // Of memories. Otherwise it is one device.
};

constexpr auto kRoles = std::to_array<RoleKey>({
    {Role::kSource, "sources", true},
    {Role::kDestination, "destinations", true},
    {Role::kExecutor, "executor", false},
    {Role::kPeer, "peer", false},
});

std::string_view PaceName(Pace pace) {
  return pace == Pace::kQueued ? "queued" : PaceModifier(pace);
}

ordered_json MemoryAsJson(DeviceId device, std::optional<MemoryKind> memory) {
  ordered_json object = {{"device", ToString(device)}};
  if (memory) object["memory"] = ToString(*memory);
  return object;
}

ordered_json PlacesAsJson(const std::vector<Place>& places) {
  ordered_json list = ordered_json::array();
  for (const Place place : places) {
    list.push_back(MemoryAsJson(DeviceOf(place), place.kind));
  }
  return list;
}

ordered_json TransferAsJson(const Transfer& transfer) {
  ordered_json object = {{"engine", RowOf(transfer.engine).name},
                         {"executor", ToString(ExecutingDevice(transfer))},
                         {"sources", PlacesAsJson(transfer.sources)},
                         {"destinations", PlacesAsJson(transfer.destinations)},
                         {"pace", PaceName(transfer.pace)},
                         {"bytes", transfer.bytes},
                         {"sub_executors", transfer.sub_executors}};
  if (transfer.sub_index >= 0) object["sub_index"] = transfer.sub_index;
  if (transfer.laps != 1) object["laps"] = transfer.laps;
  if (transfer.piece_bytes > 0) object["piece_bytes"] = transfer.piece_bytes;
  return object;
}

// Thrown at a word that this version does not know.
struct Unknown {};

template <typename Value>
Value Known(std::optional<Value> value) {
  if (!value) throw Unknown();
  return *value;
}

std::optional<uint64_t> BytesOf(const json& object) {
  const json& bytes = Field(object, "bytes");
  if (!bytes.is_number_unsigned()) return std::nullopt;
  return bytes.get<uint64_t>();
}

Endpoint ReadMemory(Role role, const json& object) {
  Endpoint endpoint{role, Known(ParseDeviceId(TextField(object, "device")))};
  if (const std::string& name = TextField(object, "memory"); !name.empty()) {
    endpoint.memory = Known(FindMemory(name, endpoint.device.kind));
  }
  return endpoint;
}

std::vector<Place> ReadPlaces(const json& list) {
  std::vector<Place> places;
  for (const json& each : list) {
    const auto [role, device, memory] = ReadMemory(Role::kOther, each);
    places.push_back({Known(memory), device.index, device.rank});
  }
  return places;
}

std::optional<Engine> FindEngine(std::string_view name, DeviceKind device) {
  for (const EngineRow& row : EngineRows()) {
    if (RowOf(row.engine).name == name && KindOf(row.engine) == device) {
      return row.engine;
    }
  }
  return std::nullopt;
}

Transfer ReadTransfer(const json& object) {
  const DeviceId executor = Known(ParseDeviceId(TextField(object, "executor")));
  const std::string& pace = TextField(object, "pace");
  return {
      .sources = ReadPlaces(Field(object, "sources")),
      .engine = Known(FindEngine(TextField(object, "engine"), executor.kind)),
      .device = executor.index,
      .destinations = ReadPlaces(Field(object, "destinations")),
      .bytes = Known(BytesOf(object)),
      .sub_executors = Known(CountField(object, "sub_executors")),
      .sub_index = CountField(object, "sub_index").value_or(-1),
      .pace = pace == PaceName(Pace::kQueued) ? Pace::kQueued
                                              : Known(FindPace(pace)),
      .laps = CountField(object, "laps").value_or(1),
      .rank = executor.rank,
      .piece_bytes =
          static_cast<uint64_t>(CountField(object, "piece_bytes").value_or(0))};
}

Axes ReadKnownAxes(const json& object) {
  Axes axes{.kind = Known(FromString<CaseKind>(TextField(object, "kind"))),
            .fills_path = FlagField(object, "fills_path"),
            .sub_executors = CountField(object, "sub_executors").value_or(0),
            .family = TextField(object, "family"),
            .operation = TextField(object, "operation"),
            .bytes = BytesOf(object)};
  for (const auto& [role, key, is_list] : kRoles) {
    if (is_list) {
      for (const json& each : Field(object, key)) {
        axes.endpoints.push_back(ReadMemory(role, each));
      }
    } else if (object.contains(key)) {
      axes.endpoints.push_back(
          {role, Known(ParseDeviceId(TextField(object, key)))});
    }
  }
  for (const json& each : Field(object, "parameters")) {
    axes.parameters.push_back(
        {TextField(each, "key"), TextField(each, "value")});
  }
  return axes;
}

}  // namespace

ordered_json AxesAsJson(const Result& result) {
  const Axes& axes = result.axes;
  ordered_json object = {{"kind", ToString(axes.kind)},
                         {"family", axes.family},
                         {"operation", axes.operation}};
  for (const auto& [role, key, is_list] : kRoles) {
    for (const Endpoint& each : axes.endpoints) {
      if (each.role != role) continue;
      if (is_list) {
        object[key].push_back(MemoryAsJson(each.device, each.memory));
      } else {
        object[key] = ToString(each.device);
      }
    }
  }
  for (const Parameter& each : axes.parameters) {
    object["parameters"].push_back({{"key", each.key}, {"value", each.value}});
  }
  if (axes.sub_executors > 0) object["sub_executors"] = axes.sub_executors;
  if (axes.bytes) object["bytes"] = *axes.bytes;
  object["fills_path"] = axes.fills_path;
  for (const Transfer& each : result.transfers) {
    object["transfers"].push_back(TransferAsJson(each));
  }
  return object;
}

bool ReadAxes(const json& axes, Result& result) {
  if (!axes.is_object()) return false;
  try {
    std::vector<Transfer> transfers;
    transfers.reserve(Field(axes, "transfers").size());
    for (const json& each : Field(axes, "transfers")) {
      AppendTransfer(ReadTransfer(each), transfers);
    }
    result.axes = ReadKnownAxes(axes);
    result.transfers = std::move(transfers);
    return true;
  } catch (const Unknown&) {
    return false;
  }
}

}  // namespace xbench
