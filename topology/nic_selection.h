// Applying the user's choice of NICs, port and GID to a topology.

#ifndef XBENCH_TOPOLOGY_NIC_SELECTION_H_
#define XBENCH_TOPOLOGY_NIC_SELECTION_H_

#include <string>
#include <vector>

#include "topology/topology.h"

namespace xbench {

// Whether the extended regular expression `filter` matches all of `name`; an
// empty one does. Throws InputError if it is malformed.
bool NicFilterKeeps(const std::string& filter, const std::string& name);

// Drops the NICs that the filter does not keep, which renumbers the others, and
// notes in `topology.omissions` each NIC that is dropped or unusable.
void SelectNics(const NicSelection& selection, Topology& topology);

// The indices of the usable NICs, ascending.
std::vector<int> UsableNics(const Topology& topology);

}  // namespace xbench

#endif  // XBENCH_TOPOLOGY_NIC_SELECTION_H_
