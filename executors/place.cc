#include "executors/place.h"

#include <optional>

#include "topology/topology.h"

namespace xbench {
namespace {

// An enumerator without its row must not compile, whatever the build's flags.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"

// Empty beyond the last kind.
std::optional<MemoryRow> Describe(MemoryKind kind) {
  using enum MemoryKind;
  using enum PlaceKind;
  switch (kind) {
    case kPinned:
      return MemoryRow{kind, kHost, 'C', "pinned", /*ordinary=*/true};
    case kPageable:
      return MemoryRow{kind, kHost, 'H', "pageable"};
    case kCoherent:
      return MemoryRow{kind,       kHost, 'B',
                       "coherent", false, &GpuFeatures::host_coherence};
    case kNonCoherent:
      return MemoryRow{kind,          kHost, 'D',
                       "noncoherent", false, &GpuFeatures::host_coherence};
    case kHostUncached:
      return MemoryRow{kind,       kHost, 'K',
                       "uncached", false, &GpuFeatures::uncached_host_memory};
    case kDevice:
      return MemoryRow{kind, kGpu, 'G', "device", /*ordinary=*/true};
    case kFine:
      return MemoryRow{kind,   kGpu,  'F',
                       "fine", false, &GpuFeatures::fine_memory};
    case kUncached:
      return MemoryRow{kind,       kGpu,  'U',
                       "uncached", false, &GpuFeatures::uncached_memory};
    case kManaged:
      return MemoryRow{kind,      kGpu,  'M',
                       "managed", false, &GpuFeatures::managed_memory};
    case kFile:
      return MemoryRow{kind, kDisk, 'S', "file", /*ordinary=*/true};
  }
  return std::nullopt;
}

}  // namespace

std::string_view ToString(PlaceKind kind) {
  switch (kind) {
    case PlaceKind::kHost:
      return "cpu";
    case PlaceKind::kGpu:
      return "gpu";
    case PlaceKind::kDisk:
      return "disk";
  }
  return "";
}

#pragma GCC diagnostic pop

const std::vector<MemoryRow>& MemoryRows() {
  static const std::vector<MemoryRow> rows = [] {
    std::vector<MemoryRow> all;
    while (const auto row = Describe(static_cast<MemoryKind>(all.size()))) {
      all.push_back(*row);
    }
    return all;
  }();
  return rows;
}

const MemoryRow& RowOf(MemoryKind kind) {
  return MemoryRows().at(static_cast<size_t>(kind));
}

std::string RankPrefix(int rank) {
  return rank == kNoRank ? "" : "r" + std::to_string(rank) + "-";
}

std::string_view ToString(MemoryKind kind) { return RowOf(kind).name; }

std::string ToString(Place place) {
  const MemoryRow& row = RowOf(place.kind);
  std::string text = RankPrefix(place.rank);
  text.append(ToString(row.place)).append(std::to_string(place.index));
  if (!row.ordinary) text.append("-").append(row.name);
  return text;
}

}  // namespace xbench
