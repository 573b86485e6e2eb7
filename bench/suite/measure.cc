#include "bench/suite/measure.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>

#include "bench/suite/output.h"
#include "bench/suite/progress.h"
#include "bench/suite/signals.h"
#include "bench/suite/text.h"
#include "fixtures/fixture.h"

namespace xbench {
namespace {

std::string Now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 32> text{};
  const size_t length =
      std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S%z", &local);
  return std::string(text.data(), length).insert(length - 2, ":");
}

bool WantsColor(const BenchmarkFlags& flags) {
  return flags.color.value_or(isatty(STDOUT_FILENO) != 0 &&
                              std::getenv("NO_COLOR") == nullptr);
}

Row MakeRow(const CaseResult& result,
            const benchmark::BenchmarkReporter::Run& run) {
  Row row{.result = &result,
          .name = run.benchmark_name(),
          .family_index = run.family_index,
          .repetition_index = run.repetition_index,
          .aggregate = run.aggregate_name,
          .iterations = run.iterations};
  // The library's formula for a spread gives NaN when it should give 0.
  const auto finite = [](double value) {
    return std::isfinite(value) ? value : 0;
  };
  row.seconds =
      finite(row.aggregate == "cv" ? run.real_accumulated_time
                                   : run.real_accumulated_time /
                                         static_cast<double>(run.iterations));
  if (const auto rate = run.counters.find("bytes_per_second");
      rate != run.counters.end()) {
    row.bytes_per_second = finite(rate->second.value);
  }
  if (row.aggregate.empty()) {
    const Measurement& own = result.repetitions.at(run.repetition_index);
    row.iterations = own.mean.repeats;
    row.transfer_seconds = own.mean.transfer_seconds;
    row.counters = own.counters;
    row.marks = own.marks;
  } else if (!row.IsSpread()) {
    if (row.aggregate == "mean") {
      row.transfer_seconds = MeanOf(result).transfer_seconds;
    }
    for (const Measurement& each : result.repetitions) {
      row.marks.insert(each.marks.begin(), each.marks.end());
    }
  }
  return row;
}

// The only reporter that the library sees. It turns its runs into rows, drops
// those of failed benchmarks, and feeds the view.
class Collector : public benchmark::BenchmarkReporter {
 public:
  Collector(Report& report, const std::vector<CaseResult>& results, View& view,
            Progress& progress)
      : report_(report), results_(results), view_(view), progress_(progress) {}

  // Sends text to wherever the console format was asked for.
  void Show(const std::string& text) {
    if (flags().format == Format::kConsole) Print(text);
    file_text_ += text;
  }
  const std::string& file_text() const { return file_text_; }

  bool ReportContext(const Context& /*context*/) override { return true; }

  // Gets a benchmark's repetitions, and then in a second call its aggregates.
  void ReportRuns(const std::vector<Run>& runs) override {
    if (runs.empty()) return;
    const CaseResult& result = results_.at(runs[0].family_index);
    if (result.Passed()) {
      for (const Run& run : runs) pending_.push_back(MakeRow(result, run));
    }
    if (flags().repetitions == 1 || runs[0].run_type == Run::RT_Aggregate) {
      Finish(result);
    }
  }

 private:
  const BenchmarkFlags& flags() const { return report_.command.flags; }

  std::string Text(const CaseResult& result, bool on_display) {
    std::vector<Row> rows = pending_;
    std::erase_if(
        rows, [&](const Row& row) { return !report_.Shows(row, on_display); });
    return view_.Finished(result, rows, on_display && WantsColor(flags()));
  }

  void Finish(const CaseResult& result) {
    progress_.Clear();
    progress_.CountFinished();
    if (result.cancelled) return;
    if (flags().format == Format::kConsole) Print(Text(result, true));
    if (flags().out_format == Format::kConsole)
      file_text_ += Text(result, false);
    if (result.failure) {
      const std::string name = FullName(result.what->name);
      report_.failures.push_back({name, *result.failure});
      Complain(fmt::format("{} failed: {}", name, *result.failure));
    }
    report_.rows.insert(report_.rows.end(), pending_.begin(), pending_.end());
    pending_.clear();
  }

  Report& report_;
  const std::vector<CaseResult>& results_;
  View& view_;
  Progress& progress_;
  std::vector<Row> pending_;
  std::string file_text_;
};

void WriteResults(const Report& report, const std::string& console_text) {
  const BenchmarkFlags& flags = report.command.flags;
  const auto format = [&](Format which, bool on_display) {
    return which == Format::kJson  ? FormatJson(report, on_display)
           : which == Format::kCsv ? FormatCsv(report, on_display)
                                   : console_text;
  };
  if (flags.format != Format::kConsole) Print(format(flags.format, true));
  if (!flags.out.empty())
    ReplaceFile(flags.out, format(flags.out_format, false));
}

}  // namespace

int Measure(const CommandLine& command, const Topology& topology,
            Runner& runner, const std::vector<Case>& cases, View& view) {
  const BenchmarkFlags& flags = command.flags;
  Report report{.command = command, .topology = topology, .date = Now()};
  // Whatever would stop the results from being written shows now.
  if (!flags.out.empty()) CheckWritable(flags.out);
  if (!flags.context.empty()) FormatJson(report, false);
  InitializeBenchmarkLibrary(flags, command.settings.iterations > 0);
  CatchSignals();

  Progress progress(cases.size());
  const Registration registration(
      topology, runner, cases,
      {.iterations = command.settings.iterations,
       .repetitions = flags.repetitions,
       // With nobody left to read the results, there is no use in more.
       .cancelled =
           [&] {
             return PendingSignal() != 0 ||
                    (StdoutFailed() && flags.out.empty());
           },
       .on_start = [&](const Case& each) { progress.Show(each.name); }});
  Collector collector(report, registration.results(), view, progress);
  collector.Show(view.Opening(report, cases));
  benchmark::RunSpecifiedBenchmarks(&collector);
  collector.Show(view.Closing(registration.results()));
  WriteResults(report, collector.file_text());

  if (!report.failures.empty()) {
    Complain(fmt::format("{} of {} failed", report.failures.size(),
                         Count(cases.size(), "benchmark")));
  }
  if (const int signal = PendingSignal()) {
    Complain("stopped by a signal; the finished benchmarks were kept");
    return 128 + signal;
  }
  return report.failures.empty() ? 0 : kExitFailed;
}

}  // namespace xbench
