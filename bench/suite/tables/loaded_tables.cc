// The tables of the preset `loaded`.

#include <fmt/core.h>

#include "bench/results/curves/loaded.h"
#include "bench/suite/tables/preset_tables.h"

namespace xbench {
namespace {

constexpr int kRateDecimals = 2;

std::string Nanoseconds(double time) { return fmt::format("{:.0f}", time); }

// Its marks, after `first`.
std::string NotesOf(const Result& result, std::string first = "") {
  for (const Mark mark : result.AllMarks().List()) {
    first.append(first.empty() ? "" : " ").append(ToString(mark));
  }
  return first;
}

void AddCurve(const LoadCurve& curve, Sheet& sheet) {
  sheet.Line(curve.title);
  Table table{
      .rows = {{"Load (GB/s)", "Median (ns)", "p99 (ns)", "Mean (ns)", ""}},
      .rules = {1},
      .left = {4}};
  for (size_t i = 0; i < curve.points.size(); ++i) {
    const LoadPoint& point = curve.points[i];
    table.rows.push_back(
        {Gigabytes(point.load_rate, kRateDecimals),
         Nanoseconds(point.median_ns), Nanoseconds(point.p99_ns),
         Nanoseconds(point.mean_ns),
         NotesOf(*point.result, curve.knee == i ? "knee" : "")});
  }
  sheet.Add(table);
  if (!curve.knee) sheet.Line("No knee up to the highest load");
  sheet.Line();
}

}  // namespace

void Draw(const LoadedTable& /*spec*/, const Outcome& outcome, Sheet& sheet) {
  for (const LoadCurve& curve : LoadCurves(outcome.results()))
    AddCurve(curve, sheet);
  const std::vector<NeighbourCost> costs = NeighbourCosts(outcome.results());
  if (!costs.empty()) {
    sheet.Line("What a copy costs the kernel beside it");
    Table table{.rows = {{"Kernel", "Copy", "Copy (GB/s)", "Slowdown", ""}},
                .left = {0, 1, 4}};
    for (const NeighbourCost& cost : costs) {
      if (table.rows.back()[0] != cost.kernel) table.AddRule();
      table.rows.push_back(
          {cost.kernel, cost.copy, Gigabytes(cost.load_rate, kRateDecimals),
           cost.slowdown ? fmt::format("{:.1f}%", 100 * *cost.slowdown)
                         : kNoFigure,
           NotesOf(*cost.result)});
    }
    sheet.Add(table);
  }
  // What the curves lack, so that a gap in them is not overlooked.
  for (const Result* result : outcome.results()) {
    if (result->Failed()) {
      sheet.Line(fmt::format("{}: {}", kFailedFigure, result->name));
    } else if (IsLatency(result->transfers[0]) &&
               !PlacesOf(result->transfers[0]).empty() &&
               result->Mean().FindMetric("p50_ns") == nullptr) {
      sheet.Line("Too few accesses for percentiles: " + result->name);
    }
  }
}

}  // namespace xbench
