// What must hold for every case, and a machine on which nearly all can run.

#ifndef XBENCH_TESTS_LANGUAGE_PROPERTIES_H_
#define XBENCH_TESTS_LANGUAGE_PROPERTIES_H_

#include <string>

#include "fixtures/case.h"
#include "topology/topology.h"

namespace xbench {

// Nodes 0 and 8, node 9 with memory alone, and fully linked AMD GPUs with every
// feature, the second half of them on node 8. Each node has two NICs.
Topology RichMachine(int gpus);
// The same, with the disk or the vendor that the preset needs.
Topology RichMachineFor(std::string_view preset, int gpus);

// Says how a name breaks the contract or comes twice, or how a label fails to
// parse back to its transfers; empty if all is well.
std::string BrokenProperty(const Plan& plan, const Topology& topology);

}  // namespace xbench

#endif  // XBENCH_TESTS_LANGUAGE_PROPERTIES_H_
