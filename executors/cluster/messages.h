// The arguments and answers of the protocol's commands, as bytes.

#ifndef XBENCH_EXECUTORS_CLUSTER_MESSAGES_H_
#define XBENCH_EXECUTORS_CLUSTER_MESSAGES_H_

#include <vector>

#include "executors/cluster/protocol.h"
#include "executors/connection.h"
#include "executors/run/site.h"
#include "executors/wire.h"

namespace xbench {

// The argument of Command::kConnect.
struct Wiring {
  std::vector<Offer> offers;
  std::vector<int> members;  // The ranks of the workload, ascending.
};

XBENCH_FIELDS(RankWork, rank, options, transfers, notes, serial)
XBENCH_FIELDS(Offer, to_rank, buffer, bytes)
XBENCH_FIELDS(Wiring, offers, members)
XBENCH_FIELDS(Readiness, max_repeats, unverified)
XBENCH_FIELDS(Batch, repeats, legs, own_repeats, load_legs, lead_seconds)
XBENCH_FIELDS(JobTiming, start, finish, legs, device_clock, false_start, idle,
              repeats, unwatched)
XBENCH_FIELDS(Timings, jobs, disagreements, start_spread)
XBENCH_FIELDS(Readings, device, at, values, detail)
XBENCH_FIELDS(AuditItem, check, status, found, effect, remedy, devices, scope)
XBENCH_FIELDS(HostProfile, rank, facts, firmware, readable, audit)
XBENCH_FIELDS(Greeting, alias_gpus, nic_filter, deadline, nic_provider)
XBENCH_FIELDS(Introduction, topology, settings)
XBENCH_FIELDS(Reply, outcome, body, position, lost_earlier, waited)

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_CLUSTER_MESSAGES_H_
