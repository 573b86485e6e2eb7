// What the back ends for communication libraries share with each other, and
// with the code that plans and reports their benchmarks.

#ifndef XBENCH_EXECUTORS_HOST_COMM_LIBRARY_H_
#define XBENCH_EXECUTORS_HOST_COMM_LIBRARY_H_

#include <string>
#include <string_view>
#include <vector>

#include "executors/executor.h"
#include "executors/place.h"
#include "topology/topology.h"

namespace xbench {

inline constexpr std::string_view kNccl = "NCCL";
inline constexpr std::string_view kRccl = "RCCL";
inline constexpr std::string_view kNvshmem = "NVSHMEM";

inline std::string_view CollectiveLibraryOf(Vendor vendor) {
  return vendor == Vendor::kAmd ? kRccl : kNccl;
}

inline bool UsesCommLibrary(const Transfer& transfer) {
  const Backend backend = BackendOf(transfer.engine);
  return backend == Backend::kCollectives || backend == Backend::kShmem;
}

// The program in the modules' folder that runs NVSHMEM for xbench.
inline constexpr const char* kShmemProgram = "xbench_shmem_pe";

// Keys of JobEvidence::counters, which a result holds as text. A library's name
// is the key of its version number.
inline constexpr const char* kTransportCounter = "shmem_transport";

// A version's number is 10,000 times its major part, plus 100 times its minor
// part, plus its patch level. Its text is "2.28.9".
std::string VersionText(int number);
int VersionNumber(std::string_view text);  // 0 if it is no version.

// The words of --shmem-transport, in the order of ShmemTransport.
const std::vector<std::string_view>& ShmemTransportNames();

// Null if the machine has no GPU for it, or comes from a file.
const CommLibrary* FindLibrary(const Topology& machine, std::string_view name);
// Refuses a library that was looked for on that rank, and cannot be used.
Refusal WhyNoLibrary(const Topology& topology, int rank, std::string_view name);

// The variables that begin with one of `prefixes`, sorted, as "NAME=value".
// Those of the environment come before those of `files`, which hold such lines,
// and an earlier file before a later one.
std::vector<std::string> VariablesInForce(
    const std::vector<std::string_view>& prefixes,
    const std::vector<std::string>& files = {});

// Equal for the places, on any ranks, that are one physical GPU.
std::string GpuIdentity(const Topology& topology, Place gpu);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_HOST_COMM_LIBRARY_H_
