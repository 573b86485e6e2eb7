// A PE whose heap is host memory, behind the real pe_main.cc.
//
// As in NVSHMEM 3.4: its variables choose the transport; starting and
// allocating wait for the other PE; and under IBGDA and IBDevX a traffic class
// makes the start fail, and the clean-up crash. LIBRARY_FAULT names a fault and
// a PE.

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <map>

#include "executors/deadline.h"
#include "executors/shmem/module/pe.h"
#include "tests/libraries/meeting.h"

namespace xbench {
namespace {

std::string Variable(const char* name, const char* usual) {
  const char* value = std::getenv(name);
  return value == nullptr ? usual : value;
}

class DoublePe : public Pe {
 public:
  int Version() override { return 30'405; }
  bool ForcesGrh() override { return false; }

  PairId NewId() override {
    PairId id{};
    Meeting::NewId().copy(id.data(), id.size() - 1);
    return id;
  }

  void Start(int /*ordinal*/, int pe, const PairId& id) override {
    pe_ = pe;
    const std::string traffic_class = Variable("NVSHMEM_IB_TRAFFIC_CLASS", "0");
    LogLine("started with class " + traffic_class + " and level " +
            Variable("NVSHMEM_IB_SL", "0"));
    const bool devx = Transport() == ShmemTransport::kIbgda ||
                      Transport() == ShmemTransport::kIbDevx;
    if (HasFault("start_crashes", pe) || (devx && traffic_class != "0")) {
      std::fputs("/build/src/ibgda.cpp:1393: INIT2RTR_QP failed\n", stderr);
      std::signal(SIGSEGV, SIG_DFL);  // A sanitizer would catch it.
      std::raise(SIGSEGV);
    }
    if (HasFault("start_exits", pe)) std::_Exit(255);
    meeting_ = std::make_unique<Meeting>(id.data());
    Barrier();
  }

  std::byte* Allocate(uint64_t bytes) override {
    if (bytes > Meeting::kSlotBytes) throw Error("its heap has no room");
    Barrier();
    return meeting_->SlotOf(pe_);
  }

  void Barrier() override {
    auto& arrivals = meeting_->head<std::atomic<int>>();
    ++arrivals;
    barriers_ += 2;
    NapUntil([&] { return arrivals >= barriers_; });
  }

  ShmemTransport Transport() override {
    using enum ShmemTransport;
    if (HasFault("says_nothing", 0)) return kAuto;
    if (Variable("NVSHMEM_DISABLE_P2P", "0") == "0" ||
        HasFault("falls_back", 0))
      return kPeer;
    if (Variable("NVSHMEM_IB_ENABLE_IBGDA", "0") == "1") return kIbgda;
    const std::map<std::string, ShmemTransport> remote = {
        {"ibrc", kIbrc},
        {"ibdevx", kIbDevx},
        {"ucx", kUcx},
        {"libfabric", kLibfabric}};
    return remote.at(Variable("NVSHMEM_REMOTE_TRANSPORT", "ibrc"));
  }

  void Fill(uint32_t* words, uint64_t count, const Content& content) override {
    for (uint64_t i = 0; i < count; ++i) words[i] = WordAt(content, i);
  }

  std::optional<Mismatch> Compare(const uint32_t* words, uint64_t count,
                                  const Content& content) override {
    for (uint64_t i = 0; i < count; ++i) {
      if (words[i] != WordAt(content, i)) return Mismatch{i, words[i]};
    }
    return std::nullopt;
  }

  void Move(const PeTask& task, uint32_t* words, int64_t repeats) override {
    const bool gets = task.kind == PeTask::Kind::kGet;
    if (gets && HasFault("dies", pe_)) std::raise(SIGKILL);
    if (gets && HasFault("stops", pe_)) std::raise(SIGSTOP);
    const uint32_t* from = gets ? AtPeer(words) : words;
    uint32_t* to = gets ? words : AtPeer(words);
    const uint64_t count = task.words + (HasFault("overruns", pe_) ? 1 : 0) -
                           (HasFault("drops", pe_) ? 1 : 0);
    for (int64_t i = 0; i < repeats; ++i) std::copy_n(from, count, to);
  }

  void BeginRoundTrips(const RoundTripCall& call) override { call_ = call; }

  RoundTripReport EndRoundTrips() override {
    const Clock::time_point deadline =
        Clock::now() + std::chrono::nanoseconds(call_.nanoseconds);
    RoundTripReport report;
    const std::atomic_ref signal(*call_.signal);
    for (uint64_t lap = call_.first_lap; lap < call_.first_lap + call_.laps;
         ++lap) {
      if (!call_.echoes) Send(lap);
      NapUntil([&] { return signal >= lap || Clock::now() > deadline; });
      if (signal < lap) return {.missed_lap = lap};
      for (uint64_t i = 0; i < call_.words && report.wrong_lap == 0; ++i) {
        if (call_.inbox[i] == LapWord(lap, !call_.echoes, i)) continue;
        report = {.wrong_lap = lap, .mismatch = {i, call_.inbox[i]}};
      }
      if (call_.echoes) Send(lap);
    }
    return report;
  }

 private:
  template <typename T>
  T* AtPeer(T* own) const {
    const ptrdiff_t apart = meeting_->SlotOf(1 - pe_) - meeting_->SlotOf(pe_);
    return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(own) + apart);
  }

  void Send(uint64_t lap) {
    if (lap == 3 && HasFault("loses_signal", pe_)) return;
    // The signal then overtakes its payload.
    const bool stale = lap == 3 && HasFault("stale_lap", pe_);
    for (uint64_t i = 0; i < call_.words && !stale; ++i) {
      AtPeer(call_.inbox)[i] = LapWord(lap, call_.echoes, i);
    }
    std::atomic_ref(*AtPeer(call_.signal)).store(lap);
  }

  int pe_ = 0;
  int barriers_ = 0;
  std::unique_ptr<Meeting> meeting_;
  RoundTripCall call_;
};

}  // namespace

std::unique_ptr<Pe> MakePe() { return std::make_unique<DoublePe>(); }

}  // namespace xbench
