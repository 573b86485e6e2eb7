// What the two presets plan for made-up clusters.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "fixtures/presets/preset.h"
#include "tests/cluster/machines.h"

namespace xbench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each rank sees two GPUs, each under the PCIe switch of the NIC of its number.
Topology GpuCluster(int ranks, int ranks_per_host = 1) {
  Topology cluster = MakeCluster(ranks, ranks_per_host);
  for (Topology& machine : cluster.ranks) {
    for (int index = 0; index < 2; ++index) {
      Nic& nic = machine.nics[index];
      nic.pcie.bridges = {"root", "switch" + std::to_string(index)};
      nic.gpu_direct = {{.vendor = Vendor::kNvidia, .works = true}};
      machine.gpus.push_back(
          {.ordinal = index,
           .uuid = "GPU-" + machine.host_name + std::to_string(index),
           .numa_node = 0,
           .compute_units = 4,
           .pcie = nic.pcie});
      machine.links.push_back(
          {.from = index, .to = 1 - index, .peer_access = true});
    }
  }
  return cluster;
}

std::vector<Case> CasesOf(const char* preset, const Topology& cluster,
                          const std::string& part,
                          const Settings& settings = {}) {
  std::vector<Case> cases =
      PlanPreset(*FindPreset(preset), cluster, settings).plan.cases;
  std::erase_if(cases, [&](const Case& each) {
    return each.name.find(part) == std::string::npos;
  });
  return cases;
}

std::vector<std::string> NamesOf(const std::vector<Case>& cases) {
  std::vector<std::string> names;
  names.reserve(cases.size());
  for (const Case& each : cases) names.push_back(each.name);
  return names;
}

std::vector<std::string> GpusOf(const Case& collective) {
  std::vector<std::string> gpus;
  gpus.reserve(collective.workload.transfers.size());
  for (const Transfer& each : collective.workload.transfers)
    gpus.push_back(DeviceName(each));
  return gpus;
}

TEST(CollectivesPlan, HasThreeSizesForAllForEachHostAndForEachRail) {
  const std::vector<Case> cases =
      CasesOf("collectives", GpuCluster(3), "all_gather");
  ASSERT_EQ(cases.size(), 3U * (1 + 3 + 2));
  EXPECT_EQ(cases[0].name, "collectives/all_gather/ranks:3/gpus:6/bytes:65472");
  EXPECT_EQ(cases[4].name,
            "collectives/all_gather/ranks:3/host:1/gpus:2/bytes:65536");
  EXPECT_THAT(GpusOf(cases[4]), ElementsAre("r1-gpu0", "r1-gpu1"));
  EXPECT_EQ(cases[3].round, cases[5].round);
  EXPECT_NE(cases[5].round, cases[6].round);
  EXPECT_THAT(GpusOf(cases.back()),
              ElementsAre("r0-gpu1", "r1-gpu1", "r2-gpu1"));
}

TEST(CollectivesPlan, ARailFollowsTheNicsAndNotTheGpusNumbers) {
  Topology cluster = GpuCluster(2);
  std::swap(cluster.ranks[1].gpus[0].pcie, cluster.ranks[1].gpus[1].pcie);
  EXPECT_THAT(GpusOf(CasesOf("collectives", cluster, "rail:0").at(0)),
              ElementsAre("r0-gpu0", "r1-gpu1"));
}

TEST(CollectivesPlan, OneRankForEachGpuGivesTheSameGroups) {
  const Topology cluster = GpuCluster(4, 2);
  EXPECT_THAT(GpusOf(CasesOf("collectives", cluster, "host:1").at(0)),
              ElementsAre("r2-gpu0", "r3-gpu1"));
  EXPECT_THAT(GpusOf(CasesOf("collectives", cluster, "rail:1").at(0)),
              ElementsAre("r1-gpu1", "r3-gpu1"));
}

TEST(CollectivesPlan, MeasuresEachHostsPairsAndEachRailsRingFirst) {
  const std::vector<Case> cases = CasesOf("collectives", GpuCluster(3), "");
  const std::vector<Case> links = CasesOf("collectives", GpuCluster(3), "link");
  ASSERT_EQ(links.size(), 3U * 2 + 2 * 3);
  EXPECT_EQ(cases[links.size() - 1].name,
            "collectives/link/src:r2-gpu1/dst:r0-gpu1/by:r2-nic1/to:r0-nic1/"
            "bytes:268435456");
  std::set<std::pair<int64_t, int>> busy;
  for (const Case& link : links) {
    EXPECT_TRUE(link.axes.fills_path);
    for (const int rank : RanksOf(link.workload.transfers))
      EXPECT_TRUE(busy.emplace(link.round, rank).second) << link.name;
  }
}

TEST(CollectivesPlan, ALinkGoesThroughTheHostWhereTheLibraryMustToo) {
  Topology cluster = GpuCluster(2);
  for (Topology& machine : cluster.ranks) {
    for (Nic& nic : machine.nics) nic.gpu_direct[0].works = false;
    for (GpuLink& link : machine.links) link.peer_access = false;
  }
  const std::vector<Case> links = CasesOf("collectives", cluster, "link");
  ASSERT_EQ(links.size(), 8U);
  EXPECT_EQ(links[0].workload.transfers[0].engine, Engine::kDma);
  EXPECT_THAT(links.back().name, HasSubstr("src:r1-cpu0/dst:r0-cpu0"));
}

TEST(CollectivesPlan, RanksDivideGpusThatTheySeeInAnotherOrder) {
  Topology cluster = GpuCluster(2, 2);
  std::swap(cluster.ranks[1].gpus[0].uuid, cluster.ranks[1].gpus[1].uuid);
  EXPECT_THAT(GpusOf(CasesOf("collectives", cluster, "all_reduce").at(0)),
              ElementsAre("r0-gpu0", "r1-gpu0"));
}

TEST(CollectivesPlan, RanksWithoutPeerAccessMeasureACopyWithinOne) {
  Topology cluster = GpuCluster(2, 2);
  for (Topology& machine : cluster.ranks) {
    for (GpuLink& link : machine.links) link.peer_access = false;
  }
  EXPECT_THAT(NamesOf(CasesOf("collectives", cluster, "link")),
              ElementsAre(HasSubstr("src:r0-gpu0/dst:r0-gpu1"),
                          HasSubstr("src:r1-gpu1/dst:r1-gpu0")));
}

TEST(CollectivesPlan, RanksThatSeeOneGpuEachTakeTurnsOnEquallyNearNics) {
  Topology cluster = GpuCluster(4, 2);
  for (size_t rank = 0; rank < cluster.ranks.size(); ++rank) {
    Topology& machine = cluster.ranks[rank];
    machine.gpus = {machine.gpus[rank % 2]};
    machine.gpus[0].pcie = {};
    machine.links.clear();
  }
  const Plan plan = PlanPreset(*FindPreset("collectives"), cluster, {}).plan;
  EXPECT_THAT(plan.refused.at(0).why, HasSubstr("does not see the other GPU"));
  EXPECT_THAT(NamesOf(CasesOf("collectives", cluster, "link")),
              ElementsAre(HasSubstr("by:r0-nic0/to:r2-nic0"),
                          HasSubstr("by:r2-nic0/to:r0-nic0"),
                          HasSubstr("by:r1-nic1/to:r3-nic1"),
                          HasSubstr("by:r3-nic1/to:r1-nic1")));
}

TEST(CollectivesPlan, NamesTheRankThatLacksTheLibrary) {
  Topology cluster = GpuCluster(2);
  cluster.ranks[1].libraries = {{.name = "NCCL", .missing = "it is gone"}};
  EXPECT_THAT([&] { CasesOf("collectives", cluster, ""); },
              testing::ThrowsMessage<InputError>(
                  HasSubstr("NCCL is missing on rank 1 (node1): it is gone")));
}

TEST(ShmemPlan, PairsTheGpusOfARailAndSamplesByPeers) {
  Settings settings{.texts = {{"PAIRS_WITHIN_RANKS", "0"}}};
  EXPECT_THAT(
      NamesOf(CasesOf("shmem", GpuCluster(2), "/get/src:r0", settings)),
      ElementsAre(
          "shmem/get/src:r0-gpu0/dst:r1-gpu0/by:r1-gpu0/bytes:268435456",
          "shmem/get/src:r0-gpu1/dst:r1-gpu1/by:r1-gpu1/bytes:268435456"));
  EXPECT_EQ(CasesOf("shmem", GpuCluster(6), "/put/", settings).size(), 60U);
  settings.cluster.peers = 2;
  EXPECT_EQ(CasesOf("shmem", GpuCluster(6), "/put/", settings).size(), 24U);
}

TEST(ShmemPlan, PeerAccessKeepsToAHost) {
  const Settings settings{.run = {.shmem_transport = ShmemTransport::kPeer}};
  const Plan plan =
      PlanPreset(*FindPreset("shmem"), GpuCluster(2), settings).plan;
  EXPECT_EQ(plan.cases.size(), 20U);
  EXPECT_THAT(plan.refused.at(0).why, HasSubstr("does not reach another host"));
}

}  // namespace
}  // namespace xbench
