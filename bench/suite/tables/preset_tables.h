// The table that each preset ends with. Its labels, and the order of its
// figures, are those that scripts written for TransferBench read.

#ifndef XBENCH_BENCH_SUITE_TABLES_PRESET_TABLES_H_
#define XBENCH_BENCH_SUITE_TABLES_PRESET_TABLES_H_

#include "bench/suite/tables/outcome.h"
#include "bench/suite/tables/sheet.h"
#include "fixtures/presets/table_spec.h"

namespace xbench {

// There is one for each kind of TableSpec, or else TableView does not compile.
// At least one benchmark of the outcome has passed or failed.

// pair_tables.cc
void Draw(const PeerTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const SubsetTable& spec, const Outcome& outcome, Sheet& sheet);

// collective_tables.cc
void Draw(const AllToAllTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const RingsTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const NicRingsTable& spec, const Outcome& outcome, Sheet& sheet);

// rank_tables.cc
void Draw(const PairRankingTable& spec, const Outcome& outcome, Sheet& sheet);

// grid_tables.cc
void Draw(const GridTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const AllToAllSweepTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const BestSettingTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const PassFailTable& spec, const Outcome& outcome, Sheet& sheet);

// latency_tables.cc
void Draw(const PingPongTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const LaunchTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const ClockTable& spec, const Outcome& outcome, Sheet& sheet);

// storage_table.cc
void Draw(const StorageTable& spec, const Outcome& outcome, Sheet& sheet);

// loaded_tables.cc
void Draw(const LoadedTable& spec, const Outcome& outcome, Sheet& sheet);

// library_tables.cc
void Draw(const CollectivesTable& spec, const Outcome& outcome, Sheet& sheet);
void Draw(const ShmemTable& spec, const Outcome& outcome, Sheet& sheet);

// Each test's table has been shown, and RunHealthCheck shows the verdict.
inline void Draw(const EachTestTable& /*spec*/, const Outcome& /*outcome*/,
                 Sheet& /*sheet*/) {}
inline void Draw(const VerdictTable& /*spec*/, const Outcome& /*outcome*/,
                 Sheet& /*sheet*/) {}

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_TABLES_PRESET_TABLES_H_
