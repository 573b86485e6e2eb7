// The table that each preset ends with. Its labels, and the order of its
// figures, are those that scripts written for TransferBench read.

#ifndef XBENCH_BENCH_SUITE_TABLES_PRESET_TABLES_H_
#define XBENCH_BENCH_SUITE_TABLES_PRESET_TABLES_H_

#include <string_view>

namespace xbench {

class Outcome;
class Sheet;

// At least one benchmark of the outcome has passed or failed.
using DrawTable = void (*)(const Outcome&, Sheet&);

// Null for a preset that shows each test, or a verdict, instead.
DrawTable TableOf(std::string_view preset);

// pair_tables.cc
void DrawP2p(const Outcome& outcome, Sheet& sheet);
void DrawScaling(const Outcome& outcome, Sheet& sheet);
void DrawSchmoo(const Outcome& outcome, Sheet& sheet);
void DrawOneToAll(const Outcome& outcome, Sheet& sheet);

// collective_tables.cc
void DrawA2a(const Outcome& outcome, Sheet& sheet);
void DrawGroups(const Outcome& outcome, Sheet& sheet);
void DrawNicRings(const Outcome& outcome, Sheet& sheet);
void DrawRings(const Outcome& outcome, Sheet& sheet);
void DrawSmokeTest(const Outcome& outcome, Sheet& sheet);

// rank_tables.cc
void DrawRankPairs(const Outcome& outcome, Sheet& sheet);

// tuning_tables.cc
void DrawA2aSweep(const Outcome& outcome, Sheet& sheet);
void DrawBatchSweep(const Outcome& outcome, Sheet& sheet);
void DrawKernelSweep(const Outcome& outcome, Sheet& sheet);
void DrawHbm(const Outcome& outcome, Sheet& sheet);

// latency_tables.cc
void DrawPingPongs(const Outcome& outcome, Sheet& sheet);
void DrawLaunches(const Outcome& outcome, Sheet& sheet);
void DrawWallClock(const Outcome& outcome, Sheet& sheet);

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_TABLES_PRESET_TABLES_H_
