#include "bench/suite/options/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <utility>

#include "bench/io/streams.h"
#include "bench/suite/burn_in/burn_in_options.h"
#include "bench/suite/options/help.h"
#include "bench/suite/options/nvbandwidth.h"
#include "bench/suite/output/output.h"
#include "bench/version.h"
#include "executors/host/module.h"
#include "fixtures/settings/table.h"

namespace xbench {
namespace {

std::string VersionText() {
  std::string modules;
  for (const std::string& name : InstalledModules()) modules += " " + name;
  return fmt::format("xbench {} ({})\nmodules in {}:{}", kVersion, kCommit,
                     ModuleFolder(), modules.empty() ? " none" : modules);
}

// Collects each option's text, and parses all of it afterwards, so that an
// error can name the flag or variable that it came from.
class Options {
 public:
  using Parse = std::function<void(const std::string&)>;

  Options() : app_("", "xbench_suite") {
    app_.allow_windows_style_options(false);
    app_.allow_extras();
  }

  CLI::App& app() { return app_; }
  const std::vector<OptionHelp>& help() const { return help_; }

  // With no `values` it is a switch, which takes a value only after "=". The
  // variable is read by `parse_variable`, if there is one.
  void Add(std::string_view group, std::string_view flag,
           const std::string& variable, std::string_view values,
           std::string help, const Parse& parse,
           const Parse& parse_variable = {}) {
    const std::string name = fmt::format("--{}", flag);
    if (!variable.empty() && !variable.starts_with("BENCHMARK_")) {
      help += fmt::format(" [{}]", variable);
    }
    help_.push_back({std::string(group), name, std::string(values), help});
    CLI::Option* option =
        values.empty() ? app_.add_flag(name)
                       : app_.add_option(name)->type_name(std::string(values));
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    entries_.push_back({option, name, variable, parse,
                        parse_variable ? parse_variable : parse});
  }

  void Apply() const {
    for (const Entry& entry : entries_) {
      for (const std::string& text : entry.option->results()) {
        ParseOne(entry.parse, entry.flag, text);
      }
      if (entry.option->count() > 0 || entry.variable.empty()) continue;
      bool read = false;
      for (const std::string& name :
           {entry.variable, std::string(OldName(entry.variable))}) {
        const char* text = name.empty() ? nullptr : std::getenv(name.c_str());
        if (text == nullptr || Normalize(text).empty()) continue;
        if (read) {
          Warn(fmt::format("{} has no effect beside its new name, {}", name,
                           entry.variable));
        } else {
          ParseOne(entry.parse_variable, name, text);
        }
        read = true;
      }
    }
  }

 private:
  struct Entry {
    CLI::Option* option;
    std::string flag;
    std::string variable;
    Parse parse;
    Parse parse_variable;
  };

  static void ParseOne(const Parse& parse, const std::string& source,
                       const std::string& text) {
    try {
      parse(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", source, error.what()));
    }
  }

  CLI::App app_;
  std::vector<Entry> entries_;
  std::vector<OptionHelp> help_ = {
      {"Options", "--help", "",
       "The jobs and topics; after a preset or a command, its own help"},
      {"Options", "--version", "", "The version, the commit and the modules"}};
};

void AddOptions(Options& options, CommandLine& line) {
  const auto path = [](std::string& field) {
    return [&field](const std::string& text) {
      if (text.empty()) throw InputError("the file name is empty");
      field = text;
    };
  };
  options.Add("Machine", "topology", "", "FILE.xml",
              "Plan for the machine in this hwloc file; nothing is measured",
              path(line.topology_file));
  options.Add("Machine", "save", "", "FILE.xml",
              "With `topology`: write such a file", path(line.save_file));
  options.Add("Machine", "format", "", "text|json",
              "With `topology` or `audit`: what to print",
              [&](const std::string& text) {
                line.json = ParseChoice(text, {"text", "json"}) == 1;
              });
  options.Add("Machine", "require", "", "gpu,nic",
              "Fail unless the machine has these",
              [&](const std::string& text) {
                const std::vector<std::string_view> kinds = {"gpu", "nic"};
                for (const std::string& kind : SplitList(text)) {
                  line.required.emplace_back(kinds[ParseChoice(kind, kinds)]);
                }
              });
  options.Add("Health check", "expect", "", "FILE.json",
              "Floors and devices, as `xbench_report expect` writes them",
              path(line.expect_file));
  options.Add("Health check", "references", "", "FILE.json",
              "Reference figures that add to or override the built-in ones",
              path(line.references_file));
  options.Add(
      "Health check", "strict", "", "",
      "Fail a figure below its reference, and a degraded link",
      [&](const std::string& text) { line.strict = ParseSwitch(text); });
  options.Add("Burn-in", "duration", "", "TIME",
              "How long `burnin` loads the links, such as 90s or 1h30m "
              "(default 10m)",
              [&](const std::string& text) {
                line.duration_seconds = ParseDuration(text);
              });
  options.Add("Burn-in", "memory-share", "", "PERCENT",
              "How much of each GPU's free memory it goes through (default 90)",
              [&](const std::string& text) {
                line.memory_share = ParseMemoryShare(text);
              });
  options.Add(
      "Burn-in", "engines", "", "LIST",
      "Only these of dma, gfx, batch, bulk, cpu, memcpy, nic_write and "
      "nic_read",
      [&](const std::string& text) { line.engines = ParseEngines(text); });
  options.Add("Input and output", "pipe-deadline", "", "SECONDS",
              io::kPipeDeadlineHelp, [](const std::string& text) {
                io::SetPipeDeadline(ParseDeadline(text));
              });
  for (const SettingGroup& group : SettingsTable()) {
    for (const Setting& setting : group.settings) {
      const Binding& binding = setting.binding;
      const std::string usual = binding.show(Settings());
      const auto with = [&](const auto& parse) -> Options::Parse {
        return [&](const std::string& text) {
          parse(line.settings, text);
          if (setting.variable.empty()) return;
          line.settings.given.emplace(setting.variable);
        };
      };
      options.Add(group.title, setting.flag, std::string(setting.variable),
                  binding.is_switch ? "" : binding.values,
                  usual.empty()
                      ? std::string(setting.help)
                      : fmt::format("{} (default {})", setting.help, usual),
                  with(binding.parse),
                  with(binding.parse_variable ? binding.parse_variable
                                              : binding.parse));
    }
  }
  for (const BenchmarkFlag& flag : BenchmarkFlagTable()) {
    std::string variable = flag.name == "v" ? "" : std::string(flag.name);
    for (char& c : variable) c = static_cast<char>(std::toupper(c));
    options.Add("Google Benchmark", flag.name, variable, flag.values,
                std::string(flag.help),
                [&](const std::string& text) { flag.parse(line.flags, text); });
  }
}

// Two ways of saying how long to measure must not contradict each other.
void SettleIterations(CommandLine& line) {
  BenchmarkFlags& flags = line.flags;
  Settings& settings = line.settings;
  if (flags.dry_run) {
    flags.repetitions = 1;
    flags.warmup_seconds = 0;
    flags.min_seconds.reset();
    flags.exact_iterations = 1;
    settings.iterations = 0;
    settings.run_seconds = 0;
  }
  if (settings.FixedLength() && (flags.min_seconds || flags.exact_iterations)) {
    throw InputError(
        "--iterations (NUM_ITERATIONS) and --benchmark_min_time both say how "
        "long to measure; give one");
  }
  if (flags.exact_iterations) {
    settings.iterations = *flags.exact_iterations;
    if (settings.run.sub_iterations == 0) settings.run.sub_iterations = 1;
  }
  if (settings.FixedLength() && flags.warmup_seconds > 0) {
    throw InputError(
        "--benchmark_min_warmup_time does not go with a fixed count of "
        "iterations; use --warmups");
  }
}

// The defaults that depend on other settings.
void SettleDependents(CommandLine& line) {
  constexpr int64_t kUsualIterations = 10;
  Settings& settings = line.settings;
  // The pairs and a burn-in have no tables to show samples in.
  const bool has_tables = !line.words.empty() &&
                          Normalize(line.words[0]) != "burnin" &&
                          line.flags.format == Format::kConsole;
  if (!settings.display.percentiles.empty() &&
      line.flags.format == Format::kCsv) {
    Warn(
        "--benchmark_format=csv has no columns for --percentiles; use --csv or "
        "JSON");
  }
  // To show the spread of single transfers, each sample must be one transfer:
  // means of many would look steadier than the transfers are.
  if (has_tables && settings.display.ShowsSamples() &&
      !settings.given.contains("NUM_SUBITERATIONS")) {
    settings.run.sub_iterations = 1;
  }
  if (((!line.words.empty() && settings.display.iterations) ||
       settings.interactive) &&
      !line.LengthChosen()) {
    settings.iterations = kUsualIterations;
  }
  if (settings.lines.flag_bytes > kWordBytes &&
      !settings.given.contains("PNP_STRIDE")) {
    settings.run.gpu.flag_stride = 1;
  }
  if (settings.given.contains("FILL_PATTERN") &&
      settings.given.contains("FILL_COMPRESS")) {
    Warn("--fill-pattern (FILL_PATTERN) has no effect beside FILL_COMPRESS");
    settings.run.fill.tile = {};
    settings.run.fill.tile_bytes = 0;
  }
}

// What `--help` prints, with the words before or after it.
std::string HelpFor(const std::vector<std::string>& arguments,
                    const Options& options) {
  for (const std::string& word : arguments) {
    if (word == "help" || word.starts_with('-')) continue;
    std::string text = HelpOn(Normalize(word), options.help());
    if (!text.empty()) return text;
  }
  return ShortHelp(options.help());
}

std::string HelpTopic(const std::vector<std::string>& words,
                      const Options& options) {
  std::string text = HelpOn(Normalize(words[1]), options.help());
  if (!text.empty() && words.size() == 2) return text;
  RefuseNvbandwidthCase(words[1]);
  throw InputError(
      fmt::format("unknown argument \"{}\": `help` takes one preset, command "
                  "or topic; --help lists the topics",
                  words.back()));
}

// The text is made first: if an initialiser throws, GCC 12.2 destroys the
// nested aggregates before it twice.
CommandLine Answer(std::string text) { return {.answer = std::move(text)}; }

}  // namespace

CommandLine ParseCommandLine(int argc, const char* const* argv) {
  CommandLine line;
  line.program = argc > 0 ? argv[0] : "xbench_suite";
  if (argc > 1) line.arguments.assign(argv + 1, argv + argc);
  Options options;
  options.app().set_version_flag("--version", VersionText);
  AddOptions(options, line);

  std::vector<std::string> arguments;  // CLI11 takes them in reverse.
  for (int i = argc - 1; i > 0; --i) {
    const std::string word = argv[i];
    // CLI11 would read "--flag=" as a flag whose value is the next word.
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      arguments.emplace_back();
    }
    arguments.push_back(word);
  }
  try {
    options.app().parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return Answer(HelpFor(options.app().remaining(), options));
  } catch (const CLI::CallForVersion& version) {
    return Answer(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  for (const std::string& word : options.app().remaining()) {
    if (word == "--") continue;
    // A transfer line may start with a negative count.
    if (word.size() > 1 && word[0] == '-' &&
        (word[1] == '-' || std::isalpha(word[1]) != 0)) {
      // As in "-t NAME" and "--testcase=NAME".
      for (const std::string& each : line.arguments) {
        RefuseNvbandwidthCase(each.substr(each.find('=') + 1));
      }
      throw InputError(fmt::format("unknown option {}; see --help", word));
    }
    line.words.push_back(word);
  }
  if (line.words.size() > 1 && line.words[0] == "help") {
    return Answer(HelpTopic(line.words, options));
  }
  options.Apply();
  if (options.app().count("--format") > 0 &&
      (line.words.empty() ||
       (line.words[0] != "topology" && line.words[0] != "audit"))) {
    throw InputError(
        "--format goes with `topology` and `audit`; for results, use "
        "--benchmark_format");
  }
  const bool burns = !line.words.empty() && line.words[0] == "burnin";
  if (!burns &&
      (line.duration_seconds || line.memory_share || !line.engines.empty())) {
    throw InputError(
        "--duration, --memory-share and --engines go with `burnin`; the length "
        "of other benchmarks is set by --benchmark_min_time");
  }
  if (!burns &&
      (!line.expect_file.empty() || !line.references_file.empty() ||
       line.strict) &&
      (line.words.empty() || Normalize(line.words[0]) != "healthcheck")) {
    throw InputError(
        "--expect, --references and --strict go with `healthcheck`; judge any "
        "other run's result with `xbench_report check`");
  }
  SettleIterations(line);
  SettleDependents(line);
  return line;
}

}  // namespace xbench
