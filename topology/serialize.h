// A topology's GPUs, links and NICs as text, for what hwloc XML cannot say.

#ifndef XBENCH_TOPOLOGY_SERIALIZE_H_
#define XBENCH_TOPOLOGY_SERIALIZE_H_

#include <string>

#include "topology/topology.h"

namespace xbench {

// One line of ASCII JSON.
std::string SerializeDevices(const Topology& topology);

// Replaces the devices of `topology`. A field that the text lacks keeps its
// default, so older files stay readable. Throws Error on damaged text.
void DeserializeDevices(const std::string& text, Topology& topology);

// The same for one NIC, without the user's choice of port and GID.
std::string SerializeNic(const Nic& nic);
Nic DeserializeNic(const std::string& text);

}  // namespace xbench

#endif  // XBENCH_TOPOLOGY_SERIALIZE_H_
