#include "bench/suite/views/scatter_table.h"

#include <fmt/core.h>

#include <set>

#include "bench/results/curves/scatter.h"
#include "bench/suite/views/text.h"
#include "fixtures/values.h"

namespace xbench {
namespace {

std::string RateAndShare(const ScatterRivals& rivals,
                         const std::string& engine) {
  const auto found = rivals.find(engine);
  if (found == rivals.end()) return "-";
  if (found->second->Failed()) return "FAILED";
  const Figures mean = found->second->Mean();
  const Metric* share = mean.FindMetric("submit_share");
  return fmt::format("{}{} ({:2.0f}%)", mean.marks.empty() ? "" : "*",
                     FormatRate(mean.bytes_per_second.value_or(0)),
                     share == nullptr ? 0 : 100 * share->value);
}

}  // namespace

std::string FormatScatters(const std::vector<Result>& results) {
  std::vector<const Result*> all;
  all.reserve(results.size());
  for (const Result& each : results) all.push_back(&each);
  std::string text;
  for (const ScatterRoute& route : ScatterRoutes(all)) {
    std::set<std::string> engines;
    for (const auto& [piece, rivals] : route.pieces) {
      for (const auto& [engine, result] : rivals) engines.insert(engine);
    }
    std::vector<std::vector<std::string>> rows = {{"Piece"}};
    rows[0].insert(rows[0].end(), engines.begin(), engines.end());
    if (engines.size() > 1) rows[0].emplace_back("Fastest");
    for (const auto& [piece, rivals] : route.pieces) {
      std::vector<std::string>& row = rows.emplace_back(1, FormatBytes(piece));
      for (const std::string& engine : engines)
        row.push_back(RateAndShare(rivals, engine));
      row.push_back(DescribeWinner(rivals));
    }
    text += fmt::format(
        "\nScattered pieces, {} (GB/s, and the share of the time that the host "
        "spent submitting)\n{}",
        route.title, FormatTable(rows, 1));
  }
  if (text.find('*') != text.npos)
    text += "\n* See the note on its line above.\n";
  return text;
}

}  // namespace xbench
