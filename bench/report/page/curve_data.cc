// A run's scatters and loads, as the charts of the view Curves.

#include <nlohmann/json.hpp>

#include "bench/report/page/page_data.h"
#include "bench/results/curves/loaded.h"
#include "bench/results/curves/scatter.h"

namespace xbench::report {
namespace {

using nlohmann::json;

constexpr double kGigabyte = 1e9;

json Column(double x, const std::string& note) {
  return {{"x", x}, {"note", note}, {"points", json::object()}};
}

json Point(const Result& result, double value) {
  return {{"name", result.name},
          {"value", Shortened(value)},
          {"marked", !result.AllMarks().empty()}};
}

json ChartOf(const ScatterRoute& route) {
  json columns = json::array();
  for (const auto& [piece, rivals] : route.pieces) {
    const std::string winner = DescribeWinner(rivals);
    json column = Column(static_cast<double>(piece),
                         winner.empty() ? "" : "Fastest: " + winner);
    for (const auto& [engine, result] : rivals) {
      if (!result->Passed()) continue;
      column["points"][engine] = Point(
          *result, result->Mean().bytes_per_second.value_or(0) / kGigabyte);
    }
    if (!column["points"].empty()) columns.push_back(std::move(column));
  }
  return {{"title", "Scattered pieces, " + route.title},
          {"against", "piece"},
          {"unit", "GB/s"},
          {"knee", nullptr},
          {"columns", columns}};
}

json ChartOf(const LoadCurve& curve) {
  json columns = json::array();
  for (const LoadPoint& point : curve.points) {
    json column = Column(Shortened(point.load_rate / kGigabyte),
                         curve.knee == columns.size() ? "The knee" : "");
    column["points"] = {{"median", Point(*point.result, point.median_ns)},
                        {"p99", Point(*point.result, point.p99_ns)}};
    columns.push_back(std::move(column));
  }
  return {{"title", curve.title},
          {"against", "load"},
          {"unit", "ns"},
          {"knee", curve.knee ? json(*curve.knee) : json()},
          {"columns", columns}};
}

}  // namespace

json DescribeCurves(const RunRecord& run) {
  std::vector<const Result*> results;
  results.reserve(run.results.size());
  for (const Result& each : run.results) results.push_back(&each);
  json charts = json::array();
  for (const ScatterRoute& route : ScatterRoutes(results)) {
    if (json chart = ChartOf(route); !chart["columns"].empty())
      charts.push_back(std::move(chart));
  }
  for (const LoadCurve& curve : LoadCurves(results))
    charts.push_back(ChartOf(curve));
  json costs = json::array();
  for (const NeighbourCost& cost : NeighbourCosts(results)) {
    costs.push_back(
        {{"name", cost.result->name},
         {"kernel", cost.kernel},
         {"copy", cost.copy},
         {"rate", Shortened(cost.load_rate / kGigabyte)},
         {"slowdown", cost.slowdown ? json(*cost.slowdown) : json()}});
  }
  if (charts.empty() && costs.empty()) return nullptr;
  return {{"charts", charts}, {"costs", costs}};
}

}  // namespace xbench::report
