#include "bench/results/curves/scatter.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace xbench {
namespace {

bool IsScatterPair(const Result& result) {
  if (result.axes.kind != CaseKind::kPair || result.transfers.size() != 1)
    return false;
  const Transfer& transfer = result.transfers[0];
  return (result.Passed() || result.Failed()) && transfer.piece_bytes > 0 &&
         transfer.sources.size() == 1 && transfer.destinations.size() == 1;
}

std::string EngineOf(const Result& result) {
  const Transfer& transfer = result.transfers[0];
  const EngineRow& row = RowOf(transfer.engine);
  const Place from = transfer.sources[0];
  const int blocks = result.axes.sub_executors;
  return fmt::format(
      "{}{}{}{}", result.axes.family,
      row.copy_engine && !row.batched ? " each" : "",
      from.OnGpu() && from.index != transfer.device ? " pulled" : "",
      blocks > 0 ? fmt::format(" x{}", blocks) : "");
}

}  // namespace

std::vector<ScatterRoute> ScatterRoutes(
    std::span<const Result* const> results) {
  std::vector<ScatterRoute> routes;
  std::map<std::string, size_t> positions;
  for (const Result* result : results) {
    if (!IsScatterPair(*result)) continue;
    const Transfer& transfer = result->transfers[0];
    const auto [at, is_new] =
        positions.try_emplace(ToString(transfer.sources[0]) + " to " +
                                  ToString(transfer.destinations[0]),
                              routes.size());
    if (is_new) routes.push_back({at->first});
    const Result*& kept =
        routes[at->second].pieces[transfer.piece_bytes][EngineOf(*result)];
    if (kept == nullptr || kept->axes.bytes < result->axes.bytes) kept = result;
  }
  return routes;
}

std::string DescribeWinner(const ScatterRivals& rivals) {
  constexpr double kLeastLead = 0.03;
  struct Rival {
    const std::string* engine;
    double rate;
    double precision;
  };
  std::vector<Rival> ranked;
  for (const auto& [engine, result] : rivals) {
    if (!result->Passed()) continue;
    const std::optional<double> rate = result->Mean().bytes_per_second;
    if (!rate) continue;
    ranked.push_back({&engine, *rate,
                      result->repetitions.empty()
                          ? 0
                          : result->repetitions[0].precision.value_or(0)});
  }
  if (ranked.size() < 2) return "";
  std::ranges::stable_sort(ranked, std::greater(), &Rival::rate);
  const Rival& first = ranked[0];
  const Rival& second = ranked[1];
  const double ratio = first.rate / second.rate;
  if (ratio - 1 <= std::max(kLeastLead, first.precision + second.precision)) {
    return fmt::format("{} and {}", *first.engine, *second.engine);
  }
  return fmt::format("{}, {:.{}f} times {}", *first.engine, ratio,
                     ratio < 2    ? 2
                     : ratio < 10 ? 1
                                  : 0,
                     *second.engine);
}

}  // namespace xbench
