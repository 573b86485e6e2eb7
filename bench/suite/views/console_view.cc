#include "bench/suite/views/console_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/report/check.h"
#include "bench/suite/views/scatter_table.h"
#include "bench/suite/views/summary.h"
#include "bench/suite/views/text.h"
#include "bench/suite/views/topology_text.h"
#include "bench/version.h"
#include "fixtures/measurement.h"
#include "fixtures/settings/table.h"

namespace xbench {
namespace {

constexpr const char* kRed = "31";
constexpr const char* kYellow = "33";

std::string Paint(const std::string& text, const char* code, bool color) {
  return color ? fmt::format("\033[{}m{}\033[0m", code, text) : text;
}

std::string ResultLine(const std::string& name, size_t name_width,
                       const std::string& time, const std::string& rate,
                       const std::string& share, const std::string& notes) {
  std::string line = fmt::format("{:<{}}  {:>10}  {:>13}  {:>10}  {}", name,
                                 name_width, time, rate, share, notes);
  return line.erase(line.find_last_not_of(' ') + 1) + "\n";
}

// "12 GB/s", "12 and 13 GB/s" or "each 12 to 15 GB/s". `rates` is not empty.
std::string DescribeRates(const std::vector<double>& rates) {
  const auto [least, most] = std::ranges::minmax(rates);
  if (rates.size() == 1) return FormatRate(rates[0]) + " GB/s";
  return rates.size() == 2 ? fmt::format("{} and {} GB/s", FormatRate(rates[0]),
                                         FormatRate(rates[1]))
                           : fmt::format("each {} to {} GB/s",
                                         FormatRate(least), FormatRate(most));
}

std::string Notes(const Result& result, const OutputRow& row, bool color) {
  std::vector<double> counted;
  std::vector<double> loads;
  for (size_t i = 0; i < row.figures.transfers.size(); ++i) {
    const std::optional<double> rate =
        row.figures.transfers[i].bytes_per_second;
    if (rate)
      (IsCounted(result.transfers[i]) ? counted : loads).push_back(*rate);
  }
  std::vector<std::string> notes;
  if (counted.size() > 1) notes.push_back(DescribeRates(counted));
  if (!loads.empty()) notes.push_back("background " + DescribeRates(loads));
  for (const Metric& metric : row.figures.metrics) {
    if (row.statistic) break;
    notes.push_back(fmt::format("{}={:.5g}", metric.key, metric.value));
  }
  if (const auto precision = row.figures.precision;
      precision > kFairPrecision && row.figures.samples >= kLeastSamples) {
    notes.push_back(
        Paint(fmt::format("only within {:.0f}%", 100 * precision.value_or(0)),
              kYellow, color));
  }
  for (const Mark mark : row.figures.marks.List()) {
    std::string words(ToString(mark));
    std::ranges::replace(words, '_', ' ');
    notes.push_back(Paint(words, kYellow, color));
  }
  return fmt::format("{}", fmt::join(notes, ", "));
}

}  // namespace

std::string ConsoleView::Opening(const Report& report,
                                 const std::vector<Case>& cases) {
  const CommandLine& command = report.command;
  time_unit_ = command.flags.time_unit;
  for (const Case& each : cases) {
    name_width_ = std::max(name_width_, FullName(each.name).size());
  }
  if (command.flags.repetitions > 1) name_width_ += sizeof "_median" - 1;

  std::string text = fmt::format("xbench {} on {}\n", kVersion,
                                 SummarizeTopology(report.topology));
  std::string settings;
  for (const Setting* setting : ChangedSettings(command.settings)) {
    settings += fmt::format(" --{}={}", setting->flag,
                            setting->binding.show(command.settings));
  }
  if (!settings.empty()) text += "Settings:" + settings + "\n";
  for (const auto& [key, value] : command.flags.context) {
    text += fmt::format("{}: {}\n", key, value);
  }
  return text + "\n" +
         ResultLine("Benchmark", name_width_, "Time", "Bandwidth", "Of ceiling",
                    "");
}

std::string ConsoleView::Finished(const Result& result,
                                  const OutputOptions& options, bool color) {
  if (result.Failed()) {
    return fmt::format("{:<{}}  {}\n", result.name, name_width_,
                       Paint("    FAILED", kRed, color));
  }
  std::string text;
  for (const OutputRow& row : RowsOf(result, options)) {
    const Figures& figures = row.figures;
    const auto percent = [](double ratio) {
      return fmt::format("{:.2f} %", 100 * ratio);
    };
    const bool ratio = row.statistic == Statistic::kCv;
    std::string rate;
    std::string share;
    if (figures.bytes_per_second) {
      rate = ratio ? percent(*figures.bytes_per_second)
                   : FormatRate(*figures.bytes_per_second) + " GB/s";
      if (result.ceiling && !row.IsSpread()) {
        share = fmt::format("{:.0f}%",
                            100 * *figures.bytes_per_second / *result.ceiling);
      }
    }
    text += ResultLine(row.name, name_width_,
                       ratio ? percent(figures.nanoseconds)
                             : FormatTime(figures.seconds(), time_unit_),
                       rate, share, Notes(result, row, color));
  }
  return text;
}

std::string ConsoleView::Closing(const std::vector<Result>& results) {
  return FormatMatrices(results) + FormatScatters(results) +
         FormatSweeps(results);
}

std::string ConsoleView::Verdict(const Report& report) {
  return "\nVerdict (`xbench_report check` gives it in full, with an exit "
         "status)\n" +
         report::CheckInBrief(report::Check(report.Record()));
}

}  // namespace xbench
