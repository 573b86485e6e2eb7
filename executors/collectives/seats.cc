#include "executors/collectives/seats.h"

#include <bit>
#include <functional>
#include <string>
#include <vector>

#include "executors/collective.h"

namespace xbench {
namespace {

Collective CollectiveIn(const Transfer& transfer) {
  return RowOf(transfer.engine).collective.value();
}

bool Sums(Collective collective) {
  return collective == Collective::kAllReduce ||
         collective == Collective::kReduceScatter;
}

}  // namespace

std::map<int, Seat> SeatsOf(const std::map<int, Transfer>& transfers) {
  std::map<int, std::vector<int>> groups;
  for (const auto& [position, transfer] : transfers) {
    if (IsCollective(transfer)) groups[transfer.sub_index].push_back(position);
  }
  std::map<int, Seat> seats;
  for (const auto& [group, positions] : groups) {
    std::string gpus;
    std::map<int, int> guests;
    for (const int position : positions) {
      const Transfer& member = transfers.at(position);
      gpus += DeviceName(member);
      guests.try_emplace(member.rank, position);
    }
    guests.erase(transfers.at(positions[0]).rank);
    const uint64_t communicator = std::hash<std::string>()(gpus);
    const int size = static_cast<int>(positions.size());
    for (int index = 0; index < size; ++index) {
      seats[positions[index]] = {index, size, communicator};
    }
    seats[positions[0]].guests = std::move(guests);
  }
  return seats;
}

uint64_t PieceWords(const Transfer& transfer, const Seat& seat) {
  return transfer.bytes / kWordBytes /
         (HasPieces(CollectiveIn(transfer)) ? seat.size : 1);
}

Content InputOf(const Transfer& transfer, const Seat& seat) {
  // A float holds every whole number up to this.
  constexpr uint32_t kExact = 1 << 24;
  const uint32_t terms = Sums(CollectiveIn(transfer)) ? seat.size : 1;
  return {.kind = Content::Kind::kMembers,
          .key = static_cast<uint32_t>(seat.index),
          .members = {.salt = static_cast<uint32_t>(seat.communicator),
                      .span = kExact / 2 / std::bit_ceil(terms)}};
}

Content OutputOf(const Transfer& transfer, const Seat& seat) {
  const Collective collective = CollectiveIn(transfer);
  const uint64_t piece = PieceWords(transfer, seat);
  Content content = InputOf(transfer, seat);
  content.key = collective == Collective::kSendReceive
                    ? (seat.index + seat.size - 1) % seat.size
                    : 0;
  content.members.piece_words = piece;
  if (Sums(collective)) {
    content.terms = seat.size;
  } else if (HasPieces(collective)) {
    content.members.pieces = seat.size;
  }
  if (collective == Collective::kReduceScatter ||
      collective == Collective::kAllToAll) {
    content.members.first_word = piece * seat.index;
  }
  return content;
}

}  // namespace xbench
