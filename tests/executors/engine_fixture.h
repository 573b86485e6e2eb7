// The fixture of the tests that run on both the GPU double and a real GPU.

#ifndef XBENCH_TESTS_EXECUTORS_ENGINE_FIXTURE_H_
#define XBENCH_TESTS_EXECUTORS_ENGINE_FIXTURE_H_

#include <gtest/gtest.h>

#include <memory>

#include "tests/support/helpers.h"

namespace xbench {

// A machine with at least three GPUs, or null. Each test program defines it.
std::unique_ptr<Machine> MakeTestMachine();
// Whether its GPUs are hardware.
bool OnHardware();

class EngineTest : public testing::Test {
 protected:
  void SetUp() override {
    machine = MakeTestMachine();
    if (!machine) GTEST_SKIP() << "this machine has no GPU";
    runner = std::make_unique<Runner>(*machine);
    node = HomeNode(machine->topology());
  }

  const GpuFeatures& features() const {
    return machine->topology().gpus[0].features;
  }

  // The message with which the transfers fail; empty if they validate.
  std::string Failure(const std::vector<Transfer>& transfers,
                      const RunOptions& options = QuickOptions()) const {
    return FailureOf(*runner, {transfers, options});
  }

  std::unique_ptr<Machine> machine;
  std::unique_ptr<Runner> runner;
  int node = 0;
};

// For a test's stand-in, which hands its transfers on to a real executor.
class UncheckedExecutor : public Executor {
 public:
  Refusal WhyNot(const Topology& /*topology*/, const Transfer& /*transfer*/,
                 const RunOptions& /*options*/) const override {
    return std::nullopt;
  }
  int DefaultSubExecutors(const Topology& /*topology*/,
                          const Transfer& /*transfer*/,
                          const RunOptions& /*options*/) const override {
    return 1;
  }
};

}  // namespace xbench

#endif  // XBENCH_TESTS_EXECUTORS_ENGINE_FIXTURE_H_
