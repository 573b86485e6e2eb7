#include "bench/report/compare.h"

#include <fmt/core.h>

#include <cmath>
#include <tuple>

#include "bench/report/context_changes.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

// The true degrees of freedom of three or four runs would blind the gate for
// its first week. With this floor it errs towards an alarm instead.
constexpr double kMinScatterFreedom = 10;

// Keeps rounding from turning exactly the threshold into more than it.
constexpr double kRounding = 1e-9;

void AddNote(ComparedBenchmark& row, const std::string& note) {
  row.note += (row.note.empty() ? "" : "; ") + note;
}

// Sets the change, and the p-value before correction.
void Measure(ComparedBenchmark& row, const Scatter* scatter, double threshold) {
  const Benchmark& base = *row.base;
  const Benchmark& current = *row.current;
  const Sample* before = &base.time;
  const Sample* after = &current.time;
  double change = after->median / before->median - 1;
  // The two agree unless the payload changed under one name, or the rate comes
  // from CPU time. Then neither may hide a loss in the other.
  if (base.bandwidth && current.bandwidth) {
    const double by_rate =
        base.bandwidth->median / current.bandwidth->median - 1;
    if (std::abs(std::log1p(by_rate) - std::log1p(change)) >
        std::max(threshold, 0.01)) {
      AddNote(row, fmt::format("time is {} but bandwidth {}",
                               FormatChange(change), FormatChange(by_rate)));
      if (by_rate > change) {
        change = by_rate;
        before = &*base.bandwidth;
        after = &*current.bandwidth;
      }
    }
  }
  row.change = change;
  if (std::min(before->count, after->count) >= kMinRepetitions) {
    row.p_value = DifferenceP(*before, *after);
  }
  if (scatter != nullptr && scatter->sigma > 0) {
    const auto runs = static_cast<double>(scatter->runs);
    const double t =
        std::log1p(change) / (scatter->sigma * std::sqrt(1 + 1 / runs));
    row.p_value =
        std::max(row.p_value.value_or(0),
                 TwoSidedP(t, std::max(runs - 1, kMinScatterFreedom)));
  }
  for (const std::string& mark : current.marks) {
    if (!base.HasMark(mark)) AddNote(row, "now marked " + mark);
  }
}

void CorrectPValues(std::vector<ComparedBenchmark>& rows) {
  std::vector<double> p_values;
  for (const ComparedBenchmark& row : rows) {
    if (row.p_value) p_values.push_back(*row.p_value);
  }
  const std::vector<double> adjusted = HolmAdjusted(p_values);
  auto next = adjusted.begin();
  for (ComparedBenchmark& row : rows) {
    if (row.p_value) row.p_value = *next++;
  }
}

Verdict Judge(const ComparedBenchmark& row, double threshold) {
  if (std::abs(std::log1p(*row.change)) <= std::log1p(threshold) + kRounding) {
    return Verdict::kSame;
  }
  if (row.p_value >= kSignificance) return Verdict::kNoisy;
  return *row.change > 0 ? Verdict::kRegression : Verdict::kFaster;
}

// A row for every name of either run, with the verdicts that need no figures.
std::vector<ComparedBenchmark> PairUp(const Run& base, const Run& current) {
  std::map<std::string, ComparedBenchmark> rows;
  for (const Benchmark& benchmark : base.benchmarks) {
    rows[benchmark.name] = {.verdict = Verdict::kMissing, .base = benchmark};
  }
  for (const Failure& failure : base.failures) {
    rows[failure.name] = {.verdict = Verdict::kMissing,
                          .note = "failed in the baseline"};
  }
  for (const Benchmark& benchmark : current.benchmarks) {
    ComparedBenchmark& row = rows[benchmark.name];
    row.current = benchmark;
    row.verdict = row.base ? Verdict::kSame : Verdict::kNew;
  }
  for (const Failure& failure : current.failures) {
    rows[failure.name].verdict = Verdict::kFailed;
    rows[failure.name].note = failure.message;
  }
  for (const Failure& skip : current.skipped) {
    if (rows.contains(skip.name)) {
      rows[skip.name].note = "skipped: " + skip.message;
    }
  }
  std::vector<ComparedBenchmark> list;
  list.reserve(rows.size());
  for (auto& [name, row] : rows) {
    row.name = name;
    list.push_back(std::move(row));
  }
  return list;
}

}  // namespace

size_t Comparison::CountOf(Verdict verdict) const {
  return std::ranges::count(rows, verdict, &ComparedBenchmark::verdict);
}

bool Comparison::Passed() const {
  return rows.empty() || rows.front().verdict > Verdict::kRegression;
}

Comparison Compare(const Baseline& baseline, const Run& current,
                   double threshold) {
  Comparison result{
      .base_file = baseline.run.file,
      .current_file = current.file,
      .threshold = threshold,
      .rows = PairUp(baseline.run, current),
      .context_changes = ContextChanges(baseline.run.facts, current.facts)};
  for (ComparedBenchmark& row : result.rows) {
    if (!row.base || !row.current) continue;
    const auto scatter = baseline.scatter.find(row.name);
    Measure(row, scatter == baseline.scatter.end() ? nullptr : &scatter->second,
            threshold);
  }
  CorrectPValues(result.rows);
  for (ComparedBenchmark& row : result.rows) {
    if (row.change) row.verdict = Judge(row, threshold);
  }
  std::ranges::sort(result.rows, {}, [](const ComparedBenchmark& row) {
    return std::tuple(row.verdict, -row.change.value_or(0),
                      std::string_view(row.name));
  });
  return result;
}

}  // namespace xbench::report
