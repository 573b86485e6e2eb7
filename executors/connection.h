// How the transfers of one executor are set up between ranks.
//
// Rank 0 has each executor write notes for the ranks. Each rank then allocates
// its buffers and makes offers, which are carried to the ranks that need them.
// Notes and offers are bytes that only their executor can read.

#ifndef XBENCH_EXECUTORS_CONNECTION_H_
#define XBENCH_EXECUTORS_CONNECTION_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "executors/job.h"
#include "executors/options.h"

namespace xbench {

struct Block;
struct BoundTransfer;
class BufferPool;

// A transfer's position in the workload, and an index into its PlacesOf.
using BufferId = std::pair<int, int>;

// All that one rank needs to know of a workload.
struct RankWork {
  int rank = kNoRank;
  RunOptions options;
  // By position: those with their executor or a buffer on this rank.
  std::map<int, Transfer> transfers;
  // From Executor::WriteNotes, for buffers that one rank holds and another
  // uses.
  std::map<BufferId, std::string> notes;
  // Counts the workloads, and skips a number after one that failed anywhere. So
  // all ranks agree on whether what they opened for the last one still serves.
  int64_t serial = 0;
};

// What another rank needs to reach a buffer, such as a handle or an address.
struct Offer {
  int to_rank = kNoRank;
  BufferId buffer;
  std::string bytes;
};

// One executor's part of a workload on one rank. Its methods are called in this
// order, and it outlives its jobs.
class Connection {
 public:
  virtual ~Connection() = default;

  // For each buffer on this rank: a block of at least `bytes`, or null if any
  // block from the pool serves.
  virtual std::unique_ptr<Block> TakeBlock(BufferPool& pool, BufferId buffer,
                                           uint64_t bytes);

  // For each buffer on this rank: what it should hold, where that depends on
  // other transfers. By default the validator and Executor::ResultOf say.
  virtual std::optional<Content> ContentOf(BufferId /*buffer*/) const {
    return std::nullopt;
  }

  // `transfers` are the executor's, with this rank's buffers filled. Those of
  // other ranks have no block.
  virtual std::vector<Offer> MakeOffers(
      const std::vector<BoundTransfer>& /*transfers*/) {
    return {};
  }

  // Given the same transfers, and the other ranks' offers for them.
  virtual Jobs Connect(std::vector<BoundTransfer> transfers,
                       const std::vector<Offer>& offers) = 0;

  // Between samples, for buffers that only the connection can reach. It gives
  // their blocks as `imported`, so that the validator leaves them alone.
  virtual void PoisonOwnBuffers() {}
  virtual void CheckOwnBuffers() {}  // Throws WrongData.
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_CONNECTION_H_
