// Circuits on real threads, with a fault put into one copy of many.

#include "executors/run/burn/burner.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "executors/memory/space.h"
#include "fixtures/burn_in/plan.h"
#include "tests/executors/engine_fixture.h"

namespace xbench {
namespace {

constexpr uint32_t kBit = 1U << 30;

// Runs the real executors, and calls `after` when a copy has finished.
class Spy : public UncheckedExecutor {
 public:
  using Hook = std::function<void(const BoundTransfer&)>;

  explicit Spy(Hook after) : after_(std::move(after)) {}

  Jobs Prepare(Machine& machine, const std::vector<BoundTransfer>& transfers,
               const RunOptions& options) const override {
    Jobs jobs =
        ExecutorOf(transfers[0].transfer).Prepare(machine, transfers, options);
    jobs[0] = std::make_unique<SpiedJob>(
        std::move(jobs[0]), [this, bound = transfers[0]] { after_(bound); });
    return jobs;
  }

 private:
  class SpiedJob : public Job {
   public:
    SpiedJob(std::unique_ptr<Job> job, std::function<void()> after)
        : job_(std::move(job)), after_(std::move(after)) {}

    void Arm(Batch batch, Clock::time_point deadline) override {
      job_->Arm(batch, deadline);
    }
    void Start() noexcept override { job_->Start(); }
    void Join(Clock::time_point deadline) override {
      job_->Join(deadline);
      after_();
    }
    JobTiming Timing() override { return job_->Timing(); }
    JobEvidence TakeEvidence() override { return {}; }

   private:
    std::unique_ptr<Job> job_;
    std::function<void()> after_;
  };

  Hook after_;
};

class BurnerTest : public EngineTest {
 protected:
  // `links` is part of the names of those to load.
  void Plan(const std::vector<std::string>& engines, const std::string& links) {
    Settings settings;
    settings.sizes = {OnHardware() ? uint64_t{8} << 20 : uint64_t{64} << 10};
    plan = PlanBurnIn(machine->topology(), settings, engines,
                      [&](const Case& each) {
                        return each.name.find(links) != std::string::npos;
                      });
  }

  // Burns until `enough`, or a failure.
  void Burn(Spy::Hook after, const std::function<bool(Burner&)>& enough) {
    const Spy spy(std::move(after));
    Burner burner(
        *machine, plan.circuits,
        {.memory_share = 0.005,
         .longest_layout_seconds = 0,
         .lookup = [&](DeviceKind) -> const Executor& { return spy; }});
    const auto take = [&] {
      BurnEvents more = burner.TakeEvents();
      passes += more.passes.size();
      wrong.insert(wrong.end(), more.wrong.begin(), more.wrong.end());
      for (const auto& each : more.failures) ADD_FAILURE() << each.message;
    };
    burner.Start();
    const Clock::time_point deadline = DeadlineAfter(200);
    while (!enough(burner) && !HasFailure() && Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      take();
    }
    EXPECT_TRUE(enough(burner));
    burner.Stop();
    while (!burner.Running().empty()) std::this_thread::yield();
    take();
  }

  // Flips kBit in that word of `buffer`, which may lie beyond its end.
  void Flip(const Buffer& buffer, uint64_t index) {
    const Buffer word =
        BufferAt(*buffer.block, buffer.offset + index * kWordBytes, 1);
    const MemorySpace& space = SpaceOf(buffer.place().kind);
    const uint32_t value =
        space.Compare(*machine, word, {}).value_or(Mismatch()).actual;
    space.Fill(*machine, word, {.key = value ^ kBit});
  }

  BurnInPlan plan;
  size_t passes = 0;
  std::vector<BurnEvents::Wrong> wrong;
};

class OneFlip : public BurnerTest,
                public testing::WithParamInterface<const char*> {};

TEST_P(OneFlip, IsCaughtAndPlaced) {
  const bool on_cpu =
      std::set<std::string>{"cpu", "memcpy"}.contains(GetParam());
  Plan({GetParam()}, on_cpu ? "src:cpu" : "src:gpu0");
  if (plan.circuits.empty()) GTEST_SKIP() << "this GPU lacks the engine";
  // Each count falls on another hop, and so on another link or buffer.
  for (const int victim : {20, 23}) {
    std::atomic<int> copies = 0;
    BoundTransfer hit;
    wrong.clear();
    Burn(
        [&](const BoundTransfer& bound) {
          if (++copies != victim) return;
          hit = bound;
          Flip(bound.destinations[0], bound.words() / 2);
        },
        [&](Burner&) { return copies > 2 * victim; });
    ASSERT_EQ(wrong.size(), 1);
    const auto& [circuit, hop, time, place, bytes, word] = wrong[0];
    const Transfer& blamed = plan.circuits[circuit].hops[hop].transfer;
    EXPECT_EQ(ToString(blamed), ToString(hit.transfer));
    EXPECT_EQ(place, hit.transfer.destinations[0]);
    EXPECT_EQ(bytes, hit.transfer.bytes);
    EXPECT_EQ(word.offset, hit.words() / 2 * kWordBytes);
    EXPECT_EQ(word.address, reinterpret_cast<uintptr_t>(
                                hit.destinations[0].words + hit.words() / 2));
    EXPECT_EQ(word.expected ^ word.actual, kBit);
    EXPECT_EQ(word.wrong_words, 1);
    EXPECT_EQ(word.cause, WrongWord::Cause::kTransfer);
    EXPECT_FALSE(word.repeats);
  }
}

INSTANTIATE_TEST_SUITE_P(Engines, OneFlip,
                         testing::Values("dma", "batch", "gfx", "bulk", "cpu",
                                         "memcpy"),
                         [](const auto& each) { return each.param; });

TEST_F(BurnerTest, AFlipThatTheNextHopUndoesIsCaught) {
  Plan({"dma"}, "src:gpu0");
  Burn(
      [&](const BoundTransfer& bound) {
        // Flip shares one stream and one result among all threads.
        static std::mutex mutex;
        const std::scoped_lock lock(mutex);
        Flip(bound.destinations[0], 0);
      },
      [&](Burner&) { return wrong.size() + passes >= 20; });
  EXPECT_EQ(passes, 0);
  for (const BurnEvents::Wrong& each : wrong) {
    EXPECT_EQ(each.hop, 0);
    EXPECT_TRUE(each.word.repeats);
  }
}

TEST_F(BurnerTest, AStoreBehindTheBufferIsAnOverrun) {
  Plan({"dma"}, "src:cpu");
  std::atomic<int> copies = 0;
  Burn(
      [&](const BoundTransfer& bound) {
        if (++copies == 9) Flip(bound.destinations[0], bound.words());
      },
      [&](Burner&) { return copies > 9; });
  ASSERT_EQ(wrong.size(), 1);
  EXPECT_EQ(wrong[0].word.cause, WrongWord::Cause::kOverrun);
  EXPECT_EQ(wrong[0].word.offset, wrong[0].bytes);
}

TEST_F(BurnerTest, EveryPassHasNewDataAndSizesAndOffsetsVary) {
  Plan({"cpu"}, "");
  plan.circuits.resize(1);
  std::mutex mutex;
  std::multiset<uint32_t> first_words;
  std::set<uint64_t> sizes, offsets;
  Burn(
      [&](const BoundTransfer& bound) {
        const std::scoped_lock lock(mutex);
        first_words.insert(bound.sources[0].words[0]);
        sizes.insert(bound.transfer.bytes % 8);
        offsets.insert(bound.sources[0].offset % 4096);
      },
      [&](Burner&) { return passes >= 40; });
  EXPECT_EQ(std::set(first_words.begin(), first_words.end()).size(), passes);
  EXPECT_EQ(first_words.size(), passes * plan.circuits[0].hops.size());
  EXPECT_THAT(sizes, testing::ElementsAre(0, 4));
  EXPECT_GT(offsets.size(), 10);
}

TEST_F(BurnerTest, AGpusShareOfMemoryIsCovered) {
  Plan({"dma"}, "src:gpu0/dst:gpu0");
  Burn([](const BoundTransfer&) {},
       [&](Burner& burner) {
         const auto [free, covered] = burner.Covered().at(Device(0));
         return static_cast<double>(covered) >
                0.98 * 0.005 * static_cast<double>(free);
       });
  EXPECT_THAT(wrong, testing::IsEmpty());
}

}  // namespace
}  // namespace xbench
