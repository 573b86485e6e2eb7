// Every generator's axes, through a result file and back.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "bench/results/axes/axes_json.h"
#include "bench/results/axes/recover_axes.h"
#include "bench/results/read_json.h"
#include "bench/results/write.h"
#include "fixtures/label.h"
#include "fixtures/language/script_plan.h"
#include "fixtures/pairs/pairs.h"
#include "fixtures/presets/preset.h"
#include "tests/language/properties.h"

namespace xbench {
namespace {

// Cases of every kind, on one rank and on two.
std::vector<Case> ManyCases() {
  const Topology machine = RichMachine(2);
  Topology cluster = machine;
  cluster.ranks = {machine, machine};
  cluster.ranks[1].host_name = "other";
  std::vector<Case> cases;
  const auto add = [&](const Plan& plan) {
    cases.insert(cases.end(), plan.cases.begin(), plan.cases.end());
  };
  add(PlanAllPairs(machine, {.sub_executors = {3},
                             .host_memory = {MemoryKind::kHostUncached},
                             .gpu_memory = {MemoryKind::kUncached}}));
  add(PlanRankPairs(cluster, {}, [](const Case&) { return true; }));
  add(PlanScript(ParseScript("lines",
                             "1 4 (G0G1->G0.1->N)\n1 4 (G0G1->G0.1->N)\n"
                             "-2 (C0->D0->G0 1 1M) (N->G0->G1)+7(N->G1->G0)\n"
                             "2 1 (C0->G0@chase->N) (C0->D0@background->G0)\n"),
                 machine, {})
          .plan);
  for (const Preset& preset : Presets()) {
    const PresetPlan planned =
        PlanPreset(preset, RichMachineFor(preset.name, 2), {});
    add(planned.plan);
    if (planned.stream) cases.push_back(planned.stream->next().value());
  }
  add(PlanPreset(*FindPreset("nicp2p"), cluster, {}).plan);
  return cases;
}

Result Described(const Case& each) {
  return {.name = FullName(each.name),
          .axes = each.axes,
          .label = Label(each.workload.transfers),
          .transfers = each.workload.transfers};
}

TEST(Axes, AreReadFromJsonAndNotFromTheName) {
  for (const Case& each : ManyCases()) {
    const Result written = Described(each);
    Result read;
    ASSERT_TRUE(
        ReadAxes(nlohmann::json::parse(AxesAsJson(written).dump()), read))
        << each.name;
    EXPECT_EQ(read.axes, written.axes) << each.name;
    EXPECT_EQ(read.transfers, written.transfers) << each.name;
  }
}

// So a dashboard's old and new nights fall into the same groups.
TEST(Axes, OfAnOldFileAreThoseOfANewOne) {
  for (const Case& each : ManyCases()) {
    if (each.axes.family == "collectives") continue;  // No old file has it.
    const Axes axes = AxesFromName(FullName(each.name), /*by_xbench=*/true);
    EXPECT_EQ(axes, each.axes) << each.name;
    const std::string label = Label(each.workload.transfers);
    EXPECT_EQ(Label(TransfersFromLabel(label, axes.bytes.value_or(0))), label);
  }
}

TEST(ResultFile, GivesBackWhatWasWritten) {
  Result passed{.name = "any name",
                .axes = {.kind = CaseKind::kCustom, .family = "Custom"},
                .transfers = TransfersFromLabel(
                    "2 1 (C0->G0@chase->N) (C0->D0@background->G0)", 64),
                .ceiling = 6e10};
  Result failed = passed;
  failed.name = "another";
  failed.status = Status::kFailed;
  failed.wrong_data = true;
  failed.message = "two\nlines, and \"quotes\"";
  for (const double time : {1000.0, 3000.0}) {
    Figures& figures = passed.repetitions.emplace_back(Figures{{time}});
    figures.iterations = 7;
    figures.host_nanoseconds = 2 * time;
    figures.transfers = {{time}, {500, 1.28e8}};
    figures.metrics = {{"p50_ns", "ns", time / 2}};
    if (time > 1000) figures.marks.Add(Mark::kHostTimed);
  }
  const std::vector<const Result*> results = {&failed, &passed};
  const RunRecord run = ParseRunRecord(
      FormatJson({{"host_name", "node7"}}, results, {.time_unit = "us"}));
  EXPECT_EQ(run.context.host, "node7");
  ASSERT_EQ(run.results.size(), 2);
  EXPECT_EQ(run.results[0].axes, passed.axes);
  EXPECT_EQ(run.results[0].ceiling, passed.ceiling);
  EXPECT_EQ(run.results[0].repetitions, passed.repetitions);
  EXPECT_TRUE(run.results[1].Failed() && run.results[1].wrong_data);
  EXPECT_EQ(run.results[1].message, failed.message);
  EXPECT_EQ(run.results[1].transfers, failed.transfers);
}

}  // namespace
}  // namespace xbench
