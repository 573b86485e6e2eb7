#include "bench/suite/target.h"

#include "bench/suite/measure.h"
#include "bench/suite/output.h"
#include "bench/suite/selection.h"
#include "bench/suite/topology_text.h"
#include "topology/discover.h"
#include "topology/nic_selection.h"

namespace xbench {

void Open(const CommandLine& command, Target& target) {
  const int aliases = command.settings.alias_gpus;
  const NicOptions& nic = command.settings.run.nic;
  if (command.topology_file.empty()) {
    target.topology =
        target.machine.emplace(target.load_backends(), aliases, nic.selection)
            .topology();
  } else {
    target.topology = LoadTopology(command.topology_file);
    if (aliases > 0) AliasGpus(target.topology, aliases);
    SelectNics(nic.selection, target.topology);
  }
  for (const std::string& text : NicWarnings(target.topology, nic)) Warn(text);
  CheckRequired(command.required, target.topology);
}

Runner& StartRunner(const CommandLine& command, Target& target) {
  if (!target.machine) {
    throw InputError(
        "--topology plans for another machine, and never measures; add "
        "--benchmark_list_tests, or use the command `topology` or `dryrun`");
  }
  if (command.settings.lines.ranks > 1) {
    throw InputError(
        "--ranks (TB_NUM_RANKS): xbench measures on one rank; unset it, or "
        "list "
        "the transfers with `dryrun`");
  }
  return target.runner.emplace(*target.machine);
}

void PrintNames(const std::vector<Case>& cases) {
  std::string names;
  for (const Case& each : cases) names += FullName(each.name) + "\n";
  Print(names);
}

int RunPlan(const CommandLine& command, Target& target, Plan plan, View& view) {
  std::vector<Case> cases = Select(std::move(plan), command, target.topology);
  if (command.flags.list_tests) {
    PrintNames(cases);
    return 0;
  }
  return Measure(command, target.topology, StartRunner(command, target),
                 std::move(cases), view);
}

}  // namespace xbench
