#include "executors/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace xbench {
namespace {

std::string Join(const std::vector<Place>& places) {
  std::string text;
  for (const Place place : places) {
    if (!text.empty()) text += '+';
    text += ToString(place);
  }
  return text.empty() ? "nothing" : text;
}

std::vector<int> Distinct(std::vector<int> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

void AddRanks(const Transfer& transfer, std::vector<int>& ranks) {
  ranks.push_back(transfer.rank);
  for (const Place place : PlacesOf(transfer)) ranks.push_back(place.rank);
}

}  // namespace

bool IsLatency(const Transfer& transfer) {
  return !MovesData(transfer.engine) || transfer.pace == Pace::kRoundTrip;
}

bool IsBackground(const Transfer& transfer) {
  return transfer.pace == Pace::kBackground;
}

bool TakesSubIterations(const Transfer& transfer) {
  return !IsChase(transfer.engine) && !IsPingPong(transfer.engine) &&
         !IsBackground(transfer);
}

uint64_t PayloadBytes(const Transfer& transfer) {
  return IsLatency(transfer) ? 0 : transfer.bytes;
}

uint64_t PayloadBytes(const std::vector<Transfer>& transfers) {
  uint64_t total = 0;
  std::set<int> communicators;
  for (const Transfer& transfer : transfers) {
    if (RowOf(transfer.engine).collective &&
        !communicators.insert(transfer.sub_index).second) {
      continue;
    }
    if (!IsBackground(transfer)) total += PayloadBytes(transfer);
  }
  return total;
}

std::vector<Place> PlacesOf(const Transfer& transfer) {
  std::vector<Place> places = transfer.sources;
  places.insert(places.end(), transfer.destinations.begin(),
                transfer.destinations.end());
  return places;
}

std::vector<int> RanksOf(const Transfer& transfer) {
  std::vector<int> ranks;
  AddRanks(transfer, ranks);
  return Distinct(std::move(ranks));
}

std::vector<int> RanksOf(const std::vector<Transfer>& transfers) {
  std::vector<int> ranks;
  for (const Transfer& transfer : transfers) AddRanks(transfer, ranks);
  return Distinct(std::move(ranks));
}

Transfer OnRank(Transfer transfer, int rank) {
  transfer.rank = rank;
  for (Place& place : transfer.sources) place.rank = rank;
  for (Place& place : transfer.destinations) place.rank = rank;
  return transfer;
}

int FarRank(const Transfer& transfer) {
  const std::vector<Place>& far =
      RowOf(transfer.engine).pulls ? transfer.sources : transfer.destinations;
  return far.empty() ? transfer.rank : far[0].rank;
}

std::string DeviceName(const Transfer& transfer) {
  return fmt::format("{}{}{}", RankPrefix(transfer.rank),
                     ToString(KindOf(transfer.engine)), transfer.device);
}

std::string FarNicName(const Transfer& transfer) {
  return fmt::format("{}nic{}", RankPrefix(FarRank(transfer)),
                     transfer.sub_index);
}

std::string ToString(const Transfer& transfer) {
  return fmt::format("{} -> {} by {}", Join(transfer.sources),
                     Join(transfer.destinations), DeviceName(transfer));
}

}  // namespace xbench
