#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <utility>

#include "bench/report/judge/context_changes.h"
#include "bench/report/judge/inventory.h"
#include "bench/report/output/finding_parts.h"
#include "bench/report/page/page_data.h"

namespace xbench::report {
namespace {

using nlohmann::json;

// What the heat maps and the curves group benchmarks by.
json DescribeAxes(const Result& result) {
  const Axes& axes = result.axes;
  json places = json::array();
  for (const Endpoint& each : axes.endpoints) {
    places.push_back(
        {{"role", ToString(each.role)},
         {"device", ToString(each.device)},
         {"memory",
          each.memory ? "-" + std::string(ToString(*each.memory)) : ""}});
  }
  return {{"name", result.name},
          {"operation", OperationKey(axes)},
          {"places", places},
          {"size", axes.bytes ? json(*axes.bytes) : json()},
          {"curve", CurveKey(axes)}};
}

json DescribeSeries(const Timeline& timeline, size_t run_count) {
  const std::vector<Timeline::Point>& points = timeline.points;
  // One that has only ever failed has just its axes to go by.
  const bool is_rate = points.empty()
                           ? timeline.last->axes.operation != "latency"
                           : std::ranges::all_of(points, [](const auto& point) {
                               return point.figure.bandwidth.has_value();
                             });
  const double unit = is_rate ? 1e9 : 1;
  json::array_t median(run_count), low(run_count), high(run_count);
  json marks = json::array();
  for (const auto& [run, result, figure] : points) {
    const Sample& sample = is_rate ? *figure.bandwidth : figure.time;
    median[run] = Shortened(sample.median / unit);
    low[run] = Shortened(sample.Low() / unit);
    high[run] = Shortened(sample.High() / unit);
    const json names = MarkNames(*result);
    if (marks.empty() ? !names.empty() : marks.back()["marks"] != names) {
      marks.push_back({{"run", run}, {"marks", names}});
    }
  }
  json out = DescribeAxes(*timeline.last);
  out["unit"] = is_rate ? "GB/s" : "ns";
  if (low != high) {
    out["low"] = std::move(low);
    out["high"] = std::move(high);
  }
  out["median"] = std::move(median);
  const Result& last = points.empty() ? *timeline.last : *points.back().result;
  out["label"] = last.label;
  out["ceiling"] =
      is_rate && last.ceiling ? json(Shortened(*last.ceiling / unit)) : json();
  out["marks"] = marks;
  out["failures"] = json::object();
  for (const Timeline::Point& failure : timeline.failures) {
    out["failures"][std::to_string(failure.run)] = failure.result->message;
  }
  out["steps"] = json::array();
  for (const Step& step : timeline.steps) {
    out["steps"].push_back({{"run", step.index}, {"change", step.change}});
  }
  return out;
}

// By benchmark, the runs in which the judge objects to it.
std::map<std::string, std::set<size_t>> Flags(
    const HostRecord& host, const std::vector<HostTrouble>& troubles) {
  std::map<std::string, std::set<size_t>> flags;
  const std::vector<CheckResult>& checks = host.ordinary.checks;
  for (size_t run = 0; run < checks.size(); ++run) {
    for (const Finding& finding : checks[run].findings) {
      flags[finding.name].insert(run);
    }
  }
  for (const HostTrouble& trouble : troubles) {
    if (!trouble.since_run) continue;
    for (const HostTrouble::Symptom& symptom : trouble.symptoms) {
      std::set<size_t>& runs = flags[symptom.name];
      for (size_t run = *trouble.since_run; run < checks.size(); ++run) {
        runs.insert(run);
      }
    }
  }
  return flags;
}

// The kind of link of each benchmark, in the last run that has it.
std::map<std::string_view, Link> LinksOf(const HostRecord& host) {
  std::map<size_t, Inventory> inventories;
  std::map<std::string_view, Link> links;
  for (const auto& [name, timeline] : host.timelines) {
    const RunContext& context = host.ordinary.runs[timeline.last_run]->context;
    const Inventory& inventory =
        inventories.try_emplace(timeline.last_run, context).first->second;
    links[name] = inventory.PathOf(*timeline.last).link;
  }
  return links;
}

json DescribeRuns(const HostRecord& host) {
  const auto& [runs, checks] = host.ordinary;
  const auto step_causes = ExplainSteps(runs, host.timelines);
  json out = json::array();
  for (size_t i = 0; i < runs.size(); ++i) {
    const RunContext& context = runs[i]->context;
    std::vector<std::string> causes = checks[i].causes;
    if (causes.empty() && !checks[i].Passed()) {
      const Finding& first = checks[i].findings.front();
      causes.push_back(first.name + ": " + first.reason);
    }
    out.push_back(
        {{"file", runs[i]->file},
         {"date", context.date},
         {"time", context.timestamp.value_or(0)},
         {"changes", ContextChanges(runs[i == 0 ? 0 : i - 1]->context.facts,
                                    context.facts)},
         {"findings", checks[i].findings.size()},
         {"causes", causes},
         {"curves", DescribeCurves(*runs[i])},
         {"stepCauses", step_causes[i]}});
  }
  return out;
}

// What a ticket needs to know of the devices to blame.
json DescribeDevices(const HostRecord& host, const HostTrouble& trouble) {
  // More are a whole machine, and no part to replace.
  constexpr size_t kMostDescribed = 3;
  json lines = json::array();
  if (trouble.devices.size() > kMostDescribed) return lines;
  for (const DeviceId id : trouble.devices) {
    RunContext::Device device;
    if (host.verdict.devices.contains(id)) {
      device = host.verdict.devices.at(id);
    } else if (!host.records.empty() &&
               trouble.severity != Problem::Kind::kDevices) {
      // The number of a device that is gone may now be another's.
      device = Inventory(host.records.back().context).Describe(id);
    }
    const std::string identity = IdentityAsText(IdentityOf(device));
    if (!identity.empty()) lines.push_back(ToString(id) + ": " + identity);
  }
  return lines;
}

json DescribeTrouble(const HostRecord& host, const HostTrouble& trouble) {
  json evidence = json::array();
  for (const Explanation& each : trouble.evidence) {
    evidence.push_back({{"source", each.source},
                        {"text", each.text},
                        {"remedy", each.remedy}});
  }
  json symptoms = json::array();
  for (const auto& [name, kind, reason] : trouble.symptoms) {
    symptoms.push_back({{"name", name}, {"kind", kind}, {"reason", reason}});
  }
  return {{"kind", trouble.kind},
          {"text", trouble.text},
          {"since", trouble.since},
          {"changes", trouble.changes ? json(*trouble.changes) : json()},
          {"evidence", evidence},
          {"devices", DescribeDevices(host, trouble)},
          {"symptoms", symptoms},
          {"accepted", trouble.accepted}};
}

json DescribeAudit(const RunContext& context) {
  std::vector<AuditItem> items;
  for (const HostProfile& profile : context.hosts) {
    for (const AuditItem& item : profile.audit) {
      items.push_back(item);
      if (context.rank_hosts.contains(profile.rank)) {
        items.back().check += " on " + context.rank_hosts.at(profile.rank);
      }
    }
  }
  std::ranges::stable_sort(items, std::greater(), &AuditItem::status);
  json out = json::array();
  for (const AuditItem& item : items) {
    out.push_back({{"check", item.check},
                   {"status", ToString(item.status)},
                   {"found", item.found},
                   {"effect", item.effect},
                   {"remedy", item.remedy}});
  }
  return out;
}

std::vector<std::string> DifferencesOf(const HostVerdict& verdict) {
  std::vector<std::string> lines;
  lines.reserve(verdict.differences.size());
  for (const Difference& each : verdict.differences) {
    lines.push_back(fmt::format("{} is {}, where most like hosts have {}",
                                each.property, each.value, each.usual));
  }
  return lines;
}

std::vector<std::string> NotesOf(const HostRecord& host) {
  std::vector<std::string> notes = DifferencesOf(host.verdict);
  const auto add = [&](const std::string& note) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  };
  std::ranges::for_each(host.verdict.notes, add);
  if (!host.ordinary.checks.empty()) {
    const CheckResult& check = host.ordinary.checks.back();
    std::ranges::for_each(std::span(check.notes).first(check.concerns), add);
  }
  return notes;
}

// The squares of the host's row in the fleet's heat map.
json DescribeLinks(const HostRecord& host,
                   const std::vector<HostTrouble>& troubles) {
  const std::map<std::string_view, Link> links = LinksOf(host);
  json cells = json::object();
  for (const auto& [name, link] : links) {
    if (host.timelines.at(name).last_run + 1 == host.ordinary.runs.size()) {
      cells[ToString(link)] = {{"share", nullptr}, {"flagged", false}};
    }
  }
  for (const auto& [link, share] : host.verdict.shares) {
    cells[ToString(link)] = {
        {"share", Shortened(share.worst)},
        {"typical", Shortened(share.typical)},
        {"device", share.worst_device ? ToString(*share.worst_device) : ""},
        {"flagged", false}};
    // A rank of a cluster's run has no history to find its symptoms in.
    if (links.empty()) cells[ToString(link)]["flagged"] = share.slow > 0;
  }
  for (const HostTrouble& trouble : troubles) {
    for (const HostTrouble::Symptom& symptom : trouble.symptoms) {
      const auto link = links.find(symptom.name);
      if (!trouble.accepted && symptom.kind != "missing" &&
          link != links.end() && cells.contains(ToString(link->second))) {
        cells[ToString(link->second)]["flagged"] = true;
      }
    }
  }
  return cells;
}

}  // namespace

double Shortened(double value) {
  if (!(value > 0)) return 0;
  const double scale = std::pow(10, 5 - std::floor(std::log10(value)));
  double digits = std::round(value * scale);
  // A last digit of 0 could make a tie of what is none: 49.94996 is not 49.95.
  const double rest = value * scale - digits;
  if (std::fmod(digits, 10) == 0 && std::abs(rest) > 1e-6) {
    digits += rest > 0 ? 1 : -1;
  }
  return digits / scale;
}

json DescribeHost(const HostRecord& host,
                  const std::vector<HostTrouble>& troubles) {
  json out = {{"name", host.verdict.host},
              {"runs", DescribeRuns(host)},
              {"notes", NotesOf(host)},
              {"acceptance", nullptr}};
  for (const char* key : {"series", "troubles", "gains", "audit", "burnIns"}) {
    out[key] = json::array();
  }
  auto flags = Flags(host, troubles);
  const std::map<std::string_view, Link> links = LinksOf(host);
  for (const auto& [name, timeline] : host.timelines) {
    json series = DescribeSeries(timeline, host.ordinary.runs.size());
    series["link"] = ToString(links.at(name));
    series["flagged"] = flags[timeline.last->name];
    out["series"].push_back(std::move(series));
  }
  for (const HostTrouble& trouble : troubles) {
    out["troubles"].push_back(DescribeTrouble(host, trouble));
  }
  for (const ComparedBenchmark& row : host.declines.gains) {
    out["gains"].push_back({{"name", row.name}, {"change", *row.change}});
  }
  if (host.acceptance) {
    out["acceptance"] = {{"date", host.acceptance->through.text},
                         {"reason", host.acceptance->reason}};
  }
  if (!host.records.empty()) {
    out["audit"] = DescribeAudit(host.records.back().context);
  }
  for (size_t i = 0; i < host.burn_ins.runs.size(); ++i) {
    out["burnIns"].push_back(
        DescribeBurnIn(*host.burn_ins.runs[i], host.burn_ins.checks[i]));
  }
  return out;
}

json SumUpHost(const HostRecord& host,
               const std::vector<HostTrouble>& troubles) {
  json headlines = json::array();
  for (const HostTrouble& trouble : troubles) {
    if (trouble.accepted) continue;
    std::string since = trouble.since;
    if (trouble.changes && !trouble.changes->empty()) {
      since += "; changed then: " + trouble.changes->front() +
               (trouble.changes->size() > 1 ? ", and more" : "");
    }
    std::string text = trouble.text;
    for (const Explanation& each : trouble.evidence) {
      if (each.source != "history" &&
          text.find(each.text) == std::string::npos) {
        text += "; " + each.text;
        break;
      }
    }
    headlines.push_back(
        {{"kind", trouble.kind}, {"text", text}, {"since", since}});
  }
  std::set<std::string> drivers;
  if (!host.records.empty()) {
    for (const auto& [id, device] : host.records.back().context.devices) {
      drivers.insert(device.driver);
    }
  }
  return {{"name", host.verdict.host},
          {"drivers", drivers},
          {"date", host.verdict.date},
          {"headlines", headlines},
          {"accepted", troubles.size() - headlines.size()},
          {"notes", DifferencesOf(host.verdict)},
          {"links", DescribeLinks(host, troubles)}};
}

}  // namespace xbench::report
