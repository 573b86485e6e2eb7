// Validation can fail: each executor is made to do the wrong thing, for real.

#include <gmock/gmock.h>

#include <functional>

#include "executors/gpu/context.h"
#include "executors/job.h"
#include "executors/wrong_data.h"
#include "tests/executors/engine_fixture.h"

namespace xbench {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr uint64_t kBytes = 100'000;

// Passes a job on, but for what a test changes.
class TamperedJob : public Job {
 public:
  TamperedJob(std::unique_ptr<Job> job, const bool& skip,
              std::function<void()> after)
      : job_(std::move(job)), skip_(skip), after_(std::move(after)) {}

  void Prime(Clock::time_point deadline) override { job_->Prime(deadline); }
  void Arm(Batch batch, Clock::time_point deadline) override {
    if (!skip_) job_->Arm(batch, deadline);
  }
  void Start() noexcept override {
    if (!skip_) job_->Start();
  }
  void Join(Clock::time_point deadline) override {
    if (!skip_) job_->Join(deadline);
  }
  // A skipped sample reports the time of the last real one.
  JobTiming Timing() override {
    after_();
    return job_->Timing();
  }
  JobEvidence TakeEvidence() override { return job_->TakeEvidence(); }
  bool Background() const override { return job_->Background(); }

 private:
  std::unique_ptr<Job> job_;
  const bool& skip_;
  std::function<void()> after_;
};

class Validating : public EngineTest,
                   public UncheckedExecutor,
                   public testing::WithParamInterface<Engine> {
 public:
  std::vector<std::unique_ptr<Job>> Prepare(
      Machine& on, const std::vector<BoundTransfer>& transfers,
      const RunOptions& options) const override {
    std::vector<BoundTransfer> changed = transfers;
    before(changed);
    auto jobs = ExecutorFor(KindOf(GetParam())).Prepare(on, changed, options);
    for (auto& job : jobs) {
      job = std::make_unique<TamperedJob>(std::move(job), skip,
                                          [=, this] { after(transfers[0]); });
    }
    return jobs;
  }

 protected:
  void SetUp() override {
    EngineTest::SetUp();
    if (!machine) return;
    runner = std::make_unique<Runner>(
        *machine, [this](DeviceKind) -> const Executor& { return *this; });
    const bool cpu = KindOf(GetParam()) == DeviceKind::kCpu;
    const Place place = cpu ? Host(node) : Device(0);
    copy = {{place}, GetParam(), place.index, {place}, kBytes, 2};
    if (const Refusal why = xbench::WhyNot(machine->topology(), copy, {})) {
      GTEST_SKIP() << *why;
    }
  }

  void Flip(const Buffer& buffer, int word, uint32_t bits) const {
    if (buffer.place().OnHost()) {
      buffer.words[word] ^= bits;
      return;
    }
    uint32_t value = 0;
    machine->gpu(0).Copy(&value, buffer.words + word, sizeof value);
    value ^= bits;
    machine->gpu(0).Copy(buffer.words + word, &value, sizeof value);
  }

  bool Reads() const {
    return GetParam() == Engine::kCpu || GetParam() == Engine::kGfx;
  }

  Transfer copy;
  bool skip = false;
  std::function<void(std::vector<BoundTransfer>&)> before = [](auto&) {};
  std::function<void(const BoundTransfer&)> after = [](const auto&) {};
};

TEST_P(Validating, CatchesAFlippedByte) {
  after = [&](const BoundTransfer& bound) {
    Flip(bound.destinations[0], 1234, 0xFF00);
  };
  EXPECT_THAT(Failure({copy}),
              AllOf(HasSubstr(ToString(copy)), HasSubstr("at byte 4936"),
                    HasSubstr("expected 0x"), HasSubstr("found 0x")));
}

TEST_P(Validating, AfterEachSampleCatchesWhatALaterOneWouldRepair) {
  RunOptions options = QuickOptions();
  options.validation = Validation::kEach;
  runner->Prepare({{copy}, options});
  runner->Begin();
  runner->Measure();
  skip = true;
  EXPECT_THROW(runner->Measure(), Error);
}

TEST_P(Validating, CatchesADroppedTail) {
  before = [](auto& bound) { bound[0].transfer.bytes -= 4; };
  EXPECT_THAT(Failure({copy}),
              AllOf(HasSubstr("at byte 99996"), HasSubstr("never written")));
  if (!Reads()) return;
  copy.destinations.clear();
  EXPECT_THAT(Failure({copy}), HasSubstr("checksum is wrong"));
}

TEST_P(Validating, CatchesAnOverrun) {
  before = [](auto& bound) { bound[0].transfer.bytes += 4; };
  EXPECT_THAT(Failure({copy}), HasSubstr("overrun at byte 100000"));
}

TEST_P(Validating, CatchesASkippedLaunchAfterGoodOnes) {
  for (const bool reads : {false, Reads()}) {
    if (reads) copy.destinations.clear();
    skip = false;
    ASSERT_EQ(Failure({copy}), "");
    skip = true;
    EXPECT_THAT(Failure({copy}),
                HasSubstr(reads ? "checksum is wrong" : "never written"));
  }
}

TEST_P(Validating, CatchesTwoSwappedBuffers) {
  before = [](auto& bound) { std::swap(bound[0].sources, bound[1].sources); };
  EXPECT_THAT(Failure({copy, copy}), HasSubstr("at byte 0"));
}

TEST_P(Validating, CatchesALoadThatDropsItsTailAndSaysWhichTransferItWas) {
  before = [](auto& bound) { bound[1].transfer.bytes -= 4; };
  Transfer load = copy;
  load.pace = Pace::kBackground;
  try {
    RunOnce(*runner, {{copy, load}, QuickOptions()});
    ADD_FAILURE() << "the load passed";
  } catch (const WrongData& error) {
    EXPECT_THAT(error.what(), HasSubstr("at byte 99996"));
    EXPECT_EQ(error.position(), 1);
  }
}

// For the engines that can read without writing.
using ValidatingReads = Validating;

TEST_P(ValidatingReads, CatchesAWrongHighBitThatIsReadOften) {
  before = [&](auto& bound) { Flip(bound[0].sources[0], 7, 0x80000000); };
  copy.destinations.clear();
  RunOptions options = QuickOptions();
  options.sub_iterations = 64;
  EXPECT_THAT(Failure({copy}, options), HasSubstr("checksum is wrong"));
}

TEST_P(ValidatingReads, CatchesAWrongHighBitThatALoadReadsOften) {
  before = [&](auto& bound) { Flip(bound[1].sources[0], 7, 0x80000000); };
  copy.destinations.clear();
  Transfer load = copy;
  load.pace = Pace::kBackground;
  EXPECT_THAT(Failure({copy, load}), HasSubstr("checksum is wrong"));
}

TEST_P(ValidatingReads, CatchesAChaseOfAnotherChain) {
  before = [](auto& bound) { std::swap(bound[0].sources, bound[1].sources); };
  copy.engine =
      GetParam() == Engine::kCpu ? Engine::kCpuChase : Engine::kGfxChase;
  copy.destinations.clear();
  Transfer shorter = copy;
  shorter.bytes /= 4;
  RunOptions options = QuickOptions();
  options.sub_iterations = 100;
  EXPECT_THAT(Failure({copy, shorter}, options),
              HasSubstr("chase went astray"));
}

TEST_P(Validating, IsMarkedWhenOff) {
  before = [](auto& bound) { bound[0].transfer.bytes -= 4; };
  RunOptions options = QuickOptions();
  options.validation = Validation::kOff;
  EXPECT_EQ(Failure({copy}, options), "");
  EXPECT_TRUE(runner->marks().contains(Mark::kNotValidated));
}

INSTANTIATE_TEST_SUITE_P(Engines, ValidatingReads,
                         testing::Values(Engine::kCpu, Engine::kGfx));
INSTANTIATE_TEST_SUITE_P(Engines, Validating,
                         testing::Values(Engine::kCpu, Engine::kCpuMemcpy,
                                         Engine::kGfx, Engine::kGfxBulk,
                                         Engine::kDma, Engine::kDmaBatch));

}  // namespace
}  // namespace xbench
