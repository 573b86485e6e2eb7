#include "executors/collective.h"

#include <algorithm>

namespace xbench {

std::optional<Collective> CollectiveOf(const std::vector<Transfer>& transfers) {
  if (transfers.size() < 2 || !IsCollective(transfers[0])) return std::nullopt;
  const bool alike = std::ranges::all_of(transfers, [&](const Transfer& each) {
    return each.engine == transfers[0].engine &&
           each.sub_index == transfers[0].sub_index;
  });
  return alike ? RowOf(transfers[0].engine).collective : std::nullopt;
}

bool HasPieces(Collective collective) {
  return collective == Collective::kAllGather ||
         collective == Collective::kReduceScatter ||
         collective == Collective::kAllToAll;
}

uint64_t UsableBytes(Collective collective, uint64_t bytes, int members) {
  constexpr uint64_t kPieceUnit = 16;
  return HasPieces(collective) ? bytes - bytes % (kPieceUnit * members) : bytes;
}

double BusFactor(Collective collective, int members) {
  const double others = (members - 1.0) / members;
  if (collective == Collective::kAllReduce) return 2 * others;
  return HasPieces(collective) ? others : 1;
}

}  // namespace xbench
