#include "bench/suite/tables/preset_tables.h"

#include <array>
#include <utility>

namespace xbench {

DrawTable TableOf(std::string_view preset) {
  constexpr auto kTables =
      std::to_array<std::pair<std::string_view, DrawTable>>({
          {"p2p", DrawP2p},
          {"a2a", DrawA2a},
          {"a2a_n", DrawA2a},
          {"a2asweep", DrawA2aSweep},
          {"one2all", DrawOneToAll},
          {"scaling", DrawScaling},
          {"schmoo", DrawSchmoo},
          {"rings", DrawRings},
          {"poda2a", DrawGroups},
          {"podp2p", DrawRankPairs},
          {"nicrings", DrawNicRings},
          {"nicp2p", DrawRankPairs},
          {"nica2a", DrawGroups},
          {"bmasweep", DrawBatchSweep},
          {"gfxsweep", DrawKernelSweep},
          {"tdmsweep", DrawKernelSweep},
          {"hbm", DrawHbm},
          {"smoketest", DrawSmokeTest},
          {"empty", DrawLaunches},
          {"wallclock", DrawWallClock},
          {"p2p_latency", DrawPingPongs},
          {"one2all_latency", DrawPingPongs},
          {"a2a_latency", DrawPingPongs},
          {"ring_latency", DrawPingPongs},
      });
  for (const auto& [name, draw] : kTables) {
    if (name == preset) return draw;
  }
  return nullptr;
}

}  // namespace xbench
