#include "bench/report/check.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <array>

#include "bench/report/common_cause.h"
#include "bench/report/like_pairs.h"
#include "bench/report/name.h"
#include "bench/report/ranks.h"
#include "bench/report/run.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

using Kind = Finding::Kind;

// Clocks and link rates are nominal, so a ceiling is good to about this much.
constexpr double kCeilingSlack = 1.02;

// Below this size, fixed costs keep a healthy transfer far from its ceiling.
constexpr uint64_t kLargeBytes = 64 << 20;

// Settings that leave a large transfer's speed alone. Any other may be meant to
// hold it back, as --sub-executors=1 is.
constexpr std::string_view kNeutralSettings =
    " alias-gpus benchmark_min_time borders csv deadline details dma-by "
    "force-single-pod gpu-memory gpu-sharing hide-settings host-memory "
    "host-name iterations nic-filter nic-gid-index nic-pairs nic-port peers "
    "ranks require scope size validate validate-sources verbose ";

// What the rules found out about one benchmark.
struct Judgement {
  void AddSlow(double share_of_due, std::string reason) {
    share = std::min(share, share_of_due);
    reasons.push_back(std::move(reason));
  }

  bool judged = false;
  double share = 1;  // Of the speed that was due, at worst.
  std::vector<std::string> reasons;
};

std::string FormatFigure(const Benchmark& benchmark) {
  return benchmark.bandwidth ? FormatBandwidth(benchmark.bandwidth->median)
                             : FormatTime(benchmark.time.median);
}

bool Matches(const Floor& floor, const std::string& name) {
  return fnmatch(floor.pattern.c_str(), name.c_str(), 0) == 0;
}

class Checker {
 public:
  Checker(const Run& run, const CheckOptions& options)
      : run_(run), options_(options), judgements_(run.benchmarks.size()) {}

  void JudgeLikePairs() {
    const std::vector<std::optional<Standing>> standings =
        StandingAmongLikePairs(run_);
    for (size_t i = 0; i < standings.size(); ++i) {
      if (!standings[i]) continue;
      const Standing& standing = *standings[i];
      judgements_[i].judged = true;
      if (standing.share >= 1 - options_.tolerance || standing.within_noise) {
        continue;
      }
      judgements_[i].AddSlow(
          standing.share,
          fmt::format("{:.0f}% of the speed of {} ({})", 100 * standing.share,
                      Count(standing.peers, "like pair"),
                      run_.benchmarks[i].bandwidth
                          ? FormatBandwidth(standing.usual)
                          : FormatTime(standing.usual)));
    }
  }

  void JudgeCeilings() {
    const std::vector<std::string> tuning = TuningSettings();
    bool excused = false;
    for (size_t i = 0; i < judgements_.size(); ++i) {
      const Benchmark& benchmark = run_.benchmarks[i];
      if (!benchmark.bandwidth || !benchmark.ceiling ||
          benchmark.HasMark("fits_in_cache")) {
        continue;
      }
      const double share = benchmark.bandwidth->median / *benchmark.ceiling;
      const std::string text =
          fmt::format("{:.0f}% of its ceiling ({})", 100 * share,
                      FormatBandwidth(*benchmark.ceiling));
      if (share > kCeilingSlack) {
        judgements_[i].judged = true;
        Add(Kind::kImpossible, benchmark.name,
            fmt::format("{} is {}, so the figure or the ceiling is wrong",
                        FormatFigure(benchmark), text));
      }
      const double due = DueCeilingShare(benchmark);
      if (due == 0) continue;
      if (!tuning.empty()) {
        excused = true;
        continue;
      }
      judgements_[i].judged = true;
      if (share < due) judgements_[i].AddSlow(share, "only " + text);
    }
    if (excused) {
      result_.notes.push_back(
          "no figure was required to come near its ceiling, because the run "
          "set " +
          Join(tuning, ", "));
    }
  }

  void JudgeFloor(const Floor& floor) {
    bool matched = std::ranges::any_of(run_.failures, [&](const Failure& f) {
      return Matches(floor, f.name);
    });
    bool applied = matched;
    for (size_t i = 0; i < judgements_.size(); ++i) {
      if (!Matches(floor, run_.benchmarks[i].name)) continue;
      matched = true;
      applied |= ApplyFloor(floor, run_.benchmarks[i], judgements_[i]);
    }
    if (applied) return;
    Add(Kind::kUnmet, floor.pattern,
        matched ? "it matches only benchmarks with no bandwidth; use max_ns"
                : "no benchmark was run whose whole name matches this pattern "
                  "(* stands for any text)");
  }

  void JudgeDeviceCounts(const std::map<std::string, int>& expected) {
    // Expected counts speak for a cluster whose ranks differ by design.
    if (expected.empty()) {
      for (const std::string& line : RanksThatLackDevices(run_))
        Add(Kind::kUnmet, "devices", line);
    }
    std::map<std::string, int> counts = CountDevices(run_);
    for (const auto& [kind, count] : expected) {
      if (counts[kind] == count) continue;
      Add(Kind::kUnmet, "devices",
          fmt::format("expected {}, found {}{}", Count(count, kind),
                      counts[kind],
                      run_.devices.empty() ? " in the benchmarks' names" : ""));
    }
  }

  CheckResult Finish() && {
    for (const Failure& failure : run_.failures) {
      Add(Kind::kFailed, failure.name, failure.message);
    }
    result_.measured = judgements_.size();
    result_.judged = std::ranges::count(judgements_, true, &Judgement::judged);
    AddSlowFindings();
    AddCauses(Kind::kFailed, "failed");
    AddCauses(Kind::kSlow, "slow");
    AddNotes();
    return std::move(result_);
  }

 private:
  void Add(Kind kind, const std::string& name, const std::string& reason) {
    std::vector<Finding>& findings = result_.findings;
    findings.insert(
        std::ranges::upper_bound(findings, kind, {}, &Finding::kind),
        {kind, name, reason});
  }

  std::vector<std::string> TuningSettings() const {
    std::vector<std::string> names;
    const auto settings = run_.facts.find(kSettingsSubject);
    if (settings == run_.facts.end()) return names;
    for (const auto& [name, value] : settings->second) {
      if (kNeutralSettings.find(" " + name + " ") == kNeutralSettings.npos) {
        names.push_back("--" + name);
      }
    }
    return names;
  }

  // The share of its ceiling that a benchmark must reach. It is 0 where a
  // healthy machine may be slow: transfer files and presets other than
  // healthcheck choose their own resources, a staged copy moves twice, and
  // other kinds of memory, such as pageable, trade speed for something else.
  double DueCeilingShare(const Benchmark& benchmark) const {
    const NameParts name = ParseName(benchmark.name);
    const bool chosen =
        name.family == Lower(name.family) && name.family != "healthcheck";
    if (chosen || name.size < kLargeBytes || name.others.size() != 1 ||
        benchmark.HasMark("staged_through_host") ||
        std::ranges::any_of(
            name.places,
            [](const Place& place) { return !place.memory.empty(); })) {
      return 0;
    }
    // Both directions seldom run at full speed together, and one copy engine
    // need not fill a bundle of xGMI links.
    const GpuLink* link = GpuLinkOf(run_, name);
    const bool halved =
        name.others.front().ends_with("bidir") ||
        (name.family == "DMA" && link != nullptr && link->kind == "xgmi");
    return options_.min_ceiling_share / (halved ? 2 : 1);
  }

  // Whether the floor says anything about this benchmark.
  static bool ApplyFloor(const Floor& floor, const Benchmark& benchmark,
                         Judgement& judgement) {
    const bool by_rate = floor.min_bytes_per_second && benchmark.bandwidth;
    if (by_rate && benchmark.bandwidth->median < *floor.min_bytes_per_second) {
      judgement.AddSlow(
          benchmark.bandwidth->median / *floor.min_bytes_per_second,
          "below its floor of " + FormatBandwidth(*floor.min_bytes_per_second));
    }
    if (floor.max_ns && benchmark.time.median > *floor.max_ns) {
      judgement.AddSlow(*floor.max_ns / benchmark.time.median,
                        "over its time limit of " + FormatTime(*floor.max_ns));
    }
    const bool applied = by_rate || floor.max_ns;
    judgement.judged |= applied;
    return applied;
  }

  void AddSlowFindings() {
    std::vector<std::pair<double, size_t>> slow;
    for (size_t i = 0; i < judgements_.size(); ++i) {
      if (!judgements_[i].reasons.empty()) {
        slow.emplace_back(judgements_[i].share, i);
      }
    }
    std::ranges::sort(slow);
    for (const auto& [share, i] : slow) {
      Add(Kind::kSlow, run_.benchmarks[i].name,
          fmt::format("{} is {}", FormatFigure(run_.benchmarks[i]),
                      Join(judgements_[i].reasons, ", and ")));
    }
  }

  void AddCauses(Kind kind, std::string_view adjective) {
    std::set<std::string> names;
    for (const Finding& finding : result_.findings) {
      if (finding.kind == kind) names.insert(finding.name);
    }
    for (std::string& line : CommonCauses(run_, names, adjective)) {
      result_.causes.push_back(std::move(line));
    }
  }

  void AddNotes() {
    std::vector<std::string>& notes = result_.notes;
    for (const auto& [id, device] : run_.devices) {
      const std::string fault = DescribeLinkFault(device);
      if (fault.empty()) continue;
      notes.push_back(fmt::format("the PCIe link of {} is {}", id, fault));
    }
    std::map<std::string, size_t> marks;
    for (const Benchmark& benchmark : run_.benchmarks) {
      for (const std::string& mark : benchmark.marks) ++marks[mark];
    }
    for (const auto& [mark, count] : marks) {
      notes.push_back(
          fmt::format("{} marked {}", Count(count, "benchmark"), mark));
    }
    if (!run_.skipped.empty()) {
      notes.push_back(Count(run_.skipped.size(), "benchmark") + " skipped");
    }
    if (run_.devices.empty() && result_.judged > 0) {
      notes.emplace_back(
          "the file lists no devices, so like pairs come from the names alone");
    }
    if (result_.judged < result_.measured) {
      notes.push_back(fmt::format(
          "{} had no floor, ceiling to reach or like pair to be judged by; "
          "`xbench_report expect` writes floors from a good run",
          Count(result_.measured - result_.judged, "benchmark")));
    }
  }

  const Run& run_;
  CheckOptions options_;
  std::vector<Judgement> judgements_;  // One for each of run_.benchmarks.
  CheckResult result_;
};

}  // namespace

CheckResult Check(const Run& run, const Expectations& expectations,
                  const CheckOptions& options) {
  Checker checker(run, options);
  checker.JudgeDeviceCounts(expectations.device_counts);
  for (const Floor& floor : expectations.floors) checker.JudgeFloor(floor);
  checker.JudgeLikePairs();
  checker.JudgeCeilings();
  CheckResult result = std::move(checker).Finish();

  const Run hops = HopsOf(run);
  Checker hop_checker(hops, options);
  hop_checker.JudgeLikePairs();
  const CheckResult more = std::move(hop_checker).Finish();
  result.findings.insert(result.findings.end(), more.findings.begin(),
                         more.findings.end());
  std::ranges::stable_sort(result.findings, {}, &Finding::kind);
  result.causes.insert(result.causes.end(), more.causes.begin(),
                       more.causes.end());
  result.measured += more.measured;
  result.judged += more.judged;
  return result;
}

CheckResult CheckDocument(std::string_view json,
                          const Expectations& expectations,
                          const CheckOptions& options) {
  return Check(ParseRun(json), expectations, options);
}

std::string CheckAsText(const CheckResult& result) {
  constexpr std::array<const char*, 4> kWords = {"FAILED", "SLOW", "IMPOSSIBLE",
                                                 "UNMET"};
  std::string out;
  for (const Finding& finding : result.findings) {
    out += fmt::format("{:<10} {}: {}\n",
                       kWords.at(static_cast<size_t>(finding.kind)),
                       Printable(finding.name), Printable(finding.reason));
  }
  if (!out.empty()) out += "\n";
  for (const std::string& note : result.notes) {
    out += fmt::format("Note: {}\n", Printable(note));
  }
  for (const std::string& cause : result.causes) {
    out += fmt::format("Cause: {}\n", Printable(cause));
  }
  return out + fmt::format("{}: {}; {} of {} judged\n",
                           result.Passed() ? "PASS" : "FAIL",
                           Count(result.findings.size(), "finding"),
                           result.judged, Count(result.measured, "figure"));
}

}  // namespace xbench::report
