// The tables of the presets that take one pair, or one GPU's peers, at a time.

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <set>

#include "bench/suite/tables/outcome.h"
#include "bench/suite/tables/preset_tables.h"
#include "fixtures/label.h"
#include "fixtures/presets/builder.h"
#include "fixtures/values.h"

namespace xbench {
namespace {

// A rate that failed is NaN, which spoils every sum that it enters.
using MaybeRate = std::optional<double>;

std::string PairText(MaybeRate rate) {
  return !rate               ? kNoFigure
         : std::isnan(*rate) ? kFailedFigure
                             : Gigabytes(*rate, 2);
}

// One benchmark serves both directions of a two-way pair.
MaybeRate RateBetween(const Outcome& outcome, const std::string& table,
                      const std::string& from, const std::string& to) {
  for (const size_t position : {0, 1}) {
    const Cell cell =
        position == 0 ? Cell{table, from, to} : Cell{table, to, from};
    for (const CaseResult* result : outcome.At(cell)) {
      if (position >= result->what->workload.transfers.size()) continue;
      return result->failure ? std::nan("") : Figures(*result).Rate(position);
    }
  }
  return std::nullopt;
}

void AddAverages(const Outcome& outcome, const std::string& name,
                 Sheet& sheet) {
  const Labels devices = outcome.Rows(name);
  std::array<std::vector<double>, 4> rates;
  for (const std::string& from : devices) {
    for (const std::string& to : devices) {
      const MaybeRate rate = RateBetween(outcome, name, from, to);
      if (from == to || !rate) continue;
      rates.at((from[0] == 'G' ? 2 : 0) + (to[0] == 'G' ? 1 : 0))
          .push_back(*rate);
    }
  }
  Cells row = {fmt::format("Averages (During {:>6}):", name)};
  for (const std::vector<double>& kind : rates) {
    row.push_back(kind.empty() ? kNoFigure : PairText(SpreadOf(kind).mean));
  }
  const Cells header = {"", "CPU->CPU", "CPU->GPU", "GPU->CPU", "GPU->GPU"};
  if (sheet.csv()) return sheet.Add({{header, row}});
  for (const Cells& cells : {header, row}) {
    sheet.Line(fmt::format("{:25} {:>9} {:>9} {:>9} {:>9}", cells[0], cells[1],
                           cells[2], cells[3], cells[4]));
  }
}

std::string SizeOf(const Outcome& outcome) {
  return FormatBytes(outcome.results()[0]->what->workload.transfers[0].bytes);
}

}  // namespace

void DrawP2p(const Outcome& outcome, Sheet& sheet) {
  for (const std::string& name : outcome.Tables()) {
    const bool both_ways = name == "BiDir";
    const bool pulled = outcome.On("USE_REMOTE_READ");
    sheet.Line(fmt::format("{}directional copy of {} (GB/s), by the {}",
                           both_ways ? "Bi" : "Uni", SizeOf(outcome),
                           pulled ? "destination" : "source"));
    const Labels devices = outcome.Rows(name);
    Table table{.rows = {devices}, .rules = {1}};
    table.rows[0].insert(table.rows[0].begin(), both_ways ? "SRC\\DST"
                                                : pulled  ? "SRC\\EXE+DST"
                                                          : "SRC+EXE\\DST");
    for (const std::string& from : devices) {
      Cells out = {from + "  ->"};
      Cells back = {from + " <- "};
      Cells sum = {from + " <->"};
      for (const std::string& to : devices) {
        const MaybeRate there = RateBetween(outcome, name, from, to);
        const MaybeRate here = RateBetween(outcome, name, to, from);
        out.push_back(PairText(there));
        back.push_back(PairText(here));
        sum.push_back(there && here ? PairText(*there + *here) : kNoFigure);
      }
      if (both_ways) table.AddRule();
      table.rows.push_back(out);
      if (both_ways) table.rows.insert(table.rows.end(), {back, sum});
    }
    sheet.Add(table);
    AddAverages(outcome, name, sheet);
    sheet.Line();
  }
}

void DrawScaling(const Outcome& outcome, Sheet& sheet) {
  sheet.Line(fmt::format("Kernel copy of {} from GPU {} (GB/s)",
                         SizeOf(outcome), outcome.Value("LOCAL_IDX")));
  Table table = outcome.Grid("", "NumCUs", DeviceRate);
  table.bars.clear();
  table.AddRule();
  Cells& row = table.rows.emplace_back(1, "Best");
  const Labels counts = outcome.Rows();
  for (const std::string& column : outcome.Columns()) {
    std::vector<const CaseResult*> results;
    for (const std::string& count : counts) {
      for (const CaseResult* each : outcome.At({"", count, column})) {
        results.push_back(each);
      }
    }
    const CaseResult* best = Best(results, DeviceRate);
    row.push_back(best == nullptr ? kNoFigure
                                  : fmt::format("{}({:>3})",
                                                Gigabytes(DeviceRate(*best), 2),
                                                best->what->cell.row));
  }
  sheet.Add(table);
}

void DrawSchmoo(const Outcome& outcome, Sheet& sheet) {
  sheet.Line(
      fmt::format("Kernels of GPU {} on {}, with GPU {} as remote (GB/s)",
                  outcome.Value("LOCAL_IDX"), SizeOf(outcome),
                  outcome.Value("REMOTE_IDX")));
  sheet.Add(outcome.Grid("", "NumCUs", DeviceRate));
}

void DrawOneToAll(const Outcome& outcome, Sheet& sheet) {
  // A result's row lists its peers, in the order of its transfers.
  const auto peers_of = [](const CaseResult* result) {
    return ParseIntegers(result->what->cell.row, 0, INT32_MAX);
  };
  std::set<int> all;
  for (const CaseResult* result : outcome.results()) {
    for (const int peer : peers_of(result)) all.insert(peer);
  }
  sheet.Line(fmt::format("GPU {} with each subset of its peers, {} each (GB/s)",
                         outcome.Value("EXE_INDEX"), SizeOf(outcome)));
  Table table{
      .rows = {{}}, .bars = {all.size()}, .rules = {1}, .left = {all.size()}};
  for (const int peer : all) table.rows[0].push_back(GpuTitle(peer));
  table.rows[0].emplace_back("Line");
  for (const CaseResult* result : outcome.results()) {
    const std::vector<int> peers = peers_of(result);
    Cells& row = table.rows.emplace_back(all.size());
    for (size_t i = 0; i < peers.size(); ++i) {
      row[std::distance(all.begin(), all.find(peers[i]))] =
          result->failure ? kFailedFigure : Gigabytes(Figures(*result).Rate(i));
    }
    row.push_back(FullLine(result->what->workload.transfers));
  }
  sheet.Add(table);
}

}  // namespace xbench
