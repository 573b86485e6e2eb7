// What a run says of the communication libraries that its benchmarks use.

#ifndef XBENCH_BENCH_SUITE_LIBRARIES_LIBRARIES_H_
#define XBENCH_BENCH_SUITE_LIBRARIES_LIBRARIES_H_

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "bench/results/result.h"
#include "bench/suite/options/command_line.h"
#include "fixtures/case.h"
#include "topology/topology.h"

namespace xbench {

// For Backends::surveys_libraries. Loading them would slow every other start.
bool AsksAboutLibraries(const CommandLine& command);

// Adds the names of the libraries that run `transfers`.
void NoteLibraries(const std::vector<Transfer>& transfers,
                   const Topology& topology, std::set<std::string_view>& names);

// A library as some ranks have it. `ranks` is empty if all have it so.
struct LibraryOnRanks {
  CommLibrary library;
  std::vector<int> ranks;
};
std::vector<LibraryOnRanks> LibrariesOnRanks(
    const Topology& topology, const std::set<std::string_view>& names);

// For the head of a table: the versions, and the variables in force.
std::vector<std::string> DescribeLibraries(const std::vector<Case>& cases,
                                           const Topology& topology);

// Of the settings that NVSHMEM is not given, or is given in place of its own.
void WarnOfShmemSettings(const std::vector<Case>& cases,
                         const Topology& topology);

// Adds the bus bandwidth or the message rate to a repetition of `result`, and
// turns the metrics that stand for the library and its transport into text.
void AddLibraryFigures(Result& result, Figures& figures);

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_LIBRARIES_LIBRARIES_H_
