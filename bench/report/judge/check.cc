#include "bench/report/judge/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "bench/report/judge/diagnosis/causes.h"
#include "bench/report/judge/diagnosis/conditions.h"
#include "bench/report/judge/rules/rules.h"
#include "bench/report/text.h"
#include "bench/results/cut_run.h"

namespace xbench::report {
namespace {

using Kind = Finding::Kind;

void AddMeasured(const Result& result, Survey& survey) {
  Measured& one = survey.measured.emplace_back();
  one.result = &result;
  one.figure = FigureOf(result);
  one.path = survey.inventory.PathOf(result);
  one.marks = result.AllMarks();
}

// One transfer of a ring, as if it had been a benchmark.
Result HopOf(const Result& ring, size_t position, const Sample& rates) {
  const Transfer& transfer = ring.transfers[position];
  const uint64_t bytes = ring.axes.bytes.value_or(1);
  Result hop;
  hop.axes.kind = CaseKind::kPreset;
  hop.axes.family = ring.axes.family;
  hop.axes.operation = RowOf(transfer.engine).pulls ? "read" : "write";
  hop.axes.endpoints = EndpointsOf(transfer);
  hop.axes.bytes = bytes;
  hop.transfers = {transfer};
  for (const Readings& place : ring.telemetry) {
    if (std::ranges::count(hop.axes.endpoints, ParseDeviceId(place.device),
                           &Endpoint::device) > 0) {
      hop.telemetry.push_back(place);
    }
  }
  hop.name = OperationKey(hop.axes);
  for (const Endpoint& each : hop.axes.endpoints) {
    hop.name += fmt::format("/{}:{}", ToString(each.role), ToString(each));
  }
  hop.name += fmt::format("/bytes:{}", bytes);
  for (const double rate :
       rates.values.empty() ? std::vector{rates.median} : rates.values) {
    Figures& figures = hop.repetitions.emplace_back();
    figures.nanoseconds = 1e9 * static_cast<double>(bytes) / rate;
    figures.bytes_per_second = rate;
  }
  return hop;
}

// Each hop of a ring of NICs has its ports to itself, so all should be alike.
void AddHops(const Result& ring, std::deque<Result>& hops, Survey& survey) {
  if (ring.axes.family != "nicrings") return;
  const size_t count =
      std::min(CountTimedTransfers(ring), ring.transfers.size());
  for (size_t position = 0; position < count; ++position) {
    const std::optional<Sample> rates = BandwidthOf(ring, position);
    if (!rates) continue;
    AddMeasured(hops.emplace_back(HopOf(ring, position, *rates)), survey);
    survey.measured.back().ring = &ring;
  }
}

// `hops` comes to own the results that are made up for them.
void Collect(const RunRecord* recheck, std::deque<Result>& hops,
             Survey& survey) {
  std::map<std::string_view, const Result*> later;
  if (recheck != nullptr) {
    for (const Result& result : recheck->results) later[result.name] = &result;
  }
  survey.measured.reserve(survey.run.results.size());
  for (const Result& first : survey.run.results) {
    const auto found = later.find(first.name);
    const Result* second = found == later.end() ? nullptr : found->second;
    const bool replace =
        second != nullptr && first.Passed() &&
        (second->Failed() || (second->Passed() && FigureOf(*second).Speed() >
                                                      FigureOf(first).Speed()));
    const Result& result = replace ? *second : first;
    if (result.Failed()) survey.failures.push_back(&result);
    if (!result.Passed()) continue;
    AddMeasured(result, survey);
    survey.measured.back().measured_twice =
        second != nullptr ||
        survey.run.context.measured_twice.contains(first.name);
    AddHops(result, hops, survey);
  }
}

Grade GradeOf(const Measured& one) {
  Grade grade = one.judged ? Grade::kNormal : Grade::kUnjudged;
  for (const Objection& each : one.objections) {
    grade = std::max(grade, each.grade);
  }
  return grade;
}

// The figure's share of the speed that was expected.
double ShareOf(const Finding& finding) {
  if (!finding.figure || !finding.expected) return 0;
  return finding.is_bandwidth ? *finding.figure / *finding.expected
                              : *finding.expected / *finding.figure;
}

Finding FindingFor(const Survey& survey, const Measured& one, Grade grade) {
  Finding finding;
  finding.kind = grade == Grade::kSlow         ? Kind::kSlow
                 : grade == Grade::kImpossible ? Kind::kImpossible
                 : grade == Grade::kDoubtful   ? Kind::kDoubtful
                                               : Kind::kBelowReference;
  finding.name = one.result->name;
  finding.figure = one.figure.Value();
  finding.is_bandwidth = one.figure.bandwidth.has_value();
  finding.resource = one.path.resource();
  finding.devices = one.path.owners;
  finding.label = one.result->label;
  std::vector<std::string> reasons;
  for (const Objection& each : one.objections) {
    if (each.grade != grade) continue;
    reasons.push_back(each.reason);
    if (!each.source.empty()) finding.source = each.source;
    if (!finding.expected ||
        (each.expected > *finding.expected) == finding.is_bandwidth) {
      finding.expected = each.expected;
    }
  }
  finding.reason = fmt::format(
      "{} is {}", FormatFigure(one.figure.Value(), finding.is_bandwidth),
      Join(reasons, ", and "));
  if (!SharedGpus(survey.inventory, *one.result, one.path).empty()) {
    finding.reason += "; another process shared its GPU";
  }
  return finding;
}

// A line for each resource, in place of one for each figure.
std::vector<std::string> SumUp(const std::vector<Finding>& remarks) {
  std::map<std::pair<Kind, Resource>, std::vector<const Finding*>> groups;
  for (const Finding& each : remarks) {
    groups[{each.kind, each.resource}].push_back(&each);
  }
  std::vector<std::string> lines;
  for (const auto& [key, members] : groups) {
    const auto [kind, resource] = key;
    std::set<DeviceId> owners;
    for (const Finding* each : members) {
      owners.insert(each->devices.begin(), each->devices.end());
    }
    const std::string subject =
        resource == Resource::kUnknown || owners.empty()
            ? "something"
            : fmt::format("the {} of {}", ToString(resource),
                          EnumerateDevices(owners));
    const Finding& worst = *members.front();
    lines.push_back(fmt::format(
        "{} is {} in {}; {}{}: {}", subject,
        kind == Kind::kDoubtful ? "behind, perhaps by noise or design,"
                                : "below its reference",
        Count(members.size(), "figure"), members.size() > 1 ? "at worst " : "",
        worst.name, worst.reason));
  }
  return lines;
}

void AddFindings(const Survey& survey, CheckResult& verdict) {
  for (const Result* failure : survey.failures) {
    const Path path = survey.inventory.PathOf(*failure);
    Finding& finding = verdict.findings.emplace_back();
    finding.name = failure->name;
    finding.reason = failure->message;
    finding.resource = path.resource();
    finding.devices = path.owners;
    finding.label = failure->label;
  }
  verdict.findings.insert(verdict.findings.end(), survey.unmet.begin(),
                          survey.unmet.end());
  for (const Measured& one : survey.measured) {
    const Grade grade = GradeOf(one);
    verdict.grades[one.result->name] = grade;
    ++verdict.measured;
    if (one.judged) ++verdict.judged;
    if (grade <= Grade::kNormal) continue;
    const bool fails = grade >= (survey.options.strict ? Grade::kBelowReference
                                                       : Grade::kSlow);
    (fails ? verdict.findings : verdict.remarks)
        .push_back(FindingFor(survey, one, grade));
    const std::string& name =
        (one.ring != nullptr ? one.ring : one.result)->name;
    if ((fails || grade == Grade::kDoubtful) &&
        (verdict.suspects.empty() || verdict.suspects.back() != name)) {
      verdict.suspects.push_back(name);
    }
  }
  for (std::vector<Finding>* list : {&verdict.findings, &verdict.remarks}) {
    std::ranges::stable_sort(*list, {}, [](const Finding& each) {
      return std::pair(each.kind, ShareOf(each));
    });
  }
}

// A collective involves every GPU, so it neither blames nor clears one.
bool HasOwnCause(const Measured& one) {
  return one.path.operation == Operation::kCollective;
}

void AddCauses(const Survey& survey, CheckResult& verdict) {
  std::deque<Path> paths;
  std::vector<Witness> failed, slow;
  // Where some links lag behind their like, the others speak against them even
  // from below their reference.
  std::set<Resource> uneven;
  for (const Measured& one : survey.measured) {
    if (one.lags) uneven.insert(one.path.resource());
  }
  for (const Measured& one : survey.measured) {
    if (one.ring == nullptr) failed.push_back({one.result, &one.path});
    if (!one.judged || HasOwnCause(one)) continue;
    const Grade grade = GradeOf(one);
    const bool below = grade == Grade::kBelowReference;
    slow.push_back({one.result, &one.path,
                    grade == Grade::kSlow || (below && survey.options.strict),
                    (below && !uneven.contains(one.path.resource())) ||
                        grade == Grade::kDoubtful});
    if (slow.back().bad) {
      slow.back().shortfall = 1 - ShareOf(FindingFor(survey, one, grade));
    }
  }
  for (const Result* failure : survey.failures) {
    if (IsCut(*failure)) continue;
    failed.push_back({failure,
                      &paths.emplace_back(survey.inventory.PathOf(*failure)),
                      true});
  }
  verdict.common_causes =
      FindCauses(survey.inventory, failed, Trouble::kFailed);
  for (Cause& cause : verdict.common_causes) cause.of_failures = true;
  for (Cause& cause : FindCauses(survey.inventory, slow, Trouble::kSlow)) {
    verdict.common_causes.push_back(std::move(cause));
  }
  verdict.common_causes.insert(verdict.common_causes.end(),
                               survey.collective_causes.begin(),
                               survey.collective_causes.end());
  AddErrorCauses(survey.errors, verdict.common_causes);
  for (const Cause& cause : verdict.common_causes) {
    verdict.causes.push_back(cause.text);
  }
}

// Figures below their reference fail nothing, but their reason may be known.
std::vector<std::string> ExplainRemarks(const Survey& survey) {
  std::vector<std::string> lines;
  if (survey.options.strict || survey.run.context.hosts.empty()) return lines;
  std::vector<Witness> below;
  for (const Measured& one : survey.measured) {
    const Grade grade = GradeOf(one);
    if (!one.judged || grade > Grade::kBelowReference || HasOwnCause(one))
      continue;
    below.push_back({one.result, &one.path, grade == Grade::kBelowReference,
                     grade == Grade::kDoubtful});
  }
  for (const Cause& cause :
       FindCauses(survey.inventory, below, Trouble::kSlow)) {
    if (!cause.explanations.empty()) {
      lines.push_back("below the reference: " + cause.text);
    }
  }
  return lines;
}

void AddNotes(const Survey& survey, CheckResult& verdict) {
  std::vector<std::string>& notes = verdict.notes;
  notes = SumUp(verdict.remarks);
  for (std::string& line : ExplainRemarks(survey)) {
    notes.push_back(std::move(line));
  }
  notes.insert(notes.end(), survey.concerns.begin(), survey.concerns.end());
  verdict.concerns = notes.size();
  std::map<std::string, size_t> marks;
  for (const Measured& one : survey.measured) {
    for (const std::string& mark : MarkNames(*one.result)) ++marks[mark];
  }
  for (const auto& [mark, count] : marks) {
    notes.push_back(
        fmt::format("{} marked {}", Count(count, "benchmark"), mark));
  }
  if (const size_t count = std::ranges::count(survey.measured, true,
                                              &Measured::measured_twice)) {
    notes.push_back(Count(count, "benchmark") + " measured a second time");
  }
  if (const size_t count = std::ranges::count(
          survey.run.results, Status::kSkipped, &Result::status)) {
    notes.push_back(Count(count, "benchmark") + " skipped");
  }
  if (survey.inventory.devices().empty() && verdict.judged > 0) {
    notes.emplace_back(
        "the file lists no devices, so like pairs come from the names alone");
  }
  if (verdict.judged < verdict.measured) {
    notes.push_back(fmt::format(
        "{} had no floor, ceiling to reach or like pair to be judged by; "
        "`xbench_report expect` writes floors from a good run",
        Count(verdict.measured - verdict.judged, "benchmark")));
  }
}

// The devices that the causes blame, and those of findings that no cause
// covers.
void AddEvidence(const Survey& survey, CheckResult& verdict) {
  const RunContext& context = survey.run.context;
  verdict.host = context.host;
  verdict.date = context.date;
  verdict.rank_hosts = context.rank_hosts;
  std::set<DeviceId> blamed;
  for (const Cause& cause : verdict.common_causes) {
    blamed.insert(cause.devices.begin(), cause.devices.end());
  }
  std::set<DeviceId> shown = blamed;
  for (const Finding& finding : verdict.findings) {
    if (std::ranges::none_of(finding.devices, [&](DeviceId id) {
          return blamed.contains(id);
        })) {
      shown.insert(finding.devices.begin(), finding.devices.end());
    }
  }
  for (const DeviceId id : shown) {
    if (survey.inventory.devices().contains(id)) {
      verdict.devices[id] = survey.inventory.Describe(id);
    }
  }
}

}  // namespace

CheckResult Check(const RunRecord& run, const Expectations& expectations,
                  const CheckOptions& options, const RunRecord* recheck) {
  std::deque<Result> hops;
  Survey survey(run, options);
  Collect(recheck, hops, survey);
  JudgeDevices(expectations, survey);
  JudgeBetweenHosts(survey);
  JudgeNetworks(expectations, survey);
  JudgeLinks(survey);
  JudgeTelemetry(recheck, survey);
  JudgeFloors(expectations.floors, survey);
  if (run.burn_in) {
    JudgeBurnIn(*run.burn_in, survey);
  } else {
    JudgeReferences(survey);
    JudgeLikePairs(survey);
    JudgeCollectives(survey);
  }

  CheckResult verdict;
  AddFindings(survey, verdict);
  AddCauses(survey, verdict);
  AddNotes(survey, verdict);
  AddEvidence(survey, verdict);
  return verdict;
}

}  // namespace xbench::report
