#include "bench/report/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "bench/io/streams.h"
#include "bench/report/compare_output.h"
#include "bench/report/dashboard.h"
#include "bench/report/export.h"
#include "bench/report/files.h"
#include "bench/report/history.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

namespace fs = std::filesystem;

void Warn(std::string_view message) {
  Complain(fmt::format("warning: {}", message));
}

// A slip such as `--out results/*.json` must not cost a night's measurements.
// A damaged or newer result is worth keeping too, so this does not parse.
void RefuseToReplaceResult(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return;
  std::string text;
  try {
    text = ReadFile(path);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
  std::erase(text, '\0');  // Enough to search UTF-16 for ASCII.
  const size_t start = text.find_first_of("{[<");
  if (start < 8 && text[start] == '{' &&
      (text.find("\"context\"") != std::string::npos ||
       text.find("\"benchmarks\"") != std::string::npos)) {
    throw InputError(fmt::format(
        "{}: it holds benchmark results, which would be lost; name another "
        "file to write",
        path));
  }
}

void Emit(const std::string& path, std::string_view text) {
  if (!path.empty()) {
    RefuseToReplaceResult(path);
    ReplaceFile(path, text);
  } else if (!io::WriteAll(STDOUT_FILENO, text)) {
    throw InputError(fmt::format(
        "cannot write the standard output ({}); check that its disk has room, "
        "or that it is being read",
        io::LastCause()));
  }
}

History ReadHistoryAndWarn(const std::string& folder,
                           const std::vector<std::string>& excluded) {
  History history = ReadHistory(folder, excluded);
  for (const SkippedFile& skipped : history.skipped) {
    Warn(fmt::format("skipped {}: {}",
                     (fs::path(folder) / skipped.file).string(),
                     skipped.cause));
  }
  return history;
}

Baseline BaselineFromFolder(const Arguments& arguments, const Run& current) {
  try {
    RequireDate(current);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", current.file, error.what()));
  }
  const History history = ReadHistoryAndWarn(arguments.source, {arguments.run});
  std::optional<Baseline> baseline = RecentBaseline(
      history, current, arguments.nights.value_or(kDefaultNights));
  if (baseline) return std::move(*baseline);

  std::string message = fmt::format("{} holds no earlier run of host '{}'",
                                    arguments.source, current.host);
  if (history.hosts.size() > history.hosts.count(current.host)) {
    message +=
        " (it has other hosts; if this one's name changes between runs, fix "
        "it with --benchmark_context=xbench_host=NAME)";
  }
  if (!arguments.first_run_ok) {
    throw InputError(message + ". Add --first-run-ok to start a history");
  }
  Warn(message + ", so only failures can fail this gate");
  return {.run = {.file = "no earlier run", .facts = current.facts}};
}

}  // namespace

void Complain(std::string_view message) {
  io::WriteToStderr(fmt::format("xbench_report: {}\n", Printable(message)));
}

int RunCompare(const Arguments& arguments) {
  std::error_code ignored;
  const bool from_folder = fs::is_directory(arguments.source, ignored);
  Baseline baseline;
  if (!from_folder) {
    baseline.run = ReadRun(arguments.source);
    if (arguments.nights || arguments.first_run_ok) {
      throw InputError(
          "--nights and --first-run-ok need a folder as the base; name one, or "
          "leave them out");
    }
  }
  const Run current = ReadRun(arguments.run);
  if (from_folder) baseline = BaselineFromFolder(arguments, current);
  const Comparison comparison = Compare(baseline, current, arguments.threshold);
  Emit(arguments.out, arguments.format == "markdown"
                          ? ComparisonAsMarkdown(comparison)
                          : ComparisonAsText(comparison));
  return comparison.Passed() ? 0 : 1;
}

int RunCheck(const Arguments& arguments) {
  const Expectations expectations = arguments.expect.empty()
                                        ? Expectations()
                                        : ReadExpectations(arguments.expect);
  const CheckResult result =
      Check(ReadRun(arguments.run), expectations, arguments.check);
  Emit("", CheckAsText(result));
  return result.Passed() ? 0 : 1;
}

int RunExpect(const Arguments& arguments) {
  const Run run = ReadRun(arguments.run);
  const CheckResult result = Check(run, {}, arguments.check);
  if (!result.Passed()) {
    io::WriteToStderr(fmt::format(
        "{}xbench_report: {} is not a good run, so its floors would "
        "hide a fault. Use another run, or widen --tolerance or "
        "--min-ceiling-share if this machine is meant to be so\n",
        CheckAsText(result), Printable(arguments.run)));
    return 1;
  }
  std::error_code ignored;
  if (fs::is_regular_file(arguments.out, ignored)) {
    throw InputError(fmt::format(
        "{}: it exists, and may hold edited floors; remove it or name another "
        "file",
        arguments.out));
  }
  Emit(arguments.out, ExpectationsFileFor(run, arguments.margin));
  return 0;
}

int RunDashboard(const Arguments& arguments) {
  RefuseToReplaceResult(arguments.out);
  RefuseToReplaceResult(arguments.changes);
  if (!arguments.changes.empty() &&
      fs::absolute(arguments.out).lexically_normal() ==
          fs::absolute(arguments.changes).lexically_normal()) {
    throw InputError("--out and --changes name one file; name two");
  }
  const History history =
      ReadHistoryAndWarn(arguments.source, {arguments.out, arguments.changes});
  if (history.hosts.empty()) {
    throw InputError(
        fmt::format("{}: it holds no usable result. Add some with "
                    "--benchmark_out=FILE.json "
                    "or ci/nightly",
                    arguments.source));
  }
  const Dashboard dashboard = BuildDashboard(
      history, {.min_step = arguments.min_step,
                .threshold = arguments.threshold,
                .nights = arguments.nights.value_or(kDefaultNights)});
  ReplaceFile(arguments.out, dashboard.page);
  if (!arguments.changes.empty()) {
    ReplaceFile(arguments.changes, dashboard.changes);
  }
  io::WriteToStderr(fmt::format(
      "Wrote {}: {} of {}, {}\n", Printable(arguments.out),
      Count(dashboard.runs, "run"), Count(history.hosts.size(), "host"),
      Count(dashboard.steps, "step")));
  return 0;
}

int RunExport(const Arguments& arguments) {
  const Run run = ReadRun(arguments.run);
  const ExportFormat& format = *std::ranges::find(
      ExportFormats(), arguments.format, &ExportFormat::name);
  if (!format.holds_failures) {
    for (const Failure& failure : run.failures) {
      Warn(fmt::format("{} failed, which this format cannot say: {}",
                       failure.name, failure.message));
    }
  }
  Emit(arguments.out, format.write(run));
  return 0;
}

}  // namespace xbench::report
