#include "bench/report/like_pairs.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <set>

namespace xbench::report {
namespace {

// A gap within this many standard deviations of the peers is their own scatter.
constexpr double kScatterSigmas = 3;

// Fewer peers say too little about their scatter.
constexpr size_t kMinPeersForScatter = 6;

// The relation of host memory to a device whose NUMA node is not known.
constexpr std::string_view kUnknownDistance = "unknown";

using Group = std::vector<size_t>;  // Indices into run.benchmarks.

// Bigger is better.
double Speed(const Benchmark& benchmark) {
  return benchmark.bandwidth ? benchmark.bandwidth->median
                             : 1 / benchmark.time.median;
}

double BestSpeed(const Benchmark& benchmark) {
  return benchmark.bandwidth ? benchmark.bandwidth->High()
                             : 1 / benchmark.time.Low();
}

const Device* FindDevice(const Run& run, const Place& place) {
  const auto found = run.devices.find(place.device);
  return found == run.devices.end() ? nullptr : &found->second;
}

std::string Model(const Run& run, const Place& place) {
  const Device* device = FindDevice(run, place);
  if (device == nullptr) return "";
  // A NIC's name only numbers it, so what its link can do stands for its model.
  if (place.kind == "nic") {
    return fmt::format("{}x{}", device->link.max_generation,
                       device->link.max_width);
  }
  // Memory with no CPUs is another technology; more CPUs copy faster.
  const int cpus = device->cpus.value_or(-1);
  return fmt::format("{} {}", device->name,
                     place.role == "by" ? cpus : std::min(cpus, 1));
}

// The id of the NUMA node at or next to a place, or empty.
std::string NodeOf(const Run& run, const Place& place) {
  if (place.kind == "cpu") return place.device;
  const Device* device = FindDevice(run, place);
  if (device == nullptr || !device->numa_node) return "";
  return fmt::format("{}cpu{}", place.rank, *device->numa_node);
}

bool IsDirect(const GpuLink& link) { return link.kind != "pcie"; }

std::string Relation(const Run& run, const Place& a, const Place& b) {
  if (a.device == b.device) return "same";
  if (a.rank != b.rank) return "remote";
  std::string relation;
  if (const auto found = run.links.find({a.device, b.device});
      found != run.links.end()) {
    const GpuLink& link = found->second;
    relation = fmt::format("{} {} {} ", link.kind, link.hops, link.peer_access);
    if (IsDirect(link)) return relation;
  }
  const std::string node_a = NodeOf(run, a);
  const std::string node_b = NodeOf(run, b);
  if (node_a.empty() || node_b.empty()) {
    const bool with_host = a.kind == "cpu" || b.kind == "cpu";
    return with_host ? std::string(kUnknownDistance) : relation;
  }
  return relation + (node_a == node_b ? "near" : "far");
}

// Equal for like pairs.
std::string Likeness(const Run& run, const Benchmark& benchmark,
                     const NameParts& name) {
  std::string key =
      fmt::format("{}|{}|{}", name.shape, benchmark.bandwidth.has_value(),
                  benchmark.HasMark("fits_in_cache"));
  for (size_t i = 0; i < name.places.size(); ++i) {
    key += "|" + Model(run, name.places[i]);
    for (size_t j = 0; j < i; ++j) {
      key += "|" + Relation(run, name.places[j], name.places[i]);
    }
  }
  return key;
}

class Grouper {
 public:
  explicit Grouper(const Run& run) : run_(run) {
    names_.reserve(run.benchmarks.size());
    for (const Benchmark& benchmark : run.benchmarks) {
      names_.push_back(ParseName(benchmark.name));
    }
  }

  std::vector<Group> Groups() const {
    std::map<std::string, Group> by_likeness;
    for (size_t i = 0; i < names_.size(); ++i) {
      if (names_[i].places.empty()) continue;
      by_likeness[Likeness(run_, run_.benchmarks[i], names_[i])].push_back(i);
    }
    std::vector<Group> groups;
    for (const auto& [key, group] : by_likeness) {
      const bool guess = key.find(kUnknownDistance) != std::string::npos;
      for (Group& part :
           guess ? SplitByDistance(group) : SplitByWiring(group)) {
        groups.push_back(std::move(part));
      }
    }
    return groups;
  }

 private:
  // Where the file does not say which NUMA node is near a device, its fastest
  // one is taken to be, so that the far socket raises no alarm.
  std::vector<Group> SplitByDistance(const Group& group) const {
    std::map<std::string, Group> by_devices;
    for (const size_t i : group) {
      std::string devices;
      for (const Place& place : names_[i].places) {
        if (place.kind != "cpu") devices += place.device + " ";
      }
      by_devices[devices].push_back(i);
    }
    std::vector<Group> parts(2);
    for (const auto& [devices, members] : by_devices) {
      const size_t fastest = std::ranges::max(
          members, {}, [&](size_t i) { return Speed(run_.benchmarks[i]); });
      for (const size_t i : members) parts[i == fastest ? 0 : 1].push_back(i);
    }
    return parts;
  }

  // Some boards join GPU pairs by unequal numbers of links. That is by design
  // if every GPU has one of the widest; one that has none has lost links.
  std::vector<Group> SplitByWiring(const Group& group) const {
    const GpuLink* link = GpuLinkOf(run_, names_[group.front()]);
    if (link == nullptr || !IsDirect(*link)) return {group};
    std::map<double, Group> by_ceiling;
    for (const size_t i : group) {
      // Averaging the repetitions of a ceiling can move its last digits.
      by_ceiling[std::round(run_.benchmarks[i].ceiling.value_or(0) / 1e6)]
          .push_back(i);
    }
    if (DevicesOf(by_ceiling.rbegin()->second) != DevicesOf(group)) {
      return {group};
    }
    std::vector<Group> parts;
    parts.reserve(by_ceiling.size());
    for (auto& [ceiling, part] : by_ceiling) parts.push_back(std::move(part));
    return parts;
  }

  std::set<std::string> DevicesOf(const Group& group) const {
    std::set<std::string> devices;
    for (const size_t i : group) {
      for (const Place& place : names_[i].places) devices.insert(place.device);
    }
    return devices;
  }

  const Run& run_;
  std::vector<NameParts> names_;
};

// `speeds` ascend, and are the logarithms of its whole group's, its own too.
Standing StandingOf(const Benchmark& benchmark,
                    const std::vector<double>& speeds) {
  const size_t peers = speeds.size() - 1;
  const auto position = [&](double speed) -> size_t {
    return std::ranges::lower_bound(speeds, speed) - speeds.begin();
  };
  const size_t own = position(std::log(Speed(benchmark)));
  // Of the peers from the `first` slowest on.
  const auto median = [&](size_t first) {
    const auto peer = [&](size_t i) { return speeds[i < own ? i : i + 1]; };
    return std::midpoint(peer((first + peers - 1) / 2),
                         peer((first + peers) / 2));
  };
  const double centre = median(0);
  const double usual = std::exp(centre);
  Standing standing{.peers = peers,
                    .usual = benchmark.bandwidth ? usual : 1 / usual,
                    .share = Speed(benchmark) / usual,
                    .within_noise = BestSpeed(benchmark) >= usual};
  if (peers >= kMinPeersForScatter) {
    // Faults only slow things down, so the faster half shows the healthy
    // scatter. Its median lies 0.6745 standard deviations above the centre.
    const size_t slower = position(centre);
    const double sigma =
        (median(own < slower ? slower - 1 : slower) - centre) / 0.6745;
    standing.within_noise |= -std::log(standing.share) < kScatterSigmas * sigma;
  }
  return standing;
}

}  // namespace

std::vector<std::optional<Standing>> StandingAmongLikePairs(const Run& run) {
  std::vector<std::optional<Standing>> standings(run.benchmarks.size());
  for (const Group& group : Grouper(run).Groups()) {
    if (group.size() < 2) continue;
    std::vector<double> speeds;
    for (const size_t i : group) {
      speeds.push_back(std::log(Speed(run.benchmarks[i])));
    }
    std::ranges::sort(speeds);
    for (const size_t i : group)
      standings[i] = StandingOf(run.benchmarks[i], speeds);
  }
  return standings;
}

const GpuLink* GpuLinkOf(const Run& run, const NameParts& name) {
  for (const Place& from : name.places) {
    for (const Place& to : name.places) {
      const auto found = run.links.find({from.device, to.device});
      if (found != run.links.end()) return &found->second;
    }
  }
  return nullptr;
}

}  // namespace xbench::report
