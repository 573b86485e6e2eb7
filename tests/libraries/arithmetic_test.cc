// The collectives' sizes, bandwidths and contents.

#include <gtest/gtest.h>

#include <bit>
#include <set>

#include "executors/collective.h"
#include "executors/collectives/seats.h"
#include "executors/host/comm_library.h"

namespace xbench {
namespace {

Transfer MemberOn(int gpu, Engine engine, int group = -1, int rank = kNoRank) {
  const Place own{MemoryKind::kDevice, gpu, rank};
  return {.sources = {own},
          .engine = engine,
          .device = gpu,
          .destinations = {own},
          .bytes = 4096,
          .sub_index = group,
          .rank = rank};
}

float FloatAt(const Content& content, uint64_t index) {
  return std::bit_cast<float>(WordAt(content, index));
}

TEST(CollectiveArithmetic, BusBandwidthIsAsInNcclTests) {
  using enum Collective;
  EXPECT_DOUBLE_EQ(BusFactor(kAllReduce, 8), 1.75);
  EXPECT_DOUBLE_EQ(BusFactor(kAllReduce, 2), 1);
  for (const Collective each : {kAllGather, kReduceScatter, kAllToAll})
    EXPECT_DOUBLE_EQ(BusFactor(each, 8), 0.875);
  for (const Collective each : {kBroadcast, kSendReceive})
    EXPECT_DOUBLE_EQ(BusFactor(each, 8), 1);
}

TEST(CollectiveArithmetic, PiecesAreRoundedDownToSixteenBytes) {
  EXPECT_EQ(UsableBytes(Collective::kAllGather, 1024, 3), 1008U);
  EXPECT_EQ(UsableBytes(Collective::kAllToAll, 44, 3), 0U);
  EXPECT_EQ(UsableBytes(Collective::kAllReduce, 44, 3), 44U);
}

TEST(CollectiveArithmetic, ACommunicatorsPayloadCountsOnce) {
  std::vector<Transfer> members = {MemberOn(0, Engine::kAllReduce, 1),
                                   MemberOn(1, Engine::kAllReduce, 1)};
  EXPECT_EQ(PayloadBytes(members), 4096U);
  EXPECT_EQ(CollectiveOf(members), Collective::kAllReduce);
  members.push_back(MemberOn(2, Engine::kAllReduce, 2));
  members.push_back(MemberOn(3, Engine::kAllReduce, 2));
  EXPECT_EQ(PayloadBytes(members), 8192U);
  EXPECT_EQ(CollectiveOf(members), std::nullopt);
}

TEST(CollectiveArithmetic, SumsAreExactInAnyOrderAtAnyScale) {
  const Transfer member = MemberOn(0, Engine::kAllReduce);
  for (const int size : {2, 3, 8, 1000, 8192, 131'072}) {
    for (const uint64_t word : {0, 1, 1023}) {
      float upwards = 0;
      float downwards = 0;
      for (int index = 0; index < size; ++index) {
        upwards += FloatAt(InputOf(member, {index, size, 77}), word);
        downwards +=
            FloatAt(InputOf(member, {size - 1 - index, size, 77}), word);
      }
      const float expected = FloatAt(OutputOf(member, {0, size, 77}), word);
      EXPECT_EQ(upwards, expected) << size;
      EXPECT_EQ(downwards, expected) << size;
    }
  }
}

TEST(CollectiveArithmetic, InputsDifferByMemberPositionAndCommunicator) {
  const Transfer member = MemberOn(0, Engine::kAllReduce);
  constexpr int kSize = 2048;
  std::set<uint32_t> by_member;
  for (int index = 0; index < kSize; ++index)
    by_member.insert(WordAt(InputOf(member, {index, kSize, 77}), 9));
  EXPECT_EQ(by_member.size(), size_t{kSize});

  std::set<uint32_t> sums;
  for (const uint64_t communicator : {77, 78}) {
    for (uint64_t word = 0; word < 100; ++word)
      sums.insert(WordAt(OutputOf(member, {0, 8, communicator}), word));
  }
  EXPECT_EQ(sums.size(), 200U);
  const Content input = InputOf(member, {0, 8, 77});
  EXPECT_NE(WordAt(input, 5), WordAt(input, (uint64_t{1} << 32) + 5));
}

TEST(CollectiveArithmetic, AReduceScatterMayWriteOnlyItsPiece) {
  const Content output =
      OutputOf(MemberOn(0, Engine::kReduceScatter), {1, 4, 77});
  EXPECT_NE(WordAt(output, 255), kPoison);
  EXPECT_EQ(WordAt(output, 256), kPoison);
}

TEST(CollectiveArithmetic, TheFirstMemberInvitesEachOtherRankOnce) {
  const std::map<int, Seat> seats =
      SeatsOf({{0, MemberOn(0, Engine::kAllReduce, 1, 0)},
               {1, MemberOn(1, Engine::kAllReduce, 2, 0)},
               {2, MemberOn(0, Engine::kAllReduce, 1, 1)},
               {3, MemberOn(2, Engine::kAllReduce, 1, 1)},
               {4, MemberOn(1, Engine::kAllReduce, 2, 1)}});
  EXPECT_EQ(seats.at(0).guests, (std::map<int, int>{{1, 2}}));
  EXPECT_EQ(seats.at(3).index, 2);
  EXPECT_EQ(seats.at(3).size, 3);
  EXPECT_EQ(seats.at(3).communicator, seats.at(0).communicator);
  EXPECT_NE(seats.at(4).communicator, seats.at(0).communicator);
}

TEST(CollectiveArithmetic, VersionsGoToTextAndBack) {
  EXPECT_EQ(VersionText(22'809), "2.28.9");
  EXPECT_EQ(VersionNumber("3.5.19"), 30'519);
  EXPECT_EQ(VersionNumber(""), 0);
}

}  // namespace
}  // namespace xbench
