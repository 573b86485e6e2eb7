// The tables of the presets that look for the best of many settings.

#include <fmt/core.h>

#include <algorithm>

#include "bench/suite/tables/outcome.h"
#include "bench/suite/tables/preset_tables.h"

namespace xbench {
namespace {

double SlowestExecutor(const CaseResult& result) {
  return SpreadOf(Figures(result).ExecutorRates()).least;
}

double FastestExecutor(const CaseResult& result) {
  return SpreadOf(Figures(result).ExecutorRates()).most;
}

double SlowestTransfer(const CaseResult& result) {
  const Figures figures(result);
  std::vector<double> rates(figures.transfers().size());
  for (size_t i = 0; i < rates.size(); ++i) rates[i] = figures.Rate(i);
  return SpreadOf(rates).least;
}

double HostRate(const CaseResult& result) { return Figures(result).HostRate(); }

// Counts a transfer's size once for each destination.
double DeliveredRate(const CaseResult& result) {
  uint64_t bytes = 0;
  for (const Transfer& transfer : result.what->workload.transfers) {
    bytes += transfer.bytes * transfer.destinations.size();
  }
  return static_cast<double>(bytes) / MeanOf(result).seconds;
}

// The rates of the fastest sample, the mean time and the slowest sample.
std::vector<double> SampleRates(const CaseResult& result) {
  std::vector<double> times;
  for (const Sample& sample : SamplesOf(result))
    times.push_back(sample.seconds);
  const Spread spread = SpreadOf(times);
  const auto bytes =
      static_cast<double>(PayloadBytes(result.what->workload.transfers));
  return {bytes / spread.least, DeviceRate(result), bytes / spread.most};
}

}  // namespace

void DrawA2aSweep(const Outcome& outcome, Sheet& sheet) {
  for (const std::string& table : outcome.Tables()) {
    sheet.Line(table + "; the slowest GPU's rate (GB/s)");
    sheet.Add(outcome.Grid(table, "", SlowestExecutor));
    if (outcome.On("SHOW_MIN_ONLY")) continue;
    sheet.Line(table + "; the fastest GPU's rate (GB/s)");
    sheet.Add(outcome.Grid(table, "", FastestExecutor));
  }
  outcome.AddBest(outcome.results(), SlowestExecutor, sheet);
}

void DrawBatchSweep(const Outcome& outcome, Sheet& sheet) {
  sheet.Line(fmt::format(
      "From GPU {}: bytes delivered to all destinations together (GB/s)",
      outcome.Value("EXE_INDEX")));
  sheet.Add(outcome.Grid("", "Size", DeliveredRate));
  outcome.AddBest(outcome.results(), DeliveredRate, sheet);
}

void DrawKernelSweep(const Outcome& outcome, Sheet& sheet) {
  const std::map<std::string, std::pair<const char*, Score>> modes = {
      {"-1", {"All transfers, by the devices' clocks", DeviceRate}},
      {"0", {"All transfers, by the host's clock", HostRate}},
      {"1", {"The slowest executor", SlowestExecutor}},
      {"2", {"The slowest transfer", SlowestTransfer}}};
  const auto& [title, score] = modes.at(outcome.Value("TIMING_MODE"));
  sheet.Line(fmt::format("{} (GB/s)", title));
  sheet.Add(outcome.Grid("", "", score));
  outcome.AddBest(outcome.results(), score, sheet);
}

void DrawHbm(const Outcome& outcome, Sheet& sheet) {
  const size_t criterion = std::stoul(outcome.Value("CRITERIA"));
  const Score score = [=](const CaseResult& result) {
    return SampleRates(result)[criterion];
  };
  sheet.Line("Reading a GPU's own memory (GB/s)");
  Table table{.rows = {{"Rank", "GPU", "Max", "Mean", "Min", "Setting"}},
              .bars = {0, 2, 5},
              .rules = {1},
              .left = {5}};
  for (const std::string& gpu : outcome.Rows()) {
    std::vector<const CaseResult*> own = outcome.Passed();
    std::erase_if(own, [&](auto* each) { return each->what->cell.row != gpu; });
    const CaseResult* best = Best(own, score);
    for (const CaseResult* result : own) {
      if (result != best && !outcome.On("SHOW_EXTRA")) continue;
      Cells& row = table.rows.emplace_back(Cells{
          "0", std::to_string(result->what->workload.transfers[0].device)});
      for (const double rate : SampleRates(*result)) {
        row.push_back(Gigabytes(rate, 2));
      }
      row.push_back(result->what->cell.column);
    }
  }
  sheet.Add(table);
  outcome.AddBest(outcome.results(), score, sheet);
}

}  // namespace xbench
