#include <gmock/gmock.h>

#include <random>

#include "fixtures/label.h"
#include "fixtures/language/script_plan.h"
#include "fixtures/pairs/pairs.h"
#include "tests/language/properties.h"
#include "topology/error.h"

namespace xbench {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Plan PlanOf(const std::string& text, const Settings& settings = {},
            int gpus = 4) {
  return PlanScript(ParseScript("f", text), RichMachine(gpus), settings).plan;
}

std::string NameOf(const std::string& text) {
  return PlanOf(text).cases.at(0).name;
}

// The transfers as `dryrun` lists them, without their numbers.
std::string Listed(const std::string& text, int ranks = 1) {
  const std::string list =
      ListScript(ParseScript("f", text), RichMachine(2),
                 {.sizes = {4}, .lines = {.ranks = ranks}});
  std::string transfers;
  for (size_t at = list.find(": "); at != list.npos;
       at = list.find(": ", at + 1)) {
    transfers += list.substr(at + 2, list.find('\n', at) - at - 2);
  }
  return transfers;
}

std::string ErrorOf(const std::string& text, const Settings& settings = {}) {
  try {
    PlanOf(text, settings);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Language, LinesMeanWhatTheySay) {
  for (const auto& [line, meaning] :
       std::vector<std::pair<const char*, const char*>>{
           {"1 4 (G0->G0->G1)", "(G0->G0->G1 4 4)"},
           {"2 3 c0:c8:h8 n0 g1 f0u1", "(C0->C8->H8 3 4)(N->G1->F0U1 3 4)"},
           {"1 1 (B0D0K8M1->G0->N)", "(B0D0K8M1->G0->N 1 4)"},
           {"  -2 (G0->B0->G1 2 1.5G) (G0->T0->G1 8 64MB)",
            "(G0->B0->G1 2 1536M)(G0->T0->G1 8 64M)"},
           {"-1 (G0->G0->G1 2 0) # comment", "(G0->G0->G1 2 4)"},
           {"1 1 (P1->D1->P0)", "(C8->D1->C0 1 4)"},
           {"1 1 (G0->D0.2->G1)", "(G0->D0.2->G1 1 4)"},
           {"1 1 (G[1,0..1]->G0->C*)",
            "(G0->G0->C0 1 4)(G0->G0->C8 1 4)(G1->G0->C0 1 4)(G1->G0->C8 1 4)"},
           {"1 1 (G*->G0.*->N)",
            "(G0->G0.0->N 1 4)(G0->G0.1->N 1 4)(G1->G0.0->N 1 4)(G1->G0.1->N 1 "
            "4)"},
           {"2 1 (C0->C0.*->N) (G0->T0.*->G1)",
            "(C0->C0->N 1 4)(G0->T0->G1 1 4)"},
           {"1 2 (G0->I1.3->G1)", "(G0->I1.3->G1 2 4)"},
           {"1 1 (G0->N->G1)", "(G0->I0.2->G1 1 4)"},
           {"1 1 (C0->N1B.0B->C0)", "(C0->I3.1->C0 1 4)"},
           {"1 1 (R2G0->N->R4G1)", "(R2G0->R2I0.2->R4G1 1 4)"},
           {"1 1 (R0G0->R1I0.1->R1G1)", "(R0G0->R1I0.1@read->R1G1 1 4)"},
           {"1 1 (N->G0->F1)+1000(N->G1->F0)", "(N->G0->F1)+1000(N->G1->F0)"},
           {"-2 (N->G0->G1) +(G1->G*->G0) (N->G0->G0 2 8)",
            "(N->G0->G1)+1(G1->G0->G0)(N->G0->G1)+1(G1->G1->G0)(N->G0->G0 2 "
            "8)"}}) {
    EXPECT_EQ(Listed(line), meaning) << line;
  }
}

TEST(Language, AStarForANicSlotIsEachRanksOwnNics) {
  for (const int poorer : {0, 1}) {
    Topology cluster = RichMachine(2);
    const auto nics = std::ssize(cluster.nics);
    ASSERT_GT(nics, 1);
    cluster.ranks = {cluster, cluster};
    cluster.ranks[poorer].nics.pop_back();
    cluster.nics = cluster.ranks[0].nics;
    const std::string list = ListScript(
        ParseScript("f", "1 1 (R1G0->R1N0*.1->R1G1)"), cluster, {.sizes = {4}});
    EXPECT_EQ(std::ranges::count(list, '('), nics - poorer) << list;
  }
}

TEST(Language, AMissingRankIsEveryRank) {
  EXPECT_EQ(
      Listed("2 1 (G0->G0->R1G1) (R0G0->R0G0->R0G0)", 2),
      "(R0G0->R0G0->R1G1 1 4)(R1G0->R1G0->R1G1 1 4)(R0G0->R0G0->R0G0 1 4)");
}

TEST(Language, AnErrorHasItsPlaceAndCause) {
  for (const auto& [line, column, cause] :
       std::vector<std::tuple<std::string, int, const char*>>{
           {"l 1 (C0->C0->C0)", 1, "count of transfers"},
           {"2 (C0->C0->C0) (C0->C0->N)", 4, "count of sub-executors"},
           {"1 4M (C0->C0->C0)", 3, "whole number"},
           {"2 1 (C0->C0->C0)", 17, "ends after 1"},
           {"1 1 (C0->C0->C0) (C0->C0->N)", 19, "raise the count"},
           {"1 1 (C0->C0->C0 4 1M)", 17, "negative count"},
           {"-1 (C0->C0->C0 1)", 18, "size"},
           {"-1 (C0->C0->C0 1 6)", 18, "multiple of 4"},
           {"-1 (C0->C0->C0 1 1,5G)", 18, "is not a size"},
           {"1 1 (X0->C0->C0)", 6, "memory letter"},
           {"1 1 (C0->H0->C0)", 10, "executor letter"},
           {"1 1 (C->C0->C0)", 7, "index is missing"},
           {"1 1 (S0->F0->G0)", 6, "--storage"},
           {"1 1 (G0->F0->G0)", 10, "a disk at one end"},
           {"1 1 (N0G0->G0->G0)", 8, "nothing may follow"},
           {"1 1 (G[0..1->G0->G0)", 7, "not closed"},
           {"1 1 (G[1..0]->G0->G0)", 12, "backwards"},
           {"1 1 (G0->I0->G1)", 12, "peer NIC"},
           {"1 1 (G0->R0N->G1)", 13, "drop the rank"},
           {"1 1 (G0->N0E->G1)", 10, "5 usable NICs"},
           {"1 1 (G0G0G0G0G0G0G0G0G0->G0->N)", 22, "at most 8"},
           {"1 1 (C0->C0->C97)", 14, "no NUMA node 97"},
           {"1 1 (G0->G9->G0)", 10, "no gpu9"},
           {"1 1 (N->G0->N)", 9, "a source or a destination"},
           {"1 1 (G0G1->D0->G0)", 12, "one source"},
           {"1 1 (G0->G0.2->G0)", 10, "XCCs 0 to 1"},
           {"1 1 (G0->G0->R1G0)", 14, "no rank 1"},
           {"1 0 (C0->C0->C0)", 10, "search"},
           {"-2 (G0->G0->G0 0 4) (G0->G0->G0 1 4)", 26, "search"},
           {"1 1 (N->G0->G1)+0(N->G1->G0)", 16, "laps"},
           {"1 1 (N->G0->G1)+ 5(N->G1->G0)", 18, "touch"},
           {"1 1 (N->D0->G1)+(N->G1->G0)", 9, "G executor"},
           {"-1 (N->G0->G1)+(N->G1->G0) 1 4", 28, "drop them"},
           {"1 1 (G0->G0@fast->G0)", 13, "@chase"},
           {"1 1 (G0\u2192G0\u2192\u01310)", 12, "retype"},
           {"1 1 (C[0..99999]->C[0..99999]->C[0..99999])", 6, "limit is 65536"},
           {std::string("1 \0", 3), 3, "binary"}}) {
    const std::string error = ErrorOf("1 1 (C0->C0->C0)\r\n" + line);
    EXPECT_THAT(error, StartsWith("f:2:" + std::to_string(column) + ": "));
    EXPECT_THAT(error, HasSubstr(cause));
  }
}

TEST(Language, LimitsHold) {
  EXPECT_THAT(ErrorOf(std::string(kMaxFileBytes + 1, '\n')),
              HasSubstr("16 MiB"));
  EXPECT_THAT(ErrorOf(std::string(kMaxLineCharacters + 1, '#')),
              HasSubstr("a line has at most"));
  EXPECT_THAT(ErrorOf(std::string(kMaxFileLines + 2, '\n')),
              HasSubstr("lines"));
  // None of these devices exists, which only expanding would show.
  std::string many;
  for (int i = 0; i < 40; ++i) many += "1 1 (G[9..60008]->G0->N)\n";
  EXPECT_THAT(ErrorOf(many), HasSubstr("f:34:6: up to here"));
}

TEST(Language, WhatHasNoEffectIsSaid) {
  for (const char* line : {"0 1 (C0->C0->C0)", "1 4 (G0->D0->G1)",
                           "-1 (G0->D0->G1 4 4)", "1 1 (C0->C0.1->C0)"}) {
    EXPECT_EQ(PlanOf(line).warnings.size(), 1) << line;
  }
  EXPECT_EQ(PlanOf("# 1 1\n2 4 (G0->D0->G1) (G0->G0->G1)").warnings.size(), 0);
}

TEST(Language, ANameComesFromTheMeaning) {
  EXPECT_EQ(NameOf("1 4 (G0->G0->G1)"),
            "custom/gfx/src:gpu0/dst:gpu1/by:gpu0/subexecs:4/bytes:268435456");
  // A dashboard's key, so it must never change.
  const std::string name = NameOf("1 4 (G0->G0->G[0..1])");
  EXPECT_EQ(name, "custom/transfers:2/id:3f32445a03e30c5a/bytes:268435456");
  EXPECT_EQ(NameOf("\n# c\n-2 (g0 g0 g1 4 0.25G) (R0G0 G0 G0 4 0)"), name);
  for (const char* other : {"1 5 (G0->G0->G[0..1])", "1 4 (G0->G1->G[0..1])",
                            "-2 (G0->G0->G0 4 0) (G0->G0->G1 4 4)"}) {
    EXPECT_NE(NameOf(other), name);
  }
  const Plan twice = PlanOf("1 1 (C0->C0->N)\n1 1 (C0->C0->N)");
  EXPECT_EQ(twice.cases.at(1).name, twice.cases[0].name + "/again:2");
}

TEST(Language, SizeZeroSweeps) {
  const Settings settings{
      .sizes = {0},
      .lines = {.min_power = 10, .max_power = 12, .sizes_per_octave = 2}};
  std::string tests;
  for (const Case& each :
       PlanOf("-2 (C0->C0->N 1 0) (C0->C0->N 1 8)\n-1 (C0->C0->N 1 8)",
              settings)
           .cases) {
    EXPECT_EQ(each.workload.transfers.back().bytes, 8);
    tests += " " + std::to_string(each.test) + ":" +
             std::to_string(each.workload.transfers[0].bytes);
  }
  EXPECT_EQ(tests, " 1:1024 2:1536 3:2048 4:3072 5:4096 6:8");
  EXPECT_EQ(PlanOf("1 1 (C0->C0->N)", {.sizes = {0}}).cases.size(), 20);
}

TEST(Language, CountZeroSearches) {
  // Two transfers share the 8 compute units of gpu0.
  const Plan plan = PlanOf("2 0 (G0->G0->G[0..1]) (G1->G1->G1)");
  ASSERT_EQ(plan.cases.size(), 4);
  EXPECT_EQ(plan.cases[3].test, 1);
  EXPECT_EQ(plan.cases[3].workload.transfers[2].sub_executors, 4);
  EXPECT_EQ(
      PlanOf("1 0 (G0->G0->G0)", {.lines = {.min_search = 9, .max_search = 11}})
          .cases.size(),
      3);
  EXPECT_THAT(ErrorOf("1 0 (G0->G0->G0)", {.lines = {.min_search = 9}}),
              HasSubstr("from 9 down to 8"));
}

TEST(Language, WildcardsMultiply) {
  EXPECT_EQ(
      PlanOf("1 1 (G*->G*->G*)", {}, 16).cases.at(0).workload.transfers.size(),
      4096);
  EXPECT_EQ(PlanOf("1 1 (C*->C*->N)", {.lines = {.all_nodes = true}})
                .cases.at(0)
                .workload.transfers.size(),
            6);
}

TEST(Labels, OfAllPairsParseBack) {
  using enum MemoryKind;
  const Topology topology = RichMachine(3);
  const Plan plan = PlanAllPairs(topology, {.host_memory = {kPinned, kPageable},
                                            .gpu_memory = {kDevice, kUncached},
                                            .dma_by = DmaBy::kBoth});
  EXPECT_GT(plan.cases.size(), 1000);
  EXPECT_EQ(BrokenProperty(plan, topology), "");
}

TEST(Labels, OfRandomLinesParseBack) {
  std::mt19937 random(1);
  const auto pick = [&](const std::vector<std::string>& words) {
    return words[random() % words.size()];
  };
  const std::vector<std::string> memories = {"N",  "C8", "H0",   "P*",    "K0",
                                             "G0", "G0", "F1U0", "M[0,3]"};
  size_t cases = 0;
  for (int i = 0; i < 2000; ++i) {
    const size_t count = 1 + random() % 3;
    std::string line = "-" + std::to_string(count);
    for (size_t entry = 0; entry < count; ++entry) {
      line += random() % 8 == 0
                  ? " (N->G0->G1)+" + pick({"", "7"}) + "(G1->G*->F0)"
                  : " (" + pick(memories) + "->" +
                        pick({"C0", "C8@memcpy", "G*", "G1.1", "G0@chase", "D0",
                              "D0.*@roundtrip", "B0", "T0", "I0.2@read", "N"}) +
                        "->" + pick(memories) + " " + pick({"1", "1", "5"}) +
                        " " + pick({"0", "0", "1028", "3G"}) + ")";
    }
    if (ErrorOf(line) != "accepted") continue;
    const Plan plan = PlanOf(line);
    cases += plan.cases.size();
    ASSERT_EQ(BrokenProperty(plan, RichMachine(4)), "") << line;
  }
  EXPECT_GT(cases, 300);
}

}  // namespace
}  // namespace xbench
