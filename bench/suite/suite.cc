#include "bench/suite/suite.h"

#include <fmt/core.h>

#include <cstdlib>

#include "bench/suite/burn_in/burn_in_run.h"
#include "bench/suite/libraries/libraries.h"
#include "bench/suite/options/command_line.h"
#include "bench/suite/options/manual.h"
#include "bench/suite/options/selection.h"
#include "bench/suite/output/output.h"
#include "bench/suite/output/overwrite.h"
#include "bench/suite/run/audit_run.h"
#include "bench/suite/run/launch.h"
#include "bench/suite/run/measure.h"
#include "bench/suite/run/testbed.h"
#include "bench/suite/run/transfer_commands.h"
#include "bench/suite/views/cluster_text.h"
#include "bench/suite/views/console_view.h"
#include "bench/suite/views/topology_json.h"
#include "fixtures/pairs/pairs.h"
#include "topology/discover.h"

namespace xbench {
namespace {

bool IsAudit(const CommandLine& command) {
  return !command.words.empty() && command.words[0] == "audit";
}

int ShowTopology(const CommandLine& command, const Topology& topology) {
  if (!command.flags.out.empty() || command.flags.format != Format::kConsole ||
      !command.flags.filter.empty()) {
    Warn("`topology` measures nothing, so --benchmark_* flags have no effect");
  }
  if (!command.save_file.empty()) {
    CheckWritable(command.save_file);
    ReplaceFile(command.save_file,
                TopologyToXml(topology.Rank(0), command.topology_file));
  }
  Print(command.json ? TopologyAsJson(command, topology)
                     : FormatRanks(topology, command.settings));
  return 0;
}

int RunPairs(CommandLine& command, Testbed& testbed) {
  if (command.settings.display.csv) {
    if (command.flags.format == Format::kJson) {
      Warn(
          "--csv (OUTPUT_TO_CSV) has no effect beside --benchmark_format=json");
    } else {
      command.flags.format = Format::kCsv;
    }
  }
  Open(command, testbed);
  ConsoleView view;
  const Topology& topology = testbed.topology;
  Plan plan = topology.ranks.empty()
                  ? PlanAllPairs(topology, command.settings)
                  : PlanRankPairs(topology, command.settings,
                                  FilterFor(command.flags.filter));
  for (const std::string& warning : plan.warnings) Warn(warning);
  return RunPlan(command, testbed, std::move(plan), view);
}

int Dispatch(CommandLine command, Testbed& testbed) {
  if (!command.answer) command.answer = ManualPage(command);
  if (command.answer) {
    Print(*command.answer);
    return 0;
  }
  RefuseToOverwrite(command);
  const std::vector<std::string>& words = command.words;
  if (!words.empty() && words[0] == "topology") {
    if (words.size() > 1) {
      throw InputError(
          fmt::format("unknown argument \"{}\"; see --help", words[1]));
    }
    Open(command, testbed);
    return ShowTopology(command, testbed.topology);
  }
  if (!command.save_file.empty()) {
    throw InputError(
        "--save goes with the command `topology`; results are saved with "
        "--benchmark_out");
  }
  if (!words.empty() && words[0] == "burnin")
    return RunBurnIn(command, testbed);
  if (IsAudit(command)) return RunAudit(command, testbed);
  return words.empty() ? RunPairs(command, testbed)
                       : RunTransfers(command, testbed);
}

// Reports what `step` throws, and returns the exit status.
int StatusOf(const std::function<int()>& step) {
  int status = 0;
  try {
    status = step();
    CheckStdout();
  } catch (const InputError& error) {
    Complain(error.what());
    status = kExitBadInput;
  } catch (const std::exception& error) {
    Complain(error.what());
    status = std::max(status, kExitFailed);
  }
  return status;
}

}  // namespace

int SuiteMain(int argc, const char* const* argv,
              const std::function<Backends()>& load_backends) {
  RaiseLockedMemoryLimit();
  CommandLine command;
  // A usage error is thrown later, once the ranks have joined, so that only
  // rank 0 prints it.
  std::exception_ptr bad_usage;
  try {
    command = ParseCommandLine(argc, argv);
  } catch (const std::exception&) {
    bad_usage = std::current_exception();
  }
  const auto load = [&] {
    if (bad_usage) std::rethrow_exception(bad_usage);
    Backends backends = load_backends();
    backends.may_move_data = !IsAudit(command);
    backends.options = command.settings.run;
    backends.surveys_libraries = AsksAboutLibraries(command);
    return backends;
  };
  const auto run = [&](Cluster* cluster) {
    Testbed testbed{load, cluster};
    const int status = StatusOf([&] {
      if (bad_usage) std::rethrow_exception(bad_usage);
      return Dispatch(command, testbed);
    });
    if (cluster == nullptr && IsWedged(testbed)) std::_Exit(status);
    Close(testbed);
    return status;
  };
  if (!IsLaunched(command)) return run(nullptr);
  try {
    return RunAsRank(command, load, run);
  } catch (const InputError& error) {
    Complain(error.what());
    return kExitBadInput;
  }
}

}  // namespace xbench
