#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string_view>

#include "bench/report/judge/rules/rules.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

// Clocks and link rates are nominal, so a ceiling is good to about this much.
constexpr double kCeilingSlack = 1.02;

// Below this size, fixed costs keep a healthy transfer far from its ceiling.
constexpr uint64_t kLargeBytes = 64 << 20;

// Above it, they still take about this long.
constexpr double kFixedSeconds = 5e-6;

// Settings that leave a large transfer's speed alone. Any other may be meant to
// hold it back, as --sub-executors=1 is.
constexpr std::string_view kNeutralSettings =
    " alias-gpus benchmark_min_time borders csv deadline details dma-by "
    "coll-groups coll-links coll-ops "
    "force-single-pod gpu-memory gpu-sharing hide-settings host-memory "
    "host-name iterations nic-filter nic-gid-index nic-pairs nic-pkey "
    "nic-port nic-probe-time nic-retry-time peers percentiles piece-bytes "
    "ranks require scatter-calls scope size storage "
    "storage-allow-block-write storage-allow-overwrite storage-paths "
    "telemetry validate validate-sources verbose ";

// These set a run apart from those of like hosts, but slow no link that has a
// reference.
constexpr std::string_view kSettingsBesideLinks =
    " --cpu-indices --gpu-indices --hipfile-skip-buf-register "
    "--num-cpu-devices --num-gpu-devices --shmem-transport --storage-io "
    "--storage-request-bytes --storage-timed-sync ";

// False where a healthy machine may be slow: transfer files and most presets
// choose their own resources, and other kinds of memory, such as pageable,
// trade speed for something else.
bool ShouldBeFast(const Measured& one) {
  const Axes& axes = one.result->axes;
  const bool fills = axes.kind == CaseKind::kPattern
                         ? axes.sub_executors == 0
                         : axes.fills_path && !one.path.AllAtOnce();
  return fills && axes.parameters.empty() && axes.bytes >= kLargeBytes &&
         !one.HeldBack() && !one.marks.Has(Mark::kNoCopyEngine) &&
         std::ranges::none_of(axes.endpoints, [](const Endpoint& each) {
           return each.memory.has_value();
         });
}

bool Matches(const Reference& reference, const Measured& one,
             const std::string& model) {
  const Path& path = one.path;
  const bool one_way = !path.TwoWay() && !path.AllAtOnce();
  return (reference.links.empty() ||
          std::ranges::count(reference.links, path.link) > 0) &&
         (reference.operation ? reference.operation == path.operation
                              : one_way) &&
         // A CPU that reaches into a GPU is far slower than the link.
         (reference.mover ? reference.mover == path.mover
                          : path.mover != Mover::kCpu ||
                                path.resource() != Resource::kHostLink) &&
         reference.direction.value_or(path.direction) == path.direction &&
         (!reference.min_ceiling ||
          one.result->ceiling >= reference.min_ceiling) &&
         (reference.model.empty() ||
          fnmatch(reference.model.c_str(), model.c_str(), FNM_CASEFOLD) == 0);
}

// What the references say of one benchmark.
struct Due {
  std::optional<Level> normal, slow;
  std::string normal_source, slow_source;
  std::optional<double> engine_limit;
};

Due FindDue(const Measured& one, const Survey& survey) {
  Due due;
  const std::string& model =
      survey.inventory
          .Describe(one.path.owners.empty() ? DeviceId() : one.path.owners[0])
          .name;
  for (const Reference& reference : survey.options.references) {
    if (!Matches(reference, one, model)) continue;
    if (reference.normal) {
      due.normal = reference.normal;
      due.normal_source = reference.source;
    }
    if (reference.slow) {
      due.slow = reference.slow;
      due.slow_source = reference.source;
    }
    if (reference.engine_limit) due.engine_limit = reference.engine_limit;
  }
  const std::optional<double> asked = survey.options.min_ceiling_share;
  if (asked && due.slow && !one.path.AllAtOnce()) {
    due.slow = Level{*asked / (one.path.TwoWay() ? 2 : 1), true};
    due.slow_source = "--min-ceiling-share";
    if (one.path.link == Link::kStaged) due.slow.reset();
  } else if (asked && due.slow && due.slow->is_share) {
    due.slow->value = std::min(due.slow->value, *asked);
  }
  return due;
}

// The rate that `level` asks of a benchmark; 0 if it asks nothing.
double RateDue(const std::optional<Level>& level, const Measured& one,
               std::optional<double> base) {
  if (!level) return 0;
  double rate = level->value * (level->is_share ? base.value_or(0) : 1);
  if (rate == 0) return 0;
  // A sum's figure counts one of its sources, but a link may carry them all.
  if (!level->is_share && one.path.operation == Operation::kSum &&
      one.path.link != Link::kGpuMemory) {
    rate /= 2;
  }
  if (one.marks.Has(Mark::kNotOverlapped)) rate /= 2;
  if (!level->is_share) return rate;
  const auto bytes = static_cast<double>(one.result->axes.bytes.value_or(0));
  return bytes / (bytes / rate + kFixedSeconds);
}

// Returns whether it has a normal level.
bool JudgeReference(Measured& one, const Survey& survey,
                    const LinksOneByOne& links) {
  const Due due = FindDue(one, survey);
  const double rate = one.figure.Value();
  std::optional<double> base = one.result->ceiling;
  std::string_view base_name = "its ceiling";
  bool may_be_design = false;
  if (one.path.AllAtOnce()) {
    const std::optional<LinksOneByOne::Sum> sum = links.SumFor(one);
    if (!sum) return false;
    base = sum->rate;
    base_name = "what its links give one by one";
    may_be_design = std::abs(rate - sum->one_uplink_each) < 0.1 * rate;
  } else if (base && due.engine_limit && due.engine_limit < base) {
    base = due.engine_limit;
    base_name = "its engine's limit";
  }
  const double slow = RateDue(due.slow, one, base);
  const double normal = RateDue(due.normal, one, base);
  one.judged |= slow > 0 || normal > 0;
  one.meets_reference = normal > 0 && rate >= normal;
  if (rate >= std::max(slow, normal)) return normal > 0;
  const std::string share =
      base ? fmt::format("{:.0f}% of {} ({}), ", 100 * rate / *base, base_name,
                         FormatBandwidth(*base))
           : "";
  if (rate >= slow || may_be_design) {
    one.objections.push_back(
        {Grade::kBelowReference,
         fmt::format(
             "{}below its reference of {}{}", share,
             FormatBandwidth(std::max(slow, normal)),
             may_be_design ? ", as if each node's GPUs shared one uplink" : ""),
         std::max(slow, normal), due.normal_source});
    return normal > 0;
  }
  one.objections.push_back(
      {Grade::kSlow,
       fmt::format(
           "only {}where at least {} is due{}", share, FormatBandwidth(slow),
           normal > slow
               ? fmt::format(" and {} is normal", FormatBandwidth(normal))
               : ""),
       std::max(slow, normal), due.slow_source});
  return normal > 0;
}

// A cache excuses a fast figure, never a slow one.
void JudgeCeiling(Measured& one) {
  const double ceiling = one.result->ceiling.value_or(0);
  if (ceiling == 0 || one.figure.Value() <= kCeilingSlack * ceiling ||
      one.marks.Has(Mark::kFitsInCache)) {
    return;
  }
  one.judged = true;
  one.objections.push_back(
      {Grade::kImpossible,
       fmt::format("{:.0f}% of its ceiling ({}), so the figure or the ceiling "
                   "is wrong",
                   100 * one.figure.Value() / ceiling,
                   FormatBandwidth(ceiling)),
       ceiling, ""});
}

// The figure as a share of its reference; 1 if it meets that.
double ShareOfReference(const Measured& one) {
  for (const Objection& each : one.objections) {
    if (!each.source.empty()) return one.figure.Value() / each.expected;
  }
  return 1;
}

void FailBelowReference(const std::vector<Measured*>& rows,
                        std::string_view why) {
  for (Measured* one : rows) {
    for (Objection& each : one->objections) {
      if (each.grade != Grade::kBelowReference) continue;
      each.grade = Grade::kSlow;
      each.reason += why;
    }
  }
}

// One resource well below its reference may be how a machine is built, but not
// all of them at once.
void JudgeWholeMachine(const std::vector<Measured*>& graded) {
  constexpr double kWellBelow = 0.85;
  std::map<Resource, std::vector<double>> shares;
  for (const Measured* one : graded) {
    if (!one->path.wiring_known || one->path.AllAtOnce()) continue;
    shares[one->path.resource()].push_back(ShareOfReference(*one));
  }
  if (shares.size() > 1 && std::ranges::all_of(shares, [](const auto& each) {
        return Median(each.second) <= kWellBelow;
      })) {
    FailBelowReference(graded, ", like the rest of the machine");
  }
}

// Some pairs of a socket may be slow because the file hides a second socket,
// but among several there is always a near one.
void JudgePeersOfSocket(std::vector<Measured*> graded) {
  constexpr double kFarBelow = 0.55;
  constexpr size_t kSeveralGpus = 3;
  std::erase_if(graded, [](const Measured* one) {
    return one->path.link != Link::kPeerPcie || one->path.AllAtOnce();
  });
  std::set<DeviceId> gpus;
  for (const Measured* one : graded) {
    if (ShareOfReference(*one) > kFarBelow) return;
    gpus.insert(one->path.owners.begin(), one->path.owners.end());
  }
  if (gpus.size() >= kSeveralGpus)
    FailBelowReference(graded, ", like every pair");
}

}  // namespace

std::vector<std::string> TuningSettings(const RunContext& context) {
  std::vector<std::string> names;
  const auto settings = context.facts.find(RunContext::kSettingsSubject);
  if (settings == context.facts.end()) return names;
  for (const auto& [name, value] : settings->second) {
    if (kNeutralSettings.find(" " + name + " ") == std::string_view::npos) {
      names.push_back("--" + name);
    }
  }
  return names;
}

void JudgeReferences(Survey& survey) {
  std::vector<std::string> tuning = TuningSettings(survey.run.context);
  std::erase_if(tuning, [](const std::string& flag) {
    return kSettingsBesideLinks.find(" " + flag + " ") !=
           std::string_view::npos;
  });
  const LinksOneByOne links(survey);
  std::vector<Measured*> graded;
  bool excused = false;
  for (Measured& one : survey.measured) {
    if (!one.figure.bandwidth) continue;
    JudgeCeiling(one);
    if (!ShouldBeFast(one)) continue;
    if (tuning.empty()) {
      if (JudgeReference(one, survey, links)) graded.push_back(&one);
    } else {
      excused |= one.result->ceiling.has_value();
    }
  }
  // A level that the user gave is the only one that fails a figure.
  if (!survey.options.min_ceiling_share) {
    JudgeWholeMachine(graded);
    JudgePeersOfSocket(graded);
  }
  if (excused) {
    survey.concerns.push_back(
        "no figure was required to come near its ceiling, because the run "
        "set " +
        Join(tuning, ", "));
  }
}

}  // namespace xbench::report
