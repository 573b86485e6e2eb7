// An RDMA ping-pong. The near end writes the source into the destination; the
// far end sees it arrive and writes it back, into an echo buffer. Each watches
// the last word of its buffer, which holds the source's own last word XOR the
// laps still to come. So every lap is told apart, and the last leaves the data
// as the validator expects it. An end whose NIC does not promise to write that
// word last first waits for a completion that announces the whole message.

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <list>

#include "executors/host/histogram.h"
#include "executors/rdma/jobs/polling_job.h"
#include "executors/wrong_data.h"

namespace xbench {
namespace {

constexpr uint32_t kLapsPerSignal = 16;

std::atomic_ref<uint32_t> LastWord(const Buffer& buffer) {
  return std::atomic_ref(buffer.words[buffer.count - 1]);
}

class RoundTripJob : public PollingJob {
 public:
  RoundTripJob(Endpoints ends, std::span<const std::vector<int>> cpus,
               bool validate)
      : ends_(std::move(ends)), validate_(validate) {
    for (size_t i = 0; i < ends_.size(); ++i) {
      Endpoint& end = *ends_[i];
      const bool near = end.plan().end == End::kNear;
      if (near) near_ = &end;
      last_word_ = (near ? end.record() : end.remote()).last_word;
      AddSide(workers_.emplace_back(cpus[i]), end,
              near ? &RoundTripJob::Ping : &RoundTripJob::Pong);
      // A provider does its work in these threads, so a busy host slows it.
      if (end.messages() != nullptr) WatchCpuTime();
    }
  }

  void Arm(Batch batch, Clock::time_point deadline) override {
    // No lap has this value: there are fewer than 2^31.
    for (const auto& end : ends_) LastWord(end->inbox()) = ~last_word_;
    repeats_ = batch.RepeatsOf(ends_[0]->plan().position);
    PollingJob::Arm({repeats_}, deadline);
  }

  // The near end's own span, without the wait for the last acknowledgements.
  JobTiming Timing() override {
    if (near_ == nullptr) return PollingJob::Timing();
    return {
        .start = start_,
        .finish = finish_,
        .legs = {{near_->plan().position, {SecondsBetween(start_, finish_)}}},
        .idle_seconds = PollingJob::Timing().idle_seconds,
        .repeats = {{near_->plan().position, repeats_}}};
  }

  JobEvidence TakeEvidence() override {
    if (laps_.empty()) return {};
    JobEvidence evidence;
    laps_.MoveInto(evidence.counters);
    if (near_->record().wants_notice || near_->remote().wants_notice) {
      evidence.counters["awaits_completion"] = 1;
    }
    if (validate_) CheckEcho();
    return evidence;
  }

 private:
  // One thread's view of its end.
  struct Side {
    Endpoint& endpoint;
    Clock::time_point deadline;
    uint32_t in_flight = 0;
    uint32_t unsignalled = 0;
    uint32_t arrivals = 0;  // Announced, and not yet awaited.
  };
  // Ends a side whose partner has failed; the partner's error is the cause.
  struct Abandoned : std::exception {};

  void AddSide(Worker& worker, Endpoint& endpoint,
               void (RoundTripJob::*play)(Side&, uint32_t)) {
    AddThread(
        {.worker = &worker,
         .run = [=, this, &endpoint](int64_t laps, Clock::time_point deadline) {
           Side side{endpoint, deadline};
           try {
             (this->*play)(side, static_cast<uint32_t>(laps));
             WaitUntil(side, 1, [&] { return side.in_flight == 0; });
           } catch (const Abandoned&) {
             return;
           } catch (...) {
             failed_ = true;
             throw;
           }
         }});
  }

  void Ping(Side& side, uint32_t laps) {
    const std::atomic_ref<uint32_t> word = LastWord(near_->plan().buffer);
    Clock::time_point before = start_ = Clock::now();
    for (uint32_t left = laps; left-- > 0;) {
      word.store(last_word_ ^ left, std::memory_order_release);
      Send(side, left);
      Await(side, left);
      const Clock::time_point now = Clock::now();
      laps_.Add(std::chrono::nanoseconds(now - before).count());
      before = now;
    }
    finish_ = before;
  }

  void Pong(Side& side, uint32_t laps) {
    for (uint32_t left = laps; left-- > 0;) {
      Await(side, left);
      Send(side, left);
    }
  }

  void Send(Side& side, uint32_t left) {
    const auto depth = static_cast<uint32_t>(side.endpoint.depth());
    WaitUntil(side, 1, [&] { return side.in_flight < depth; });
    ++side.in_flight;
    const uint32_t covered = ++side.unsignalled;
    const bool signalled =
        left == 0 || covered == std::min(kLapsPerSignal, depth);
    const Piece piece =
        side.endpoint.PieceAt(0, side.endpoint.plan().transfer.bytes);
    side.endpoint.Post(0, {&piece, 1}, signalled, covered);
    if (signalled) side.unsignalled = 0;
    Reap(side);  // While the message is under way, so that it costs nothing.
  }

  void Await(Side& side, uint32_t left) {
    if (side.endpoint.record().wants_notice) {
      WaitUntil(side, 1, [&] { return side.arrivals > 0; });
      --side.arrivals;
    }
    const std::atomic_ref<uint32_t> word = LastWord(side.endpoint.inbox());
    constexpr unsigned kTurnsPerPoll = 1 << 14;  // Some microseconds.
    WaitUntil(side, kTurnsPerPoll, [&] {
      return word.load(std::memory_order_acquire) == (last_word_ ^ left);
    });
  }

  static void Reap(Side& side) {
    for (const Completion& done : side.endpoint.Poll()) {
      if (done.arrival) {
        ++side.arrivals;
      } else {
        side.in_flight -= done.tag;
      }
    }
  }

  template <typename Done>
  void WaitUntil(Side& side, unsigned turns_per_poll, Done done) {
    for (unsigned polls = 1;; ++polls) {
      for (unsigned turn = 0; turn < turns_per_poll; ++turn) {
        if (done()) return;
      }
      const bool late =
          polls % kTurnsPerLook == 0 && Clock::now() > side.deadline;
      Reap(side);
      if (failed_) throw Abandoned();
      if (late && !done()) side.endpoint.FailAtDeadline();
    }
  }

  // The validator knows only the way out.
  void CheckEcho() {
    const Buffer& source = near_->plan().buffer;
    const std::span<const uint32_t> words(source.words, source.count);
    const std::span echo(near_->inbox().words, source.count);
    const auto [sent, echoed] = std::ranges::mismatch(words, echo);
    if (sent != words.end()) {
      throw WrongData(
          fmt::format("wrong data in {}: the reply at byte {}: expected "
                      "{:#010x}, found "
                      "{:#010x}",
                      ToString(near_->plan().transfer),
                      (sent - words.begin()) * kWordBytes, *sent, *echoed),
          near_->plan().position);
    }
    std::ranges::transform(words, echo.begin(), std::bit_not());
  }

  Endpoints ends_;
  Endpoint* near_ = nullptr;  // Null if it is in another process.
  bool validate_;
  int64_t repeats_ = 0;
  uint32_t last_word_ = 0;
  std::atomic<bool> failed_ = false;
  // Written by the near thread, so kept off the far thread's cache lines.
  alignas(128) Histogram laps_;
  Clock::time_point start_;
  Clock::time_point finish_;
  std::list<Worker> workers_;  // Last, so that they stop first.
};

}  // namespace

std::unique_ptr<Job> MakeRoundTripJob(Endpoints ends,
                                      std::span<const std::vector<int>> cpus,
                                      bool validate) {
  return std::make_unique<RoundTripJob>(std::move(ends), cpus, validate);
}

}  // namespace xbench
