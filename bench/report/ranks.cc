#include "bench/report/ranks.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>

#include "bench/report/name.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

// "R0G2->R1I2.3@read->R1C0" as the parts of a name; empty if it is no such
// route.
std::string NameOfHop(std::string route) {
  const size_t modifier = route.find("@read");
  const bool reads = modifier != route.npos;
  if (reads) route.erase(modifier, std::string_view("@read").size());
  std::array<int, 2> ranks{};
  std::array<int, 2> places{};
  std::array<int, 2> nics{};
  std::array<char, 2> letters{};
  // NOLINTNEXTLINE(*-err34-c, *-unchecked-string-to-number-conversion): widths
  // bound them.
  if (std::sscanf(route.c_str(), "R%6d%c%6d->R%*6dI%6d.%6d->R%6d%c%6d",
                  ranks.data(), letters.data(), places.data(), nics.data(),
                  &nics[1], &ranks[1], &letters[1], &places[1]) != 8) {
    return "";
  }
  const auto place = [&](size_t end) {
    const bool on_gpu =
        std::string_view("GFUM").find(letters[end]) != std::string_view::npos;
    return fmt::format("r{}-{}{}", ranks[end], on_gpu ? "gpu" : "cpu",
                       places[end]);
  };
  return fmt::format("{}/src:{}/dst:{}/by:r{}-nic{}/to:r{}-nic{}",
                     reads ? "read" : "write", place(0), place(1),
                     ranks[reads ? 1 : 0], nics[0], ranks[reads ? 0 : 1],
                     nics[1]);
}

}  // namespace

std::vector<std::string> RanksThatLackDevices(const Run& run) {
  std::vector<std::string> lines;
  for (const std::string kind : {"gpu", "nic"}) {
    std::map<std::string, size_t> counts;  // By rank.
    for (const auto& [id, device] : run.devices) {
      if (device.kind == kind && (kind == "gpu" || device.active))
        ++counts[id.substr(0, id.find('-'))];
    }
    std::map<size_t, size_t> ranks_with;
    size_t usual = 0;
    for (const auto& [rank, host] : run.hosts) {
      if (2 * ++ranks_with[counts[rank]] > run.hosts.size())
        usual = counts[rank];
    }
    for (const auto& [rank, host] : run.hosts) {
      if (counts[rank] >= usual) continue;
      lines.push_back(fmt::format(
          "rank {} ({}) has {}, and most ranks have {}", rank.substr(1), host,
          Count(counts[rank], kind == "gpu" ? kind : "active nic"), usual));
    }
  }
  return lines;
}

Run HopsOf(const Run& run) {
  Run hops;
  for (const Benchmark& ring : run.benchmarks) {
    if (ring.hops.empty()) continue;
    const uint64_t bytes = ParseName(ring.name).size.value_or(1);
    for (const auto& [route, rates] : ring.hops) {
      const std::string name = NameOfHop(route);
      if (name.empty()) continue;
      const Sample bandwidth = Sample::Of(rates);
      hops.benchmarks.push_back(
          {.name = fmt::format("nicrings/{}/bytes:{}", name, bytes),
           .time = Sample::Of(
               {1e9 * static_cast<double>(bytes) / bandwidth.median}),
           .bandwidth = bandwidth});
    }
  }
  if (hops.benchmarks.empty()) return hops;
  hops.devices = run.devices;
  hops.hosts = run.hosts;
  return hops;
}

}  // namespace xbench::report
