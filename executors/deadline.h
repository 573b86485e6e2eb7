// The host's clock, and the limit on a wait.

#ifndef XBENCH_EXECUTORS_DEADLINE_H_
#define XBENCH_EXECUTORS_DEADLINE_H_

#include <chrono>
#include <string>
#include <thread>

#include "topology/error.h"

namespace xbench {

using Clock = std::chrono::steady_clock;

inline double SecondsBetween(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>(end - start).count();
}

inline Clock::time_point DeadlineAfter(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(
                            std::chrono::duration<double>(seconds));
}

// A wait ran out. The work may still be running, so whatever it touches must
// stay allocated.
class Timeout : public Error {
 public:
  explicit Timeout(const std::string& who)
      : Error(who +
              " did not finish in time; if it is merely slow, raise "
              "--deadline"),
        who_(who) {}

  // What was waited for: a device's name, such as "gpu3", where that is known.
  const std::string& who() const { return who_; }

 private:
  std::string who_;
};

// Work was given up because its peers did not play their part. If another rank
// failed in another way, that is the likelier cause.
class WaitedInVain : public Error {
 public:
  using Error::Error;
};

// Spins until `done()`. Throws Timeout, naming `who`, at the deadline.
template <typename Done>
void SpinUntil(Done done, Clock::time_point deadline, const std::string& who) {
  while (!done()) {
    // This thread may have been stopped for the whole time, so look once more.
    if (Clock::now() > deadline && !done()) throw Timeout(who);
    std::this_thread::yield();
  }
}

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_DEADLINE_H_
