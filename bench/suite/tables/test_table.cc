#include "bench/suite/tables/test_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/suite/tables/figures.h"
#include "fixtures/label.h"

namespace xbench {
namespace {

// "G0 -> G0:4 -> G1".
std::string RouteWithCount(const Transfer& transfer) {
  std::string route = Route(transfer);
  route.replace(route.rfind("->"), 2,
                fmt::format(":{} -> ", transfer.sub_executors));
  return route.replace(route.find("->"), 2, " -> ");
}

// `sorted` is not empty. Between two samples, it interpolates.
double Percentile(const std::vector<double>& sorted, int percent) {
  const double rank = static_cast<double>(sorted.size() - 1) * percent / 100;
  const auto below = static_cast<size_t>(rank);
  return std::lerp(sorted[below],
                   sorted[std::min(below + 1, sorted.size() - 1)],
                   rank - std::floor(rank));
}

double Deviation(const std::vector<double>& values) {
  const double mean = SpreadOf(values).mean;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size()));
}

class TestTable {
 public:
  TestTable(const CaseResult& result, const Settings& settings, bool csv)
      : result_(result), settings_(settings), figures_(result), csv_(csv) {
    if (settings.display.iterations || !settings.display.percentiles.empty()) {
      samples_ = SamplesOf(result);
    }
    size_t number = 0;
    for (const Transfer& transfer : figures_.transfers()) {
      numbers_.push_back(number);
      if (transfer.engine != Engine::kGfxPong) ++number;
    }
  }

  Table Build() && {
    double slowest = 0;
    for (const ExecutorFigures& executor : figures_.Executors()) {
      AddExecutor(executor);
      slowest = std::max(slowest, executor.seconds);
    }
    table_.AddRule();
    const std::vector<Transfer>& transfers = figures_.transfers();
    // The host's time would include the waits of a ping-pong.
    if (std::ranges::none_of(transfers, IsLatency)) {
      const double seconds = figures_.mean().host_seconds;
      AddTimed("Aggregate (CPU)", PayloadBytes(transfers), seconds,
               fmt::format("Overhead {:.3f} ms", 1e3 * (seconds - slowest)));
    }
    if (settings_.run_seconds > 0) {
      int64_t count = 0;
      for (const Measurement& each : result_.repetitions) {
        count += each.sample_count;
      }
      Add("# Iters Run:", csv_ ? "" : std::to_string(count), "", "",
          csv_ ? std::to_string(count) : "");
    }
    return std::move(table_);
  }

 private:
  void Add(const std::string& label, const std::string& rate,
           const std::string& time, const std::string& bytes,
           const std::string& note) {
    Cells& row =
        table_.rows.emplace_back(Cells{label, rate, time, bytes, note});
    if (csv_) row.insert(row.begin(), std::to_string(result_.what->test));
    while (!csv_ && row.back().empty()) row.pop_back();
  }

  std::string RateCell(double rate) const {
    return Gigabytes(rate) + (csv_ ? "" : " GB/s");
  }

  std::string TimeCell(double seconds, bool latency) const {
    return csv_      ? fmt::format("{:.9f}", seconds * 1e3)
           : latency ? Microseconds(seconds) + " us"
                     : fmt::format("{:.3f} ms", seconds * 1e3);
  }

  // Without `bytes`, it is a latency.
  void AddTimed(const std::string& label, uint64_t bytes, double seconds,
                const std::string& note = "") {
    if (bytes == 0) return Add(label, "", TimeCell(seconds, true), "", note);
    Add(label, RateCell(static_cast<double>(bytes) / seconds),
        TimeCell(seconds, false),
        fmt::format("{}{}", bytes, csv_ ? "" : " bytes"), note);
  }

  void AddExecutor(const ExecutorFigures& executor) {
    table_.AddRule();
    const std::string label = "Executor: " + executor.title;
    double sum = 0;
    for (const size_t i : executor.positions) sum += figures_.Rate(i);
    if (executor.bytes == 0) {
      Add(label, "", "", "", "");
    } else {
      AddTimed(label, executor.bytes, executor.seconds,
               Gigabytes(sum) + " GB/s (sum)");
    }
    table_.AddRule();
    for (const size_t i : executor.positions) AddTransfer(i);
  }

  void AddTransfer(size_t position) {
    const Transfer& transfer = figures_.transfers()[position];
    std::string note = RouteWithCount(transfer);
    if (transfer.engine == Engine::kGfxPing) {
      note += fmt::format(" +{} {}, a round trip", transfer.laps,
                          RouteWithCount(figures_.transfers()[position + 1]));
    }
    AddTimed(fmt::format("Transfer {:<4}", numbers_[position]),
             PayloadBytes(transfer), figures_.Seconds(position), note);
    if (!samples_.empty()) AddSamples(position, PayloadBytes(transfer));
  }

  void AddSamples(size_t position, uint64_t bytes) {
    std::vector<std::pair<double, size_t>> order;
    order.reserve(samples_.size());
    for (const Sample& sample : samples_) {
      order.emplace_back(sample.transfer_seconds[position], order.size() + 1);
    }
    std::ranges::sort(order);
    std::vector<double> times;
    std::vector<double> rates;
    for (const auto& [seconds, number] : order) {
      times.push_back(seconds);
      rates.push_back(static_cast<double>(bytes) / seconds);
      if (!settings_.display.iterations) continue;
      AddTimed(fmt::format("Iter {:03}", number), bytes, seconds);
    }
    if (settings_.display.iterations) {
      Add("StandardDev", bytes > 0 ? RateCell(Deviation(rates)) : "",
          TimeCell(Deviation(times), bytes == 0), "", "");
    }
    for (const int percent : settings_.display.percentiles) {
      AddTimed(fmt::format("p{}", percent), bytes, Percentile(times, percent));
    }
  }

  const CaseResult& result_;
  const Settings& settings_;
  const Figures figures_;
  const bool csv_;
  std::vector<Sample> samples_;  // Only if they are shown.
  std::vector<size_t> numbers_;  // By position: the N of "Transfer N".
  Table table_{.bars = {1, 2, 3, 4}, .left = {4}};
};

}  // namespace

void AddTestHeader(Sheet& sheet) {
  sheet.Add({{{"Test", "Row", "GB/s", "ms", "Bytes", "Note"}}});
}

void AddTestTable(const CaseResult& result, const Settings& settings,
                  Sheet& sheet) {
  Table table = TestTable(result, settings, sheet.csv()).Build();
  std::string marks;
  for (const Mark mark : MarksOf(result)) {
    marks += fmt::format("{}{}", marks.empty() ? "" : " ", ToString(mark));
  }
  const std::string test = std::to_string(result.what->test);
  if (sheet.csv()) {
    if (!marks.empty())
      table.rows.push_back({test, "Marks", "", "", "", marks});
    return sheet.Add(table);
  }
  sheet.Line(fmt::format("Test {}:", test));
  sheet.Add(table);
  if (!marks.empty()) sheet.Line("  Marks: " + marks);
  sheet.Line();
}

}  // namespace xbench
