#include "bench/suite/suite.h"

#include <fmt/core.h>

#include <cstdlib>
#include <optional>

#include "bench/suite/command_line.h"
#include "bench/suite/console_view.h"
#include "bench/suite/measure.h"
#include "bench/suite/output.h"
#include "bench/suite/selection.h"
#include "bench/suite/topology_text.h"
#include "fixtures/pairs.h"
#include "topology/discover.h"
#include "topology/nic_selection.h"

namespace xbench {
namespace {

// What a command works on: this machine, or a plan of another.
struct Target {
  std::optional<Machine> machine;
  std::optional<Runner> runner;
  Topology topology;
};

void Open(const CommandLine& command,
          const std::function<Backends()>& load_backends, Target& target) {
  const int aliases = command.settings.alias_gpus;
  const NicOptions& nic = command.settings.run.nic;
  if (command.topology_file.empty()) {
    target.topology =
        target.machine.emplace(load_backends(), aliases, nic.selection)
            .topology();
  } else {
    target.topology = LoadTopology(command.topology_file);
    if (aliases > 0) AliasGpus(target.topology, aliases);
    SelectNics(nic.selection, target.topology);
  }
  for (const std::string& text : NicWarnings(target.topology, nic)) Warn(text);
  CheckRequired(command.required, target.topology);
}

int ShowTopology(const CommandLine& command, const Topology& topology) {
  if (!command.flags.out.empty() || command.flags.format != Format::kConsole ||
      !command.flags.filter.empty()) {
    Warn("`topology` measures nothing, so --benchmark_* flags have no effect");
  }
  if (!command.save_file.empty()) {
    CheckWritable(command.save_file);
    ReplaceFile(command.save_file,
                TopologyToXml(topology, command.topology_file));
  }
  Print(FormatTopology(topology, PlanAllPairs(topology, command.settings)));
  return 0;
}

int RunPlan(const CommandLine& command, Target& target, Plan plan, View& view) {
  const std::vector<Case> cases =
      Select(std::move(plan), command, target.topology);
  if (command.flags.list_tests) {
    std::string names;
    for (const Case& each : cases) names += FullName(each.name) + "\n";
    Print(names);
    return 0;
  }
  if (!target.machine) {
    throw InputError(
        "--topology plans for another machine, and never measures; add "
        "--benchmark_list_tests, or use the command `topology`");
  }
  return Measure(command, target.topology,
                 target.runner.emplace(*target.machine), cases, view);
}

int Dispatch(const CommandLine& command,
             const std::function<Backends()>& load_backends, Target& target) {
  if (command.answer) {
    Print(*command.answer);
    return 0;
  }
  const std::vector<std::string>& words = command.words;
  const bool topology = !words.empty() && words[0] == "topology";
  if (words.size() > (topology ? 1 : 0)) {
    throw InputError(fmt::format("unknown argument \"{}\"; see --help",
                                 words[topology ? 1 : 0]));
  }
  if (!topology && !command.save_file.empty()) {
    throw InputError(
        "--save goes with the command `topology`; results are saved with "
        "--benchmark_out");
  }
  Open(command, load_backends, target);
  if (topology) return ShowTopology(command, target.topology);
  ConsoleView view;
  return RunPlan(command, target,
                 PlanAllPairs(target.topology, command.settings), view);
}

}  // namespace

int SuiteMain(int argc, const char* const* argv,
              const std::function<Backends()>& load_backends) {
  Target target;
  int status = 0;
  try {
    status = Dispatch(ParseCommandLine(argc, argv), load_backends, target);
    CheckStdout();
  } catch (const InputError& error) {
    Complain(error.what());
    status = kExitBadInput;
  } catch (const std::exception& error) {
    Complain(error.what());
    status = std::max(status, kExitFailed);
  }
  if (target.runner && target.runner->wedged()) std::_Exit(status);
  return status;
}

}  // namespace xbench
