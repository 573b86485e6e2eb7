// xbench_suite on the GPU double, which the variable XBENCH_DOUBLE configures.

#include <cstdlib>

#include "bench/suite/suite.h"
#include "tests/support/gpu_double.h"

int main(int argc, char** argv) {
  return xbench::SuiteMain(argc, argv, [] {
    const char* config = std::getenv("XBENCH_DOUBLE");
    return xbench::DoubleBackends(
        xbench::ParseDoubleConfig(config != nullptr ? config : ""));
  });
}
