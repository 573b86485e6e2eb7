// What the table of a preset is drawn from.

#ifndef XBENCH_BENCH_SUITE_TABLES_OUTCOME_H_
#define XBENCH_BENCH_SUITE_TABLES_OUTCOME_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "bench/suite/tables/figures.h"
#include "bench/suite/tables/sheet.h"
#include "fixtures/presets/preset.h"

namespace xbench {

inline constexpr const char* kNoFigure = "N/A";
inline constexpr const char* kFailedFigure = "FAILED";

// The values of a Cell's field in a preset's layout, each once, in order.
using Labels = std::vector<std::string>;

// A rate by which results are ranked: the higher, the better.
using Score = std::function<double(const CaseResult&)>;

double DeviceRate(const CaseResult& result);

class Outcome {
 public:
  // All three outlive the outcome.
  Outcome(const PresetPlan& plan, const Settings& settings,
          const std::vector<CaseResult>& results);

  const Settings& settings() const { return settings_; }
  // Those that passed or failed, in the order of the plan.
  const std::vector<const CaseResult*>& results() const { return results_; }
  std::vector<const CaseResult*> Passed() const;
  // Whether every selected benchmark is among them.
  bool complete() const { return results_.size() == selected_; }

  // Of a variable that the generator read; else empty.
  std::string Value(std::string_view variable) const;
  bool On(std::string_view variable) const { return Value(variable) == "1"; }

  Labels Tables() const;
  Labels Rows(const std::string& table = "") const;
  Labels Columns(const std::string& table = "") const;
  // Empty if nothing there could run, was selected or has finished.
  std::vector<const CaseResult*> At(const Cell& cell) const;
  // `text` of the result there, or a word for why it has none.
  std::string Text(
      const Cell& cell,
      const std::function<std::string(const CaseResult&)>& text) const;
  // The rows and columns of `table`, with `score` in GB/s.
  Table Grid(const std::string& table, const std::string& corner,
             const Score& score) const;

  // Ends a sweep: the best of `among`, and the command that measures it again.
  void AddBest(const std::vector<const CaseResult*>& among, const Score& score,
               Sheet& sheet) const;

 private:
  Labels LabelsOf(std::string Cell::* field, const std::string* table) const;

  const PresetPlan& plan_;
  const Settings& settings_;
  size_t selected_;
  std::vector<const CaseResult*> results_;
  std::map<std::tuple<std::string, std::string, std::string>,
           std::vector<const CaseResult*>>
      by_cell_;
};

// The one with the highest score of those that passed; null if none did.
const CaseResult* Best(const std::vector<const CaseResult*>& results,
                       const Score& score);

// A shell command that runs the same transfers with the same options.
std::string CommandFor(const Workload& workload, const Settings& settings);

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_TABLES_OUTCOME_H_
