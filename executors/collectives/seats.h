// Each member's place in its communicator, and what its buffers should hold.

#ifndef XBENCH_EXECUTORS_COLLECTIVES_SEATS_H_
#define XBENCH_EXECUTORS_COLLECTIVES_SEATS_H_

#include <cstdint>
#include <map>

#include "executors/content.h"
#include "executors/transfer.h"
#include "executors/wire.h"

namespace xbench {

struct Seat {
  int index = 0;
  int size = 0;
  // Equal for the communicators of the same GPUs in the same order.
  uint64_t communicator = 0;
  // Only for the first member, which invites the others: by each other rank,
  // the position of one of its members.
  std::map<int, int> guests;
};
XBENCH_FIELDS(Seat, index, size, communicator, guests)

// By position, for the collectives among all `transfers` of a workload.
std::map<int, Seat> SeatsOf(const std::map<int, Transfer>& transfers);

// For CollectiveCall::words.
uint64_t PieceWords(const Transfer& transfer, const Seat& seat);

// A member's input differs from every other's, and from word to word.
Content InputOf(const Transfer& transfer, const Seat& seat);
Content OutputOf(const Transfer& transfer, const Seat& seat);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_COLLECTIVES_SEATS_H_
