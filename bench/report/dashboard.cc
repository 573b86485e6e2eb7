// Turns a history into the data of the page. page/types.js describes its shape.

#include "bench/report/dashboard.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/report/check.h"
#include "bench/report/context_changes.h"
#include "bench/report/name.h"
#include "bench/report/page.h"
#include "bench/report/steps.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

using nlohmann::json;

// One benchmark over the runs of a host.
struct Series {
  std::vector<std::pair<size_t, const Benchmark*>> points;  // By run index.
  std::vector<std::pair<size_t, std::string>> failures;
};

// Five significant digits: finer than any noise, and a third of the text.
double Rounded(double value) {
  if (value <= 0) return 0;
  const double scale = std::pow(10, 4 - std::floor(std::log10(value)));
  return std::round(value * scale) / scale;
}

// File names, alone of all the text, may not be UTF-8.
std::string Dump(const json& value, int indent) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

std::map<std::string, Series> CollectSeries(const std::vector<Run>& runs) {
  std::map<std::string, Series> all;
  for (size_t i = 0; i < runs.size(); ++i) {
    for (const Benchmark& benchmark : runs[i].benchmarks) {
      all[benchmark.name].points.emplace_back(i, &benchmark);
    }
    for (const Failure& failure : runs[i].failures) {
      all[failure.name].failures.emplace_back(i, failure.message);
    }
  }
  return all;
}

// What the heat maps and the curves group benchmarks by.
json DescribeName(const std::string& name) {
  const NameParts parts = ParseName(name);
  json places = json::array();
  for (const Place& place : parts.places) {
    places.push_back({{"role", place.role},
                      {"device", place.device},
                      {"memory", place.memory}});
  }
  std::vector<std::string> operation = parts.others;
  operation.insert(operation.begin(), parts.family);
  return {{"name", name},
          {"operation", Join(operation, "/")},
          {"places", places},
          {"size", parts.size ? json(*parts.size) : json()},
          {"curve", parts.without_size}};
}

json DescribeSeries(const std::string& name, const Series& series,
                    size_t run_count) {
  // One that has only ever failed has just its name to go by.
  const bool is_rate =
      series.points.empty()
          ? name.find("/latency/") == std::string::npos
          : std::ranges::all_of(series.points, [](const auto& point) {
              return point.second->bandwidth.has_value();
            });
  const double unit = is_rate ? 1e9 : 1;
  json::array_t median(run_count), low(run_count), high(run_count);
  json ceiling, marks = json::array();
  std::string label;
  const std::vector<std::string>* known_marks = nullptr;
  for (const auto& [run, benchmark] : series.points) {
    const Sample& sample = is_rate ? *benchmark->bandwidth : benchmark->time;
    median[run] = Rounded(sample.median / unit);
    low[run] = Rounded(sample.Low() / unit);
    high[run] = Rounded(sample.High() / unit);
    if (known_marks == nullptr || *known_marks != benchmark->marks) {
      known_marks = &benchmark->marks;
      marks.push_back({{"run", run}, {"marks", benchmark->marks}});
    }
  }
  if (!series.points.empty()) {
    const Benchmark& last = *series.points.back().second;
    label = last.label;
    if (is_rate && last.ceiling) ceiling = Rounded(*last.ceiling / unit);
  }
  json out = DescribeName(name);
  out["unit"] = is_rate ? "GB/s" : "ns";
  out["median"] = std::move(median);
  out["low"] = std::move(low);
  out["high"] = std::move(high);
  out["ceiling"] = ceiling;
  out["label"] = label;
  out["marks"] = marks;
  out["failures"] = json::object();
  for (const auto& [run, message] : series.failures) {
    out["failures"][std::to_string(run)] = message;
  }
  return out;
}

// The steps in time, each with the index of its run.
std::vector<Step> StepsOf(const Series& series, double min_step) {
  std::vector<double> times;
  times.reserve(series.points.size());
  for (const auto& point : series.points) {
    times.push_back(point.second->time.median);
  }
  std::vector<Step> steps = FindSteps(times, min_step);
  for (Step& step : steps) step.index = series.points[step.index].first;
  return steps;
}

json DescribeRuns(const std::vector<Run>& runs) {
  json out = json::array();
  const Run* previous = &runs.front();
  for (const Run& run : runs) {
    out.push_back({{"file", run.file},
                   {"date", run.date},
                   {"changes", ContextChanges(previous->facts, run.facts)}});
    previous = &run;
  }
  return out;
}

// What `check` and `compare` say of the latest run.
json DescribeLatest(const History& history, const Run& run,
                    const DashboardOptions& options) {
  const CheckResult check = Check(run);
  const auto baseline = RecentBaseline(history, run, options.nights);
  const Comparison gate =
      baseline ? Compare(*baseline, run, options.threshold) : Comparison();
  json problems = json::array();
  json moves = json::array();
  const auto add = [&](const char* kind, const std::string& name,
                       const std::string& reason) {
    problems.push_back({{"kind", kind}, {"name", name}, {"reason", reason}});
  };
  for (const Failure& failure : run.failures) {
    add("failed", failure.name, failure.message);
  }
  for (const ComparedBenchmark& row : gate.rows) {
    if (row.verdict == Verdict::kMissing) {
      add("missing", row.name,
          row.note.empty() ? "recent runs have it" : row.note);
    } else if (row.verdict == Verdict::kRegression ||
               row.verdict == Verdict::kFaster) {
      moves.push_back({{"name", row.name}, {"change", *row.change}});
    }
  }
  for (const Finding& finding : check.findings) {
    if (finding.kind == Finding::Kind::kFailed) continue;
    add(finding.kind == Finding::Kind::kSlow ? "slow" : "impossible",
        finding.name, finding.reason);
  }
  return {{"problems", problems}, {"causes", check.causes}, {"moves", moves}};
}

// Inside <script>, "</script" and "<!--" would end or derail the element. In
// JSON a "<" can stand only in a string, where its escape means the same.
void AppendAsScriptData(const std::string& text, std::string& page) {
  for (const char c : text) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
}

}  // namespace

Dashboard BuildDashboard(const History& history,
                         const DashboardOptions& options) {
  Dashboard dashboard;
  json changes = json::array();
  json data = {{"minStep", options.min_step},
               {"minRuns", kMinNightsForSteps},
               {"threshold", options.threshold},
               {"nights", options.nights},
               {"skipped", json::array()}};
  for (const SkippedFile& skipped : history.skipped) {
    data["skipped"].push_back(
        {{"file", skipped.file}, {"cause", skipped.cause}});
  }
  for (const auto& [name, runs] : history.hosts) {
    json host = DescribeLatest(history, runs.back(), options);
    host["name"] = name;
    host["runs"] = DescribeRuns(runs);
    host["series"] = json::array();
    for (const auto& [benchmark, series] : CollectSeries(runs)) {
      json entry = DescribeSeries(benchmark, series, runs.size());
      entry["steps"] = json::array();
      for (const Step& step : StepsOf(series, options.min_step)) {
        entry["steps"].push_back(
            {{"run", step.index}, {"change", step.change}});
        changes.push_back({{"name", benchmark},
                           {"file", runs[step.index].file},
                           {"change", step.change}});
      }
      host["series"].push_back(std::move(entry));
    }
    data["hosts"].push_back(std::move(host));
    dashboard.runs += runs.size();
  }
  dashboard.page = kPageHead;
  AppendAsScriptData(Dump(data, -1), dashboard.page);
  dashboard.page += kPageTail;
  dashboard.changes = Dump(changes, 2) + "\n";
  dashboard.steps = changes.size();
  return dashboard;
}

}  // namespace xbench::report
