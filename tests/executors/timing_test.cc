// The arithmetic from clocks to figures.

#include "executors/run/timing.h"

#include <gmock/gmock.h>

#include <cmath>

namespace xbench {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

Clock::time_point At(double seconds) {
  return Clock::time_point(
      std::chrono::nanoseconds(std::llround(seconds * 1e9)));
}

Transfer Sized(uint64_t bytes, Pace pace = Pace::kQueued) {
  return {
      .sources = {{}}, .destinations = {{}, {}}, .bytes = bytes, .pace = pace};
}

JobTiming OnDevice(double device_seconds, double host_seconds) {
  return {At(0), At(host_seconds), {{0, {device_seconds}}}, true};
}

TEST(Timing, ALateStarterIsChargedFromTheCommonStart) {
  const auto sample =
      CombineTimings({Sized(100), Sized(300)}, {.repeats = 10},
                     {{At(0), At(1), {{0, {1}}}}, {At(1), At(2), {{1, {1}}}}});
  EXPECT_DOUBLE_EQ(sample.seconds, 0.2);
  EXPECT_THAT(sample.transfer_seconds, ElementsAre(0.1, 0.2));
  EXPECT_EQ(sample.repeats, 10);
}

TEST(Timing, BytesCountOncePerTransferAndNeverForALatency) {
  EXPECT_EQ(PayloadBytes({Sized(100), Sized(300), Sized(8, Pace::kRoundTrip)}),
            400);
}

TEST(Timing, ASlowDirectionIsNotCreditedWithItsTimeAlone) {
  // While both run, legs take 1 and 2 seconds; alone, the second needs 0.5.
  const std::vector both(2, Sized(100, Pace::kOverlapped));
  const auto sample = CombineOverlapped(
      both, {1, 5},
      {{At(0), At(6.3), {{0, {1, 2, 3, 4, 5}}, {1, {2, 4, 5.3, 5.8, 6.3}}}}});
  EXPECT_THAT(sample->transfer_seconds, ElementsAre(1, 2));
  EXPECT_THAT(200 / sample->seconds, DoubleNear(150, 1e-9));
}

TEST(Timing, AHeadStartDoesNotCount) {
  const std::vector both(2, Sized(100, Pace::kOverlapped));
  const auto sample = CombineOverlapped(
      both, {1, 5},
      {{At(0), At(12), {{0, {1, 2, 4, 6, 8}}, {1, {4, 6, 8, 9, 10}}}}});
  EXPECT_THAT(sample->transfer_seconds, ElementsAre(2, 2));
  EXPECT_FALSE(CombineOverlapped(
      both, {1, 3}, {{At(0), At(6), {{0, {1, 2, 3}}, {1, {4, 5, 6}}}}}));
}

TEST(Timing, APingPongIsTimedPerLap) {
  const Transfer ping{.engine = Engine::kGfxPing, .laps = 1000};
  EXPECT_DOUBLE_EQ(CombineTimings({ping}, {2}, {OnDevice(4, 4)}).seconds,
                   0.002);
}

TEST(Timing, ClocksMustAgreeBothWays) {
  EXPECT_FALSE(ClockDisagreement({OnDevice(4e-3, 4.02e-3)}));
  EXPECT_TRUE(ClockDisagreement({OnDevice(3.5e-3, 4e-3)}));
  EXPECT_TRUE(ClockDisagreement({OnDevice(4.5e-3, 4e-3)}));
  EXPECT_TRUE(ClockDisagreement({OnDevice(0, 1e-6)}));
}

TEST(Timing, EachJobsClockIsCheckedHoweverLongTheOthersRun) {
  const JobTiming threads{At(0), At(10e-3), {{1, {10e-3}}}};
  EXPECT_FALSE(ClockDisagreement({OnDevice(4e-3, 4.02e-3), threads}));
  EXPECT_TRUE(ClockDisagreement({OnDevice(2e-3, 4e-3), threads}));
  EXPECT_TRUE(ClockDisagreement({OnDevice(2e-3, 4e-3), OnDevice(9e-3, 9e-3)}));
  EXPECT_TRUE(ClockDisagreement({OnDevice(2e-3, 2e-3), OnDevice(4e-3, 8e-3)}));
}

TEST(Timing, AHostThatLookedAwayAccusesNoClock) {
  JobTiming job = OnDevice(2e-3, 6e-3);
  job.unwatched_seconds = 4.5e-3;
  EXPECT_FALSE(ClockDisagreement({job}));
  job.unwatched_seconds = 3e-3;  // It saw the job still busy after 3 ms.
  EXPECT_TRUE(ClockDisagreement({job}));
  // A job that cannot be polled is joined only after the one before it.
  EXPECT_FALSE(
      ClockDisagreement({OnDevice(9e-3, 9e-3), OnDevice(2e-3, 9.01e-3)}));
}

TEST(Timing, ALatencyIsTimedOverItsOwnCountFromItsOwnStart) {
  const Transfer chase{.engine = Engine::kCpuChase};
  const Sample sample = CombineTimings({Sized(100), chase}, {.repeats = 2},
                                       {{At(0), At(8), {{0, {8}}}},
                                        {.start = At(1),
                                         .finish = At(6),
                                         .legs = {{1, {5}}},
                                         .repeats = {{1, 1000}}}});
  EXPECT_THAT(sample.transfer_seconds, ElementsAre(4, 0.005));
  EXPECT_EQ(sample.seconds, 4);
  EXPECT_EQ(sample.repeats, 2);
}

TEST(Timing, ALoadIsRatedWhileTheOthersRunAndIsNoPartOfTheFigure) {
  const std::vector transfers = {Sized(100), Sized(500, Pace::kBackground)};
  // Its legs take 1 second alone, and 2 beside the measured transfer.
  const std::vector<JobTiming> jobs = {
      {At(2), At(8), {{0, {6}}}},
      {At(0), At(10), {{1, {1, 2, 4, 6, 8, 9, 10}}}}};
  const Sample sample = CombineTimings(transfers, {}, jobs);
  EXPECT_THAT(sample.transfer_seconds, ElementsAre(6, 2));
  EXPECT_EQ(sample.seconds, 6);
  EXPECT_EQ(sample.host_seconds, 6);
  EXPECT_EQ(PayloadBytes(transfers), 100);
}

TEST(Timing, ALoadMustBeUnderWayFromStartToFinish) {
  Transfer load = Sized(500, Pace::kBackground);
  load.engine = Engine::kDma;
  const auto cover = [&](const std::vector<double>& legs, double margin = 0) {
    return CoverageOf({Sized(100), load},
                      {{At(0.02), At(0.08), {{0, {0.06}}}},
                       {At(0), At(legs.back()), {{1, legs}}}},
                      margin);
  };
  EXPECT_FALSE(cover({0.01, 0.09}).loads_began_late);
  EXPECT_EQ(cover({0.01, 0.09}).loads_short_seconds, 0);
  EXPECT_TRUE(cover({0.03, 0.09}).loads_began_late);
  EXPECT_NEAR(cover({0.01, 0.05}).loads_short_seconds, 0.03, 1e-9);
  EXPECT_GT(cover({0.01, 0.09}, /*margin=*/0.015).loads_short_seconds, 0);
  // Threads wait in no queue, so they need not have ended a leg.
  load.engine = Engine::kCpu;
  EXPECT_FALSE(cover({0.03, 0.09}).loads_began_late);
}

}  // namespace
}  // namespace xbench
