// The NCCL module, on GPUs whose memory the host may touch. Its members may be
// threads or processes.
//
// As in NCCL: joining waits for all members; a call only queues its work, which
// waits for the others for ever; an abort ends that wait; and each member adds
// in an order of its own. LIBRARY_FAULT names a fault and a member. The faults
// in the work begin at the first all-gather, so that all-reduce passes.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <deque>

#include "executors/collectives/library.h"
#include "tests/libraries/meeting.h"

namespace xbench {
namespace {

struct Head {
  std::atomic<int> joined;
  // By member: odd once its input is in its slot, even once it has read all.
  std::array<std::atomic<int64_t>, Meeting::kSlots> steps;
};

class DoubleMember : public CollectiveMember {
 public:
  DoubleMember(const std::string& id, int index, int size)
      : meeting_(id), index_(index), size_(size) {
    if (HasFault("start_fails", index)) {
      throw Error("ncclCommInitRank: unhandled system error");
    }
    if (!HasFault("start_hangs", index)) ++head().joined;
    NapUntil([&] { return head().joined == size; });
    LogLine("joined " + std::to_string(index) + " of " + std::to_string(size));
  }

  void Enqueue(const CollectiveCall& call) override {
    faulty_ = call.collective == Collective::kAllGather;
    if (Has("dies")) std::raise(SIGKILL);
    if (Has("stops")) std::raise(SIGSTOP);
    if (Has("fails")) throw Error("ncclAllGather: internal error");
    if (Has("blocks")) NapUntil([&] { return aborted_.load(); });
    queue_.push_back(call);
  }

  bool Idle() override {
    if (queue_.empty()) return true;
    std::atomic<int64_t>& own = head().steps[index_];
    const auto others = head().steps.begin();
    if (Has("hangs") || std::any_of(others, others + size_, [&](auto& step) {
          return step < own.load();
        })) {
      return false;
    }
    const CollectiveCall& call = queue_.front();
    if (own % 2 == 0) {
      const bool has_pieces = call.collective == Collective::kReduceScatter ||
                              call.collective == Collective::kAllToAll;
      std::copy_n(call.from, call.words * (has_pieces ? size_ : 1),
                  InputOf(index_));
    } else {
      Produce(call);
      Spoil(call);
      queue_.pop_front();
    }
    ++own;
    return queue_.empty();
  }

  void Abort() noexcept override {
    aborted_ = true;
    LogLine("aborted " + std::to_string(index_));
    if (Has("hangs")) NapUntil([] { return false; });
  }

 private:
  bool Has(const char* fault) const {
    return faulty_ && HasFault(fault, index_);
  }
  Head& head() const { return meeting_.head<Head>(); }
  uint32_t* InputOf(int member) const {
    return reinterpret_cast<uint32_t*>(meeting_.SlotOf(member));
  }

  void Sum(uint64_t first, const CollectiveCall& call) const {
    for (uint64_t i = 0; i < call.words; ++i) {
      float sum = 0;
      for (int step = 0; step < size_; ++step) {
        sum +=
            std::bit_cast<float>(InputOf((index_ + step) % size_)[first + i]);
      }
      call.to[i] = std::bit_cast<uint32_t>(sum);
    }
  }

  void Produce(const CollectiveCall& call) const {
    const uint64_t words = call.words;
    switch (call.collective) {
      case Collective::kAllReduce:
        return Sum(0, call);
      case Collective::kReduceScatter:
        return Sum(index_ * words, call);
      case Collective::kBroadcast:
        std::copy_n(InputOf(0), words, call.to);
        return;
      case Collective::kSendReceive:
        std::copy_n(InputOf((index_ + size_ - 1) % size_), words, call.to);
        return;
      case Collective::kAllGather:
      case Collective::kAllToAll:
        break;
    }
    const uint64_t first =
        call.collective == Collective::kAllToAll ? index_ * words : 0;
    for (int member = 0; member < size_; ++member) {
      std::copy_n(InputOf(member) + first, words, call.to + member * words);
    }
  }

  void Spoil(const CollectiveCall& call) const {
    if (Has("flips")) call.to[5] ^= 1;
    if (Has("swaps"))
      std::swap_ranges(call.to, call.to + call.words, call.to + call.words);
    if (Has("overruns")) call.to[call.words * size_] = 0;
  }

  Meeting meeting_;
  const int index_;
  const int size_;
  std::deque<CollectiveCall> queue_;
  std::atomic<bool> faulty_ = false;
  std::atomic<bool> aborted_ = false;
};

class DoubleLibrary : public CollectiveLibrary {
 public:
  int Version() override { return 22'809; }
  std::string NewId() override { return Meeting::NewId(); }
  std::unique_ptr<CollectiveMember> Join(int /*ordinal*/, const std::string& id,
                                         int index, int size) override {
    return std::make_unique<DoubleMember>(id, index, size);
  }
};

}  // namespace
}  // namespace xbench

extern "C" xbench::CollectiveLibrary* XbenchOpenCollectiveLibrary1() {
  return new xbench::DoubleLibrary();
}
