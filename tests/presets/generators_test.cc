#include <gmock/gmock.h>

#include "executors/run/physics.h"
#include "fixtures/label.h"
#include "fixtures/presets/preset.h"
#include "fixtures/settings/table.h"
#include "tests/language/properties.h"

namespace xbench {
namespace {

using testing::HasSubstr;
using Variables = std::map<std::string, std::string>;

PresetPlan PlanOf(std::string_view name, const Variables& variables = {},
                  const Topology& topology = RichMachine(4)) {
  Settings settings;
  for (const auto& [variable, value] : variables) {
    FindVariable(variable)->binding.parse(settings, value);
    settings.given.insert(variable);
  }
  ApplyDefaults(*FindPreset(name), /*length_chosen=*/false, settings);
  PresetPlan result = PlanPreset(*FindPreset(name), topology, settings);
  while (result.stream && result.plan.cases.size() < 50) {
    std::optional<Case> next = result.stream->next();
    if (!next) break;
    result.plan.cases.push_back(std::move(*next));
  }
  return result;
}

// Of every case, a line each.
std::string LabelsOf(std::string_view name, const Variables& variables,
                     const Topology& topology = RichMachine(4)) {
  std::string labels;
  try {
    for (const Case& each : PlanOf(name, variables, topology).plan.cases) {
      labels += (labels.empty() ? "" : "\n") + Label(each.workload.transfers);
    }
  } catch (const InputError& error) {
    return error.what();
  }
  return labels;
}

TEST(Presets, EachGivesGoodNamesAndLabels) {
  for (const Preset& preset : Presets()) {
    const Topology topology = RichMachineFor(preset.name, 4);
    const Plan plan = PlanOf(preset.name, {}, topology).plan;
    EXPECT_FALSE(plan.cases.empty()) << preset.name;
    EXPECT_EQ(BrokenProperty(plan, topology), "");
    for (const auto& [variable, value] : preset.setting_defaults) {
      EXPECT_NE(FindVariable(variable), nullptr) << variable;
    }
    for (const std::string_view variable : preset.overrides) {
      EXPECT_NE(FindVariable(variable), nullptr) << variable;
    }
  }
}

TEST(Presets, NoVariableIsDeclaredTwice) {
  std::set<std::string_view> flags;
  for (const SettingGroup& group : SettingsTable()) {
    for (const Setting& setting : group.settings) {
      EXPECT_TRUE(flags.insert(setting.flag).second) << setting.flag;
    }
  }
}

TEST(Presets, EveryDefaultIsAValueThatTheUserCouldGive) {
  for (const Preset& preset : Presets()) {
    for (const VariableDefault& each : preset.variables) {
      if (each.text == ToText(Word::kAuto) || each.text == ToText(Word::kNone))
        continue;
      EXPECT_NO_THROW(each.variable->kind.canonical(each.text))
          << preset.name << " " << each.variable->name;
    }
  }
}

TEST(Presets, VariablesShapeTheTransfers) {
  const std::pair<const std::string, std::string> two = {"NUM_GPU_DEVICES",
                                                         "2"};
  for (const auto& [name, variables, labels] :
       std::vector<std::tuple<const char*, Variables, const char*>>{
           {"a2a", {two}, "2 8 (U0->G0->U1) (U1->G1->U0)"},
           {"a2a",
            {two, {"USE_FINE_GRAIN", "1"}, {"USE_REMOTE_READ", "1"}},
            "2 8 (F0->G1->F1) (F1->G0->F0)"},
           {"a2a",
            {two, {"A2A_MODE", "1"}, {"MEM_TYPE", "0"}},
            "2 8 (G0->G1->N) (G1->G0->N)"},
           {"a2a",
            {two, {"A2A_MODE", "2:2"}, {"NUM_SUB_EXEC", "3"}},
            "2 3 (U0U0->G0->U1U0) (U1U1->G1->U0U1)"},
           {"a2a",
            {{"NUM_GPU_DEVICES", "1"},
             {"A2A_LOCAL", "1"},
             {"USE_DMA_EXEC", "1"},
             {"NUM_QUEUE_PAIRS", "1"}},
            "2 1 (U0->D0->U0) (U0->I0.0->U0)"},
           {"a2a_n", {two}, "2 1 (U0->I0.1->U1) (U1->I1.0->U0)"},
           {"rings",
            {{"STRIDE", "2"}, {"RING_SIZE", "2"}, {"USE_TDM_EXEC", "1"}},
            "4 8 (G0->T0->G2) (G2->T2->G0) (G1->T1->G3) (G3->T3->G1)"},
           {"rings",
            {{"RING_SIZE", "3"}},
            "rings: RING_SIZE is 3; give a divisor of the 4 devices"},
           {"p2p",
            {{"NUM_GPU_DEVICES", "1"},
             {"NUM_CPU_DEVICES", "1"},
             {"USE_GPU_DMA", "1"},
             {"P2P_MODE", "1"},
             {"CPU_MEM_TYPE", "1"}},
            "1 2 (B0->C0->B0)\n1 2 (B0->C0->G0)\n1 1 (G0->D0->B0)\n1 1 "
            "(G0->D0->G0)"},
           {"schmoo",
            {{"SWEEP_MIN", "32"}, {"REMOTE_IDX", "3"}},
            "1 32 (G0->G0->N)\n1 32 (N->G0->G0)\n1 32 (G0->G0->G0)\n"
            "1 32 (G3->G0->N)\n1 32 (N->G0->G3)\n1 32 (G0->G0->G3)"},
           {"one2all",
            {{"NUM_GPU_DEVICES", "3"}, {"EXE_INDEX", "1"}, {"SWEEP_DIR", "1"}},
            "1 4 (G0->G1->G1)\n1 4 (G2->G1->G1)\n2 4 (G0->G1->G1) "
            "(G2->G1->G1)"},
           {"sweep",
            {{"NUM_GPU_DEVICES", "1"},
             {"SWEEP_SRC", "GN"},
             {"SWEEP_EXE", "G"},
             {"SWEEP_DST", "G"}},
            "1 4 (G0->G0->G0)\n1 4 (N->G0->G0)\n2 4 (G0->G0->G0) (N->G0->G0)"},
           {"p2p_latency",
            {two, {"NUM_LAPS", "5"}, {"USE_REMOTE_READ", "1"}},
            "1 1 (N->G0->F0)+5(N->G1->F1)\n1 1 (N->G1->F1)+5(N->G0->F0)"},
           {"smoketest",
            {{"NUM_GPU_DEVICES", "3"},
             {"TEST_LIST", "14"},
             {"SIZE_LIST", "1K"},
             {"GFX_SE_LIST", "all"},
             {"RUN_PARALLEL", "0"}},
            "1 8 (G1G2->G0->G0)\n1 8 (G2G0->G1->G1)\n1 8 (G0G1->G2->G2)"}}) {
    EXPECT_EQ(LabelsOf(name, variables), labels) << name;
  }
}

TEST(Presets, DirectLinksAreTheDefaultExceptOnGfx1250) {
  Topology topology = RichMachine(4);
  topology.links[0].hops = 2;
  topology.links[1] = {0, 2, LinkKind::kNvlink, 1, /*switched=*/true, {}, true};
  for (const char* name : {"a2a", "a2asweep"}) {
    const auto transfers = [&](const char* architecture,
                               const Variables& given) {
      for (Gpu& gpu : topology.gpus) gpu.architecture = architecture;
      return PlanOf(name, given, topology)
          .plan.cases[0]
          .workload.transfers.size();
    };
    EXPECT_EQ(transfers("gfx942", {}), 11);
    EXPECT_EQ(transfers("gfx942", {{"A2A_DIRECT", "0"}}), 12);
    EXPECT_EQ(transfers("gfx1250", {}), 12);
    EXPECT_EQ(transfers("gfx1250", {{"A2A_DIRECT", "1"}}), 11);
  }
}

TEST(Presets, OnlyADefaultMemoryKindFallsBack) {
  Topology topology = RichMachine(2);
  for (Gpu& gpu : topology.gpus) gpu.features = {};
  EXPECT_EQ(LabelsOf("a2a", {}, topology), "2 8 (G0->G0->G1) (G1->G1->G0)");
  EXPECT_THAT(PlanOf("a2a", {}, topology).plan.warnings.at(0),
              HasSubstr("no uncached memory"));
  EXPECT_THAT(LabelsOf("a2a", {{"MEM_TYPE", "2"}}, topology),
              HasSubstr("MEM_TYPE=2: "));
  EXPECT_THAT(LabelsOf("a2a", {{"USE_FINE_GRAIN", "1"}}, topology),
              HasSubstr("USE_FINE_GRAIN=1: "));
}

Topology EightMi300(int units) {
  Topology topology = RichMachine(8);
  for (Gpu& gpu : topology.gpus) {
    gpu.architecture = "gfx942";
    gpu.compute_units = units;
    gpu.cache_bytes = 256 << 20;
  }
  return topology;
}

TEST(Presets, NoHealthCheckOfAGpuFitsInItsCache) {
  const Topology topology = EightMi300(304);
  const PresetPlan plan = PlanOf("healthcheck", {}, topology);
  ASSERT_GT(plan.plan.cases.size(), 8 * 14);
  for (const Case& each : plan.plan.cases) {
    EXPECT_FALSE(FitsInCache(topology, each.workload.transfers)) << each.name;
  }
  EXPECT_DOUBLE_EQ(plan.floors.at("healthcheck/dma_copy/src:gpu0/dst:cpu0/"
                                  "by:gpu0/bytes:1073741824"),
                   0.97 * 50e9);
}

TEST(Presets, FloorsAreMeasuredWithTheLaunchThatSetThem) {
  const auto launches = [](int units) {
    const PresetPlan plan = PlanOf("healthcheck", {}, EightMi300(units));
    std::string text;
    for (const Case& each : plan.plan.cases) {
      const Transfer& first = each.workload.transfers[0];
      if (!plan.floors.contains(each.name) || first.engine != Engine::kGfx ||
          first.device != 0) {
        continue;
      }
      const GpuOptions& gpu = each.workload.options.gpu;
      EXPECT_FALSE(gpu.single_team);
      EXPECT_EQ(gpu.wave_order, WaveOrder::kUwc);
      text += std::to_string(first.sub_executors) + "x" +
              std::to_string(gpu.block_size) + "x" +
              std::to_string(gpu.unroll) +
              (gpu.non_temporal == NonTemporal::kBoth ? "n " : " ");
    }
    return text;
  };
  EXPECT_EQ(launches(304),
            "304x384x7n 304x256x4n 304x320x8n 304x256x7n 8x256x2 ");
  EXPECT_EQ(launches(64), "64x448x8n 64x448x3n 64x448x8n 64x384x7n 8x256x2 ");

  const PresetPlan own =
      PlanOf("healthcheck", {{"GFX_UNROLL", "1"}}, EightMi300(304));
  EXPECT_EQ(own.floors.size(), 8 * 3);
  EXPECT_THAT(own.notes,
              testing::Contains(HasSubstr("only the host link's floors")));
}

TEST(Presets, TheFloorsAreForEightMi300Only) {
  const auto floors = [](int gpus, const char* architecture, int units) {
    Topology topology = RichMachine(gpus);
    for (Gpu& gpu : topology.gpus) {
      gpu.architecture = architecture;
      gpu.compute_units = units;
    }
    return PlanOf("healthcheck", {}, topology).floors;
  };
  const auto large = floors(8, "gfx942:sramecc+", 304);
  EXPECT_EQ(large.size(), 8 * 7 + 1);
  EXPECT_DOUBLE_EQ(
      large.at("healthcheck/hbm_read/src:gpu7/by:gpu7/bytes:5100273664"),
      0.97 * 4980e9);
  EXPECT_DOUBLE_EQ(large.at("healthcheck/all_to_all/gpus:8/bytes:268435456"),
                   0.97 * 56 * 45e9);
  EXPECT_DOUBLE_EQ(
      floors(8, "gfx942", 64)
          .at("healthcheck/hbm_write/dst:gpu0/by:gpu0/bytes:1073741824"),
      0.97 * 2800e9);
  EXPECT_TRUE(floors(4, "gfx942", 304).empty());
  EXPECT_TRUE(floors(8, "gfx942", 228).empty());
  EXPECT_TRUE(floors(8, "gfx90a", 64).empty());
}

}  // namespace
}  // namespace xbench
