// Traces a benchmark's traffic through the devices that its result file lists.

#ifndef XBENCH_BENCH_REPORT_JUDGE_INVENTORY_H_
#define XBENCH_BENCH_REPORT_JUDGE_INVENTORY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/report/judge/path.h"
#include "bench/results/context.h"
#include "bench/results/result.h"

namespace xbench::report {

// The devices of a run, by id.
class Inventory {
 public:
  // `context` must outlive this.
  explicit Inventory(const RunContext& context);

  const RunContext& context() const { return *context_; }
  const std::map<DeviceId, const RunContext::Device*>& devices() const {
    return devices_;
  }
  // A device with nothing known, if the file does not list it.
  const RunContext::Device& Describe(DeviceId id) const;

  Path PathOf(const Result& result) const;
  // Of one of several concurrent transfers.
  Path PathOf(const Transfer& transfer) const;

  // The devices of a rank that are of one kind.
  std::vector<DeviceId> AllOf(int rank, DeviceKind kind) const;
  // The NUMA node at or next to a device.
  std::optional<DeviceId> NodeOf(DeviceId id) const;
  // Empty in a run of one process.
  std::string HostOf(DeviceId id) const;
  // The id that `rank` has for a GPU of another rank on its host, if it sees
  // that GPU too; otherwise `gpu`.
  DeviceId AsSeenBy(int rank, DeviceId gpu) const;
  // What joins two GPUs of a host, on any of its ranks. Null if that is
  // unknown.
  const RunContext::GpuLink* FindLink(DeviceId a, DeviceId b) const;

 private:
  enum class Distance : uint8_t { kUnknown, kNode, kSocket, kFar };

  Path Trace(const std::vector<Endpoint>& endpoints,
             const std::vector<Transfer>& transfers, Path path) const;
  void TraceHostLink(DeviceId gpu, DeviceId node, Path& path) const;
  void TracePeers(DeviceId a, DeviceId b, Path& path) const;
  Distance DistanceBetween(DeviceId a, DeviceId b) const;
  std::string Model(const Endpoint& endpoint) const;
  std::string Relation(DeviceId a, DeviceId b) const;

  const RunContext* context_;
  std::map<DeviceId, const RunContext::Device*> devices_;
  std::map<int, std::vector<DeviceId>> nodes_;  // By rank.
};

// The sources, the destinations, the executor and a NIC's peer.
std::vector<Endpoint> EndpointsOf(const Transfer& transfer);

// Whether the file tells which PCIe links the device shares with others.
bool HasTree(const RunContext::Device& device);

// "x8 of x16" for a PCIe link that runs below its best, and otherwise empty.
std::string DescribeLinkFault(const RunContext::Device& device);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_JUDGE_INVENTORY_H_
