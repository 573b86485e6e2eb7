// The tables of the presets in which many GPUs are busy at once.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bench/suite/tables/outcome.h"
#include "bench/suite/tables/preset_tables.h"
#include "bench/suite/text.h"
#include "fixtures/presets/builder.h"
#include "fixtures/values.h"

namespace xbench {
namespace {

// By source and destination GPU.
using Rates = std::map<std::pair<int, int>, double>;

bool OnNic(const Transfer& transfer) {
  return KindOf(transfer.engine) == DeviceKind::kNic;
}

// The positions of the transfers by NICs, or of all others.
std::vector<size_t> PositionsOf(const Figures& figures, bool on_nic) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < figures.transfers().size(); ++i) {
    if (OnNic(figures.transfers()[i]) == on_nic) positions.push_back(i);
  }
  return positions;
}

Table Matrix(const Rates& rates) {
  std::set<int> gpus;
  for (const auto& [ends, rate] : rates) gpus.insert({ends.first, ends.second});
  Table table{
      .rows = {{"SRC\\DST"}}, .bars = {1, gpus.size() + 1}, .rules = {1}};
  for (const int gpu : gpus) table.rows[0].push_back(GpuTitle(gpu));
  table.rows[0].insert(table.rows[0].end(), {"STotal", "Actual"});
  std::map<int, double> received;
  double all_sent = 0;
  double all_actual = 0;
  for (const int from : gpus) {
    Cells& row = table.rows.emplace_back(1, GpuTitle(from));
    std::vector<double> sent;
    for (const int to : gpus) {
      const auto found = rates.find({from, to});
      row.push_back(found == rates.end() ? kNoFigure
                                         : Gigabytes(found->second, 2));
      if (found == rates.end()) continue;
      sent.push_back(found->second);
      received[to] += found->second;
    }
    const Spread spread = sent.empty() ? Spread() : SpreadOf(sent);
    const double actual = spread.least * static_cast<double>(sent.size());
    row.insert(row.end(), {Gigabytes(spread.sum, 2), Gigabytes(actual, 2)});
    all_sent += spread.sum;
    all_actual += actual;
  }
  table.AddRule();
  Cells& row = table.rows.emplace_back(1, "RTotal");
  for (const int to : gpus) row.push_back(Gigabytes(received[to], 2));
  row.insert(row.end(), {Gigabytes(all_sent, 2), Gigabytes(all_actual, 2)});
  return table;
}

// A transfer that ends early leaves its share of a path to the others, so a sum
// of rates can exceed what the hardware ever carried.
void AddHostRate(const Figures& figures, Sheet& sheet) {
  constexpr double kNoticeable = 1.1;
  sheet.Figure("Aggregate bandwidth (CPU Timed):",
               Gigabytes(figures.HostRate()), "GB/s");
  double sum = 0;
  for (size_t i = 0; i < figures.transfers().size(); ++i)
    sum += figures.Rate(i);
  if (sum <= kNoticeable * figures.DeviceRate()) return;
  sheet.Line(fmt::format(
      "Note: the transfers ended at different times, so the totals add rates "
      "that did not all hold at once. All bytes over the whole time are {} "
      "GB/s.",
      Gigabytes(figures.DeviceRate())));
}

Table RingTable(const Figures& figures, const std::vector<size_t>& positions,
                size_t size) {
  Table table{.rows = {{""}}, .rules = {1, size + 1}};
  for (size_t hop = 0; hop < size; ++hop) {
    table.rows.push_back({fmt::format("Hop {}", hop)});
  }
  table.rows.insert(table.rows.end(), {{"MIN"}, {"AVG"}, {"MAX"}, {"SUM"}});
  for (size_t ring = 0; ring < positions.size() / size; ++ring) {
    table.bars.insert(table.rows[0].size());
    auto row = table.rows.begin();
    const auto add = [&](const std::string& label, const std::string& figure) {
      row->insert(row->end(), {label, figure});
      ++row;
    };
    add(fmt::format("Ring {}", ring), "GB/s");
    std::vector<double> rates;
    for (size_t hop = 0; hop < size; ++hop) {
      const size_t position = positions[ring * size + hop];
      const auto [from, to] = EndsOf(figures.transfers()[position]);
      add(GpuTitle(from) + " -> " + GpuTitle(to),
          Gigabytes(rates.emplace_back(figures.Rate(position)), 2));
    }
    const Spread spread = SpreadOf(rates);
    for (const double rate :
         {spread.least, spread.mean, spread.most, spread.sum}) {
      add("", Gigabytes(rate, 2));
    }
  }
  return table;
}

std::string Heading(const char* what, const Transfer& transfer) {
  return fmt::format("{} by {}, {} each (GB/s)", what,
                     OnNic(transfer) ? "NICs" : "GPUs",
                     FormatBytes(transfer.bytes));
}

}  // namespace

void DrawA2a(const Outcome& outcome, Sheet& sheet) {
  for (const CaseResult* result : outcome.Passed()) {
    const Figures figures(*result);
    // Beside the GPUs' transfers, those of NICs are a ring in the background.
    const bool all_on_nics = OnNic(figures.transfers()[0]);
    Rates rates;
    std::vector<double> all;
    for (const size_t i : PositionsOf(figures, all_on_nics)) {
      rates[EndsOf(figures.transfers()[i])] = all.emplace_back(figures.Rate(i));
    }
    sheet.Line(Heading("All to all", figures.transfers()[0]));
    sheet.Add(Matrix(rates));
    sheet.Line();
    const std::vector<size_t> ring = PositionsOf(figures, /*on_nic=*/true);
    if (!all_on_nics && !ring.empty()) {
      sheet.Line(Heading("A ring", figures.transfers()[ring[0]]));
      sheet.Add(RingTable(figures, ring, ring.size()));
      sheet.Line();
    }
    const Spread spread = SpreadOf(all);
    const std::string clock = all_on_nics ? "NIC" : "GPU";
    sheet.Figure("Average   bandwidth (" + clock + " Timed):",
                 Gigabytes(spread.mean), "GB/s");
    sheet.Figure("Aggregate bandwidth (" + clock + " Timed):",
                 Gigabytes(spread.sum), "GB/s");
    AddHostRate(figures, sheet);
  }
}

void DrawRings(const Outcome& outcome, Sheet& sheet) {
  const std::string size = outcome.Value("RING_SIZE");
  for (const CaseResult* result : outcome.Passed()) {
    const Figures figures(*result);
    for (const bool on_nic : {false, true}) {
      const std::vector<size_t> hops = PositionsOf(figures, on_nic);
      if (hops.empty()) continue;
      sheet.Line(Heading("Rings", figures.transfers()[hops[0]]));
      sheet.Add(RingTable(figures, hops,
                          size == "all" ? hops.size() : std::stoul(size)));
      sheet.Line();
    }
    AddHostRate(figures, sheet);
  }
}

void DrawSmokeTest(const Outcome& outcome, Sheet& sheet) {
  const Labels sizes = outcome.Columns();
  std::vector<Cells> rows = {sizes};
  rows[0].insert(rows[0].begin(), "Test");
  size_t failures = 0;
  size_t width = 0;
  for (const std::string& test : outcome.Rows()) {
    Cells& row = rows.emplace_back(1, test);
    width = std::max(width, test.size());
    for (const std::string& size : sizes) {
      const std::vector<const CaseResult*> results =
          outcome.At({"", test, size});
      const bool passed = std::ranges::all_of(results, &CaseResult::Passed);
      row.emplace_back(results.empty() ? "." : passed ? "*" : "F");
      failures += passed ? 0 : 1;
    }
  }
  sheet.Line("* is right data, F is not, and . was left out");
  if (sheet.csv()) sheet.Add({rows});
  // Scripts find the marks between ASCII bars, whatever SHOW_BORDERS says.
  for (size_t i = 0; i < rows.size() && !sheet.csv(); ++i) {
    std::string line = fmt::format("| {:<{}} |", rows[i][0], width);
    for (size_t j = 0; j < sizes.size(); ++j) {
      line += fmt::format(" {:^{}} |", rows[i][j + 1], sizes[j].size());
    }
    sheet.Line(line);
  }
  sheet.Line(failures > 0         ? Count(failures, "test") + " FAILED"
             : outcome.complete() ? "All tests passed"
                                  : "Stopped before all tests had run");
}

}  // namespace xbench
