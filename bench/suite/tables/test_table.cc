#include "bench/suite/tables/test_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "bench/suite/tables/rates.h"
#include "fixtures/case.h"
#include "fixtures/distribution.h"
#include "fixtures/label.h"

namespace xbench {
namespace {

// "G0 -> G0:4 -> G1".
std::string RouteWithCount(const Transfer& transfer) {
  const auto [from, executor, to] = RouteWords(transfer);
  return fmt::format("{} -> {}:{} -> {}", from, executor,
                     transfer.sub_executors, to);
}

class TestTable {
 public:
  TestTable(const Result& result, const Settings& settings, bool csv)
      : result_(result), settings_(settings), mean_(result.Mean()), csv_(csv) {
    // The halves of a ping-pong share a number.
    for (size_t number = 0; numbers_.size() < result.transfers.size();
         ++number) {
      const bool halves = IsPingPong(result.transfers[numbers_.size()].engine);
      numbers_.insert(numbers_.end(), halves ? 2 : 1, number);
    }
    for (const ExecutorGroup& executor : ExecutorsOf(result))
      AddExecutor(executor);
    table_.AddRule();
    if (!staggered_.empty()) {
      notes_.push_back(
          fmt::format("the transfers of {} ended at different times, so their "
                      "own rates did not all hold at once; the sum is all "
                      "their bytes over the whole time",
                      fmt::join(staggered_, ", ")));
    }
    if (settings_.display.iterations &&
        std::ssize(result.samples) < result.sample_count) {
      notes_.push_back(
          fmt::format("only {} of the {} samples are listed; the deviation and "
                      "the percentiles cover all",
                      result.samples.size(), result.sample_count));
    }
    const Metric* median = mean_.FindMetric("p50_ns");
    const Metric* tail = mean_.FindMetric("p99_ns");
    if (median != nullptr && tail != nullptr) {
      notes_.push_back(fmt::format(
          "the latency's median is {:.0f} ns, and its p99 {:.0f} ns",
          median->value, tail->value));
    }
    AddAggregate();
    if (settings_.run_seconds > 0) {
      const std::string count = std::to_string(result.sample_count);
      Add("# Iters Run:", csv_ ? "" : count, "", "", csv_ ? count : "");
    }
  }

  const Table& table() const { return table_; }
  // What the reader must know before adding the table's figures up.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void Add(const std::string& label, const std::string& rate,
           const std::string& time, const std::string& bytes,
           const std::string& note) {
    Cells& row =
        table_.rows.emplace_back(Cells{label, rate, time, bytes, note});
    if (csv_) row.insert(row.begin(), std::to_string(result_.planned->test));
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

  // `bytes` is not shown for a latency.
  void AddTimed(const std::string& label, uint64_t bytes, Speed speed,
                const std::string& note = "") {
    if (!speed.bytes_per_second)
      return Add(label, "", TimeCell(speed.seconds(), true), "", note);
    Add(label, RateCell(*speed.bytes_per_second),
        TimeCell(speed.seconds(), false),
        fmt::format("{}{}", bytes, csv_ ? "" : " bytes"), note);
  }

  void AddExecutor(const ExecutorGroup& executor) {
    table_.AddRule();
    const std::string label = "Executor: " + executor.title;
    const Total total = TotalOf(result_, mean_, executor.positions);
    if (total.bytes == 0) {
      Add(label, "", "", "", "");
    } else {
      AddTimed(label, total.bytes, {total.seconds * 1e9, total.rate},
               Gigabytes(total.same_span ? total.sum_of_rates : total.rate) +
                   " GB/s (sum)");
    }
    if (!total.same_span) staggered_.push_back(executor.title);
    table_.AddRule();
    for (const size_t i : executor.positions) AddTransfer(i);
  }

  void AddTransfer(size_t position) {
    const Transfer& transfer = result_.transfers[position];
    std::string note = RouteWithCount(transfer);
    if (IsPingPong(transfer.engine)) {
      note += fmt::format(" +{} {}, a round trip", transfer.laps,
                          RouteWithCount(result_.transfers[position + 1]));
    }
    if (IsBackground(transfer)) note += ", a load, in no total";
    AddTimed(fmt::format("Transfer {:<4}", numbers_[position]), transfer.bytes,
             mean_.OfTransfer(position), note);
    if (settings_.display.ShowsSamples()) AddSamples(position);
  }

  void AddAggregate() {
    // The host's time would include the waits of a latency.
    if (std::ranges::any_of(result_.transfers, [](const Transfer& each) {
          return IsLatency(each) && !IsBackground(each);
        })) {
      return;
    }
    // The two clocks may differ by a little, which is no negative overhead.
    const double overhead =
        std::max(0.0, mean_.host_nanoseconds - mean_.span_nanoseconds);
    AddTimed("Aggregate (CPU)", PayloadBytes(result_.transfers),
             {mean_.host_nanoseconds, RateOf(result_, Score::kHostClock)},
             fmt::format("Overhead {:.3f} ms", overhead / 1e6));
    if (std::ranges::count(result_.transfers, Pace::kOverlapped,
                           &Transfer::pace) > 0 &&
        !mean_.marks.Has(Mark::kNotOverlapped)) {
      notes_.emplace_back(
          "each @overlap transfer is timed only while all are busy, and the "
          "aggregate until the last has finished");
    }
  }

  // The fastest first.
  void AddEachSample(size_t position, uint64_t bytes) {
    const auto speed_in = [&](size_t sample) {
      return result_.samples[sample].OfTransfer(position);
    };
    std::vector<size_t> order(result_.samples.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t sample) {
      return std::pair(speed_in(sample).nanoseconds, sample);
    });
    for (const size_t sample : order) {
      AddTimed(fmt::format("Iter {:03}", sample + 1), bytes, speed_in(sample));
    }
  }

  void AddSamples(size_t position) {
    const uint64_t bytes = PayloadBytes(result_.transfers[position]);
    const Distribution& times = result_.times->transfer_seconds[position];
    if (settings_.display.iterations) {
      AddEachSample(position, bytes);
      const double of_rates =
          static_cast<double>(bytes) * times.DeviationOfInverse();
      Add("StandardDev", bytes > 0 ? RateCell(of_rates) : "",
          TimeCell(times.Deviation(), bytes == 0), "", "");
    }
    for (const int percent : settings_.display.percentiles) {
      AddTimed(fmt::format("p{}", percent), bytes,
               Speed::Of(bytes, times.Percentile(percent)));
    }
  }

  const Result& result_;
  const Settings& settings_;
  const Figures mean_;
  const bool csv_;
  std::vector<size_t> numbers_;         // By position: the N of "Transfer N".
  std::vector<std::string> staggered_;  // Executors without Total::same_span.
  std::vector<std::string> notes_;
  Table table_{.bars = {1, 2, 3, 4}, .left = {4}};
};

}  // namespace

void AddTestHeader(Sheet& sheet) {
  sheet.Add({{{"Test", "Row", "GB/s", "ms", "Bytes", "Note"}}});
}

void AddTestTable(const Result& result, const Settings& settings,
                  Sheet& sheet) {
  const TestTable built(result, settings, sheet.csv());
  Table table = built.table();
  std::string marks;
  for (const Mark mark : result.AllMarks().List()) {
    marks += fmt::format("{}{}", marks.empty() ? "" : " ", ToString(mark));
  }
  const std::string test = std::to_string(result.planned->test);
  if (sheet.csv()) {
    if (!marks.empty())
      table.rows.push_back({test, "Marks", "", "", "", marks});
    for (const std::string& note : built.notes())
      table.rows.push_back({test, "Note", "", "", "", note});
    return sheet.Add(table);
  }
  sheet.Line(fmt::format("Test {}:", test));
  sheet.Add(table);
  if (!marks.empty()) sheet.Line("  Marks: " + marks);
  for (const std::string& note : built.notes()) sheet.Line("  Note: " + note);
  sheet.Line();
}

}  // namespace xbench
