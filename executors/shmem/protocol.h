// What xbench and one of NVSHMEM's processing elements (PEs) say to each other.
//
// A PE is a process of its own, for one GPU. NVSHMEM allows a process only one
// PE, ends the process if its start fails, and has waits that nothing else can
// end. Each request gets one answer, over a socket that keeps messages apart.

#ifndef XBENCH_EXECUTORS_SHMEM_PROTOCOL_H_
#define XBENCH_EXECUTORS_SHMEM_PROTOCOL_H_

#include <array>
#include <cstdint>

#include "executors/content.h"
#include "executors/options.h"

namespace xbench {

inline constexpr int kPeDescriptor = 3;
// The PE's one argument. The number changes with this file.
inline constexpr const char* kPeProtocol = "protocol1";

// A block puts or gets this much in one call.
inline constexpr uint64_t kShmemPieceBytes = 32 << 10;

// What the two PEs of a pair find each other by.
using PairId = std::array<char, 128>;

// One PE's part in a transfer. Both have a buffer at the same address in
// NVSHMEM's heap: one's is the source, and the other's the destination.
struct PeTask {
  enum class Kind { kPut, kGet, kMessages, kRoundTrip };

  Kind kind = Kind::kPut;
  bool is_source = false;
  uint64_t words = 0;
  uint64_t byte_offset = 0;
  int blocks = 1;
  Content content;
  bool validate_source = false;
};

struct PeRequest {
  enum class Step {
    kDescribe,  // Needs no GPU.
    kNewId,
    kStart,    // Waits for the other PE.
    kPrepare,  // So does this.
    kPoisonBuffer,
    kCheck,
    kRun,
    // The other half of a round trip: the first returns once it is under way,
    // and the second when it has ended.
    kBeginEcho,
    kEndEcho,
  };

  Step step = Step::kDescribe;
  int ordinal = 0;  // Of its GPU.
  int pe = 0;       // 0 or 1.
  PairId id{};
  PeTask task;
  int64_t repeats = 0;
  double seconds = 0;  // After which a kernel gives up waiting.
};

struct PeAnswer {
  enum class Outcome { kDone, kFailed, kWrongData, kWaitedInVain };

  Outcome outcome = Outcome::kDone;
  std::array<char, 400> text{};  // Of a failure. It ends with a 0.
  int version = 0;               // As in VersionText.
  bool forces_grh = false;
  PairId id{};
  // After kPrepare; kAuto if the library does not tell.
  ShmemTransport transport = ShmemTransport::kAuto;
  // Of kRun, in nanoseconds of the monotonic clock, which all processes share.
  int64_t start = 0;
  int64_t finish = 0;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SHMEM_PROTOCOL_H_
