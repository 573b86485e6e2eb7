// The unit of work: an engine on some device sums its sources, as floats, into
// each of its destinations. No source is a fill; no destination is a read.

#ifndef XBENCH_EXECUTORS_TRANSFER_H_
#define XBENCH_EXECUTORS_TRANSFER_H_

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "executors/engine.h"
#include "executors/place.h"

namespace xbench {

inline constexpr int kMaxBuffers = 8;  // Sources, and also destinations.
inline constexpr uint64_t kWordBytes = 4;
inline constexpr uint64_t kLeastPieceBytes = 256;
inline constexpr uint64_t kMostPieceBytes = 16 << 20;

// How a transfer's repeats follow each other.
enum class Pace {
  kQueued,  // Back to back.
  // Back to back, and counted only while all other transfers are busy too.
  kOverlapped,
  kRoundTrip,  // The host waits for each before it starts the next.
  // Back to back, as a load on the other transfers: it starts before them and
  // outlasts them, and is no part of their figure.
  kBackground,
};

struct Transfer {
  std::vector<Place> sources;
  Engine engine = Engine::kCpu;
  int device = 0;  // The NUMA node, GPU or NIC that does the work.
  std::vector<Place> destinations;
  uint64_t bytes = 0;  // Of each buffer.
  // Threads, blocks, warps, pieces or queue pairs. See DefaultSubExecutors.
  int sub_executors = 1;
  // See EngineRow::sub_index. For an XCC or a copy engine, -1 leaves the choice
  // to the runtime.
  int sub_index = -1;
  Pace pace = Pace::kQueued;
  int laps = 1;        // A ping-pong's round trips in one repeat.
  int rank = kNoRank;  // Of `device`.
  // For an engine that scatters. What is left of `bytes` is a last, shorter
  // piece.
  uint64_t piece_bytes = 0;

  auto operator<=>(const Transfer&) const = default;
};

// The result is a time, with no rate.
bool IsLatency(const Transfer& transfer);
bool IsBackground(const Transfer& transfer);

// Whether RunOptions::sub_iterations sets exactly how often it repeats. Not so
// for a chase or a ping-pong, whose few accesses would show the timer's own
// cost, nor for a load, which must last as long as what it loads.
bool TakesSubIterations(const Transfer& transfer);

// The bytes that a rate is computed from: each transfer's size once, however
// many buffers it has, and nothing for a latency.
uint64_t PayloadBytes(const Transfer& transfer);
// The sum of those, without the background loads. The members of a collective
// count as one.
uint64_t PayloadBytes(const std::vector<Transfer>& transfers);

// The sources, then the destinations.
std::vector<Place> PlacesOf(const Transfer& transfer);

// The ranks of the executor and the places, ascending and each once.
std::vector<int> RanksOf(const Transfer& transfer);
std::vector<int> RanksOf(const std::vector<Transfer>& transfers);
// With the executor and every place on `rank`.
Transfer OnRank(Transfer transfer, int rank);
// The rank of an RDMA transfer's other NIC, Transfer::sub_index.
int FarRank(const Transfer& transfer);

// "gpu1", for the device that does the work.
std::string DeviceName(const Transfer& transfer);
// "nic1", for an RDMA transfer's other NIC.
std::string FarNicName(const Transfer& transfer);
// "cpu0 -> gpu1 by gpu1".
std::string ToString(const Transfer& transfer);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_TRANSFER_H_
