// The one record of a benchmark's result. Every view, table, export and verdict
// reads it, whether it was just measured or comes from a file.

#ifndef XBENCH_BENCH_RESULTS_RESULT_H_
#define XBENCH_BENCH_RESULTS_RESULT_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "executors/mark.h"
#include "executors/telemetry/telemetry.h"
#include "executors/transfer.h"
#include "fixtures/axes.h"

namespace xbench {

struct Case;
struct SampleTimes;

// Whether a transfer's bytes are part of its benchmark's rate: it is neither a
// latency nor a background load.
inline bool IsCounted(const Transfer& transfer) {
  return PayloadBytes(transfer) > 0 && !IsBackground(transfer);
}

// A set of marks, in one word.
class Marks {
 public:
  void Add(Mark mark) { bits_ |= Bit(mark); }
  void Add(Marks other) { bits_ |= other.bits_; }
  bool Has(Mark mark) const { return (bits_ & Bit(mark)) != 0; }
  Marks Without(Marks other) const;
  bool empty() const { return bits_ == 0; }
  std::vector<Mark> List() const;  // In the order of the enumerators.

  bool operator==(const Marks&) const = default;

 private:
  static uint64_t Bit(Mark mark) {
    return uint64_t{1} << static_cast<int>(mark);
  }

  uint64_t bits_ = 0;
};

// A further figure of a repetition, such as a percentile of its round trips.
struct Metric {
  bool operator==(const Metric&) const = default;

  std::string key;   // In result files: "p99_ns".
  std::string unit;  // "ns". Empty for a plain number, or if it is not known.
  double value = 0;
};

// A time, and the rate that goes with it. A latency has no rate.
struct Speed {
  // With no `bytes`, it is a latency.
  static Speed Of(uint64_t bytes, double seconds);

  double seconds() const { return nanoseconds / 1e9; }
  bool operator==(const Speed&) const = default;

  double nanoseconds = 0;  // One transfer, access or round trip.
  std::optional<double> bytes_per_second;
};

// The figures of one repetition, or one statistic of all repetitions. The
// inherited ones are the whole benchmark's, which leave background loads out.
struct Figures : Speed {
  // Of Result::transfers[position], in a benchmark of any number of transfers.
  Speed OfTransfer(size_t position) const {
    return transfers.empty() ? Speed(*this) : transfers[position];
  }
  // Null if there is none.
  const Metric* FindMetric(std::string_view key) const;
  bool operator==(const Figures&) const = default;

  int64_t iterations = 0;
  // By the host's clock, with the cost of starting and polling; 0 if unknown.
  double host_nanoseconds = 0;
  // The same span by the devices' clocks. It differs from `nanoseconds` only
  // for overlapped transfers, and is known only in the run that measured it.
  double span_nanoseconds = 0;
  // In the order of Result::transfers. Empty for a single transfer, and where
  // they are not known. A time that a file lacks is 0.
  std::vector<Speed> transfers;
  std::vector<Metric> metrics;
  Marks marks;
  // The timed samples behind a repetition; 0 if unknown.
  int64_t samples = 0;
  // Half the width of its time's 95% confidence interval, as a share of it.
  std::optional<double> precision;
};

// Google Benchmark's aggregates. In kCv, times and rates are ratios.
enum class Statistic : uint8_t { kMean, kMedian, kStddev, kCv };
std::string_view ToString(Statistic statistic);
inline bool IsSpread(Statistic statistic) {
  return statistic == Statistic::kStddev || statistic == Statistic::kCv;
}

enum class Status : uint8_t {
  kPassed,
  kFailed,
  kSkipped,    // Only in other suites' files.
  kCancelled,  // The run ended first. Such a result is written nowhere.
};

struct Result {
  bool Passed() const { return status == Status::kPassed; }
  bool Failed() const { return status == Status::kFailed; }

  // The next three are for a result that passed.

  // Computed from the repetitions, or else taken from `aggregates`. Nothing if
  // that lacks it, or for the spread of a single repetition.
  std::optional<Figures> Aggregate(Statistic statistic) const;
  // What the tables show: the mean times, and each size over its mean time. (In
  // Aggregate, as in Google Benchmark, the whole benchmark's rate is the mean
  // of its rates.) Without repetitions, the file's mean or else its median.
  Figures Mean() const;
  // Those of any repetition.
  Marks AllMarks() const;

  std::string name;  // With "/manual_time".
  Axes axes;
  std::string label;  // The transfer line that reproduces it.
  // Empty for another suite's benchmark, and for a failure in an old file.
  std::vector<Transfer> transfers;
  std::optional<double> ceiling;  // Payload bytes per second.

  Status status = Status::kPassed;
  bool wrong_data = false;  // It failed because the data did not validate.
  std::string message;      // Why it failed or was skipped.

  // If it passed, at least one of these two has figures, and all times and
  // rates in them are positive and finite, apart from spreads of 0. Either all
  // of them have a rate, or none has.
  std::vector<Figures> repetitions;
  // Only from a file without repetitions. Their `iterations` is the number of
  // repetitions behind them, or 0 if the file does not say.
  std::vector<std::pair<Statistic, Figures>> aggregates;
  // Marks in a file that this version does not know.
  std::vector<std::string> unknown_marks;
  // Over all its warm-ups and repetitions, whether it passed or failed.
  Telemetry telemetry;
  // Of a benchmark that a communication library ran: "NCCL 2.28.9", and for
  // NVSHMEM the transport, which may be "unknown".
  std::string library, transport;

  // The rest is known only in the run that measured it.

  bool lost_earlier = false;      // It failed only because an earlier one did.
  const Case* planned = nullptr;  // Its options, and its place in the tables.
  int64_t index = 0;              // Among the run's benchmarks.
  int64_t sample_count = 0;       // Timed samples, over all repetitions.
  // These two are kept only if a table is to show them. The first has at most
  // Measurement::kMaxKeptSamples of a repetition, and the second covers all.
  std::vector<Figures> samples;
  std::shared_ptr<const SampleTimes> times;
};

}  // namespace xbench

#endif  // XBENCH_BENCH_RESULTS_RESULT_H_
