#include <nlohmann/json.hpp>
#include <utility>

#include "bench/results/axes/axes_json.h"
#include "bench/results/burn_in.h"
#include "bench/results/telemetry_json.h"
#include "bench/results/write.h"
#include "fixtures/label.h"

namespace xbench {
namespace {

using Json = nlohmann::ordered_json;

// With `indent` spaces before each line but the first; on one line if negative.
std::string Dump(const Json& json, int indent) {
  const std::string text = json.dump(indent < 0 ? -1 : 2, ' ', false,
                                     Json::error_handler_t::replace);
  std::string indented;
  for (const char c : text) {
    indented += c;
    if (c == '\n') indented.append(indent, ' ');
  }
  return indented;
}

// A member on one line. Axes and telemetry would otherwise be most of the file.
std::string Line(const std::string& key, const Json& value) {
  return ",\n      \"" + key + "\": " + Dump(value, -1);
}

// Appends an entry, with those further `lines`, to the text of an array.
void Append(const Json& entry, const std::string& lines, std::string& array) {
  constexpr std::string_view kEnd = "\n    }";
  array += array.empty() ? "\n    " : ",\n    ";
  array += Dump(entry, 4);
  array.insert(array.size() - kEnd.size(), lines);
}

Json TransfersAsJson(const Result& result, const OutputRow& row,
                     const OutputOptions& options) {
  Json list = Json::array();
  for (size_t i = 0; i < row.figures.transfers.size(); ++i) {
    const Speed& speed = row.figures.transfers[i];
    Json json = {
        {"route", Route(result.transfers[i])},
        {"real_time", options.Scaled(speed.nanoseconds, row.statistic)}};
    if (speed.bytes_per_second)
      json["bytes_per_second"] = *speed.bytes_per_second;
    if (IsBackground(result.transfers[i])) json["background"] = true;
    list.push_back(std::move(json));
  }
  return list;
}

Json RowAsJson(const Result& result, const OutputRow& row,
               const OutputOptions& options) {
  const Figures& figures = row.figures;
  Json json = {{"name", row.name},
               {"family_index", result.index},
               {"per_family_instance_index", 0},
               {"run_name", result.name},
               {"run_type", row.statistic ? "aggregate" : "iteration"},
               {"repetitions", result.repetitions.size()}};
  if (!row.statistic) json["repetition_index"] = row.repetition;
  json["threads"] = 1;
  if (row.statistic) {
    json["aggregate_name"] = ToString(*row.statistic);
    json["aggregate_unit"] =
        row.statistic == Statistic::kCv ? "percentage" : "time";
  }
  const double time = options.Scaled(figures.nanoseconds, row.statistic);
  json["iterations"] = figures.iterations;
  json["real_time"] = time;
  json["cpu_time"] = time;
  json["time_unit"] = options.time_unit;
  if (figures.bytes_per_second)
    json["bytes_per_second"] = *figures.bytes_per_second;
  if (result.ceiling && !row.IsSpread())
    json["ceiling_bytes_per_second"] = *result.ceiling;
  if (figures.host_nanoseconds > 0) {
    json["host_time"] = options.Scaled(figures.host_nanoseconds, row.statistic);
  }
  if (figures.samples > 0) json["samples"] = figures.samples;
  if (figures.precision) json["precision"] = *figures.precision;
  for (const Metric& metric : figures.metrics) json[metric.key] = metric.value;
  for (const Metric& metric : figures.metrics) {
    if (!metric.unit.empty()) json["units"][metric.key] = metric.unit;
  }
  if (!result.library.empty()) json["library"] = result.library;
  if (!result.transport.empty()) json["transport"] = result.transport;
  json["label"] = result.label;
  for (const Mark mark : figures.marks.List())
    json["marks"].push_back(ToString(mark));
  if (!figures.transfers.empty())
    json["transfers"] = TransfersAsJson(result, row, options);
  return json;
}

Json FailureAsJson(const Result& result) {
  Json json = {{"name", result.name}, {"message", result.message}};
  if (!result.label.empty()) json["label"] = result.label;
  if (result.wrong_data) json["wrong_data"] = true;
  return json;
}

}  // namespace

double OutputOptions::Scaled(double nanoseconds,
                             std::optional<Statistic> statistic) const {
  if (statistic == Statistic::kCv) return nanoseconds;
  return nanoseconds / (time_unit == "s"    ? 1e9
                        : time_unit == "ms" ? 1e6
                        : time_unit == "us" ? 1e3
                                            : 1);
}

std::vector<OutputRow> RowsOf(const Result& result,
                              const OutputOptions& options) {
  using enum Statistic;
  std::vector<OutputRow> rows;
  const bool several = result.repetitions.size() > 1;
  for (const Figures& each : result.repetitions) {
    if (several && options.aggregates_only) break;
    rows.push_back({result.name, std::nullopt, std::ssize(rows), each});
  }
  if (!several) return rows;
  for (const Statistic each : {kMean, kMedian, kStddev, kCv}) {
    rows.push_back({result.name + "_" + std::string(ToString(each)), each, 0,
                    result.Aggregate(each).value()});
  }
  return rows;
}

std::string FormatJson(const Json& context,
                       std::span<const Result* const> results,
                       const OutputOptions& options, const BurnIn* burn_in) {
  std::string rows;
  std::string failures;
  for (const Result* result : results) {
    const std::string axes =
        result->transfers.empty() ? "" : Line("axes", AxesAsJson(*result));
    // It is of the whole benchmark, so only the first row has it.
    std::string lines = axes;
    if (!result->telemetry.empty()) {
      lines += Line("telemetry", TelemetryAsJson(result->telemetry));
    }
    if (result->Failed()) Append(FailureAsJson(*result), lines, failures);
    for (const OutputRow& row : RowsOf(*result, options)) {
      Append(RowAsJson(*result, row, options), std::exchange(lines, axes),
             rows);
    }
  }
  for (std::string* array : {&rows, &failures}) {
    if (!array->empty()) *array += "\n  ";
  }
  // On one line, or each point in time would take one.
  const std::string more =
      burn_in == nullptr
          ? ""
          : ",\n  \"burnin\": " + Dump(BurnInAsJson(*burn_in), -1);
  return "{\n  \"context\": " + Dump(context, 2) + ",\n  \"benchmarks\": [" +
         rows + "],\n  \"failures\": [" + failures + "]" + more + "\n}\n";
}

}  // namespace xbench
