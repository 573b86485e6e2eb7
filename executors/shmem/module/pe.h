// One PE's GPU and library, thinly. pe_main.cc makes the decisions. Failures
// throw Error, unless the library ends the process first.

#ifndef XBENCH_EXECUTORS_SHMEM_MODULE_PE_H_
#define XBENCH_EXECUTORS_SHMEM_MODULE_PE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "executors/shmem/protocol.h"

namespace xbench {

// Pointers are into the heap, and mean the same place in both PEs.
struct RoundTripCall {
  uint64_t* signal = nullptr;  // The last lap that has arrived.
  uint32_t* inbox = nullptr;
  uint32_t* outbox = nullptr;
  uint64_t words = 0;
  bool echoes = false;  // It waits first, and then sends.
  uint64_t first_lap = 1;
  uint64_t laps = 0;
  uint64_t nanoseconds = 0;  // After which it gives up.
};

// A payload differs from lap to lap, and between the two directions.
constexpr uint32_t LapWord(uint64_t lap, bool echo, uint64_t index) {
  return RampWord(Scramble(2 * static_cast<uint32_t>(lap) + (echo ? 1 : 0)),
                  index);
}

// Each lap is 0 if there was none.
struct RoundTripReport {
  uint64_t missed_lap = 0;
  uint64_t wrong_lap = 0;  // The first. The laps go on, so the other PE ends.
  Mismatch mismatch;
};

class Pe {
 public:
  virtual ~Pe() = default;

  // These three come before Start.
  virtual int Version() = 0;
  virtual bool ForcesGrh() = 0;
  virtual PairId NewId() = 0;

  // These three wait for the other PE. Allocate frees what it gave before.
  virtual void Start(int ordinal, int pe, const PairId& id) = 0;
  virtual std::byte* Allocate(uint64_t bytes) = 0;
  virtual void Barrier() = 0;
  // After Allocate. kAuto if the library does not tell.
  virtual ShmemTransport Transport() = 0;

  virtual void Fill(uint32_t* words, uint64_t count,
                    const Content& content) = 0;
  virtual std::optional<Mismatch> Compare(const uint32_t* words, uint64_t count,
                                          const Content& content) = 0;

  // Returns when the data of all repeats has arrived.
  virtual void Move(const PeTask& task, uint32_t* words, int64_t repeats) = 0;

  virtual void BeginRoundTrips(const RoundTripCall& call) = 0;
  virtual RoundTripReport EndRoundTrips() = 0;
};

std::unique_ptr<Pe> MakePe();

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SHMEM_MODULE_PE_H_
