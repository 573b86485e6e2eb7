// The arithmetic from clocks to figures.

#include "executors/timing.h"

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

}  // namespace
}  // namespace xbench
