#include <fmt/core.h>

#include <unordered_map>

#include "bench/report/files.h"
#include "bench/report/input_error.h"
#include "bench/report/json_fields.h"
#include "bench/report/read_context.h"
#include "bench/report/run.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

using nlohmann::json;

constexpr std::string_view kRemedy =
    "Use a file written by --benchmark_out=FILE.json";

// A figure that logarithms, ratios and squares can be taken of.
bool IsUsable(std::optional<double> value) {
  return value > 1e-30 && value < 1e30;
}

// What the rows of a benchmark say about one quantity.
struct Quantity {
  void Add(std::string_view aggregate, std::optional<double> value) {
    if (aggregate == "stddev") {
      if (value == 0.0 || IsUsable(value)) stddev = value;
    } else if (!IsUsable(value)) {
      damaged = true;
    } else if (aggregate.empty()) {
      values.push_back(*value);
    } else {
      (aggregate == "mean" ? mean : median) = value;
    }
  }

  std::optional<Sample> Summarise(int repetitions) {
    if (damaged) return std::nullopt;
    if (!values.empty()) return Sample::Of(std::move(values));
    if (!mean && !median) return std::nullopt;
    const double centre = median ? *median : *mean;
    // With no spread, aggregates say no more than one repetition does.
    return Sample{.count = stddev ? std::max(repetitions, 1) : 1,
                  .median = centre,
                  .mean = mean.value_or(centre),
                  .stddev = stddev.value_or(0)};
  }

  std::vector<double> values;
  std::optional<double> mean, median, stddev;
  bool damaged = false;
};

// The rows of one benchmark.
struct Rows {
  Benchmark benchmark;
  std::optional<int> family;
  Quantity time, bandwidth;
  int repetitions = 0;
  std::optional<std::string> error, skip;
};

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

class RowReader {
 public:
  void AddRow(const json& row, size_t number) {
    const auto [name, aggregate] = Identify(row);
    if (name.empty()) {
      throw InputError(fmt::format("row {} of its benchmarks has no name. {}",
                                   number, kRemedy));
    }
    if (!aggregate.empty() && aggregate != "mean" && aggregate != "median" &&
        aggregate != "stddev") {
      return;
    }
    Rows& rows = Find(name, CountField(row, "family_index"));
    if (FlagField(row, "error_occurred")) {
      if (!rows.error) rows.error = TextField(row, "error_message");
    } else if (FlagField(row, "skipped")) {
      rows.skip = TextField(row, "skip_message");
    } else {
      AddFigures(row, aggregate, rows);
    }
  }

  void AddFailure(const json& failure) {
    const std::string& name = TextField(failure, "name");
    if (name.empty()) {
      throw InputError(
          fmt::format("one of its failures has no name. {}", kRemedy));
    }
    Find(name, std::nullopt).error = TextField(failure, "message");
  }

  void Finish(Run& run) {
    for (Rows& rows : all_) {
      Benchmark& benchmark = rows.benchmark;
      std::optional<Sample> time = rows.time.Summarise(rows.repetitions);
      if (rows.error) {
        run.failures.push_back({benchmark.name, *rows.error});
      } else if (rows.skip) {
        run.skipped.push_back({benchmark.name, *rows.skip});
      } else if (!time) {
        run.failures.push_back(
            {benchmark.name, "its real_time is zero, negative or not finite"});
      } else {
        benchmark.time = std::move(*time);
        benchmark.bandwidth = rows.bandwidth.Summarise(rows.repetitions);
        run.benchmarks.push_back(std::move(benchmark));
      }
    }
  }

 private:
  // Google Benchmark lets two families share a name. They are different code,
  // not repetitions, so the later one becomes "NAME #2".
  Rows& Find(const std::string& name, std::optional<int> family) {
    std::vector<size_t>& namesakes = by_name_[name];
    for (const size_t i : namesakes) {
      if (!family || !all_[i].family || all_[i].family == family) {
        return all_[i];
      }
    }
    namesakes.push_back(all_.size());
    Rows& rows = all_.emplace_back();
    rows.family = family;
    rows.benchmark.name = namesakes.size() == 1
                              ? name
                              : fmt::format("{} #{}", name, namesakes.size());
    return rows;
  }

  static void AddFigures(const json& row, const std::string& aggregate,
                         Rows& rows) {
    Benchmark& benchmark = rows.benchmark;
    const std::string& name = benchmark.name;
    if (!row.contains("real_time")) {
      throw InputError(fmt::format("{} has no real_time. {}", name, kRemedy));
    }
    std::optional<double> time = Figure(row, "real_time", name);
    if (time) *time *= NanosecondsPerUnit(row, name);
    rows.time.Add(aggregate, time);
    rows.bandwidth.Add(aggregate, Figure(row, "bytes_per_second", name));
    if (!aggregate.empty()) {
      // An aggregate's `iterations` is the number of repetitions behind it.
      rows.repetitions = CountField(row, "repetitions").value_or(0);
      if (rows.repetitions == 0 && row.contains("run_type")) {
        rows.repetitions = CountField(row, "iterations").value_or(0);
      }
    }
    if (aggregate == "stddev") return;
    const auto ceiling = Figure(row, "ceiling_bytes_per_second", name);
    if (IsUsable(ceiling)) benchmark.ceiling = ceiling;
    if (benchmark.label.empty()) benchmark.label = TextField(row, "label");
    for (const json& mark : Field(row, "marks")) {
      if (mark.is_string() && !benchmark.HasMark(mark.get<std::string>())) {
        benchmark.marks.push_back(mark.get<std::string>());
      }
    }
    if (!name.starts_with("nicrings/") ||
        (!aggregate.empty() && !benchmark.hops.empty()))
      return;
    for (const json& hop : Field(row, "transfers")) {
      const auto rate = Figure(hop, "bytes_per_second", name);
      if (IsUsable(rate))
        benchmark.hops[TextField(hop, "route")].push_back(rate.value_or(0));
    }
  }

  std::vector<Rows> all_;
  std::unordered_map<std::string, std::vector<size_t>> by_name_;
};

}  // namespace

Run ParseRun(std::string_view bytes) {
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
  Run run;
  // The format comes first, as a newer one may lay out the rest otherwise.
  ReadContext(Field(document, "context"), run);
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
  reader.Finish(run);
  if (run.benchmarks.empty() && run.failures.empty() && run.skipped.empty()) {
    throw InputError(
        "it holds no benchmarks. Repeat the run with a --benchmark_filter that "
        "matches some");
  }
  return run;
}

Run ReadRun(const std::string& path) {
  try {
    Run run = ParseRun(ReadFile(path));
    run.file = path;
    return run;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace xbench::report
