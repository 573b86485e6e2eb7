#include "executors/run/physics.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "executors/executor.h"
#include "executors/traffic.h"

namespace xbench {
namespace {

using Seconds = std::map<Resource, double>;

struct Demand {
  double bytes = 0;
  Seconds seconds;  // For which one repeat keeps each resource busy.
};

// A bound on the sum of the rates of transfers that each run at a pace of their
// own. Each is charged to one of its resources, the one that is greatest by
// `weigh`; and a resource can do no better than to serve its cheapest user
// alone.
template <typename Weigh>
double SumOfRatesBound(const std::vector<Demand>& demands, Weigh weigh) {
  std::map<Resource, double> rates;
  for (const Demand& demand : demands) {
    const auto& [resource, seconds] =
        *std::ranges::max_element(demand.seconds, {}, weigh);
    rates[resource] = std::max(rates[resource], demand.bytes / seconds);
  }
  double sum = 0;
  for (const auto& [resource, rate] : rates) sum += rate;
  return sum;
}

}  // namespace

std::optional<double> Ceiling(const Topology& topology,
                              const std::vector<Transfer>& transfers) {
  std::vector<Demand> demands;
  Seconds total;
  bool overlapped = false;
  for (const Transfer& transfer : transfers) {
    if (IsLatency(transfer) || IsBackground(transfer)) continue;
    Traffic traffic(topology, transfer.bytes);
    ExecutorOf(transfer).AddTraffic(transfer, traffic);
    overlapped = transfer.pace == Pace::kOverlapped;
    // Loading nothing, it is limited only by memory of unknown rate.
    if (!traffic.known() || traffic.seconds().empty()) return std::nullopt;
    for (const auto& [resource, seconds] : traffic.seconds()) {
      total[resource] += seconds;
    }
    demands.push_back({static_cast<double>(transfer.bytes), traffic.seconds()});
  }
  if (total.empty()) return std::nullopt;

  const auto own = [](const Seconds::value_type& use) { return use.second; };
  if (!overlapped) {
    return static_cast<double>(PayloadBytes(transfers)) /
           std::ranges::max_element(total, {}, own)->second;
  }
  const auto shared = [&](const Seconds::value_type& use) {
    return total.at(use.first);
  };
  return std::min(SumOfRatesBound(demands, own),
                  SumOfRatesBound(demands, shared));
}

uint64_t CacheBytes(const Topology& topology, const Transfer& transfer) {
  return ExecutorOf(transfer).CacheOf(topology, transfer).bytes;
}

bool FitsInCache(const Topology& topology,
                 const std::vector<Transfer>& transfers) {
  // One buffer of each transfer counts: the others may bypass the cache.
  std::map<std::tuple<int, DeviceKind, int>, uint64_t> bytes;
  const auto cache = [&](const Transfer& each) {
    return std::tuple(each.rank, KindOf(each.engine),
                      ExecutorOf(each).CacheOf(topology, each).owner);
  };
  for (const Transfer& each : transfers) {
    // A load may well leave the measured buffers in the cache.
    if (!IsBackground(each)) bytes[cache(each)] += each.bytes;
  }
  return std::ranges::any_of(transfers, [&](const Transfer& each) {
    const bool sized = PayloadBytes(each) > 0 || IsChase(each.engine);
    return sized && !IsBackground(each) &&
           bytes[cache(each)] <= CacheBytes(topology, each);
  });
}

uint64_t BytesBeyondCache(const Topology& topology, const Transfer& transfer) {
  constexpr uint64_t kCacheMultiple = 4;
  constexpr uint64_t kLargest = uint64_t{1} << 36;
  uint64_t bytes = uint64_t{256} << 20;
  while (bytes / kCacheMultiple < CacheBytes(topology, transfer) &&
         bytes < kLargest) {
    bytes *= 2;
  }
  return bytes;
}

uint64_t DefaultBytes(const Topology& topology, const Transfer& transfer) {
  const bool on_host = std::ranges::any_of(PlacesOf(transfer), &Place::OnHost);
  return std::max(on_host ? 0 : uint64_t{1} << 30,
                  BytesBeyondCache(topology, transfer));
}

bool StagedThroughHost(const Topology& topology, const Transfer& transfer) {
  return ExecutorOf(transfer)
      .MarksOf(topology, transfer)
      .contains(Mark::kStagedThroughHost);
}

}  // namespace xbench
