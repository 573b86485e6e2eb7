// The arithmetic of collectives, by the definitions of nccl-tests.
//
// A collective is one transfer for each member GPU, in the order of the
// communicator. Those of a workload with the same Transfer::sub_index form one
// communicator. Transfer::bytes is the size of a member's larger buffer.

#ifndef XBENCH_EXECUTORS_COLLECTIVE_H_
#define XBENCH_EXECUTORS_COLLECTIVE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "executors/transfer.h"

namespace xbench {

inline bool IsCollective(const Transfer& transfer) {
  return RowOf(transfer.engine).collective.has_value();
}

// What `transfers` do, if they are the members of one collective and no more.
std::optional<Collective> CollectiveOf(const std::vector<Transfer>& transfers);

// Whether a buffer is cut into one piece for each member.
bool HasPieces(Collective collective);

// The largest size up to `bytes` whose pieces are multiples of 16 bytes, which
// may be 0. Without pieces, it is `bytes`.
uint64_t UsableBytes(Collective collective, uint64_t bytes, int members);

// Bus bandwidth over algorithm bandwidth. The bus bandwidth is what each member
// would send in a ring, so it compares with the rate of a link.
double BusFactor(Collective collective, int members);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_COLLECTIVE_H_
