#include "bench/suite/run/make_result.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <string_view>

#include "bench/suite/libraries/libraries.h"
#include "fixtures/label.h"

namespace xbench {
namespace {

std::string UnitOf(std::string_view counter) {
  static const std::map<std::string_view, const char*> units = {
      {"p50_ns", "ns"},
      {"p99_ns", "ns"},
      {"clock_skew_ticks", "ticks"},
      {"clock_ticks_per_read", "ticks"}};
  const auto found = units.find(counter);
  return found == units.end() ? "" : found->second;
}

// Transfers that took turns each had the path alone, so their own rates would
// add up to more than it carried. Each is charged the whole time.
bool TookTurns(const Transfer& transfer, Marks marks) {
  return marks.Has(Mark::kNotOverlapped) && IsCounted(transfer);
}

void AddTimes(const std::vector<Transfer>& transfers, const SampleTimes& series,
              Marks marks, SampleTimes& all) {
  all.seconds.Add(series.seconds);
  all.host_seconds.Add(series.host_seconds);
  all.transfer_seconds.resize(transfers.size());
  for (size_t i = 0; i < transfers.size(); ++i) {
    const bool whole = transfers.size() == 1 || TookTurns(transfers[i], marks);
    all.transfer_seconds[i].Add(whole ? series.seconds
                                      : series.transfer_seconds[i]);
  }
}

Figures FiguresOf(const std::vector<Transfer>& transfers, const Sample& sample,
                  Marks marks) {
  Figures figures{Speed::Of(PayloadBytes(transfers), sample.seconds)};
  figures.iterations = sample.repeats;
  figures.host_nanoseconds = sample.host_seconds * 1e9;
  figures.span_nanoseconds = sample.span_seconds * 1e9;
  figures.marks = marks;
  if (transfers.size() == 1) return figures;
  for (size_t i = 0; i < transfers.size(); ++i) {
    const bool took_turns = TookTurns(transfers[i], marks);
    figures.transfers.push_back(
        Speed::Of(PayloadBytes(transfers[i]),
                  took_turns ? sample.seconds : sample.transfer_seconds[i]));
  }
  return figures;
}

double RateOfLoads(const std::vector<Transfer>& transfers,
                   const Figures& figures) {
  double rate = 0;
  for (size_t i = 0; i < figures.transfers.size(); ++i) {
    if (IsBackground(transfers[i]))
      rate += figures.transfers[i].bytes_per_second.value_or(0);
  }
  return rate;
}

}  // namespace

Result MakeResult(const RawResult& raw, bool keep_samples,
                  const std::vector<int>& percentiles) {
  const Case& planned = *raw.what;
  const std::vector<Transfer>& transfers = planned.workload.transfers;
  Result result{.name = FullName(planned.name),
                .axes = planned.axes,
                .label = Label(transfers),
                .transfers = transfers,
                .ceiling = raw.ceiling,
                .status = raw.failure    ? Status::kFailed
                          : raw.Passed() ? Status::kPassed
                                         : Status::kCancelled,
                .wrong_data = raw.wrong_data,
                .message = raw.failure.value_or(""),
                .lost_earlier = raw.lost_earlier,
                .planned = &planned};
  if (!result.Passed()) return result;
  const auto times = keep_samples ? std::make_shared<SampleTimes>() : nullptr;
  result.times = times;
  for (const Measurement& series : raw.repetitions) {
    Marks marks;
    for (const Mark mark : series.marks) marks.Add(mark);
    Figures& figures = result.repetitions.emplace_back(
        FiguresOf(transfers, series.mean, marks));
    for (const auto& [key, value] : series.counters) {
      figures.metrics.push_back({key, UnitOf(key), value});
    }
    for (const int percent : std::set(percentiles.begin(), percentiles.end())) {
      figures.metrics.push_back(
          {fmt::format("sample_p{}_ns", percent), "ns",
           1e9 * series.times.seconds.Percentile(percent)});
    }
    if (const double load = RateOfLoads(transfers, figures); load > 0) {
      figures.metrics.push_back({"load_bytes_per_second", "bytes/s", load});
    }
    figures.samples = series.sample_count;
    figures.precision = series.Precision();
    AddLibraryFigures(result, figures);
    result.sample_count += series.sample_count;
    if (!keep_samples) continue;
    AddTimes(transfers, series.times, marks, *times);
    for (const Sample& sample : series.samples) {
      result.samples.push_back(FiguresOf(transfers, sample, marks));
    }
  }
  return result;
}

}  // namespace xbench
