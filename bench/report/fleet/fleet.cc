#include "bench/report/fleet/fleet.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <new>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "bench/io/streams.h"
#include "bench/report/fleet/laggards.h"
#include "bench/report/fleet/ranks.h"
#include "bench/report/fleet/roster.h"
#include "bench/report/fleet/traits.h"
#include "bench/report/text.h"
#include "topology/error.h"

namespace xbench::report {
namespace {

// Each reader holds one parsed document, so this also bounds the memory.
constexpr unsigned kMaxReaders = 8;

// What became of one file.
struct Outcome {
  std::string damage;  // Why it could not be read.
  // By rank, or under kNoRank for a run of one process.
  std::map<int, Digest> digests;
  std::map<int, std::vector<Problem>> between_ranks;
  std::map<int, std::string> rank_hosts;
};

using Files = std::map<const IndexedFile*, Outcome>;

// A preset that one host ran as several ranks measures between those, and like
// hosts that did the same compare with it.
void AddPresetOfOneHost(const RunRecord& between, const RunRecord* recheck,
                        const FleetOptions& options, Catalog& catalog,
                        Outcome& outcome) {
  std::set<std::string> hosts;
  for (const auto& [rank, host] : outcome.rank_hosts) hosts.insert(host);
  if (hosts.size() != 1 || between.results.empty() ||
      between.results.front().axes.kind != CaseKind::kPreset) {
    return;
  }
  Digest& digest = outcome.digests[kNoRank] =
      DigestOf(between, recheck, {}, options, catalog);
  digest.problems.clear();  // They are among those between the ranks.
  digest.tuning += " on " + Count(outcome.rank_hosts.size(), "rank");
}

Outcome Read(const std::string& folder, const IndexedFile& file,
             const FleetOptions& options, Catalog& catalog) {
  const std::string path = std::filesystem::path(folder) / file.file;
  RunRecord run;
  std::optional<RunRecord> recheck;
  Expectations expectations;
  try {
    run = ParseRunRecord(io::ReadFile(path));
    recheck = ReadRecheck(path, run);
    expectations = options.expectations
                       ? *options.expectations
                       : ReadExpected(path).value_or(Expectations());
  } catch (const InputError& error) {
    return {.damage = error.what()};
  } catch (const std::bad_alloc&) {
    return {.damage = "there is not enough memory to read it"};
  }
  Outcome outcome{.rank_hosts = run.context.rank_hosts};
  if (outcome.rank_hosts.empty()) {
    outcome.digests[kNoRank] = DigestOf(run, recheck ? &*recheck : nullptr,
                                        expectations, options, catalog);
  } else {
    const SplitRun split = SplitByRank(std::move(run));
    SplitRun again = recheck ? SplitByRank(std::move(*recheck)) : SplitRun();
    // What the nightly kept beside this file describes the whole cluster.
    expectations = options.expectations.value_or(Expectations());
    // A part has no record of what its NICs reach.
    for (Pin& pin : expectations.pins) pin.reaches.reset();
    for (const auto& [rank, part] : split.parts) {
      Digest& digest = outcome.digests[rank] =
          DigestOf(part, &again.parts[rank], expectations, options, catalog);
      digest.rank = rank;
    }
    outcome.between_ranks = JudgeBetweenRanks(split, &again.between, options);
    AddPresetOfOneHost(split.between, &again.between, options, catalog,
                       outcome);
  }
  for (auto& [rank, digest] : outcome.digests) {
    digest.file = file.file;
    if (!file.incomplete || std::exchange(digest.cut, true)) continue;
    digest.problems.push_back(
        {.kind = Problem::Kind::kCut, .text = "its run was cut short"});
  }
  return outcome;
}

Files ReadAll(const std::string& folder, const Roster& roster,
              const FleetOptions& options, Catalog& catalog) {
  Files files;
  std::vector<Files::value_type*> jobs;
  for (const RosterEntry& entry : roster.hosts) {
    for (const IndexedFile* file : entry.files) {
      const auto [added, is_new] = files.try_emplace(file);
      if (is_new) jobs.push_back(&*added);
    }
  }
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> readers(
      std::clamp(std::thread::hardware_concurrency(), 1U, kMaxReaders));
  for (std::future<void>& reader : readers) {
    reader = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < jobs.size(); i = next++) {
        jobs[i]->second = Read(folder, *jobs[i]->first, options, catalog);
      }
    });
  }
  for (std::future<void>& reader : readers) reader.get();
  return files;
}

bool IsEmpty(const Digest* digest) {
  return digest->figures.empty() && digest->others.empty() && !digest->cut;
}

size_t CountBenchmarks(const Digest* digest) {
  return digest->figures.size() + digest->others.size();
}

// A rank's part that measured far less than the host's own run cannot stand in
// for that, and is compared with other such parts.
void SetApartSmallParts(const std::vector<Digest*>& digests) {
  size_t own = 0;
  for (const Digest* each : digests) {
    if (!each->rank && !each->burn_in) {
      own = std::max(own, CountBenchmarks(each));
    }
  }
  for (Digest* each : digests) {
    if (each->rank && !each->burn_in && 2 * CountBenchmarks(each) < own) {
      each->tuning +=
          each->tuning.empty() ? "several ranks" : ", several ranks";
    }
  }
}

// Of a host's run by itself and its part in a cluster's, the later one counts.
// A part that measured nothing still lists the host's devices.
void DropSuperseded(std::vector<Digest*>& digests) {
  if (!std::ranges::all_of(digests, IsEmpty)) std::erase_if(digests, IsEmpty);
  SetApartSmallParts(digests);
  std::map<std::pair<bool, std::string>, std::pair<int64_t, bool>> latest;
  const auto sort = [](const Digest* digest) {
    return std::pair(digest->burn_in, digest->tuning);
  };
  const auto age = [](const Digest* digest) {
    return std::pair(digest->timestamp, !digest->rank);
  };
  for (const Digest* each : digests) {
    auto& time = latest.try_emplace(sort(each), age(each)).first->second;
    time = std::max(time, age(each));
  }
  std::erase_if(digests, [&](const Digest* each) {
    return age(each) < latest.at(sort(each));
  });
}

// Also gives the host the problems that belong to no digest.
std::vector<Digest*> DigestsOf(RosterEntry& entry, Files& files) {
  std::vector<Digest*> digests;
  std::vector<Problem>& problems = entry.verdict.problems;
  for (const IndexedFile* file : entry.files) {
    Outcome& outcome = files.at(file);
    if (!outcome.damage.empty()) {
      problems.push_back(
          {.kind = Problem::Kind::kUnreadable,
           .text = fmt::format("{}: {}", file->file, outcome.damage)});
    }
    for (auto& [rank, digest] : outcome.digests) {
      if (rank != kNoRank &&
          std::ranges::count(entry.rank_names, outcome.rank_hosts[rank]) == 0) {
        continue;
      }
      digests.push_back(&digest);
      const std::vector<Problem>& between = outcome.between_ranks[rank];
      problems.insert(problems.end(), between.begin(), between.end());
    }
  }
  DropSuperseded(digests);
  return digests;
}

// Appends what `to` lacks, going by `key`.
template <typename Item, typename Key>
void AppendNew(const std::vector<Item>& from, std::vector<Item>& to, Key key) {
  for (const Item& item : from) {
    if (std::ranges::count(to, std::invoke(key, item), key) == 0) {
      to.push_back(item);
    }
  }
}

// The first of `digests` is the host's main run.
void Conclude(const std::vector<Digest*>& digests, HostVerdict& host) {
  for (const Digest* digest : digests) {
    if (host.file.empty()) {
      host.file = digest->file;
      host.date = digest->date;
      host.rank = digest->rank;
      host.serial = digest->serial;
      host.shares = digest->shares;
    }
    AppendNew(digest->problems, host.problems, &Problem::text);
    AppendNew(digest->differences, host.differences, &Difference::property);
    AppendNew(digest->notes, host.notes, std::identity());
    host.loss = std::max(host.loss, digest->loss);
    host.measured += digest->measured;
    host.compared += digest->compared;
  }
  std::ranges::stable_sort(host.problems, {}, &Problem::kind);
  for (const Problem& problem : host.problems) {
    // The number of a device that is gone may now be another's.
    if (digests.empty() || (problem.kind == Problem::Kind::kDevices &&
                            digests[0]->lacks_devices)) {
      continue;
    }
    const auto& listed = digests[0]->context.devices;
    for (const DeviceId id : problem.devices) {
      const auto device = listed.find(ToString(id));
      if (device != listed.end()) host.devices[id] = device->second;
    }
  }
}

void AddSlowest(const Group& group, const std::set<std::string>& troubled,
                std::map<std::string, GroupSpeed>& speeds) {
  std::unordered_map<const Benchmark*, float> slowest;
  for (const Member& member : group.members) {
    if (troubled.contains(member.host)) continue;
    for (const BriefFigure& figure : member.digest->figures) {
      float& least =
          slowest.try_emplace(figure.benchmark, figure.speed).first->second;
      least = std::min(least, figure.speed);
    }
  }
  // The order does not matter to a minimum.
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order)
  for (const auto& [benchmark, speed] : slowest) {
    const auto found = speeds.find(benchmark->outline.name);
    if (found == speeds.end()) continue;
    double& least = found->second.slowest;
    const double own = std::exp(double{speed});
    least = least == 0 ? own : std::min(least, own);
  }
}

// A pass means less for these hosts, so the user is told.
void NoteUncompared(const std::vector<HostVerdict>& hosts,
                    std::vector<std::string>& notes) {
  std::vector<std::string> names;
  for (const HostVerdict& host : hosts) {
    if (!host.NeedsAttention() && 2 * host.compared < host.measured) {
      names.push_back(host.host);
    }
  }
  if (names.empty()) return;
  notes.push_back(
      "judged only as `check` does, for want of a like host with the same "
      "settings and with undisturbed figures of the same benchmarks: " +
      Enumerate(std::move(names)));
}

bool IsWorse(const HostVerdict& a, const HostVerdict& b) {
  const auto severity = [](const HostVerdict& host) {
    return host.NeedsAttention()
               ? std::tuple(false, host.problems[0].kind, -host.loss)
               : std::tuple(true, Problem::Kind(), 0.0);
  };
  return severity(a) == severity(b) ? NaturalOrder()(a.host, b.host)
                                    : severity(a) < severity(b);
}

}  // namespace

FleetVerdict JudgeFleet(const FolderIndex& index, const FleetOptions& options) {
  Roster roster = CallRoll(index, options);
  Catalog catalog;
  Files files = ReadAll(index.folder, roster, options, catalog);
  std::vector<std::vector<Digest*>> digests;  // In the order of the roster.
  std::vector<Member> members;
  size_t figures = 0;
  for (RosterEntry& entry : roster.hosts) {
    for (Digest* digest : digests.emplace_back(DigestsOf(entry, files))) {
      members.push_back({entry.verdict.host, digest});
      figures += digest->figures.size();
    }
  }

  FleetVerdict fleet{.notes = std::move(roster.notes),
                     .skipped = std::move(roster.skipped)};
  std::vector<std::string> notes;
  const std::vector<Group> groups = FormGroups(members, notes);
  // There are about as many bundles as figures.
  NormFinder finder(options.least_effect, 2 * figures);
  std::map<const Digest*, size_t> group_of;
  for (const Group& group : groups) {
    std::set<std::string> hosts;
    for (const Member& member : group.members) {
      group_of[member.digest] = fleet.groups.size();
      hosts.insert(member.host);
    }
    std::map<std::string, GroupSpeed> speeds =
        FindLaggards(group.members, finder, options.most_evidence, notes);
    TraitFindings traits = CompareTraits(group.members);
    notes.insert(notes.end(), traits.odd.begin(), traits.odd.end());
    fleet.groups.push_back({group.title, hosts.size(),
                            std::move(traits.distinctions), std::move(speeds)});
  }
  AppendNew(notes, fleet.notes, std::identity());

  std::set<std::string> troubled;
  for (size_t i = 0; i < roster.hosts.size(); ++i) {
    HostVerdict& host =
        fleet.hosts.emplace_back(std::move(roster.hosts[i].verdict));
    Conclude(digests[i], host);
    if (!digests[i].empty()) host.group = group_of.at(digests[i].front());
    if (host.NeedsAttention()) troubled.insert(host.host);
  }
  for (size_t i = 0; i < groups.size(); ++i) {
    AddSlowest(groups[i], troubled, fleet.groups[i].speeds);
  }
  std::ranges::sort(fleet.hosts, IsWorse);
  NoteUncompared(fleet.hosts, fleet.notes);
  return fleet;
}

}  // namespace xbench::report
