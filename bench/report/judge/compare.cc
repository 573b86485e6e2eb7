#include "bench/report/judge/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "bench/report/judge/context_changes.h"
#include "bench/report/judge/diagnosis/causes.h"
#include "bench/report/judge/diagnosis/conditions.h"
#include "bench/report/judge/diagnosis/error_tally.h"
#include "bench/report/judge/noise.h"
#include "bench/report/text.h"
#include "bench/results/cut_run.h"
#include "fixtures/presets/loaded_names.h"

namespace xbench::report {
namespace {

using Results = std::vector<const Result*>;

// What the runs of one side hold under a name.
struct Presence {
  void Add(const Result& result) {
    if (result.status == Status::kSkipped) {
      skipped = &result;
      return;
    }
    ++runs;
    if (result.Failed()) failed = &result;
    if (result.Passed()) passed.push_back(&result);
  }

  Results passed;
  const Result* failed = nullptr;
  const Result* skipped = nullptr;
  size_t runs = 0;  // In which it passed or failed.
};

struct Entry {
  Presence base, current;
  bool in_last_base = false;
  const Result* recheck = nullptr;
  Path path;
  ComparedBenchmark row;
};

// Whose figure a Change is: a benchmark's, one of its concurrent transfers', or
// a percentile of its latency.
struct Owner {
  bool IsWhole() const { return !position && percentile.empty(); }

  Entry* entry = nullptr;
  std::optional<size_t> position;
  std::string_view percentile;  // The key of a metric.
};

void AddNote(ComparedBenchmark& row, const std::string& note) {
  row.note += (row.note.empty() ? "" : "; ") + note;
}

std::optional<Pool> PoolOf(const Results& results, const Owner& owner = {}) {
  std::vector<Figure> figures;
  for (const Result* result : results) {
    std::optional<Figure> figure =
        owner.IsWhole()  ? FigureOf(*result)
        : owner.position ? FigureOf(*result, *owner.position)
                         : FigureOfMetric(*result, owner.percentile);
    if (figure) figures.push_back(std::move(*figure));
  }
  if (figures.empty()) return std::nullopt;
  return Pool::Of(figures);
}

Speed MediansOf(const Figure& figure) {
  return {figure.time.median, figure.bandwidth
                                  ? std::optional(figure.bandwidth->median)
                                  : std::nullopt};
}

// The logarithm of how much slower `after` is.
double Loss(const Figure& before, const Figure& after, bool by_bandwidth) {
  return by_bandwidth && before.bandwidth && after.bandwidth
             ? std::log(before.bandwidth->median / after.bandwidth->median)
             : std::log(after.time.median / before.time.median);
}

std::string NameOfPart(const Owner& owner) {
  if (!owner.position) return std::string(owner.percentile);
  const std::vector<Transfer>& all =
      owner.entry->current.passed.back()->transfers;
  const size_t position = *owner.position;
  return fmt::format(
      "transfer {}{}", position + 1,
      position < all.size() ? ", " + ToString(all[position]) + "," : "");
}

// Whether half or more of these results have the mark.
bool Marked(const Results& results, Mark mark) {
  const size_t marked = std::ranges::count_if(
      results, [&](const Result* one) { return one->AllMarks().Has(mark); });
  return 2 * marked >= results.size();
}

class Comparer {
 public:
  Comparer(const Side& base, const Side& current, double threshold,
           const RunRecord* recheck)
      : inventory_(current.runs.back()->context),
        before_(base.runs.empty() ? nullptr : &base.runs.back()->context),
        threshold_(std::log1p(threshold) + kRounding) {
    for (const RunRecord* run : base.runs) {
      for (const Result& result : run->results) {
        Entry& entry = entries_[result.name];
        entry.base.Add(result);
        entry.in_last_base =
            run == base.runs.back() && result.status != Status::kSkipped;
      }
    }
    for (const RunRecord* run : current.runs) {
      for (const Result& result : run->results) {
        entries_[result.name].current.Add(result);
      }
    }
    std::erase_if(entries_, [&](const auto& named) {
      const Entry& entry = named.second;
      return entry.current.runs == 0 && !entry.in_last_base &&
             (entry.base.runs == 0 || 2 * entry.base.runs < base.runs.size());
    });
    if (recheck != nullptr) {
      for (const Result& result : recheck->results) {
        const auto found = entries_.find(result.name);
        if (found != entries_.end()) found->second.recheck = &result;
      }
    }
    for (auto& [name, entry] : entries_) {
      entry.row.name = name;
      Describe(entry, current.runs.size());
    }
    TestChanges(changes_, threshold_);
    for (size_t i = 0; i < changes_.size(); ++i) Apply(changes_[i], owners_[i]);
  }

  void Finish(Comparison& comparison) && {
    comparison.sensitivities = Sensitivities();
    comparison.causes = Causes();
    for (auto& [name, entry] : entries_) {
      comparison.rows.push_back(std::move(entry.row));
    }
    std::ranges::sort(comparison.rows, {}, [](const ComparedBenchmark& row) {
      return std::tuple(row.verdict,
                        -row.transfer_change.value_or(row.change.value_or(0)),
                        std::string_view(row.name));
    });
  }

 private:
  // Gives the verdicts that need no test, and lists the changes to test.
  void Describe(Entry& entry, size_t current_runs) {
    ComparedBenchmark& row = entry.row;
    const Presence& now = entry.current;
    std::optional<Pool> before = PoolOf(entry.base.passed);
    std::optional<Pool> after = PoolOf(now.passed);
    if (before) row.base = MediansOf(before->figure);
    if (after) row.current = MediansOf(after->figure);
    if (now.runs > 0) {
      entry.path = inventory_.PathOf(
          now.failed != nullptr ? *now.failed : *now.passed.back());
    }
    const Result* failed = now.failed;
    if (entry.recheck != nullptr && entry.recheck->Failed()) {
      failed = entry.recheck;
    }
    if (failed != nullptr) {
      row.verdict = Verdict::kFailed;
      row.note = failed->message;
      return;
    }
    if (!before && entry.base.runs > 0) row.note = "failed in the baseline";
    if (now.runs > 0 && now.runs < current_runs) {
      AddNote(row, fmt::format("in {} of {} new runs", now.runs, current_runs));
    }
    if (entry.base.runs > 0 && 2 * now.runs < current_runs) {
      row.verdict = Verdict::kMissing;
      if (now.skipped != nullptr) row.note = "skipped: " + now.skipped->message;
    } else if (!before || !after) {
      row.verdict = Verdict::kNew;
    } else {
      AddWhole(entry, std::move(*before), std::move(*after));
      AddTransfers(entry);
      AddPercentiles(entry);
    }
  }

  void AddWhole(Entry& entry, Pool before, Pool after) {
    const Result& result = *entry.current.passed.back();
    const double by_time = Loss(before.figure, after.figure, false);
    const double by_rate = Loss(before.figure, after.figure, true);
    // The two agree unless the payload changed under one name, or the rate
    // comes from CPU time. Then neither may hide a loss in the other.
    const bool differ =
        std::abs(by_rate - by_time) > std::max(threshold_, 0.01);
    if (differ) {
      AddNote(entry.row, fmt::format("time is {} but bandwidth {}",
                                     FormatChange(std::expm1(by_time)),
                                     FormatChange(std::expm1(by_rate))));
    }
    const std::vector<std::string> known = MarkNames(*entry.base.passed.back());
    for (const std::string& mark : MarkNames(result)) {
      if (std::ranges::count(known, mark) == 0) {
        AddNote(entry.row, "now marked " + mark);
      }
    }
    Change& change = changes_.emplace_back();
    change.traits =
        NoiseTraitsOf(result, entry.path, after.figure.bandwidth.has_value());
    change.by_bandwidth = differ && by_rate > by_time;
    change.size = change.by_bandwidth ? by_rate : by_time;
    change.before = std::move(before);
    change.after = std::move(after);
    owners_.push_back({&entry});
  }

  void AddTransfers(Entry& entry) {
    const Result& result = *entry.current.passed.back();
    // Aliases divide one GPU among them by chance, and so do a kernel that
    // fills it and the copy beside that.
    if (entry.path.aliased || (result.axes.family == loaded::kFamily &&
                               result.axes.operation == loaded::kNeighbour)) {
      return;
    }
    const size_t count = CountTimedTransfers(result);
    // Positions mean the same only in the same line.
    Results alike = entry.base.passed;
    std::erase_if(alike, [&](const Result* earlier) {
      return CountTimedTransfers(*earlier) != count ||
             !std::ranges::equal(earlier->transfers, result.transfers, {},
                                 EndpointsOf, EndpointsOf);
    });
    for (size_t position = 0; position < count; ++position) {
      Change* change = AddPart({&entry, position}, alike);
      if (change == nullptr) continue;
      change->traits =
          NoiseTraitsOf(result,
                        position < result.transfers.size()
                            ? inventory_.PathOf(result.transfers[position])
                            : entry.path,
                        change->after.figure.bandwidth.has_value(), position);
    }
  }

  // The points of a curve of latency against load.
  void AddPercentiles(Entry& entry) {
    const Result& result = *entry.current.passed.back();
    if (result.axes.family != loaded::kFamily) return;
    for (const std::string_view key : {"p50_ns", "p99_ns"}) {
      Change* change =
          AddPart({.entry = &entry, .percentile = key}, entry.base.passed);
      if (change == nullptr) continue;
      change->traits = NoiseTraitsOfPercentile(result, entry.path,
                                               /*of_tail=*/key == "p99_ns");
    }
  }

  // Leaves the traits to the caller. Null if a side lacks that figure.
  Change* AddPart(const Owner& owner, const Results& base) {
    std::optional<Pool> before = PoolOf(base, owner);
    std::optional<Pool> after = PoolOf(owner.entry->current.passed, owner);
    if (!before || !after) return nullptr;
    owners_.push_back(owner);
    Change& change = changes_.emplace_back();
    change.by_bandwidth = owner.position.has_value();
    change.size = Loss(before->figure, after->figure, change.by_bandwidth);
    change.before = std::move(*before);
    change.after = std::move(*after);
    return &change;
  }

  // "gpu0 was shared with ...", if that holds for half or more of `results`.
  std::string Neighbour(const Results& results, const Path& path) const {
    Results shared = results;
    std::erase_if(shared, [&](const Result* one) {
      return SharedGpus(inventory_, *one, path).empty();
    });
    if (2 * shared.size() < results.size()) return "";
    for (const Condition& each : FindConditions(shared)) {
      if (each.signal == Signal::kOtherProcesses) {
        return ToString(each.device) + " " + each.predicate;
      }
    }
    return "";
  }

  // `remark` is set to what, beside the test, decided or confirmed the verdict.
  Verdict Judge(const Change& change, const Owner& owner,
                std::string& remark) const {
    const Entry& entry = *owner.entry;
    if (std::abs(change.size) <= threshold_) return Verdict::kSame;
    if (change.p_value >= kSignificance) return Verdict::kNoisy;
    if (Marked(change.size > 0 ? entry.current.passed : entry.base.passed,
               Mark::kCpuContended)) {
      remark = "other work took its CPUs, so this proves nothing";
      return Verdict::kNoisy;
    }
    if (Marked(change.size > 0 ? entry.base.passed : entry.current.passed,
               Mark::kLoadEndedEarly)) {
      remark = "the faster side lost its load, so this proves nothing";
      return Verdict::kNoisy;
    }
    if (Marked(entry.current.passed, Mark::kSharedGpu) ||
        Marked(entry.base.passed, Mark::kSharedGpu)) {
      remark = "its ranks took turns on one GPU, so this proves nothing";
      return Verdict::kNoisy;
    }
    // Queues are shared the same way every time, so like runs still compare.
    if (Marked(entry.current.passed, Mark::kSharedQueues) !=
        Marked(entry.base.passed, Mark::kSharedQueues)) {
      remark = "only one side shared its queues, so this proves nothing";
      return Verdict::kNoisy;
    }
    if (Marked(entry.current.passed, Mark::kPageCache) !=
        Marked(entry.base.passed, Mark::kPageCache)) {
      remark =
          "only one side went through the page cache, so this proves nothing";
      return Verdict::kNoisy;
    }
    // A process that is always there, such as a monitor, excuses nothing.
    const std::string then = Neighbour(entry.base.passed, entry.path);
    const std::string now = Neighbour(entry.current.passed, entry.path);
    if (change.size > 0 ? then.empty() && !now.empty()
                        : now.empty() && !then.empty()) {
      remark = fmt::format("on the slower side {}{}, so this proves nothing",
                           then, now);
      return Verdict::kNoisy;
    }
    if (change.size < 0) return Verdict::kFaster;
    if (entry.recheck == nullptr || !entry.recheck->Passed()) {
      return Verdict::kRegression;
    }
    const std::optional<Pool> again = PoolOf({entry.recheck}, owner);
    if (!again) return Verdict::kRegression;
    const double loss =
        Loss(change.before.figure, again->figure, change.by_bandwidth);
    remark = "measured again: " + FormatChange(std::expm1(loss));
    if (Marked({entry.recheck}, Mark::kCpuContended)) {
      remark += ", but other work took its CPUs";
      return Verdict::kNoisy;
    }
    // It was named beforehand, so it needs no correction for the many others.
    return loss > std::max(threshold_, change.detectable / 2)
               ? Verdict::kRegression
               : Verdict::kNoisy;
  }

  void Apply(const Change& change, const Owner& owner) const {
    ComparedBenchmark& row = owner.entry->row;
    std::string remark;
    const Verdict verdict = Judge(change, owner, remark);
    if (owner.IsWhole()) {
      row.verdict = verdict;
      row.change = std::expm1(change.size);
      row.p_value = change.p_value;
      if (!remark.empty()) AddNote(row, remark);
      return;
    }
    if (verdict != Verdict::kRegression) return;
    // Where the whole regressed, its transfers go without saying.
    if (row.verdict == Verdict::kRegression && !row.transfer_change) return;
    row.verdict = verdict;
    row.transfer_change =
        std::max(row.transfer_change.value_or(0), std::expm1(change.size));
    const auto text = [](const Pool& side) {
      return FormatFigure(side.figure.Value(),
                          side.figure.bandwidth.has_value());
    };
    AddNote(row, fmt::format("{} is {}, from {} to {}{}", NameOfPart(owner),
                             FormatChange(std::expm1(change.size)),
                             text(change.before), text(change.after),
                             remark.empty() ? "" : ", " + remark));
  }

  std::vector<Sensitivity> Sensitivities() const {
    std::map<std::pair<bool, Resource>, std::vector<double>> limits;
    for (size_t i = 0; i < changes_.size(); ++i) {
      const Change& change = changes_[i];
      if (!owners_[i].IsWhole()) continue;
      const Resource resource = owners_[i].entry->path.resource();
      const bool latency =
          resource != Resource::kUnknown && !change.after.figure.bandwidth;
      limits[{latency, latency ? Resource::kUnknown : resource}].push_back(
          std::max(change.detectable, threshold_));
    }
    std::vector<Sensitivity> all;
    for (const auto& [key, values] : limits) {
      std::string subject(key.first ? "latency" : ToString(key.second));
      if (subject.empty()) {
        subject = limits.size() == 1 ? "a typical benchmark" : "others";
      }
      all.push_back({subject, std::expm1(Median(values))});
    }
    return all;
  }

  std::vector<Cause> Causes() const {
    std::vector<Witness> failures, regressions;
    Results latest;
    for (const auto& [name, entry] : entries_) {
      const Verdict verdict = entry.row.verdict;
      if (entry.current.runs == 0) continue;
      const Result* result = entry.current.failed != nullptr
                                 ? entry.current.failed
                                 : entry.current.passed.back();
      if (IsCut(*result)) continue;
      latest.push_back(result);
      failures.push_back({result, &entry.path, verdict == Verdict::kFailed});
      if (!entry.row.change) continue;
      regressions.push_back(
          {result, &entry.path, verdict == Verdict::kRegression,
           verdict == Verdict::kNoisy && entry.row.change > 0.0,
           1 - 1 / (1 + *entry.row.change)});
    }
    std::vector<Cause> causes =
        FindCauses(inventory_, failures, Trouble::kFailed, before_);
    for (Cause& cause :
         FindCauses(inventory_, regressions, Trouble::kRegressed, before_)) {
      causes.push_back(std::move(cause));
    }
    AddErrorCauses(TallyErrors(inventory_, latest), causes);
    return causes;
  }

  Inventory inventory_;
  const RunContext* before_;
  double threshold_;  // As the logarithm of a ratio.
  std::map<std::string_view, Entry> entries_;
  std::vector<Change> changes_;
  std::vector<Owner> owners_;  // One for each of changes_.
};

}  // namespace

size_t Comparison::CountOf(Verdict verdict) const {
  return std::ranges::count(rows, verdict, &ComparedBenchmark::verdict);
}

bool Comparison::Passed() const {
  return rows.empty() || rows.front().verdict > Verdict::kRegression;
}

Comparison Compare(const Side& base, const Side& current, double threshold,
                   const RunRecord* recheck) {
  Comparison comparison{.base_file = base.title,
                        .current_file = current.title,
                        .base_runs = base.runs.size(),
                        .current_runs = current.runs.size(),
                        .threshold = threshold};
  if (!base.runs.empty()) {
    comparison.context_changes = ContextChanges(
        base.runs.back()->context.facts, current.runs.back()->context.facts);
  }
  Comparer(base, current, threshold, recheck).Finish(comparison);
  return comparison;
}

}  // namespace xbench::report
