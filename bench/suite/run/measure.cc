#include "bench/suite/run/measure.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "bench/results/cut_run.h"
#include "bench/suite/output/output.h"
#include "bench/suite/output/progress.h"
#include "bench/suite/run/make_result.h"
#include "bench/suite/run/signals.h"
#include "bench/suite/run/watchdog.h"
#include "bench/suite/views/text.h"
#include "fixtures/registration.h"

namespace xbench {
namespace {

bool WantsColor(const BenchmarkFlags& flags) {
  return flags.color.value_or(isatty(STDOUT_FILENO) != 0 &&
                              std::getenv("NO_COLOR") == nullptr);
}

// Gives up at a signal, or at the end of the input.
void WaitForEnter(const char* step) {
  constexpr int kPollMilliseconds = 100;
  Complain(fmt::format("press Enter to {}", step));
  for (char typed = 0; typed != '\n' && PendingSignal() == 0;) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, kPollMilliseconds) > 0 &&
        read(STDIN_FILENO, &typed, 1) != 1) {
      return;
    }
  }
}

// The only reporter that Google Benchmark sees. It takes no figures from it,
// and only says which benchmark has finished.
class FinishListener : public benchmark::BenchmarkReporter {
 public:
  FinishListener(int repetitions, std::function<void(size_t)> on_finish)
      : repetitions_(repetitions), on_finish_(std::move(on_finish)) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  // Gets a benchmark's repetitions, and then in a second call its aggregates.
  void ReportRuns(const std::vector<Run>& runs) override {
    if (runs.empty()) return;
    if (repetitions_ == 1 || runs[0].run_type == Run::RT_Aggregate) {
      on_finish_(runs[0].family_index);
    }
  }

 private:
  int repetitions_;
  std::function<void(size_t)> on_finish_;
};

}  // namespace

Measurer::Measurer(const CommandLine& command, const Topology& topology,
                   Runner& runner, View& view)
    : runner_(runner),
      view_(view),
      report_{.command = command, .topology = topology, .date = DateNow()},
      // Fails now, and not after a long run, if it could not be written.
      file_(command.flags.out, /*launched=*/!topology.ranks.empty()),
      dump_(command.settings.lines.dump_file, "TB_DUMP_CFG_FILE") {
  if (!flags().context.empty()) report_.Json(Sink::kFile);
  InitializeBenchmarkLibrary(
      flags(), command.settings.FixedLength() || !flags().min_seconds);
  if (command.settings.telemetry) runner.EnableProbes();
  report_.hosts = runner.Profile();
  CatchSignals();
}

const std::vector<Result>& Measurer::Run(std::vector<Case> cases) {
  const Settings& settings = report_.command.settings;
  Batch& batch = batches_.emplace_back(Batch{std::move(cases)});
  if (started_ == 0) Show(view_.Opening(report_, batch.cases));

  for (const Case& each : batch.cases) {
    batch.results.push_back(
        {.status = Status::kCancelled, .planned = &each, .index = started_++});
  }

  telemetry_.BeginBatch(batch.cases);
  Progress progress(batch.cases.size());
  std::set<const Case*> dumped;
  const Case* running = nullptr;
  std::function<void()> save;
  Registration registration(
      report_.topology, runner_, batch.cases,
      {.iterations = settings.iterations,
       .run_seconds = settings.run_seconds,
       .least_samples = flags().min_seconds ? 0
                        : settings.display.percentiles.empty()
                            ? kLeastSamples
                            : kSamplesForPercentiles,
       .min_seconds = flags().min_seconds.value_or(0),
       .prewarm_seconds = settings.prewarm_milliseconds / 1e3,
       .repetitions = flags().repetitions,
       .cancelled =
           [&] {
             // A save that was put off must not wait for a long benchmark.
             save();
             return Cancelled();
           },
       .on_start =
           [&](const Case& each) {
             // The series before this one may have been a repetition.
             if (running != nullptr && flags().repetitions > 1) unsaved_ = true;
             save();
             running = &each;
             telemetry_.Begin(each);
             progress.Show(each.name);
             if (!dumped.insert(&each).second) return;
             dump_.Append(each.workload.transfers, /*ranked=*/true);
           },
       .before =
           [&](const char* step) {
             if (!settings.interactive) return;
             progress.Clear();
             WaitForEnter(step);
           }});
  save = [&] { SaveSoFar(registration); };
  // Without a verdict of its own, a benchmark keeps the repetitions it has.
  const auto finish = [&](size_t position, const RawResult& raw) {
    progress.Clear();
    progress.CountFinished();
    const bool whole = raw.failure || raw.Passed();
    const std::optional<RawResult> part =
        whole ? std::nullopt : registration.SoFar(position);
    Result& result = batch.results[position];
    const int64_t index = result.index;
    result = MakeResult(part ? *part : raw, view_.NeedsSamples(),
                        settings.display.percentiles);
    result.index = index;
    result.telemetry = telemetry_.Take(*raw.what);
    if (whole) ++finished_;
    if (result.status != Status::kCancelled) Publish(result);
    save();
  };
  const Rescue rescue([&](const std::string& why) {
    for (size_t i = 0; i < batch.results.size(); ++i) {
      if (batch.results[i].status != Status::kCancelled) continue;
      const bool hangs = &batch.cases[i] == running && PendingSignal() == 0;
      finish(i, hangs ? RawResult{.what = running, .failure = why}
                      : RawResult{.what = &batch.cases[i]});
    }
    if (PendingSignal() == 0 && (!last_batch_ || finished_ < started_)) {
      CutShort("a call to a driver did not return");
    }
    Show(view_.Closing(batch.results));
    return Finish();
  });
  FinishListener listener(flags().repetitions, [&](size_t position) {
    const RawResult& raw = registration.results().at(position);
    const std::optional<std::string> lost = telemetry_.End(*raw.what);
    if (!lost || raw.failure) return finish(position, raw);
    finish(position, {.what = raw.what, .failure = lost});
  });
  benchmark::RunSpecifiedBenchmarks(&listener);
  return batch.results;
}

void Measurer::Publish(const Result& result) {
  if (flags().format == Format::kConsole) {
    Print(view_.Finished(result, report_.OptionsFor(Sink::kDisplay),
                         WantsColor(flags())));
  }
  if (KeepsText()) {
    file_text_ += view_.Finished(result, report_.OptionsFor(Sink::kFile),
                                 /*color=*/false);
  }
  if (result.Failed() && !result.lost_earlier) {
    Complain(fmt::format("{} failed: {}", result.name, result.message));
  }
  if (expected_again_.erase(result.name) > 0) {
    std::erase_if(report_.results, [&](const Result* each) {
      return each->name == result.name;
    });
    report_.measured_twice.insert(result.name);
  }
  report_.results.push_back(&result);
  unsaved_ = true;
}

size_t Measurer::CountFailures() const {
  return dropped_failures_ +
         std::ranges::count_if(report_.results, &Result::Failed);
}

bool Measurer::KeepsText() const {
  return !flags().out.empty() && flags().out_format == Format::kConsole;
}

bool Measurer::ShowsText() const {
  return flags().format == Format::kConsole || KeepsText();
}

void Measurer::Show(const std::string& text) {
  if (flags().format == Format::kConsole) Print(text);
  if (KeepsText()) file_text_ += text;
}

void Measurer::ExpectAgain(const std::set<std::string>& names) {
  for (const Result* each : report_.results) {
    if (names.contains(each->name)) telemetry_.KeepCounters(*each);
  }
  expected_again_ = names;
  repeated_ += names.size();
}

bool Measurer::Cancelled() const {
  return PendingSignal() != 0 || runner_.site().lost() ||
         (StdoutFailed() && flags().out.empty());
}

bool Measurer::NeedsResults() const {
  return flags().format != Format::kConsole ||
         (!flags().out.empty() && !KeepsText());
}

void Measurer::DropResults() {
  dropped_failures_ = CountFailures();
  report_.results.clear();
  batches_.clear();
}

std::string Measurer::Formatted(Format format, Sink sink,
                                const std::vector<Result>& more) const {
  Report report = report_;
  std::string text = file_text_;
  for (const Result& each : more) {
    report.results.push_back(&each);
    if (IsCut(each)) text += "The run was " + each.message + "\n";
  }
  return format == Format::kJson  ? report.Json(sink)
         : format == Format::kCsv ? report.Csv(sink)
                                  : text;
}

void Measurer::SaveSoFar(const Registration& registration) {
  if (!unsaved_) return;
  unsaved_ = !file_.SaveSoFar([&] {
    std::vector<Result> more;
    const std::vector<Result>& results = batches_.back().results;
    for (size_t i = 0; i < results.size() && flags().repetitions > 1; ++i) {
      if (results[i].status != Status::kCancelled) continue;
      const std::optional<RawResult> part = registration.SoFar(i);
      if (!part || expected_again_.contains(FullName(part->what->name))) {
        continue;
      }
      more.push_back(MakeResult(*part, /*keep_samples=*/false,
                                report_.command.settings.display.percentiles));
      more.back().index = results[i].index;
    }
    more.push_back(CutBy("it was killed, or is still running,"));
    return Formatted(flags().out_format, Sink::kFile, more);
  });
}

Result Measurer::CutBy(const std::string& event) const {
  return CutFailure(fmt::format("{} after {} of {}{}", event, finished_,
                                Count(started_, "benchmark"),
                                last_batch_ ? "" : " planned so far"));
}

std::optional<Result> Measurer::Cut() const {
  if (!cut_because_.empty()) return CutBy(cut_because_);
  if (finished_ == started_ && (last_batch_ || !Cancelled())) {
    return std::nullopt;
  }
  if (PendingSignal() != 0) {
    return CutBy(fmt::format("{} came", PendingSignalName()));
  }
  return CutBy(runner_.site().lost() ? "a rank was lost"
                                     : "its output could not be written");
}

int Measurer::Finish() {
  std::vector<Result> cut;
  if (std::optional<Result> failure = Cut()) cut.push_back(std::move(*failure));
  if (flags().format != Format::kConsole)
    Print(Formatted(flags().format, Sink::kDisplay, cut));
  file_.Finish(
      [&] { return Formatted(flags().out_format, Sink::kFile, cut); },
      /*empty=*/!cut.empty() && finished_ == 0 && report_.results.empty());
  const size_t failures = CountFailures();
  if (failures > 0) {
    Complain(fmt::format("{} of {} failed", failures,
                         Count(started_ - repeated_, "benchmark")));
  }
  if (!cut.empty()) Complain("the run was " + cut[0].message);
  if (const int signal = PendingSignal()) {
    Complain("stopped by a signal; the finished benchmarks were kept");
    return 128 + signal;
  }
  return failures == 0 && cut.empty() ? 0 : kExitFailed;
}

int Measure(const CommandLine& command, const Topology& topology,
            Runner& runner, std::vector<Case> cases, View& view) {
  Measurer measurer(command, topology, runner, view);
  measurer.NoteLastBatch();
  measurer.Show(view.Closing(measurer.Run(std::move(cases))));
  // Part of a run proves nothing.
  if (!measurer.Cancelled() && measurer.ShowsText()) {
    measurer.Show(view.Verdict(measurer.report()));
  }
  return measurer.Finish();
}

}  // namespace xbench
