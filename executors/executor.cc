#include "executors/executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "executors/memory/buffer.h"
#include "executors/memory/space.h"
#include "executors/traffic.h"

namespace xbench {
namespace {

// For transfers that keep to one rank.
class LocalConnection : public Connection {
 public:
  LocalConnection(const Executor& executor, Machine& machine,
                  const RunOptions& options)
      : executor_(executor), machine_(machine), options_(options) {}

  Jobs Connect(std::vector<BoundTransfer> transfers,
               const std::vector<Offer>& /*offers*/) override {
    return executor_.Prepare(machine_, transfers, options_);
  }

 private:
  const Executor& executor_;
  Machine& machine_;
  const RunOptions& options_;
};

// NaN + NaN has other bits on a GPU than on a CPU.
bool TileHoldsNan(const FillStyle& fill) {
  for (int index = 0; index < fill.tile_bytes; ++index) {
    if (std::isnan(std::bit_cast<float>(SourceWord(fill, 0, index)))) {
      return true;
    }
  }
  return false;
}

Refusal WhyNotThesePieces(const Transfer& transfer) {
  constexpr uint64_t kMostPieces = 1 << 22;
  const uint64_t piece = transfer.piece_bytes;
  if (!RowOf(transfer.engine).scatters) {
    return piece == 0 ? Refusal() : "only a scatter has a piece size";
  }
  if (transfer.sources.size() != 1 || transfer.destinations.size() != 1) {
    return "a scatter has one source and one destination";
  }
  if (piece < kLeastPieceBytes || piece > kMostPieceBytes ||
      piece % kWordBytes != 0) {
    return fmt::format(
        "a piece is a multiple of 4 bytes from 256 to 16M, not {}", piece);
  }
  if (transfer.bytes / piece < 2 || transfer.bytes / piece > kMostPieces) {
    return fmt::format(
        "a scatter has 2 to {} pieces, so with pieces of {} bytes, choose a "
        "size from {} to {}",
        kMostPieces, piece, 2 * piece, kMostPieces * piece);
  }
  return std::nullopt;
}

Refusal WhyNotThisShape(const Transfer& transfer, const RunOptions& options) {
  constexpr uint64_t kChainNodeBytes = kChainNodeWords * kWordBytes;
  const size_t sources = transfer.sources.size();
  const size_t destinations = transfer.destinations.size();
  if (std::max(sources, destinations) > kMaxBuffers) {
    return fmt::format(
        "a transfer has at most {0} sources and {0} destinations", kMaxBuffers);
  }
  if (MovesData(transfer.engine) && sources + destinations == 0) {
    return "a transfer needs a source or a destination";
  }
  if (sources + destinations > 0 &&
      (transfer.bytes == 0 || transfer.bytes % kWordBytes != 0)) {
    return fmt::format("the size must be a positive multiple of 4, not {}",
                       transfer.bytes);
  }
  if (transfer.sub_executors < 1 || transfer.laps < 1) {
    return "the counts of sub-executors and laps must be at least 1";
  }
  if (IsChase(transfer.engine)) {
    if (sources != 1 || destinations != 0) {
      return "a pointer chase has one source and no destination";
    }
    if (transfer.bytes < 2 * kChainNodeBytes ||
        transfer.bytes / kChainNodeBytes > UINT32_MAX) {
      return "a pointer chase needs a size from 256 bytes to below 512G";
    }
  }
  if (IsBackground(transfer) && IsLatency(transfer)) {
    return "only a transfer that moves data can be a background load; drop "
           "@background";
  }
  if (sources > 1 && TileHoldsNan(options.fill)) {
    return "this fill pattern holds a NaN, so its sums cannot be validated; "
           "choose another pattern";
  }
  return WhyNotThesePieces(transfer);
}

}  // namespace

std::unique_ptr<Block> Connection::TakeBlock(BufferPool& /*pool*/,
                                             BufferId /*buffer*/,
                                             uint64_t /*bytes*/) {
  return nullptr;
}

void Executor::AddTraffic(const Transfer& /*transfer*/,
                          Traffic& traffic) const {
  traffic.UseUnknown();
}

Content Executor::ResultOf(const BoundTransfer& bound, Content sources) const {
  if (bound.sources.empty()) {
    return {.kind = Content::Kind::kRamp, .key = bound.ramp_key};
  }
  sources.terms = static_cast<int>(bound.sources.size());
  if (const uint64_t piece = bound.transfer.piece_bytes; piece > 0) {
    sources.pieces = static_cast<uint32_t>(bound.transfer.bytes / piece);
    sources.piece_words = static_cast<uint32_t>(piece / kWordBytes);
  }
  return sources;
}

std::unique_ptr<Connection> Executor::Open(Machine& machine,
                                           const RankWork& work) const {
  return std::make_unique<LocalConnection>(*this, machine, work.options);
}

Refusal WhyNoRank(const Topology& topology, int rank) {
  if (topology.ranks.empty()) {
    if (rank == kNoRank) return std::nullopt;
    return fmt::format(
        "there is no rank {} in a run of one process; start several with "
        "mpirun or srun",
        rank);
  }
  if (rank >= 0 && rank < std::ssize(topology.ranks)) return std::nullopt;
  return fmt::format("there is no rank {}; this run has ranks 0 to {}", rank,
                     topology.ranks.size() - 1);
}

bool OnOneHost(const Topology& topology, int a, int b) {
  return topology.Rank(a).host_name == topology.Rank(b).host_name;
}

Refusal WhyNot(const Topology& topology, Place place) {
  if (Refusal why = WhyNoRank(topology, place.rank)) return why;
  return SpaceOf(place.kind).WhyNot(topology.Rank(place.rank), place);
}

Refusal WhyNot(const Topology& topology, const Transfer& transfer,
               const RunOptions& options) {
  if (Refusal why = WhyNotThisShape(transfer, options)) return why;
  const std::vector<Place> places = PlacesOf(transfer);
  for (const Place place : places) {
    if (Refusal why = WhyNot(topology, place)) return why;
  }
  if (Refusal why = WhyNoRank(topology, transfer.rank)) return why;

  const EngineRow& row = RowOf(transfer.engine);
  const Executor& executor = ExecutorOf(transfer);
  for (const Place place : places) {
    if (std::ranges::count(row.accepts, RowOf(place.kind).place) == 0) {
      return fmt::format("the {} engine cannot use {}; choose another executor",
                         row.name, ToString(place));
    }
    if (place.rank != transfer.rank && !executor.ReachesOtherRanks()) {
      return fmt::format(
          "{} executors reach only their own rank's memory; use a NIC",
          row.title);
    }
  }
  return executor.WhyNot(topology, transfer, options);
}

Refusal WhyNot(const Topology& topology, const Workload& workload) {
  const std::vector<Transfer>& transfers = workload.transfers;
  if (transfers.empty()) return "there are no transfers to run";
  const auto measured = std::ranges::find_if_not(transfers, IsBackground);
  if (measured == transfers.end()) {
    return "every transfer is a background load, so nothing would be measured; "
           "drop @background from one";
  }
  for (size_t i = 0; i < transfers.size(); ++i) {
    const Transfer& transfer = transfers[i];
    if (Refusal why = WhyNot(topology, transfer, workload.options)) return why;
    if (!IsBackground(transfer) && (transfer.pace == Pace::kOverlapped) !=
                                       (measured->pace == Pace::kOverlapped)) {
      return "either all concurrent transfers are overlapped, or none is";
    }
    if (transfer.pace == Pace::kOverlapped && IsLatency(transfer)) {
      return "only transfers that move data can be overlapped";
    }
    if (Refusal why =
            ExecutorOf(transfer).WhyNotTogether(topology, workload, i)) {
      return why;
    }
  }
  return std::nullopt;
}

int DefaultSubExecutors(const Topology& topology, Transfer transfer,
                        const RunOptions& options) {
  transfer.sub_executors = 1;
  if (!HasSubExecutors(transfer.engine) ||
      WhyNot(topology, transfer, options)) {
    return 1;
  }
  return ExecutorOf(transfer).DefaultSubExecutors(topology, transfer, options);
}

}  // namespace xbench
