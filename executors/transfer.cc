#include "executors/transfer.h"

#include <fmt/core.h>

namespace xbench {
namespace {

std::string Join(const std::vector<Place>& places) {
  std::string text;
  for (const Place place : places) {
    text += (text.empty() ? "" : "+") + ToString(place);
  }
  return text.empty() ? "nothing" : text;
}

}  // namespace

DeviceKind KindOf(Engine engine) {
  if (engine >= Engine::kNicWrite) return DeviceKind::kNic;
  return engine <= Engine::kCpuChase ? DeviceKind::kCpu : DeviceKind::kGpu;
}

bool IsChase(Engine engine) {
  return engine == Engine::kCpuChase || engine == Engine::kGfxChase;
}

bool IsPingPong(Engine engine) {
  return engine == Engine::kGfxPing || engine == Engine::kGfxPong;
}

bool MovesData(Engine engine) {
  return !IsChase(engine) && !IsPingPong(engine) &&
         engine != Engine::kGfxEmpty && engine != Engine::kGfxClock;
}

bool IsLatency(const Transfer& transfer) {
  return !MovesData(transfer.engine) || transfer.pace == Pace::kRoundTrip;
}

uint64_t PayloadBytes(const Transfer& transfer) {
  return IsLatency(transfer) ? 0 : transfer.bytes;
}

uint64_t PayloadBytes(const std::vector<Transfer>& transfers) {
  uint64_t total = 0;
  for (const Transfer& transfer : transfers) total += PayloadBytes(transfer);
  return total;
}

std::vector<Place> PlacesOf(const Transfer& transfer) {
  std::vector<Place> places = transfer.sources;
  places.insert(places.end(), transfer.destinations.begin(),
                transfer.destinations.end());
  return places;
}

std::string_view ToString(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::kPinned:
      return "pinned";
    case MemoryKind::kPageable:
      return "pageable";
    case MemoryKind::kCoherent:
      return "coherent";
    case MemoryKind::kNonCoherent:
      return "noncoherent";
    case MemoryKind::kDevice:
      return "device";
    case MemoryKind::kFine:
      return "fine";
    case MemoryKind::kHostUncached:
    case MemoryKind::kUncached:
      return "uncached";
    case MemoryKind::kManaged:
      return "managed";
  }
  return "";
}

std::string ToString(Place place) {
  const bool ordinary =
      place.kind == MemoryKind::kPinned || place.kind == MemoryKind::kDevice;
  return fmt::format("{}{}{}{}", place.OnHost() ? "cpu" : "gpu", place.index,
                     ordinary ? "" : "-", ordinary ? "" : ToString(place.kind));
}

std::string DeviceName(const Transfer& transfer) {
  const DeviceKind kind = KindOf(transfer.engine);
  const char* prefix = kind == DeviceKind::kCpu   ? "cpu"
                       : kind == DeviceKind::kGpu ? "gpu"
                                                  : "nic";
  return fmt::format("{}{}", prefix, transfer.device);
}

std::string ToString(const Transfer& transfer) {
  return fmt::format("{} -> {} by {}", Join(transfer.sources),
                     Join(transfer.destinations), DeviceName(transfer));
}

}  // namespace xbench
