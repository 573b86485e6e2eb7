// How one rank's members of a workload's collectives are set up and run.

#ifndef XBENCH_EXECUTORS_COLLECTIVES_CONNECTION_H_
#define XBENCH_EXECUTORS_COLLECTIVES_CONNECTION_H_

#include <map>
#include <memory>

#include "executors/connection.h"
#include "executors/host/machine.h"

namespace xbench {

// Tells each member its Seat.
void WriteSeatNotes(std::map<int, RankWork>& ranks);

std::unique_ptr<Connection> OpenCollectives(Machine& machine,
                                            const RankWork& work);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_COLLECTIVES_CONNECTION_H_
