#include "bench/report/judge/figure.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace xbench::report {
namespace {

// `read` picks one quantity out of a repetition or an aggregate.
template <typename Read>
std::optional<Sample> SampleOf(const Result& result, const Read& read) {
  if (!result.repetitions.empty()) {
    std::vector<double> values;
    for (const Figures& figures : result.repetitions) {
      const std::optional<double> value = read(figures);
      if (value > 0.0) values.push_back(*value);
    }
    if (values.empty()) return std::nullopt;
    return Sample::Of(std::move(values));
  }
  std::optional<double> mean, median, stddev;
  int64_t count = 1;
  for (const auto& [statistic, figures] : result.aggregates) {
    if (statistic == Statistic::kMean) mean = read(figures);
    if (statistic == Statistic::kMedian) median = read(figures);
    if (statistic == Statistic::kStddev) stddev = read(figures);
    count = std::max(count, figures.iterations);
  }
  const double centre = median.value_or(mean.value_or(0));
  if (centre <= 0) return std::nullopt;
  // With no spread, aggregates say no more than one repetition does.
  return Sample{.count = stddev ? static_cast<int>(count) : 1,
                .median = centre,
                .mean = mean.value_or(centre),
                .stddev = stddev.value_or(0)};
}

Speed TransferAt(const Figures& figures, size_t position) {
  return position < figures.transfers.size() ? figures.transfers[position]
                                             : Speed();
}

}  // namespace

Figure FigureOf(const Result& result) {
  return {SampleOf(result,
                   [](const Figures& figures) {
                     return std::optional(figures.nanoseconds);
                   })
              .value_or(Sample()),
          SampleOf(result, [](const Figures& figures) {
            return figures.bytes_per_second;
          })};
}

size_t CountTimedTransfers(const Result& result) {
  return (result.repetitions.empty() ? result.aggregates.front().second
                                     : result.repetitions.front())
      .transfers.size();
}

std::optional<Figure> FigureOf(const Result& result, size_t position) {
  std::optional<Sample> time = SampleOf(result, [&](const Figures& figures) {
    return std::optional(TransferAt(figures, position).nanoseconds);
  });
  if (!time) return std::nullopt;
  return Figure{std::move(*time), BandwidthOf(result, position)};
}

std::optional<Sample> BandwidthOf(const Result& result, size_t position) {
  return SampleOf(result, [&](const Figures& figures) {
    return TransferAt(figures, position).bytes_per_second;
  });
}

std::optional<Figure> FigureOfMetric(const Result& result,
                                     std::string_view key) {
  std::optional<Sample> time = SampleOf(result, [&](const Figures& figures) {
    const Metric* metric = figures.FindMetric(key);
    return metric == nullptr ? std::nullopt : std::optional(metric->value);
  });
  if (!time) return std::nullopt;
  return Figure{std::move(*time), std::nullopt};
}

std::vector<std::string> MarkNames(const Result& result) {
  std::vector<std::string> names;
  for (const Mark mark : result.AllMarks().List()) {
    names.emplace_back(ToString(mark));
  }
  names.insert(names.end(), result.unknown_marks.begin(),
               result.unknown_marks.end());
  return names;
}

}  // namespace xbench::report
