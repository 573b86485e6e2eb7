// Our settings in NVSHMEM's terms. A pure function, free of the library.

#ifndef XBENCH_EXECUTORS_SHMEM_ENVIRONMENT_H_
#define XBENCH_EXECUTORS_SHMEM_ENVIRONMENT_H_

#include <map>
#include <string>
#include <vector>

#include "executors/options.h"
#include "topology/topology.h"

namespace xbench {

struct ShmemEnvironment {
  // In place of the user's own values.
  std::map<std::string, std::string> variables;
  // Of each setting that is withheld, and each variable that is replaced.
  std::vector<std::string> warnings;
};

// For the PEs on `machine`, whose NVSHMEM is `library`.
ShmemEnvironment ShmemEnvironmentFor(const Topology& machine,
                                     const CommLibrary& library,
                                     const RunOptions& options);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SHMEM_ENVIRONMENT_H_
