// The tables of the presets that measure times.

#include <fmt/core.h>

#include <set>

#include "bench/suite/tables/outcome.h"
#include "bench/suite/tables/preset_tables.h"
#include "fixtures/presets/builder.h"

namespace xbench {

void DrawPingPongs(const Outcome& outcome, Sheet& sheet) {
  std::map<std::pair<int, int>, std::string> cells;
  std::set<int> gpus;
  std::vector<double> times;
  for (const CaseResult* result : outcome.results()) {
    const std::vector<Transfer>& halves = result->what->workload.transfers;
    const Sample mean = result->failure ? Sample() : MeanOf(*result);
    for (size_t i = 0; i < halves.size(); i += 2) {
      gpus.insert({halves[i].device, halves[i + 1].device});
      cells[{halves[i].device, halves[i + 1].device}] =
          result->failure
              ? kFailedFigure
              : Microseconds(times.emplace_back(mean.transfer_seconds[i]));
    }
  }
  sheet.Line("A flag's round trip (us)");
  Table table{.rows = {{"PING\\PONG"}}, .bars = {1}, .rules = {1}};
  for (const int ping : gpus) {
    table.rows[0].push_back(GpuTitle(ping));
    Cells& row = table.rows.emplace_back(1, GpuTitle(ping));
    for (const int pong : gpus) {
      row.push_back(cells.try_emplace({ping, pong}, kNoFigure).first->second);
    }
  }
  sheet.Add(table);
  if (times.empty()) return;
  const Spread spread = SpreadOf(times);
  sheet.Line();
  sheet.Figure("Average latency:", Microseconds(spread.mean), "us");
  sheet.Figure("Minimum latency:", Microseconds(spread.least), "us");
  sheet.Figure("Maximum latency:", Microseconds(spread.most), "us");
}

void DrawLaunches(const Outcome& outcome, Sheet& sheet) {
  sheet.Line("One launch of an empty kernel (us), by events and by the host");
  Table table{
      .rows = {{"Batch", "Grid", "Block", "Rank", "GPU", "EventMin",
                "EventMean", "EventMax", "HostMin", "HostMean", "HostMax"}},
      .rules = {1}};
  for (const CaseResult* result : outcome.Passed()) {
    const Workload& workload = result->what->workload;
    const Transfer& launch = workload.transfers[0];
    const bool waits = launch.pace == Pace::kRoundTrip;
    Cells& row = table.rows.emplace_back(
        Cells{std::to_string(waits ? 0 : workload.options.sub_iterations),
              std::to_string(launch.sub_executors),
              std::to_string(workload.options.gpu.block_size), "0",
              std::to_string(launch.device)});
    // Where the host waits for each launch, its clock is the only one.
    const bool has_events =
        !waits && !MarksOf(*result).contains(Mark::kHostTimed);
    for (const auto clock : {&Sample::seconds, &Sample::host_seconds}) {
      std::vector<double> times;
      for (const Sample& each : SamplesOf(*result))
        times.push_back(each.*clock);
      const Spread spread = SpreadOf(times);
      for (const double seconds : {spread.least, spread.mean, spread.most}) {
        row.push_back(clock == &Sample::seconds && !has_events
                          ? kNoFigure
                          : Microseconds(seconds));
      }
    }
  }
  sheet.Add(table);
}

void DrawWallClock(const Outcome& outcome, Sheet& sheet) {
  sheet.Line("The spread of the blocks' first reads, and the cost of one read");
  Table table{.rows = {{"GPU", "Blocks", "Delta (cycles)", "Delta (us)",
                        "Read (cycles)", "Read (us)"}},
              .bars = {2, 4},
              .rules = {1}};
  std::map<double, std::string> deltas;
  for (const CaseResult* result : outcome.Passed()) {
    const Transfer& reads = result->what->workload.transfers[0];
    const double seconds = MeanOf(*result).seconds;
    const double skew = MeanCounter(*result, "clock_skew_ticks");
    const double ticks = MeanCounter(*result, "clock_ticks_per_read");
    // The clock's rate is measured, never assumed; too few reads show no tick.
    const std::string delta =
        ticks > 0 ? Microseconds(skew * seconds / ticks) : kNoFigure;
    table.rows.push_back({GpuTitle(reads.device),
                          std::to_string(reads.sub_executors),
                          fmt::format("{:.0f}", skew), delta,
                          fmt::format("{:.2f}", ticks), Microseconds(seconds)});
    deltas[skew] = fmt::format("{:.2f} cycles ({} usec)", skew, delta);
  }
  sheet.Add(table);
  if (deltas.empty()) return;
  sheet.Line();
  sheet.Line("Minimum Delta detected: " + deltas.begin()->second);
  sheet.Line("Maximum Delta detected: " + deltas.rbegin()->second);
}

}  // namespace xbench
