#include "bench/suite/suite.h"

int main(int argc, char** argv) {
  return xbench::SuiteMain(argc, argv, xbench::LoadBackends);
}
