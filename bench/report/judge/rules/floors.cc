#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <unordered_map>

#include "bench/report/judge/rules/rules.h"
#include "bench/report/text.h"
#include "topology/error.h"

namespace xbench::report {
namespace {

// A few seconds of matching, and far more than any written file needs.
constexpr size_t kMostTrials = 50'000'000;

constexpr std::string_view kSpecial = "*?[\\";

// A benchmark that a floor may apply to.
struct Named {
  const std::string* name;
  Measured* measured;  // Null if it failed.
};

// Takes the text up to the next slash, and the slash, off `text`.
std::string_view TakePart(std::string_view& text) {
  const std::string_view part = text.substr(0, text.find('/'));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// Finds the few names that a pattern could match, so that a file with a floor
// for each of many benchmarks does not try every floor on every name.
class NameIndex {
 public:
  explicit NameIndex(Survey& survey) {
    for (Measured& one : survey.measured) {
      if (one.ring == nullptr) names_.push_back({&one.result->name, &one});
    }
    for (const Result* failure : survey.failures) {
      names_.push_back({&failure->name, nullptr});
    }
    std::ranges::sort(names_, {}, Text);
  }

  std::span<const Named> Candidates(std::string_view pattern) {
    const size_t special = pattern.find_first_of(kSpecial);
    const std::string_view prefix = pattern.substr(0, special);
    const size_t length = special == pattern.npos ? pattern.npos : special;
    std::span<const Named> best = std::ranges::equal_range(
        names_, prefix, {},
        [&](const Named& each) { return Text(each).substr(0, length); });
    if (best.size() <= 1) return best;
    // A part between slashes that has no wildcard is a part of the name too.
    if (parts_.empty()) IndexParts();
    while (!pattern.empty()) {
      const std::string_view part = TakePart(pattern);
      if (std::ranges::count(part, '[') != std::ranges::count(part, ']')) break;
      if (part.empty() || part.find_first_of(kSpecial) != part.npos) continue;
      const auto found = parts_.find(part);
      if (found == parts_.end()) return {};
      if (found->second.size() < best.size()) best = found->second;
    }
    return best;
  }

 private:
  static std::string_view Text(const Named& each) { return *each.name; }

  void IndexParts() {
    for (const Named& each : names_) {
      for (std::string_view rest = Text(each); !rest.empty();) {
        std::vector<Named>& list = parts_[TakePart(rest)];
        if (list.empty() || list.back().name != each.name) list.push_back(each);
      }
    }
  }

  std::vector<Named> names_;
  std::unordered_map<std::string_view, std::vector<Named>> parts_;
};

// Of several floors, the one that a figure misses most speaks for all.
void Object(Measured& one, std::string reason, double expected) {
  const bool starved = one.marks.Has(Mark::kCpuContended);
  if (starved) reason += ", but other work took its CPUs";
  const Objection objection{starved ? Grade::kDoubtful : Grade::kSlow,
                            std::move(reason), expected, ""};
  if (one.objections.empty()) {
    one.objections.push_back(objection);
  } else if ((expected > one.objections[0].expected) ==
             one.figure.bandwidth.has_value()) {
    one.objections[0] = objection;
  }
}

// Whether the floor says anything about this benchmark.
bool Apply(const Floor& floor, Measured& one) {
  const Figure& figure = one.figure;
  const bool by_rate = floor.min_bytes_per_second && figure.bandwidth;
  if (by_rate && figure.Value() < *floor.min_bytes_per_second) {
    Object(one,
           "below its floor of " + FormatBandwidth(*floor.min_bytes_per_second),
           *floor.min_bytes_per_second);
  }
  if (floor.max_ns && figure.time.median > *floor.max_ns) {
    Object(one, "over its time limit of " + FormatTime(*floor.max_ns),
           figure.bandwidth
               ? figure.Value() * figure.time.median / *floor.max_ns
               : *floor.max_ns);
  }
  const bool applied = by_rate || floor.max_ns;
  one.judged |= applied;
  return applied;
}

void JudgeFloor(const Floor& floor, std::span<const Named> candidates,
                Survey& survey) {
  const bool literal = floor.pattern.find_first_of(kSpecial) == kSpecial.npos;
  std::string_view why =
      "no benchmark was run whose whole name matches this pattern (* stands "
      "for any text)";
  bool applied = false;
  for (const auto& [name, one] : candidates) {
    if (!literal && fnmatch(floor.pattern.c_str(), name->c_str(), 0) != 0) {
      continue;
    }
    if (one != nullptr && one->path.aliased) {
      why = "it matches only aliased GPUs, which prove nothing of real ones";
    } else if (one != nullptr && one->marks.Has(Mark::kPageCache)) {
      why = "it matches only figures that the host's memory may have served";
    } else if (one != nullptr && floor.link && floor.link != one->path.link) {
      why = "it matches no benchmark over that kind of link";
    } else if (one == nullptr || Apply(floor, *one)) {
      applied = true;
    } else {
      why = "it matches only benchmarks with no bandwidth; use max_ns";
    }
  }
  if (applied) return;
  survey.AddUnmet(floor.pattern, floor.link ? fmt::format("{} ({})", why,
                                                          ToString(*floor.link))
                                            : std::string(why));
}

}  // namespace

void JudgeFloors(const std::vector<Floor>& floors, Survey& survey) {
  if (floors.empty()) return;
  NameIndex index(survey);
  std::vector<std::span<const Named>> candidates;
  size_t trials = 0;
  for (const Floor& floor : floors) {
    trials += candidates.emplace_back(index.Candidates(floor.pattern)).size();
  }
  if (trials > kMostTrials) {
    throw InputError(fmt::format(
        "the --expect file's {} floors would be tried on {} names, and the "
        "limit is {}; use fewer floors, or begin their patterns with more of "
        "the name",
        floors.size(), trials, kMostTrials));
  }
  for (size_t i = 0; i < floors.size(); ++i) {
    JudgeFloor(floors[i], candidates[i], survey);
  }
}

}  // namespace xbench::report
