#include "executors/collectives/team.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace xbench {
namespace {

// Within the time that rank 0 allows a rank beyond the deadline.
constexpr double kAbortSeconds = 5;

// The members' threads take the time, so this wait need not end promptly.
template <typename Done>
void DozeUntil(Done done, Clock::time_point deadline) {
  while (!done() && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

// Destroying a worker would wait for its call.
void Abandon(std::unique_ptr<Worker> worker) {
  static auto& abandoned = *new std::vector<std::unique_ptr<Worker>>;
  abandoned.push_back(std::move(worker));
}

}  // namespace

struct Team::State {
  struct Slot {
    Member member;
    std::unique_ptr<CollectiveMember> handle;  // Set once, under `mutex`.
    std::atomic<int> calls_due = 0;
    std::atomic<bool> enqueuing = false;
    std::atomic<bool> aborting = false;
  };
  struct Failure {
    std::string text;
    bool waited = false;
  };

  // Runs one of the slot's due calls, and keeps the likeliest cause of a
  // failure.
  template <typename Call>
  void Attempt(Slot& slot, Call call) {
    try {
      call();
    } catch (const std::exception& error) {
      const bool waited = dynamic_cast<const WaitedInVain*>(&error) != nullptr;
      const std::scoped_lock lock(mutex);
      if (!aborted && (!failure || (failure->waited && !waited))) {
        failure = {fmt::format("{}: {}", slot.member.name, error.what()),
                   waited};
      }
      failed = true;
    }
    --slot.calls_due;
  }

  // The names of the members for which `test` holds.
  template <typename Test>
  std::string Names(Test test) const {
    std::vector<std::string> names;
    for (const Slot& slot : slots) {
      if (test(slot)) names.push_back(slot.member.name);
    }
    return fmt::format("{}", fmt::join(names, ", "));
  }

  static bool Busy(const Slot& slot) { return slot.calls_due > 0; }
  static bool Running(const Slot& slot) { return Busy(slot) || slot.aborting; }

  void WaitForCalls(Clock::time_point deadline) const {
    DozeUntil([&] { return failed || std::ranges::none_of(slots, Busy); },
              deadline);
  }

  // `what` failed, or if no member says why, `late` did not finish. One that is
  // `blocked` in a call is a likelier cause than other ranks that only waited.
  [[noreturn]] void Throw(const std::string& what, const std::string& late,
                          bool blocked = false) {
    const std::scoped_lock lock(mutex);
    if (!failure) {
      const std::string text = fmt::format(
          "{} did not finish in time on {}, so the communicator was aborted. A "
          "member has stalled or cannot be reached, which NCCL_DEBUG=INFO may "
          "explain; if it is merely slow, raise --deadline",
          what, late);
      if (blocked) throw Error(text);
      throw WaitedInVain(text);
    }
    const std::string text =
        fmt::format("{} failed on {}", what, failure->text);
    if (failure->waited) throw WaitedInVain(text);
    throw Error(text);
  }

  std::shared_ptr<CollectiveLibrary> library;
  int size = 0;
  std::deque<Slot> slots;
  std::mutex mutex;
  std::optional<Failure> failure;  // Under `mutex`.
  std::atomic<bool> failed = false;
  std::atomic<bool> aborted = false;
};

Team::Team(std::shared_ptr<CollectiveLibrary> library, std::string title,
           const std::vector<Member>& members, int size)
    : title_(std::move(title)), state_(std::make_shared<State>()) {
  state_->library = std::move(library);
  state_->size = size;
  for (const Member& member : members) {
    state_->slots.emplace_back().member = member;
    // Unbound, since the library's own threads inherit the binding.
    workers_.push_back(std::make_unique<Worker>(std::vector<int>()));
  }
}

Team::~Team() {
  Abort();
  for (size_t i = 0; i < workers_.size(); ++i) {
    if (State::Busy(state_->slots[i])) Abandon(std::move(workers_[i]));
  }
}

void Team::BeginStart(const std::string& id) {
  for (size_t i = 0; i < workers_.size(); ++i) {
    state_->slots[i].calls_due = 1;
    workers_[i]->Post([state = state_, i, id] {
      State::Slot& slot = state->slots[i];
      state->Attempt(slot, [&] {
        auto handle = state->library->Join(slot.member.ordinal, id,
                                           slot.member.index, state->size);
        std::unique_lock lock(state->mutex);
        if (!state->aborted) {
          slot.handle = std::move(handle);
          return;
        }
        // The start was given up while there was nothing to abort.
        lock.unlock();
        handle->Abort();
      });
    });
  }
}

void Team::FinishStart(Clock::time_point deadline) {
  state_->WaitForCalls(deadline);
  const std::string late = state_->Names(State::Busy);
  if (state_->failed || !late.empty()) {
    Abort();
    state_->Throw(fmt::format("the start of {}", title_), late);
  }
  for (const auto& each : workers_) each->Wait(DeadlineAfter(kAbortSeconds));
  started_ = true;
}

bool Team::Ready() const { return started_ && !state_->aborted; }

void Team::Expect(int calls) {
  for (State::Slot& slot : state_->slots) slot.calls_due = calls;
}

void Team::Run(size_t member, const CollectiveCall& call, int64_t repeats) {
  State& state = *state_;
  State::Slot& slot = state.slots[member];
  state.Attempt(slot, [&] {
    slot.enqueuing = true;
    for (int64_t i = 0; i < repeats && !state.aborted; ++i) {
      slot.handle->Enqueue(call);
    }
    slot.enqueuing = false;
    while (!state.aborted && !slot.handle->Idle()) std::this_thread::yield();
  });
}

void Team::Await(Clock::time_point deadline) {
  state_->WaitForCalls(deadline);
  std::string late = state_->Names(State::Busy);
  if (!state_->failed && late.empty()) return;
  const std::string blocked = state_->Names(
      [](const State::Slot& slot) { return slot.enqueuing.load(); });
  if (!blocked.empty()) {
    late = fmt::format("{}, where the library's call did not return", blocked);
  }
  if (const std::string stuck = Abort(); !stuck.empty()) {
    throw Timeout(fmt::format("{}, which did not stop when {} was aborted,",
                              stuck, title_));
  }
  state_->Throw(fmt::format("{}'s collective", title_), late, !blocked.empty());
}

std::string Team::Abort() {
  {
    const std::scoped_lock lock(state_->mutex);
    if (state_->aborted.exchange(true)) return "";
  }
  // Each on a thread of its own: an abort may wait for those of the others.
  for (State::Slot& slot : state_->slots) {
    if (!slot.handle) continue;
    slot.aborting = true;
    try {
      std::thread([state = state_, &slot] {
        slot.handle->Abort();
        slot.aborting = false;
      }).detach();
    } catch (const std::system_error&) {
      continue;  // It stays among those that do not stop.
    }
  }
  // A member that is still joining cannot be stopped, and touches no buffer.
  const auto running = [](const State::Slot& slot) {
    return slot.handle && State::Running(slot);
  };
  DozeUntil([&] { return std::ranges::none_of(state_->slots, running); },
            DeadlineAfter(kAbortSeconds));
  return state_->Names(running);
}

}  // namespace xbench
