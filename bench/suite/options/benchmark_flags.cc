#include "bench/suite/options/benchmark_flags.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "fixtures/values.h"
#include "topology/error.h"

namespace xbench {
namespace {

using Flags = BenchmarkFlags;
using Text = const std::string&;

constexpr double kNegligibleSeconds = 1e-12;

auto SetSwitch(bool Flags::* field) {
  return [=](Flags& flags, Text text) { flags.*field = ParseSwitch(text); };
}

auto SetFormat(Format Flags::* field) {
  return [=](Flags& flags, Text text) {
    flags.*field =
        static_cast<Format>(ParseChoice(text, {"console", "json", "csv"}));
  };
}

void SetMinTime(Flags& flags, Text text) {
  flags.min_seconds.reset();
  flags.exact_iterations.reset();
  if (text.ends_with('x')) {
    flags.exact_iterations =
        ParseInteger(text.substr(0, text.size() - 1), 1, 1 << 30);
  } else {
    flags.min_seconds = ParseSeconds(text);
  }
}

void SetTimeUnit(Flags& flags, Text text) {
  const std::vector<std::string_view> units = {"ns", "us", "ms", "s"};
  flags.time_unit = units[ParseChoice(text, units)];
}

void AddContext(Flags& flags, Text text) {
  for (size_t from = 0; from <= text.size();) {
    const size_t comma = std::min(text.find(',', from), text.size());
    const std::string item = text.substr(from, comma - from);
    const size_t equals = item.find('=');
    if (equals == 0 || equals == item.npos) {
      throw InputError(fmt::format("\"{}\" is not KEY=VALUE", item));
    }
    flags.context[item.substr(0, equals)] = item.substr(equals + 1);
    from = comma + 1;
  }
}

void RefusePerfCounters(Flags& /*flags*/, Text text) {
  if (text.empty()) return;
  throw InputError(
      "these would count the coordinating thread, which moves no data; run "
      "the suite under `perf stat` instead");
}

// Release 1.8 changed the flag's spelling, and brought this method.
template <typename State>
constexpr bool kTimeHasUnit =
    requires(State& state) { state.SkipWithMessage(""); };

}  // namespace

const std::vector<BenchmarkFlag>& BenchmarkFlagTable() {
  static const std::vector<BenchmarkFlag> table = {
      {"benchmark_filter", "REGEX",
       "Run the benchmarks whose name matches; with a leading -, the others",
       [](Flags& flags, Text text) { flags.filter = text; }},
      {"benchmark_list_tests", "", "List the benchmarks, and run none",
       SetSwitch(&Flags::list_tests)},
      {"benchmark_min_time", "SECONDS|COUNTx",
       "Timed work per benchmark, or an exact count. Unset: until the figure "
       "is precise",
       SetMinTime},
      {"benchmark_min_warmup_time", "SECONDS", "Further untimed work first",
       [](Flags& flags, Text text) {
         flags.warmup_seconds = ParseSeconds(text);
       }},
      {"benchmark_repetitions", "COUNT",
       "Measure this often, and add the mean, median and spread",
       [](Flags& flags, Text text) {
         flags.repetitions = static_cast<int>(ParseInteger(text, 1, 100'000));
       }},
      {"benchmark_enable_random_interleaving", "",
       "Shuffle the repetitions of all benchmarks",
       SetSwitch(&Flags::interleave)},
      {"benchmark_report_aggregates_only", "",
       "Leave single repetitions out everywhere",
       SetSwitch(&Flags::report_aggregates_only)},
      {"benchmark_display_aggregates_only", "",
       "Leave single repetitions out of the display",
       SetSwitch(&Flags::display_aggregates_only)},
      {"benchmark_dry_run", "", "Run each benchmark once, to see that it works",
       SetSwitch(&Flags::dry_run)},
      {"benchmark_format", "console|json|csv", "The format of standard output",
       SetFormat(&Flags::format)},
      {"benchmark_out", "FILE", "Also write the results to this file",
       [](Flags& flags, Text text) { flags.out = text; }},
      {"benchmark_out_format", "json|console|csv", "The format of that file",
       SetFormat(&Flags::out_format)},
      {"benchmark_color", "auto|on|off", "Colour on the console",
       [](Flags& flags, Text text) {
         flags.color.reset();
         if (Normalize(text) != "auto") flags.color = ParseSwitch(text);
       }},
      {"benchmark_counters_tabular", "",
       "Figures in columns, as they always are",
       [](Flags& /*flags*/, Text text) { ParseSwitch(text); }},
      {"benchmark_time_unit", "ns|us|ms|s", "The unit of times", SetTimeUnit},
      {"benchmark_context", "KEY=VALUE,...", "Further fields for the context",
       AddContext},
      {"benchmark_perf_counters", "NAMES", "Refused: use perf stat",
       RefusePerfCounters},
      {"v", "LEVEL", "The library's logging", [](Flags& flags, Text text) {
         flags.verbosity = static_cast<int>(ParseInteger(text, 0, 9));
       }}};
  return table;
}

void InitializeBenchmarkLibrary(const BenchmarkFlags& flags,
                                bool fixed_iterations) {
  const double seconds = fixed_iterations ? 0 : flags.min_seconds.value_or(0);
  // Google Benchmark keeps a pointer to the first argument. Flags that the
  // suite handles itself are reset here, because Google Benchmark has read them
  // from the environment too.
  static std::vector<std::string> words;
  words = {"xbench_suite",
           fmt::format("--benchmark_min_time={}{}",
                       std::max(seconds, kNegligibleSeconds),
                       kTimeHasUnit<benchmark::State> ? "s" : ""),
           fmt::format("--benchmark_min_warmup_time={}", flags.warmup_seconds),
           fmt::format("--benchmark_repetitions={}", flags.repetitions),
           fmt::format("--benchmark_enable_random_interleaving={}",
                       flags.interleave),
           fmt::format("--v={}", flags.verbosity),
           "--benchmark_filter=.",
           "--benchmark_out=",
           "--benchmark_list_tests=false",
           "--benchmark_format=console",
           "--benchmark_out_format=json",
           "--benchmark_time_unit=ns",
           "--benchmark_report_aggregates_only=false",
           "--benchmark_display_aggregates_only=false"};
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  benchmark::Initialize(&count, arguments.data());
}

}  // namespace xbench
