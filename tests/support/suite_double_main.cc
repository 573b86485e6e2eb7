// xbench_suite on the GPU double, which the variable XBENCH_DOUBLE configures.
// It has NICs only beside the verbs double.

#include <cstdlib>

#include "bench/suite/suite.h"
#include "tests/support/gpu_double.h"

int main(int argc, char** argv) {
  return xbench::SuiteMain(argc, argv, [] {
    const char* config = std::getenv("XBENCH_DOUBLE");
    xbench::Backends backends = xbench::DoubleBackends(
        xbench::ParseDoubleConfig(config != nullptr ? config : ""));
    if (std::getenv("XBENCH_VERBS_DOUBLE") != nullptr) {
      xbench::LoadNicRuntime(backends);
    }
    return backends;
  });
}
