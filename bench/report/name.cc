#include "bench/report/name.h"

#include <algorithm>
#include <charconv>

#include "bench/report/text.h"

namespace xbench::report {
namespace {

// Takes `prefix` and the digits after it off `text`, if both are there.
std::string_view TakeNumbered(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return {};
  const size_t end = std::min(
      text.find_first_not_of("0123456789", prefix.size()), text.size());
  if (end == prefix.size()) return {};
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(end);
  return taken;
}

std::optional<Place> ParsePlace(std::string_view part) {
  Place place;
  if (const size_t colon = part.find(':'); colon != std::string_view::npos) {
    place.role = part.substr(0, colon);
    part.remove_prefix(colon + 1);
  }
  if (const std::string_view rank = TakeNumbered(part, "r"); !rank.empty()) {
    if (!part.starts_with('-')) return std::nullopt;
    part.remove_prefix(1);
    place.rank = std::string(rank) + "-";
  }
  for (const char* kind : {"cpu", "gpu", "nic"}) {
    std::string device(TakeNumbered(part, kind));
    if (device.empty()) {
      device = std::string(kind) + "s";
      if (place.role.empty() || !part.starts_with(device)) continue;
      part.remove_prefix(device.size());
    }
    if (!part.empty() && !part.starts_with('-')) return std::nullopt;
    place.kind = kind;
    place.device = place.rank + device;
    place.memory = part;
    return place;
  }
  return std::nullopt;
}

std::optional<uint64_t> ParseSize(std::string_view part,
                                  std::string_view prefix) {
  if (!part.starts_with(prefix)) return std::nullopt;
  const char* end = part.data() + part.size();
  uint64_t size = 0;
  const auto [stop, error] =
      std::from_chars(part.data() + prefix.size(), end, size);
  if (error != std::errc() || stop != end) return std::nullopt;
  return size;
}

}  // namespace

NameParts ParseName(std::string_view name) {
  const std::string size_prefix =
      name.find("/bytes:") == std::string_view::npos ? "" : "bytes:";
  NameParts parts;
  parts.family = name.substr(0, name.find('/'));
  parts.shape = parts.without_size = parts.family;
  name.remove_prefix(parts.family.size());
  while (!name.empty()) {
    name.remove_prefix(1);
    const std::string part(name.substr(0, name.find('/')));
    name.remove_prefix(part.size());
    std::string shape = part;
    std::string without_size = part;
    const std::optional<uint64_t> size = ParseSize(part, size_prefix);
    if (std::optional<Place> place = ParsePlace(part)) {
      if (!place->IsAll())
        shape = Join({place->role, place->kind + place->memory}, ":");
      parts.places.push_back(std::move(*place));
    } else if (size && !parts.size) {
      parts.size = size;
      without_size = size_prefix + "*";
    } else if (part != "manual_time" && part != "real_time") {
      parts.others.push_back(part);
    }
    parts.shape += "/" + shape;
    parts.without_size += "/" + without_size;
  }
  return parts;
}

}  // namespace xbench::report
