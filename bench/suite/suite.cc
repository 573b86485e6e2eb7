#include "bench/suite/suite.h"

#include <fmt/core.h>

#include <cstdlib>

#include "bench/suite/command_line.h"
#include "bench/suite/console_view.h"
#include "bench/suite/manual.h"
#include "bench/suite/measure.h"
#include "bench/suite/output.h"
#include "bench/suite/target.h"
#include "bench/suite/topology_text.h"
#include "bench/suite/transfer_commands.h"
#include "fixtures/pairs.h"
#include "topology/discover.h"

namespace xbench {
namespace {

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

int RunPairs(CommandLine& command, Target& target) {
  if (command.settings.display.csv) {
    if (command.flags.format == Format::kJson) {
      Warn(
          "--csv (OUTPUT_TO_CSV) has no effect beside --benchmark_format=json");
    } else {
      command.flags.format = Format::kCsv;
    }
  }
  Open(command, target);
  ConsoleView view;
  return RunPlan(command, target,
                 PlanAllPairs(target.topology, command.settings), view);
}

int Dispatch(CommandLine command, Target& target) {
  if (!command.answer) command.answer = ManualPage(command);
  if (command.answer) {
    Print(*command.answer);
    return 0;
  }
  const std::vector<std::string>& words = command.words;
  if (!words.empty() && words[0] == "topology") {
    if (words.size() > 1) {
      throw InputError(
          fmt::format("unknown argument \"{}\"; see --help", words[1]));
    }
    Open(command, target);
    return ShowTopology(command, target.topology);
  }
  if (!command.save_file.empty()) {
    throw InputError(
        "--save goes with the command `topology`; results are saved with "
        "--benchmark_out");
  }
  return words.empty() ? RunPairs(command, target)
                       : RunTransfers(command, target);
}

}  // namespace

int SuiteMain(int argc, const char* const* argv,
              const std::function<Backends()>& load_backends) {
  Target target{load_backends};
  int status = 0;
  try {
    status = Dispatch(ParseCommandLine(argc, argv), target);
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
