#include "bench/suite/tables/table_view.h"

#include <fmt/core.h>

#include "bench/suite/libraries/libraries.h"
#include "bench/suite/tables/outcome.h"
#include "bench/suite/tables/preset_tables.h"
#include "bench/suite/tables/test_table.h"
#include "bench/suite/views/console_view.h"
#include "bench/suite/views/text.h"
#include "bench/suite/views/topology_text.h"
#include "bench/version.h"
#include "fixtures/settings/table.h"

namespace xbench {
namespace {

void AddMarks(const Outcome& outcome, Sheet& sheet) {
  std::map<Mark, size_t> counts;
  for (const Result* result : outcome.Passed()) {
    for (const Mark mark : result->AllMarks().List()) ++counts[mark];
  }
  for (const auto& [mark, count] : counts) {
    sheet.Line(fmt::format(
        "Note: {} of {} marked {}; SHOW_DETAILS=1 says which", count,
        Count(outcome.results().size(), "benchmark"), ToString(mark)));
  }
}

}  // namespace

TableView::TableView(const Settings& settings,
                     std::map<int64_t, std::string> echoes)
    : settings_(settings), echoes_(std::move(echoes)) {
  if (settings.display.csv) echoes_.clear();
}

TableView::TableView(const Settings& settings, const PresetPlan& plan)
    : settings_(settings), plan_(&plan) {
  shows_tests_ = plan.shows_each_test || settings.display.details ||
                 settings.display.ShowsSamples();
}

bool TableView::NeedsSamples() const {
  return settings_.display.ShowsSamples() ||
         (plan_ != nullptr &&
          (std::holds_alternative<BestSettingTable>(plan_->table) ||
           std::holds_alternative<LaunchTable>(plan_->table)));
}

void TableView::AddSettings(Sheet& sheet) const {
  const auto add = [&](const Setting& setting, const std::string& value) {
    const std::string name = setting.variable.empty()
                                 ? fmt::format("--{}", setting.flag)
                                 : std::string(setting.variable);
    // The first sentence says what it is.
    const std::string help(setting.help.substr(0, setting.help.find(". ")));
    if (sheet.csv()) return sheet.Add({{{name, value, help}}});
    sheet.Line(fmt::format("{:<20} = {:>12} : {}", name, value, help));
  };
  for (const Setting* setting : ChangedSettings(settings_)) {
    if (settings_.texts.contains(setting->variable)) continue;
    add(*setting, setting->binding.show(settings_));
  }
  if (plan_ != nullptr) {
    for (const auto& [variable, value] : plan_->values) {
      add(*FindVariable(variable), value);
    }
  }
}

std::string TableView::Opening(const Report& report,
                               const std::vector<Case>& cases) {
  for (const Case& each : cases) ++searches_[each.test].due;
  std::erase_if(searches_,
                [](const auto& each) { return each.second.due < 2; });

  Sheet sheet(settings_.display);
  if (!sheet.csv() || !settings_.display.hide_settings) {
    sheet.Line(fmt::format("xbench {} on {}", kVersion,
                           SummarizeTopology(report.topology)));
    if (!settings_.display.hide_settings) AddSettings(sheet);
    for (const std::string& line : DescribeLibraries(cases, report.topology)) {
      sheet.Line(line);
    }
    for (const auto& [key, value] : report.command.flags.context) {
      sheet.Line(fmt::format("{}: {}", key, value));
    }
    sheet.Line();
  }
  if (sheet.csv() && shows_tests_) AddTestHeader(sheet);
  return sheet.text();
}

void TableView::AddEchoes(int64_t up_to_test, Sheet& sheet) {
  while (!echoes_.empty() && echoes_.begin()->first <= up_to_test) {
    std::string lines = echoes_.extract(echoes_.begin()).mapped();
    lines.pop_back();
    sheet.Line(lines);
  }
}

void TableView::AddBestOf(const Search& search, Sheet& sheet) const {
  const Result* best = Best(search.finished, Score::kHostClock);
  if (best != nullptr) AddTestTable(*best, settings_, sheet);
}

void TableView::AddResult(const Result& result, Sheet& sheet) {
  const int64_t test = result.planned->test;
  AddEchoes(test, sheet);
  // A health check may yet forgive it, and lists those that remain.
  if (result.Failed() && plan_ != nullptr &&
      std::holds_alternative<VerdictTable>(plan_->table)) {
    return;
  }
  if (result.Failed() && sheet.csv()) {
    sheet.Add(
        {{{std::to_string(test), kFailedFigure, "", "", "", result.message}}});
  } else if (result.Failed()) {
    // Acceptance scripts scan for "test FAIL ".
    sheet.Line(fmt::format("Test {}: test FAIL in {}", test, result.name));
  }
  const auto search = searches_.find(test);
  if (search == searches_.end()) {
    if (shows_tests_ && result.Passed()) AddTestTable(result, settings_, sheet);
    return;
  }
  search->second.finished.push_back(&result);
  if (search->second.finished.size() < search->second.due) return;
  AddBestOf(search->second, sheet);
  searches_.erase(search);
}

std::string TableView::Finished(const Result& result,
                                const OutputOptions& /*options*/,
                                bool /*color*/) {
  if (result.name != last_name_) {
    Sheet sheet(settings_.display);
    AddResult(result, sheet);
    last_name_ = result.name;
    last_text_ = sheet.text();
  }
  return last_text_;
}

std::string TableView::Closing(const std::vector<Result>& results) {
  Sheet sheet(settings_.display);
  for (const auto& [test, search] : searches_) AddBestOf(search, sheet);
  AddEchoes(INT64_MAX, sheet);
  if (plan_ == nullptr) return sheet.text();

  const Outcome outcome(*plan_, settings_, results);
  for (const std::string& note : plan_->notes) sheet.Line("Note: " + note);
  if (!shows_tests_) AddMarks(outcome, sheet);
  if (!shows_tests_ && !sheet.text().empty()) sheet.Line();
  if (!outcome.results().empty()) {
    std::visit([&](const auto& spec) { Draw(spec, outcome, sheet); },
               plan_->table);
  }
  return sheet.text();
}

// What a collective's figure means shows only beside its links.
std::string TableView::Verdict(const Report& report) {
  if (plan_ == nullptr || settings_.display.csv ||
      !std::holds_alternative<CollectivesTable>(plan_->table)) {
    return "";
  }
  return ConsoleView().Verdict(report);
}

}  // namespace xbench
