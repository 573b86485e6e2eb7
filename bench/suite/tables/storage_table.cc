// The table of the preset `nvme`.

#include <fmt/core.h>

#include <algorithm>

#include "bench/suite/tables/preset_tables.h"

namespace xbench {
namespace {

bool IsUnvalidated(const Result* result) {
  return result->Passed() && result->AllMarks().Has(Mark::kNotValidated);
}

// In TransferBench's words, to which the pipeline is added.
std::string PathOf(const Result& result) {
  const auto took = [&](std::string_view ending) {
    return std::ranges::any_of(result.repetitions, [&](const Figures& figures) {
      return std::ranges::any_of(figures.metrics, [&](const Metric& each) {
        return each.key.ends_with(ending);
      });
    });
  };
  if (took("pinned_pipeline")) return "pipeline";
  if (took("_direct")) return took("_compat") ? "mixed" : "fastpath";
  return took("_compat") ? "compat" : "unknown";
}

Cells RowFor(const Outcome& outcome, const std::string& gpu,
             const std::string& disk) {
  Cells row = {gpu, disk};
  std::vector<const Result*> ran;
  for (const char* operation : {"write", "read"}) {
    const std::vector<const Result*> found = outcome.At({gpu, disk, operation});
    const bool passed = !found.empty() && found[0]->Passed();
    row.push_back(passed          ? Gigabytes(RateOf(*found[0]))
                  : found.empty() ? kNoFigure
                                  : "FAIL");
    row.push_back(passed ? PathOf(*found[0]) : kNoFigure);
    ran.insert(ran.end(), found.begin(), found.end());
  }
  row.emplace_back(ran.empty()                                 ? kNoFigure
                   : std::ranges::any_of(ran, &Result::Failed) ? "FAIL"
                   : std::ranges::any_of(ran, IsUnvalidated)   ? "UNVALIDATED"
                                                               : "PASS");
  return row;
}

}  // namespace

void Draw(const StorageTable& /*spec*/, const Outcome& outcome, Sheet& sheet) {
  sheet.Line("GPU <-> storage bandwidth GB/s");
  Table table{.rows = {{"GPU", "Storage", "Write (GB/s)", "Write path",
                        "Read (GB/s)", "Read path", "Result"}},
              .bars = {1, 2, 3, 4, 5, 6},
              .rules = {1}};
  for (const std::string& gpu : outcome.Tables()) {
    for (const std::string& disk : outcome.Rows(gpu))
      table.rows.push_back(RowFor(outcome, gpu, disk));
  }
  sheet.Add(table);
  const size_t count = outcome.results().size();
  const size_t failed = count - outcome.Passed().size();
  const auto unvalidated =
      std::ranges::count_if(outcome.results(), IsUnvalidated);
  if (failed > 0) {
    sheet.Line(fmt::format("[ERROR] {} of {} Transfers FAILED", failed, count));
  } else if (unvalidated > 0) {
    sheet.Line(
        fmt::format("{} Transfers completed ({} without data validation)",
                    count, unvalidated));
  } else if (outcome.complete()) {
    sheet.Line(fmt::format("All {} Transfers passed", count));
  }
}

}  // namespace xbench
