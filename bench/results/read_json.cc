#include "bench/results/read_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>

#include "bench/io/streams.h"
#include "bench/results/axes/axes_json.h"
#include "bench/results/axes/recover_axes.h"
#include "bench/results/json_fields.h"
#include "bench/results/read_context.h"
#include "bench/results/spelling.h"
#include "bench/results/telemetry_json.h"
#include "fixtures/values.h"
#include "topology/error.h"

namespace xbench {
namespace {

using nlohmann::json;

constexpr std::string_view kRemedy =
    "Use a file written by --benchmark_out=FILE.json";

// Both are looked through for every row.
constexpr size_t kMostNamesakes = 1000;
constexpr size_t kMostUnknownMarks = 100;

// A figure that logarithms, ratios and squares can be taken of.
bool IsUsable(std::optional<double> value) {
  return value > 1e-30 && value < 1e30;
}

double NanosecondsPerUnit(const json& row, const std::string& name) {
  if (Field(row, "time_unit").is_null()) return 1;
  const std::string unit = Lower(Trim(TextField(row, "time_unit")));
  if (unit == "ns") return 1;
  if (unit == "us" || unit == "µs") return 1e3;
  if (unit == "ms") return 1e6;
  if (unit == "s") return 1e9;
  throw InputError(
      fmt::format("{} has the time_unit {}; it must be ns, us, ms or s", name,
                  Field(row, "time_unit").dump()));
}

// A figure of a row. Null, which stands for NaN too, gives nothing.
std::optional<double> Figure(const json& row, std::string_view key,
                             const std::string& name) {
  const json& value = Field(row, key);
  const std::optional<double> number = AsNumber(value);
  if (!number && !value.is_null()) {
    throw InputError(fmt::format("the {} of {} is {}, not a number. {}", key,
                                 name, value.dump(), kRemedy));
  }
  return number;
}

// A row's benchmark and its aggregate, which is empty for a repetition. Early
// files show an aggregate only by the end of its name.
std::pair<std::string, std::string> Identify(const json& row) {
  std::string name = TextField(row, "run_name");
  std::string aggregate = TextField(row, "aggregate_name");
  if (!name.empty()) return {name, aggregate};
  name = TextField(row, "name");
  const size_t cut = name.rfind('_');
  if (cut == std::string::npos || TextField(row, "run_type") == "iteration") {
    return {name, aggregate};
  }
  const std::string suffix = name.substr(cut + 1);
  for (const char* known : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
    if (suffix == known) aggregate = suffix;
  }
  if (suffix == aggregate) name.resize(cut);
  return {name, aggregate};
}

// Every number in a row but these is a metric.
bool IsMetricKey(std::string_view key) {
  static const std::set<std::string_view> usual = {"bytes_per_second",
                                                   "ceiling_bytes_per_second",
                                                   "cpu_time",
                                                   "family_index",
                                                   "host_time",
                                                   "iterations",
                                                   "per_family_instance_index",
                                                   "precision",
                                                   "real_time",
                                                   "repetition_index",
                                                   "repetitions",
                                                   "samples",
                                                   "threads"};
  return !usual.contains(key);
}

// Of a row, or of an entry of its "transfers". An unusable time reads as 0, and
// an unusable rate as none. Only a spread may really be 0.
Speed ReadSpeed(const json& object, double unit, bool is_spread,
                const std::string& name) {
  const double time = Figure(object, "real_time", name).value_or(0) * unit;
  const std::optional<double> rate = Figure(object, "bytes_per_second", name);
  return {IsUsable(time) ? time : 0,
          IsUsable(rate) || (is_spread && rate == 0.0) ? rate : std::nullopt};
}

void ReadMarks(const json& row, Figures& figures, Result& result) {
  for (const json& mark : Field(row, "marks")) {
    if (!mark.is_string()) continue;
    const auto& text = mark.get_ref<const std::string&>();
    if (const std::optional<Mark> known = FromString<Mark>(text)) {
      figures.marks.Add(*known);
    } else if (std::ranges::count(result.unknown_marks, text) == 0) {
      if (result.unknown_marks.size() == kMostUnknownMarks) {
        throw InputError(fmt::format("{} has more than {} marks. {}",
                                     result.name, kMostUnknownMarks, kRemedy));
      }
      result.unknown_marks.push_back(text);
    }
  }
}

Figures ReadFigures(const json& row, bool is_spread, Result& result) {
  const std::string& name = result.name;
  if (!row.contains("real_time")) {
    throw InputError(fmt::format("{} has no real_time. {}", name, kRemedy));
  }
  const double unit = NanosecondsPerUnit(row, name);
  Figures figures{ReadSpeed(row, unit, is_spread, name)};
  if (is_spread) return figures;
  const double iterations = NumberField(row, "iterations").value_or(0);
  figures.iterations = static_cast<int64_t>(std::clamp(iterations, 0.0, 1e18));
  figures.host_nanoseconds = NumberField(row, "host_time").value_or(0) * unit;
  figures.samples = CountField(row, "samples").value_or(0);
  figures.precision = NumberField(row, "precision");
  figures.transfers.reserve(Field(row, "transfers").size());
  for (const json& each : Field(row, "transfers")) {
    figures.transfers.push_back(ReadSpeed(each, unit, false, name));
  }
  for (const auto& [key, value] : row.get_ref<const json::object_t&>()) {
    if (!value.is_number() || !IsMetricKey(key)) continue;
    figures.metrics.push_back(
        {key, TextField(Field(row, "units"), key), value.get<double>()});
  }
  ReadMarks(row, figures, result);
  return figures;
}

// Gathers each benchmark's rows into its result.
class RowReader {
 public:
  void AddRow(const json& row, size_t number) {
    const auto [name, aggregate] = Identify(row);
    if (name.empty()) {
      throw InputError(fmt::format("row {} of its benchmarks has no name. {}",
                                   number, kRemedy));
    }
    const std::optional<Statistic> statistic = FromString<Statistic>(aggregate);
    if (!aggregate.empty() && (!statistic || statistic == Statistic::kCv)) {
      return;
    }
    const size_t at = Find(name, CountField(row, "family_index"));
    Result& result = results_[at];
    Describe(row, result, progress_[at]);
    if (FlagField(row, "error_occurred")) {
      if (!result.Failed()) Fail(result, TextField(row, "error_message"));
    } else if (!FlagField(row, "skipped")) {
      AddFigures(row, statistic, result, progress_[at]);
    } else if (!result.Failed()) {
      result.status = Status::kSkipped;
      result.message = TextField(row, "skip_message");
    }
  }

  void AddFailure(const json& failure) {
    const std::string& name = TextField(failure, "name");
    if (name.empty()) {
      throw InputError(
          fmt::format("one of its failures has no name. {}", kRemedy));
    }
    const size_t at = Find(name, std::nullopt);
    Describe(failure, results_[at], progress_[at]);
    Fail(results_[at], TextField(failure, "message"));
    results_[at].wrong_data = FlagField(failure, "wrong_data");
  }

  std::vector<Result> Finish(bool by_xbench) && {
    for (size_t i = 0; i < results_.size(); ++i) {
      if (!progress_[i].has_axes) Recover(results_[i], progress_[i], by_xbench);
      Settle(results_[i], progress_[i]);
    }
    results_.shrink_to_fit();
    return std::move(results_);
  }

 private:
  // What a benchmark's rows have shown so far, beside its result.
  struct Progress {
    std::optional<int> family;
    bool has_axes = false;
    bool lacks_time = false;  // In some row.
    bool lacks_rate = false;
    std::string routes;  // Of its "transfers", if it has no label.
  };

  // Google Benchmark lets two families share a name. They are different code,
  // not repetitions, so the later one becomes "NAME #2".
  size_t Find(const std::string& name, std::optional<int> family) {
    std::vector<size_t>& namesakes = by_name_[name];
    for (const size_t i : namesakes) {
      const std::optional<int> own = progress_[i].family;
      if (!family || !own || own == family) return i;
    }
    if (namesakes.size() == kMostNamesakes) {
      throw InputError(fmt::format(
          "more than {} of its benchmarks are called {}; give them names of "
          "their own",
          kMostNamesakes, name));
    }
    namesakes.push_back(results_.size());
    progress_.push_back({family});
    results_.emplace_back().name =
        namesakes.size() == 1 ? name
                              : fmt::format("{} #{}", name, namesakes.size());
    return namesakes.back();
  }

  static void Fail(Result& result, std::string message) {
    result.status = Status::kFailed;
    result.message = std::move(message);
  }

  static void Describe(const json& row, Result& result, Progress& progress) {
    if (result.label.empty()) result.label = TextField(row, "label");
    if (result.library.empty()) {
      result.library = TextField(row, "library");
      result.transport = TextField(row, "transport");
    }
    if (result.telemetry.empty()) {
      result.telemetry = ReadTelemetry(Field(row, "telemetry"));
    }
    if (progress.has_axes) return;
    progress.has_axes = ReadAxes(Field(row, "axes"), result);
    if (!result.label.empty() || !progress.routes.empty()) return;
    for (const json& each : Field(row, "transfers")) {
      progress.routes += fmt::format("({})", TextField(each, "route"));
    }
  }

  static void AddFigures(const json& row, std::optional<Statistic> statistic,
                         Result& result, Progress& progress) {
    const bool is_spread = statistic && IsSpread(*statistic);
    Figures figures = ReadFigures(row, is_spread, result);
    if (is_spread) {
      // A damaged spread is no reason to doubt the mean.
      if (figures.nanoseconds == 0 && NumberField(row, "real_time") != 0.0) {
        return;
      }
    } else {
      progress.lacks_time |= figures.nanoseconds == 0;
      progress.lacks_rate |= !figures.bytes_per_second;
      const auto ceiling = Figure(row, "ceiling_bytes_per_second", result.name);
      if (IsUsable(ceiling)) result.ceiling = ceiling;
    }
    if (!statistic) {
      result.aggregates = std::vector<std::pair<Statistic, Figures>>();
      result.repetitions.push_back(std::move(figures));
    } else if (result.repetitions.empty()) {
      // An aggregate's `iterations` is the number of repetitions behind it.
      figures.iterations = CountField(row, "repetitions").value_or(0);
      if (figures.iterations == 0 && row.contains("run_type")) {
        figures.iterations = CountField(row, "iterations").value_or(0);
      }
      result.aggregates.emplace_back(*statistic, std::move(figures));
    } else {
      result.repetitions.back().marks.Add(
          figures.marks.Without(result.AllMarks()));
    }
  }

  static void Recover(Result& result, const Progress& progress,
                      bool by_xbench) {
    result.axes = AxesFromName(result.name, by_xbench);
    result.transfers = TransfersFromLabel(
        result.label.empty() ? progress.routes : result.label,
        result.axes.bytes.value_or(0));
  }

  // Makes the promises in result.h hold, or else fails the result.
  static void Settle(Result& result, const Progress& progress) {
    const bool has_level =
        !result.repetitions.empty() ||
        std::ranges::any_of(result.aggregates, [](const auto& each) {
          return !IsSpread(each.first);
        });
    if (result.Passed() && progress.lacks_time) {
      Fail(result, "its real_time is zero, negative or not finite");
    } else if (result.Passed() && !has_level) {
      Fail(result,
           "it has only a stddev row, and no repetition, mean or median; use "
           "the whole file");
    }
    if (!result.Passed()) {
      result.repetitions.clear();
      result.aggregates.clear();
    }
    const auto settle = [&](Figures& figures) {
      if (progress.lacks_rate) figures.bytes_per_second.reset();
      if (figures.transfers.size() != result.transfers.size()) {
        figures.transfers.clear();
      }
    };
    result.repetitions.shrink_to_fit();
    std::ranges::for_each(result.repetitions, settle);
    for (auto& [statistic, figures] : result.aggregates) settle(figures);
  }

  std::vector<Result> results_;
  std::vector<Progress> progress_;  // Of each result.
  std::unordered_map<std::string, std::vector<size_t>> by_name_;
};

}  // namespace

RunRecord ParseRunRecord(std::string_view bytes) {
  RowReader reader;
  size_t number = 0;
  std::optional<std::string> bad_row;
  const json document = ParseResultJson(bytes, [&](const json& row) {
    try {
      reader.AddRow(row, ++number);
    } catch (const InputError& error) {
      if (!bad_row) bad_row = error.what();
    }
  });
  RunRecord run;
  // The format comes first, as a newer one may lay out the rest otherwise.
  ReadContext(Field(document, "context"), run.context);
  const json& rows = Field(document, "benchmarks");
  const json& failures = Field(document, "failures");
  if (!rows.is_array()) {
    throw InputError(
        fmt::format("it is JSON, but not a Google Benchmark result: it has no "
                    "\"benchmarks\" array. {}",
                    kRemedy));
  }
  if (bad_row) throw InputError(*bad_row);
  if (!rows.empty()) {
    throw InputError(
        fmt::format("one of its benchmarks is not an object. {}", kRemedy));
  }
  for (const json& failure : failures) reader.AddFailure(failure);
  run.results = std::move(reader).Finish(run.context.by_xbench);
  run.burn_in = ReadBurnIn(Field(document, "burnin"));
  if (run.results.empty()) {
    throw InputError(
        "it holds no benchmarks. Repeat the run with a --benchmark_filter that "
        "matches some");
  }
  return run;
}

RunRecord ReadRunRecord(const std::string& path) {
  try {
    RunRecord run = ParseRunRecord(io::ReadFile(path));
    run.file = path;
    return run;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace xbench
