// xbench_shmem_pe: one PE, which answers xbench's requests. See protocol.h.

#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "executors/deadline.h"
#include "executors/shmem/module/pe.h"
#include "executors/wrong_data.h"

namespace xbench {
namespace {

constexpr uint64_t kPageBytes = 4096;
constexpr int64_t kGuardCount = 64;
// They differ, so that a copy that runs over the end of both buffers shows.
constexpr uint32_t kGuardOfSource = 0x4B1D5AFE;
constexpr uint32_t kGuardOfDestination = 0x7FC0FACE;

Content Repeated(uint32_t word) {
  return {.kind = Content::Kind::kConstant, .key = word};
}

std::string Hex(uint32_t word) {
  std::array<char, 11> text{};
  std::snprintf(text.data(), text.size(), "0x%08x", word);
  return text.data();
}

[[noreturn]] void FailAt(const std::string& what, int64_t word,
                         uint32_t expected, uint32_t actual) {
  throw WrongData(what + " at byte " +
                  std::to_string(word * int64_t{kWordBytes}) + ": expected " +
                  Hex(expected) + ", found " + Hex(actual) +
                  (actual == kPoison ? " (never written)" : ""));
}

int64_t Nanoseconds() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

class PeServer {
 public:
  PeAnswer Answer(const PeRequest& request) {
    using Outcome = PeAnswer::Outcome;
    PeAnswer answer;
    const auto fail = [&](Outcome outcome, std::string_view text) {
      answer.outcome = outcome;
      text.copy(answer.text.data(), answer.text.size() - 1);
    };
    try {
      Do(request, answer);
    } catch (const WrongData& error) {
      fail(Outcome::kWrongData, error.what());
    } catch (const WaitedInVain& error) {
      fail(Outcome::kWaitedInVain, error.what());
    } catch (const std::exception& error) {
      fail(Outcome::kFailed, error.what());
    }
    return answer;
  }

 private:
  void Do(const PeRequest& request, PeAnswer& answer) {
    using Step = PeRequest::Step;
    switch (request.step) {
      case Step::kDescribe:
        answer.version = pe_->Version();
        answer.forces_grh = pe_->ForcesGrh();
        return;
      case Step::kNewId:
        answer.id = pe_->NewId();
        return;
      case Step::kStart:
        return pe_->Start(request.ordinal, request.pe, request.id);
      case Step::kPrepare:
        Prepare(request.task);
        answer.transport = pe_->Transport();
        return;
      case Step::kPoisonBuffer:
        if (Receives()) pe_->Fill(words_, task_.words, Repeated(kPoison));
        return;
      case Step::kCheck:
        return Check();
      case Step::kRun:
        answer.start = Nanoseconds();
        Run(request);
        answer.finish = Nanoseconds();
        return;
      case Step::kBeginEcho:
        return BeginRoundTrips(request);
      case Step::kEndEcho:
        return EndRoundTrips();
    }
  }

  bool IsRoundTrip() const { return task_.kind == PeTask::Kind::kRoundTrip; }
  bool Receives() const { return !task_.is_source || IsRoundTrip(); }
  std::array<int64_t, 2> Guards() const {
    return {-kGuardCount, static_cast<int64_t>(task_.words)};
  }

  // The heap holds a page for the signal and the front guard, the buffer and
  // its other guard, and for a round trip the same again, to send from.
  void Prepare(const PeTask& task) {
    task_ = task;
    const uint64_t used =
        task.byte_offset + (task.words + kGuardCount) * kWordBytes;
    const uint64_t area = (used / kPageBytes + 2) * kPageBytes;
    std::byte* heap = pe_->Allocate(area * (IsRoundTrip() ? 2 : 1));
    words_ = reinterpret_cast<uint32_t*>(heap + kPageBytes + task.byte_offset);
    if (IsRoundTrip()) {
      round_trips_ = {.signal = reinterpret_cast<uint64_t*>(heap),
                      .inbox = words_,
                      .outbox = words_ + area / kWordBytes,
                      .words = task.words,
                      .echoes = !task.is_source};
      pe_->Fill(reinterpret_cast<uint32_t*>(heap), 2, Repeated(0));
    }
    pe_->Fill(words_, task.words,
              Receives() ? Repeated(kPoison) : task.content);
    for (const int64_t guard : Guards()) {
      pe_->Fill(words_ + guard, kGuardCount,
                Repeated(Receives() ? kGuardOfDestination : kGuardOfSource));
    }
    // Neither may send before the other has filled its buffer.
    pe_->Barrier();
    if (task.validate_source && !Receives()) CheckBuffer("the source");
  }

  void CheckBuffer(const std::string& role) {
    if (const auto wrong = pe_->Compare(words_, task_.words, task_.content)) {
      FailAt(role, static_cast<int64_t>(wrong->index),
             WordAt(task_.content, wrong->index), wrong->actual);
    }
  }

  void Check() {
    if (!Receives()) return;
    if (!IsRoundTrip()) CheckBuffer("the destination");
    for (const int64_t guard : Guards()) {
      if (const auto wrong = pe_->Compare(words_ + guard, kGuardCount,
                                          Repeated(kGuardOfDestination))) {
        FailAt("the destination was overrun",
               guard + static_cast<int64_t>(wrong->index), kGuardOfDestination,
               wrong->actual);
      }
    }
  }

  void Run(const PeRequest& request) {
    if (!IsRoundTrip()) return pe_->Move(task_, words_, request.repeats);
    BeginRoundTrips(request);
    EndRoundTrips();
  }

  void BeginRoundTrips(const PeRequest& request) {
    round_trips_.first_lap += round_trips_.laps;
    round_trips_.laps = request.repeats;
    round_trips_.nanoseconds =
        request.seconds > 0 ? static_cast<uint64_t>(request.seconds * 1e9) : 0;
    pe_->BeginRoundTrips(round_trips_);
  }

  void EndRoundTrips() {
    const RoundTripReport report = pe_->EndRoundTrips();
    const bool echoes = round_trips_.echoes;
    if (report.wrong_lap != 0) {
      FailAt(std::string(echoes ? "the payload" : "the answer") + " of lap " +
                 std::to_string(report.wrong_lap),
             static_cast<int64_t>(report.mismatch.index),
             LapWord(report.wrong_lap, !echoes, report.mismatch.index),
             report.mismatch.actual);
    }
    if (report.missed_lap != 0) {
      throw WaitedInVain("waited in vain for the signal of lap " +
                         std::to_string(report.missed_lap) +
                         "; if the other end is merely slow, raise --deadline");
    }
  }

  const std::unique_ptr<Pe> pe_ = MakePe();
  PeTask task_;
  uint32_t* words_ = nullptr;
  RoundTripCall round_trips_;
};

}  // namespace
}  // namespace xbench

int main(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != xbench::kPeProtocol) {
    std::fputs("only the xbench_suite of the same build starts this program\n",
               stderr);
    return 2;
  }
  // xbench gets these signals too, and decides when to stop.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    std::signal(number, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // What the library prints before it crashes is the best clue.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  xbench::PeServer server;
  while (true) {
    xbench::PeRequest request;
    const ssize_t bytes =
        recv(xbench::kPeDescriptor, &request, sizeof request, 0);
    if (bytes < 0 && errno == EINTR) continue;
    // The library's clean-up would wait for the other PE.
    if (bytes != sizeof request) std::_Exit(0);
    const xbench::PeAnswer answer = server.Answer(request);
    send(xbench::kPeDescriptor, &answer, sizeof answer, MSG_NOSIGNAL);
  }
}
