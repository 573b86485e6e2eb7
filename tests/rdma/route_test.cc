// Addressing, the choice of GIDs, and percentiles.

#include "executors/rdma/route.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>

#include "executors/host/histogram.h"
#include "topology/error.h"

namespace xbench {
namespace {

Gid MakeGid(int index, const char* address, bool roce_v2 = true) {
  Gid gid{.index = index, .roce_v2 = roce_v2};
  EXPECT_EQ(inet_pton(AF_INET6, address, gid.bytes.data()), 1);
  return gid;
}

TEST(PathTest, TheTrafficClassNeedsAGrhAndTheServiceLevelDoesNot) {
  struct Row {
    LinkLayer layer;
    bool local_requires, remote_requires, forced, grh;
  };
  using enum LinkLayer;
  for (const Row& row : {Row{kInfiniBand, false, false, false, false},
                         {kInfiniBand, false, false, true, true},
                         {kInfiniBand, true, false, false, true},
                         {kInfiniBand, false, true, false, true},
                         {kInfiniBand, true, true, true, true},
                         {kEthernet, false, false, false, true},
                         {kEthernet, false, false, true, true},
                         {kEthernet, true, true, false, true}}) {
    for (const int traffic_class : {0, 106}) {
      for (const int level : {0, 5, 15}) {
        const NicOptions options{.traffic_class = traffic_class,
                                 .service_level = level,
                                 .force_grh = row.forced};
        const auto needs = [&](bool required) {
          return NeedsGrh({.link_layer = row.layer, .grh_required = required},
                          options);
        };
        const EndpointRecord local{7, MakeGid(3, "fe80::1"),
                                   needs(row.local_requires), 4096};
        const EndpointRecord remote{9, MakeGid(5, "fe80::2"),
                                    needs(row.remote_requires), 1024};
        const NicPath path = PathBetween(local, remote, options);
        EXPECT_EQ(path.destination_lid, 9);
        EXPECT_EQ(path.service_level, level);
        EXPECT_EQ(path.mtu, 1024);
        EXPECT_EQ(PathBetween(remote, local, options).mtu, 1024);
        ASSERT_EQ(path.grh.has_value(), row.grh);
        if (!row.grh) continue;
        EXPECT_EQ(path.grh->traffic_class, traffic_class);
        EXPECT_EQ(path.grh->source_index, 3);
        EXPECT_EQ(path.grh->destination, remote.gid.bytes);
        EXPECT_GT(path.grh->hop_limit, 1);
      }
    }
  }
}

TEST(RecordTest, SurvivesPacking) {
  const EndpointRecord record{1,          MakeGid(2, "fd00::3"),
                              true,       4,
                              5,          6,
                              7,          {8, 9},
                              1ULL << 40, 11,
                              12,         true,
                              "abc"};
  std::string bytes = PackRecord(record);
  EXPECT_EQ(UnpackRecord(bytes), record);
  bytes.pop_back();
  EXPECT_THROW(UnpackRecord(bytes), Error);
  EXPECT_THROW(UnpackRecord(""), Error);
}

// The two indices, or -1 twice.
std::pair<int, int> Chosen(const std::vector<Gid>& a, const std::vector<Gid>& b,
                           int forced = -1) {
  const auto nic = [&](const std::vector<Gid>& gids) {
    return Nic{.ports = {{.link_layer = LinkLayer::kEthernet, .gids = gids}},
               .chosen_gid = forced};
  };
  const auto gids = ChooseGids(nic(a), nic(b));
  if (!gids) return {-1, -1};
  const auto reverse = ChooseGids(nic(b), nic(a));
  EXPECT_EQ(reverse->first, gids->second);
  EXPECT_EQ(reverse->second, gids->first);
  return {gids->first.index, gids->second.index};
}

TEST(GidTest, EachEndUsesItsOwnIndexOfTheBestCommonKind) {
  const std::vector<Gid> all = {
      MakeGid(0, "fe80::1", false),         MakeGid(1, "fe80::1"),
      MakeGid(2, "::ffff:169.254.0.1"),     MakeGid(3, "fd00::1"),
      MakeGid(6, "::ffff:10.0.0.1", false), MakeGid(7, "::ffff:10.0.0.1")};
  const Gid link_local = MakeGid(0, "fe80::2");
  const Gid ipv6 = MakeGid(1, "fd00::2");
  const Gid v1 = MakeGid(2, "::ffff:10.0.0.2", false);
  const Gid ipv4 = MakeGid(4, "::ffff:10.0.0.2");
  EXPECT_EQ(Chosen(all, {link_local, ipv6, v1, ipv4}), std::pair(7, 4));
  EXPECT_EQ(Chosen(all, {link_local, ipv6, v1}), std::pair(3, 1));
  EXPECT_EQ(Chosen(all, {link_local, v1}), std::pair(6, 2));
  EXPECT_EQ(Chosen(all, {link_local}), std::pair(1, 0));
  EXPECT_EQ(Chosen({ipv6}, {ipv4}), std::pair(-1, -1));
  EXPECT_EQ(Chosen(all, all, 3), std::pair(3, 3));
  EXPECT_EQ(Chosen(all, {link_local, ipv6}, 1), std::pair(-1, -1));
}

TEST(GidTest, PrefersOneSubnetAndAgreesOnTies) {
  const auto pair =
      Chosen({MakeGid(0, "::ffff:10.1.0.1"), MakeGid(1, "::ffff:10.2.0.1")},
             {MakeGid(0, "::ffff:10.3.0.2"), MakeGid(5, "::ffff:10.2.0.2")});
  EXPECT_EQ(pair, std::pair(1, 5));
  EXPECT_EQ(
      Chosen({MakeGid(0, "::ffff:10.1.0.1"), MakeGid(1, "::ffff:10.2.0.1")},
             {MakeGid(0, "::ffff:10.2.0.2"), MakeGid(1, "::ffff:10.1.0.2")}),
      std::pair(0, 1));
}

TEST(HistogramTest, GivesNearestRanks) {
  for (const uint64_t scale : {1ULL, 997ULL, 1'000'000'007ULL}) {
    Histogram histogram;
    histogram.Add(UINT64_MAX);
    histogram.Clear();
    for (uint64_t value = 1; value <= 200; ++value)
      histogram.Add(value * scale);
    const auto unit = static_cast<double>(scale);
    EXPECT_NEAR(histogram.Percentile(50), 100 * unit, 0.1 * unit);
    EXPECT_NEAR(histogram.Percentile(99), 198 * unit, 0.198 * unit);
  }
}

}  // namespace
}  // namespace xbench
