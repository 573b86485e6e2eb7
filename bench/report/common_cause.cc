#include "bench/report/common_cause.h"

#include <fmt/core.h>

#include "bench/report/name.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

// How much more often a suspect's benchmarks must be bad than the others.
constexpr double kMinContrast = 0.25;

// Ids of devices, such as "r1-nic0", and of whole ranks, such as "r1".
using Devices = std::set<std::string>;

bool IsRank(const std::string& id) {
  return id.starts_with('r') && id.find('-') == id.npos;
}

// Empty for a device of a run without ranks.
std::string RankOf(const std::string& id) {
  return id.starts_with('r') ? id.substr(0, id.find('-')) : "";
}

struct Case {
  bool Involves(const Devices& suspect) const {
    return std::ranges::includes(devices, suspect);
  }

  std::string family;
  Devices devices;
  bool bad = false;
};

// The bad benchmarks, and the good ones of the same shapes. Others are no
// evidence: a narrow PCIe link leaves the GPU's own memory as fast as ever.
std::vector<Case> Evidence(const Run& run, const std::set<std::string>& bad) {
  std::set<std::string> shapes;
  for (const std::string& name : bad) shapes.insert(ParseName(name).shape);
  std::vector<Case> cases;
  const auto add = [&](const std::string& name) {
    const NameParts parts = ParseName(name);
    if (!shapes.contains(parts.shape)) return;
    Case& added =
        cases.emplace_back(Case{parts.family, {}, bad.contains(name)});
    for (const Place& place : parts.places) {
      if (!place.rank.empty()) added.devices.insert(RankOf(place.rank));
      if (!place.IsAll()) {
        added.devices.insert(place.device);
        continue;
      }
      for (auto at = run.devices.lower_bound(place.rank);
           at != run.devices.end() && at->first.starts_with(place.rank); ++at) {
        if (at->second.kind == place.kind) added.devices.insert(at->first);
      }
    }
  };
  for (const Benchmark& benchmark : run.benchmarks) add(benchmark.name);
  for (const Failure& failure : run.failures) {
    if (bad.contains(failure.name)) add(failure.name);
  }
  return cases;
}

size_t CountBad(const std::vector<Case>& cases) {
  return std::ranges::count(cases, true, &Case::bad);
}

double Ratio(size_t a, size_t b) {
  return static_cast<double>(a) / static_cast<double>(b);
}

// The device or pair that best tells the bad cases from the good, by F1 score.
// Empty if none does.
Devices BestSuspect(const std::vector<Case>& cases, size_t min_explained) {
  struct Tally {
    size_t involved = 0;
    size_t bad = 0;
  };
  std::map<Devices, Tally> tallies;
  for (const Case& one : cases) {
    for (auto a = one.devices.begin(); a != one.devices.end(); ++a) {
      for (auto b = a; b != one.devices.end(); ++b) {
        Tally& tally = tallies[Devices{*a, *b}];
        ++tally.involved;
        tally.bad += one.bad ? 1 : 0;
      }
    }
  }
  const size_t bad = CountBad(cases);
  Devices best;
  std::pair<double, bool> best_score;
  for (const auto& [suspect, tally] : tallies) {
    const size_t others = cases.size() - tally.involved;
    if (tally.bad < min_explained || others == 0 ||
        Ratio(tally.bad, tally.involved) <
            Ratio(bad - tally.bad, others) + kMinContrast) {
      continue;
    }
    // One device is the simpler explanation, so it wins a tie with a pair.
    const std::pair score(Ratio(2 * tally.bad, tally.involved + bad),
                          suspect.size() == 1);
    if (score > best_score) {
      best = suspect;
      best_score = score;
    } else if (score == best_score &&
               std::ranges::all_of(cases, [&](const Case& one) {
                 return one.Involves(best) == one.Involves(suspect);
               })) {
      // They never appear apart, so the evidence is against both.
      best.insert(suspect.begin(), suspect.end());
    }
  }
  return best;
}

std::string Subject(size_t count, size_t total, std::string_view adjective) {
  if (total == 1) return fmt::format("the one {} benchmark", adjective);
  if (count == total) {
    return fmt::format("all {} {} benchmarks", total, adjective);
  }
  return fmt::format("{} of the {} {} benchmarks", count, total, adjective);
}

// "gpu0", "rank 1 (node7)", "r1-nic0 (mlx5_0 on node7)".
std::string Title(const Run& run, const std::string& id) {
  std::string title = IsRank(id) ? "rank " + id.substr(1) : id;
  const auto host = run.hosts.find(RankOf(id));
  if (host == run.hosts.end()) return title;
  const auto device = run.devices.find(id);
  const bool nic = device != run.devices.end() && device->second.kind == "nic";
  return fmt::format("{} ({}{}{})", title, nic ? device->second.name + " " : "",
                     IsRank(id) ? "" : "on ", host->second);
}

std::string Blame(const Run& run, Devices devices, size_t count) {
  // Where the evidence cannot tell them apart, a GPU or a NIC says more than
  // its rank, and a rank more than the host memory that all its transfers use.
  for (const std::string& id : Devices(devices)) {
    if (IsRank(id) || !devices.contains(RankOf(id))) continue;
    devices.erase(id.find("-cpu") != id.npos ? id : RankOf(id));
  }
  std::vector<std::string> titles;
  for (const std::string& id : devices) titles.push_back(Title(run, id));
  std::string text =
      fmt::format("involve{} {}", count == 1 ? "s" : "", Join(titles, " and "));
  for (const std::string& id : devices) {
    const auto found = run.devices.find(id);
    if (found == run.devices.end()) continue;
    const std::string fault = DescribeLinkFault(found->second);
    if (fault.empty()) continue;
    text += devices.size() == 1
                ? fmt::format("; its PCIe link is {}", fault)
                : fmt::format("; the PCIe link of {} is {}", id, fault);
  }
  return text;
}

// What the bad cases share when no good case singles out a device, as on a
// machine with one GPU, or when every GPU is slow.
std::string SharedByAll(const Run& run, std::vector<Case> cases) {
  std::erase_if(cases, [](const Case& one) { return !one.bad; });
  Devices shared = cases.front().devices;
  std::set<std::string> families;
  for (const Case& one : cases) {
    std::erase_if(shared, [&](const std::string& device) {
      return !one.devices.contains(device);
    });
    families.insert(one.family);
  }
  if (!shared.empty()) return Blame(run, shared, cases.size());
  if (cases.size() == 1 || cases.front().devices.empty()) return "";
  if (families.size() > 1) return "have no device in common";
  return fmt::format("are of the {} family, with no device in common",
                     *families.begin());
}

}  // namespace

std::vector<std::string> CommonCauses(const Run& run,
                                      const std::set<std::string>& bad,
                                      std::string_view adjective) {
  const std::vector<Case> evidence = Evidence(run, bad);
  std::vector<Case> cases = evidence;  // Those not yet explained.
  const size_t total = CountBad(cases);
  std::vector<std::string> lines;
  for (size_t left = total; left > 0;) {
    const Devices suspect = BestSuspect(cases, std::min<size_t>(total, 2));
    if (suspect.empty()) {
      const std::string shared = SharedByAll(run, cases);
      // Beside a real cause, one stray benchmark is no pattern.
      if (!shared.empty() && (left > 1 || total == 1)) {
        lines.push_back(Subject(left, total, adjective) + " " + shared);
      }
      break;
    }
    const size_t count = std::ranges::count_if(evidence, [&](const Case& one) {
      return one.bad && one.Involves(suspect);
    });
    lines.push_back(Subject(count, total, adjective) + " " +
                    Blame(run, suspect, count));
    std::erase_if(cases,
                  [&](const Case& one) { return one.Involves(suspect); });
    left = CountBad(cases);
  }
  return lines;
}

std::string DescribeLinkFault(const Device& device) {
  const PcieLink& link = device.link;
  std::vector<std::string> faults;
  if (link.width > 0 && link.width < link.max_width) {
    faults.push_back(fmt::format("x{} of x{}", link.width, link.max_width));
  }
  if (link.generation > 0 && link.generation < link.max_generation) {
    faults.push_back(fmt::format("generation {} of {}", link.generation,
                                 link.max_generation));
  }
  return Join(faults, " and ");
}

}  // namespace xbench::report
