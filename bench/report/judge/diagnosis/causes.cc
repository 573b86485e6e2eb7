#include "bench/report/judge/diagnosis/causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "bench/report/judge/diagnosis/conditions.h"
#include "bench/report/judge/diagnosis/explain.h"
#include "bench/report/judge/diagnosis/suspects.h"
#include "bench/report/judge/figure.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

// Whatever is left after this many suspects is summed up.
constexpr size_t kMostSuspects = 16;

using Resources = std::set<Resource>;

// "memory", as in "gpu3's memory".
std::string PartName(Resource resource) {
  return resource == Resource::kGpuMemory || resource == Resource::kHostMemory
             ? "memory"
             : std::string(ToString(resource));
}

std::string Every(Resource resource) {
  if (resource == Resource::kGpuMemory) return "every GPU's memory";
  if (resource == Resource::kHostMemory) return "every NUMA node's memory";
  return fmt::format("every {}{}", ToString(resource),
                     resource == Resource::kXgmi ? " link" : "");
}

class Finder {
 public:
  Finder(const Inventory& inventory, const std::vector<Witness>& witnesses,
         Trouble trouble, const RunContext* before)
      : inventory_(inventory),
        witnesses_(witnesses),
        trouble_(trouble),
        before_(before),
        cases_(Gather(witnesses)),
        total_(CountBad(cases_)) {}

  std::vector<Cause> Run() && {
    if (total_ == 0) return {};
    // A regression stands only if its neighbour was there before, too.
    if (trouble_ == Trouble::kSlow) SetSharedAside();
    if (trouble_ != Trouble::kFailed) ExplainUniform();
    const Cases evidence = cases_;
    while (causes_.size() < kMostSuspects) {
      const Devices suspect = BestSuspect(cases_, std::min<size_t>(total_, 2));
      if (suspect.empty()) break;
      Cases explained = evidence;
      std::erase_if(explained, [&](const Evidence& one) {
        return !one.bad || !one.Involves(suspect);
      });
      Blame(MostTelling(suspect), explained);
      std::erase_if(cases_,
                    [&](const Evidence& one) { return one.Involves(suspect); });
    }
    ExplainRest(evidence);
    return std::move(causes_);
  }

 private:
  std::string Subject(size_t count) const {
    constexpr std::array<const char*, 3> kWords = {"failed", "slow",
                                                   "regressed"};
    const char* word = kWords.at(static_cast<size_t>(trouble_));
    if (total_ == 1) return fmt::format("the one {} benchmark", word);
    if (count == total_)
      return fmt::format("all {} {} benchmarks", count, word);
    return fmt::format("{} of the {} {} benchmarks", count, total_, word);
  }

  void Add(Cause cause, const Cases& bad) {
    Explain(inventory_, {bad.begin(), bad.end()}, trouble_, before_, cause);
    causes_.push_back(std::move(cause));
  }

  // A figure that was taken beside another process blames no device.
  void SetSharedAside() {
    Cases shared;
    Devices gpus;
    std::erase_if(cases_, [&](const Evidence& one) {
      if (!one.bad) return false;
      const std::vector<DeviceId> own =
          SharedGpus(inventory_, *one.result, *one.path);
      if (!own.empty()) shared.push_back(one);
      gpus.insert(own.begin(), own.end());
      return !own.empty();
    });
    if (shared.empty()) return;
    Cause& cause = causes_.emplace_back(Cause{
        .text =
            Subject(shared.size()) +
            " ran beside another process, which is no fault of the hardware",
        .devices = {gpus.begin(), gpus.end()},
        .neighbour = true});
    ExplainByNeighbours(inventory_, {shared.begin(), shared.end()}, cause);
  }

  // "; its memory and host link are normal", for the resources of `owner`, or
  // of any device, that have figures and are clear of suspicion.
  std::string Cleared(const DeviceId* owner, Resources blamed) const {
    std::map<Resource, std::pair<size_t, size_t>> counts;  // Weak, all.
    for (const Witness& one : witnesses_) {
      if (owner != nullptr &&
          !std::ranges::binary_search(one.path->owners, *owner)) {
        continue;
      }
      auto& [suspect, all] = counts[one.path->resource()];
      suspect += one.weak ? 1 : 0;
      if (one.bad) blamed.insert(one.path->resource());
      ++all;
    }
    std::vector<std::string> parts;
    for (const auto& [resource, count] : counts) {
      if (resource == Resource::kUnknown || blamed.contains(resource) ||
          4 * count.first > count.second) {
        continue;
      }
      parts.push_back(owner != nullptr ? PartName(resource)
                                       : std::string(ToString(resource)));
    }
    if (parts.empty()) return "";
    return fmt::format("; {}{} {} {}", owner != nullptr ? "its " : "",
                       Enumerate(parts), parts.size() == 1 ? "is" : "are",
                       trouble_ == Trouble::kSlow ? "normal" : "unchanged");
  }

  // Says so if the slow host links run at about half of what they should.
  std::string LikeLowerGeneration() const {
    std::vector<double> shares;
    for (const Evidence& one : cases_) {
      if (one.bad && one.path->link == Link::kHostPcie && one.result->ceiling &&
          !one.path->TwoWay()) {
        shares.push_back(FigureOf(*one.result).Value() / *one.result->ceiling);
      }
    }
    if (trouble_ != Trouble::kSlow || shares.empty()) return "";
    const double share = Median(std::move(shares));
    if (share < 0.36 || share > 0.46) return "";
    return ", like a link trained one PCIe generation lower";
  }

  // A resource that is slow wherever it was measured is no one device's fault.
  void ExplainUniform() {
    // Whether each device or pair is affected, on the kinds of link that are.
    std::map<Resource, std::map<std::vector<DeviceId>, bool>> affected;
    std::set<Link> links;
    for (const Evidence& one : cases_) {
      if (one.bad) links.insert(one.path->link);
    }
    links.erase(Link::kUnknown);
    std::map<Resource, Devices> users;
    for (const Evidence& one : cases_) {
      const Path& path = *one.path;
      users[path.resource()].insert(path.owners.begin(), path.owners.end());
      if (path.AllAtOnce() || !links.contains(path.link)) continue;
      affected[path.resource()][path.owners] |= one.bad || one.weak;
    }
    Resources uniform;
    Devices devices;
    bool several = false;
    for (const auto& [resource, owners] : affected) {
      Devices hit;
      bool all = true;
      for (const auto& [ids, is_affected] : owners) {
        hit.insert(ids.begin(), ids.end());
        all &= is_affected;
      }
      if (!all || hit != users[resource]) continue;
      uniform.insert(resource);
      several |= owners.size() > 1;
      devices.merge(hit);
    }
    const std::string cleared = Cleared(nullptr, uniform);
    const bool whole = uniform.size() > 1 && cleared.empty() &&
                       uniform.size() == affected.size();
    if (!several && !whole) return;
    std::vector<std::string> parts;
    for (const Resource resource : uniform) {
      parts.push_back(Every(resource));
    }
    const std::string hint =
        uniform == Resources{Resource::kHostLink} ? LikeLowerGeneration() : "";
    Cases bad;
    std::erase_if(cases_, [&](const Evidence& one) {
      const bool explained = uniform.contains(one.path->resource());
      if (explained && one.bad) bad.push_back(one);
      return explained;
    });
    Add({fmt::format("{} show uniform slowness: {} is slow{}{}",
                     Subject(bad.size()), Enumerate(parts), hint,
                     whole ? "; so is the whole machine" : cleared),
         {devices.begin(), devices.end()},
         {uniform.begin(), uniform.end()},
         true},
        bad);
  }

  // "; the slow part is gpu3's NVLink; its memory and host link are normal".
  std::string NameParts(const Devices& suspects, const Cases& bad,
                        const Resources& resources) const {
    if (trouble_ == Trouble::kFailed || resources.empty()) return "";
    Devices owners;
    for (const Evidence& one : bad) {
      owners.insert(one.path->owners.begin(), one.path->owners.end());
    }
    Devices blamed = suspects;
    std::erase_if(blamed, [&](DeviceId id) { return !owners.contains(id); });
    std::vector<std::string> parts;
    for (const Resource resource : resources)
      parts.push_back(PartName(resource));
    if (blamed.size() == 1) {
      const DeviceId owner = *blamed.begin();
      return fmt::format("; the slow part is {}'s {}{}", ToString(owner),
                         Enumerate(parts), Cleared(&owner, resources));
    }
    if (blamed.empty() && resources == Resources{Resource::kDevice}) {
      return "; the slow part is its path to " + EnumerateDevices(owners);
    }
    const bool pair =
        owners.size() == 2 && bad.front().path->owners.size() == 2;
    if (blamed.empty() && suspects.begin()->IsAll()) {
      return fmt::format("; the slow part is its {}", Enumerate(parts));
    }
    return fmt::format("; the slow part is the {} {} {}", Enumerate(parts),
                       pair ? "between" : "of",
                       EnumerateDevices(blamed.empty() ? owners : blamed));
  }

  void Blame(const Devices& suspects, const Cases& bad) {
    std::vector<std::string> titles;
    std::vector<DeviceId> devices;
    std::string faults;
    for (const DeviceId id : suspects) {
      titles.push_back(TitleOf(inventory_, id));
      if (!id.IsAll()) devices.push_back(id);
      const std::string fault = DescribeLinkFault(inventory_.Describe(id));
      if (fault.empty()) continue;
      faults +=
          suspects.size() == 1
              ? fmt::format("; its PCIe link is {}", fault)
              : fmt::format("; the PCIe link of {} is {}", ToString(id), fault);
    }
    Resources resources;
    for (const Evidence& one : bad) resources.insert(one.path->resource());
    resources.erase(Resource::kUnknown);
    Add({fmt::format("{} involve{} {}{}{}", Subject(bad.size()),
                     bad.size() == 1 ? "s" : "", Enumerate(titles), faults,
                     NameParts(suspects, bad, resources)),
         devices,
         {resources.begin(), resources.end()}},
        bad);
  }

  // What no good case singles out, as on a machine with one GPU.
  void ExplainRest(const Cases& evidence) {
    std::map<std::pair<bool, Resource>, Cases> groups;
    std::erase_if(cases_, [](const Evidence& one) { return !one.bad; });
    // Beside a real cause, one stray pair is no pattern.
    if (cases_.size() == 1 && total_ > 1 && cases_[0].path->owners.size() != 1)
      return;
    for (const Evidence& one : cases_) {
      const bool failed = trouble_ == Trouble::kFailed;
      groups[{!failed && one.path->AllAtOnce(),
              failed ? Resource::kUnknown : one.path->resource()}]
          .push_back(one);
    }
    for (const auto& [key, bad] : groups) {
      const auto [at_once, resource] = key;
      Devices shared = bad.front().devices;
      Devices owners;
      std::set<std::string> families;
      for (const Evidence& one : bad) {
        std::erase_if(shared,
                      [&](DeviceId id) { return !one.devices.contains(id); });
        owners.insert(one.path->owners.begin(), one.path->owners.end());
        families.insert(one.result->axes.family);
      }
      if (resource != Resource::kUnknown) {
        std::erase_if(shared,
                      [&](DeviceId id) { return !owners.contains(id); });
      }
      if (resource == Resource::kCollective) {
        Add({fmt::format("{} run{} through the library; `check` on that run "
                         "tells its fault from the links'",
                         Subject(bad.size()), bad.size() == 1 ? "s" : ""),
             {owners.begin(), owners.end()},
             {resource},
             true},
            bad);
      } else if (at_once && resource != Resource::kUnknown) {
        Add({fmt::format("{} use{} many links at once; the slow part is what "
                         "{} shares, such as {}",
                         Subject(bad.size()), bad.size() == 1 ? "s" : "",
                         Every(resource),
                         resource == Resource::kHostLink
                             ? "a switch's uplink or host memory"
                             : "a switch"),
             {owners.begin(), owners.end()},
             {resource},
             true},
            bad);
      } else if (!shared.empty() || resource != Resource::kUnknown) {
        Blame(shared.empty() ? WithoutCleared(owners, bad, evidence)
                             : MostTelling(shared),
              bad);
      } else if (bad.size() > 1 && !owners.empty()) {
        Add({Subject(bad.size()) +
             (families.size() > 1
                  ? " have no device in common"
                  : fmt::format(
                        " are of the {} family, with no device in common",
                        *families.begin()))},
            bad);
      }
    }
  }

  const Inventory& inventory_;
  const std::vector<Witness>& witnesses_;
  Trouble trouble_;
  const RunContext* before_;
  Cases cases_;   // Those that no cause explains yet.
  size_t total_;  // Of bad benchmarks.
  std::vector<Cause> causes_;
};

}  // namespace

std::string TitleOf(const Inventory& inventory, DeviceId id) {
  std::string title =
      id.IsAll() ? fmt::format("rank {}", id.rank) : ToString(id);
  const auto host = inventory.context().rank_hosts.find(id.rank);
  if (host == inventory.context().rank_hosts.end()) return title;
  const std::string& name = inventory.Describe(id).name;
  return fmt::format(
      "{} ({}{}{})", title,
      id.kind == DeviceKind::kNic && !name.empty() ? name + " " : "",
      id.IsAll() ? "" : "on ", host->second);
}

std::vector<Cause> FindCauses(const Inventory& inventory,
                              const std::vector<Witness>& witnesses,
                              Trouble trouble, const RunContext* before) {
  return Finder(inventory, witnesses, trouble, before).Run();
}

}  // namespace xbench::report
