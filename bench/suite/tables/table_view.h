// The text of a transfer file or a preset, laid out as TransferBench does.

#ifndef XBENCH_BENCH_SUITE_TABLES_TABLE_VIEW_H_
#define XBENCH_BENCH_SUITE_TABLES_TABLE_VIEW_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bench/suite/tables/sheet.h"
#include "bench/suite/views/view.h"
#include "fixtures/presets/preset.h"

namespace xbench {

class TableView : public View {
 public:
  // For a transfer file. `echoes` are by the number of the test that follows.
  TableView(const Settings& settings, std::map<int64_t, std::string> echoes);
  // For a preset. Both outlive the view.
  TableView(const Settings& settings, const PresetPlan& plan);

  std::string Opening(const Report& report,
                      const std::vector<Case>& cases) override;
  std::string Finished(const Result& result, const OutputOptions& options,
                       bool color) override;
  std::string Closing(const std::vector<Result>& results) override;

  std::string Verdict(const Report& report) override;

  bool NeedsSamples() const override;

 private:
  // The candidates for one test's count of sub-executors.
  struct Search {
    size_t due = 0;
    std::vector<const Result*> finished;
  };

  void AddSettings(Sheet& sheet) const;
  void AddEchoes(int64_t up_to_test, Sheet& sheet);
  void AddBestOf(const Search& search, Sheet& sheet) const;
  void AddResult(const Result& result, Sheet& sheet);

  const Settings& settings_;
  const PresetPlan* plan_ = nullptr;
  bool shows_tests_ = true;
  std::map<int64_t, std::string> echoes_;  // Not yet shown.
  std::map<int64_t, Search> searches_;
  // Finished is asked twice if a file gets the same text as the display.
  std::string last_name_;
  std::string last_text_;
};

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_TABLES_TABLE_VIEW_H_
