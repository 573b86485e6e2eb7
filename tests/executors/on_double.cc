#include "tests/executors/engine_fixture.h"
#include "tests/support/gpu_double.h"

namespace xbench {

std::unique_ptr<Machine> MakeTestMachine() {
  return std::make_unique<Machine>(DoubleBackends({.gpus = 3}));
}

bool OnHardware() { return false; }

}  // namespace xbench
