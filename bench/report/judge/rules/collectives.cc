// A collective should come near what its links allow. If it does not, and a
// slow link accounts for that, the link is at fault; otherwise the library.

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "bench/report/judge/rules/collective_links.h"
#include "bench/report/judge/rules/rules.h"
#include "bench/report/text.h"
#include "executors/collective.h"

namespace xbench::report {
namespace {

constexpr uint64_t kLargeBytes = 255 << 20;
constexpr size_t kLeastLikeCommunicators = 3;

// A level of the references, as a bus bandwidth.
struct Demand {
  double rate = 0;
  std::string source;
};

// What holds a collective back, and the figures that show it.
struct Blame {
  std::string key;      // Equal for the collectives with the same cause.
  std::string verdict;  // Follows "are held back by ".
  std::vector<DeviceId> devices;
  Resource resource = Resource::kCollective;
};

// "NCCL_ALGO=Tree and NCCL_PROTO=LL", or empty.
std::string VariablesSet(const RunContext& context) {
  std::map<std::string, std::string> variables;
  for (const auto& [subject, facts] : context.facts) {
    for (const auto& [name, value] : facts) {
      if (name.starts_with("NCCL_") || name.starts_with("RCCL_")) {
        variables.try_emplace(name, value);
      }
    }
  }
  std::vector<std::string> lines;
  lines.reserve(variables.size());
  for (const auto& [name, value] : variables)
    lines.push_back(fmt::format("{}={}", name, value));
  return Join(lines, " ");
}

class CollectiveJudge {
 public:
  CollectiveJudge(Measured& one, const Allowance& allowance,
                  const Survey& survey)
      : one_(one),
        allowance_(allowance),
        survey_(survey),
        collective_(CollectiveOf(one.result->transfers).value()),
        members_(static_cast<int>(one.result->transfers.size())),
        bytes_(static_cast<double>(one.result->transfers[0].bytes)),
        factor_(BusFactor(collective_, members_)),
        bus_(one.figure.Value() * factor_) {
    for (const Reference& reference : survey.options.references) {
      if (!Matches(reference)) continue;
      Apply(reference.normal, reference.source, normal_);
      Apply(reference.slow, reference.source, slow_);
    }
  }

  // Its like communicators reach this rate.
  void HoldTo(double bytes_per_second) {
    const double least =
        bytes_per_second * factor_ * (1 - survey_.options.tolerance * 5 / 3);
    if (least > slow_.rate) slow_ = {least, "like communicators in this run"};
  }

  // Some level would have applied, had its links been measured.
  bool lacks_links() const { return lacks_links_; }

  // Returns the cause of a figure that fails.
  std::optional<Blame> Judge() {
    const Demand& highest = normal_.rate > slow_.rate ? normal_ : slow_;
    one_.judged |= highest.rate > 0;
    if (bus_ >= highest.rate) return std::nullopt;
    const bool slow = bus_ < slow_.rate;
    const Demand& missed = slow ? slow_ : normal_;
    Blame blame = FindBlame(missed.rate);
    one_.objections.push_back(
        {slow ? Grade::kSlow : Grade::kBelowReference,
         fmt::format(
             "a bus bandwidth of {}, where {} is {}; it is held back by "
             "{}",
             FormatBandwidth(bus_), FormatBandwidth(missed.rate),
             slow ? "the least due" : "normal", blame.verdict),
         highest.rate / factor_, missed.source});
    if (!slow && !survey_.options.strict) return std::nullopt;
    return blame;
  }

 private:
  bool Matches(const Reference& reference) const {
    const auto admits = [](const auto& list, auto value) {
      return list.empty() || std::ranges::count(list, value) > 0;
    };
    const std::string& model =
        survey_.inventory.Describe(one_.path.devices[0]).name;
    return reference.operation == Operation::kCollective &&
           admits(reference.collectives, collective_) &&
           admits(reference.links, allowance_.link) &&
           reference.gpus.value_or(members_) == members_ &&
           bytes_ >= reference.min_bytes &&
           (reference.model.empty() ||
            fnmatch(reference.model.c_str(), model.c_str(), FNM_CASEFOLD) == 0);
  }

  void Apply(const std::optional<Level>& level, const std::string& source,
             Demand& demand) {
    if (!level) return;
    demand = {level->value, source};
    if (!level->is_share || level->value == 0) return;
    demand.rate *= allowance_.healthy;
    lacks_links_ |= allowance_.healthy == 0;
    if (demand.rate == 0) return;
    // The launch, and a latency for each step round the ring.
    const double steps =
        (collective_ == Collective::kAllReduce ? 2 : 1) * (members_ - 1.0);
    const double fixed_seconds =
        50e-6 + steps * (allowance_.link == Link::kNetwork ? 10e-6 : 5e-6);
    const double sent = bytes_ * factor_;
    demand.rate = sent / (sent / demand.rate + fixed_seconds);
  }

  // Whether the collective would reach `due`, but for its weakest link.
  bool LinkExplains(double due) const {
    // A tree between two hosts sends half of what a ring does. Anything faster
    // than that does not cross the link.
    constexpr double kMostExcess = 2.2;
    return allowance_.weakest != nullptr &&
           bus_ >= due * allowance_.actual / allowance_.healthy &&
           bus_ <= kMostExcess * allowance_.actual;
  }

  Blame FindBlame(double due) const {
    const Result& result = *one_.result;
    if (LinkExplains(due)) {
      const Measured& link = *allowance_.weakest;
      const Transfer& transfer = link.result->transfers[0];
      const std::string way =
          fmt::format("the link from {} to {}{}", ToString(transfer.sources[0]),
                      ToString(transfer.destinations[0]),
                      link.path.link == Link::kNetwork
                          ? fmt::format(" ({} to {})", DeviceName(transfer),
                                        FarNicName(transfer))
                          : "");
      return {way,
              fmt::format("{}, which gives only {}, and not by the library",
                          way, FormatBandwidth(link.figure.Value())),
              link.path.owners, link.path.resource()};
    }
    if (const std::optional<Straggler> straggler = FindStraggler(result)) {
      return {ToString(straggler->gpu),
              "a straggler: " + straggler->text,
              {straggler->gpu}};
    }
    if (allowance_.healthy == 0) {
      return {
          "unknown",
          "the links or the library; only a run with its links tells which"};
    }
    const std::string library =
        result.library.empty() ? "the library" : result.library;
    const std::string variables = VariablesSet(survey_.run.context);
    const bool crosses_weakest = bus_ < allowance_.actual;
    return {
        "library",
        fmt::format(
            "{}, and not by the links: they allow {}, and {} reaches only {}. "
            "Look at its configuration ({}){}",
            library,
            FormatBandwidth(crosses_weakest ? allowance_.actual
                                            : allowance_.healthy),
            result.axes.operation, FormatBandwidth(bus_),
            variables.empty() ? "none of its variables is set" : variables,
            allowance_.link == Link::kNvlink || allowance_.link == Link::kXgmi
                ? ""
                : ", then at what the links share, such as a switch")};
  }

  Measured& one_;
  const Allowance allowance_;
  const Survey& survey_;
  const Collective collective_;
  const int members_;
  const double bytes_;
  const double factor_;
  const double bus_;
  Demand normal_;
  Demand slow_;
  bool lacks_links_ = false;
};

// Equal for communicators that should be equally fast, such as those by host.
std::string Likeness(const Measured& one, const Allowance& allowance,
                     const Inventory& inventory) {
  const Axes& axes = one.result->axes;
  std::string key =
      fmt::format("{}|{}|{}|{}|{}", axes.operation, axes.bytes.value_or(0),
                  one.result->transfers.size(), ToString(allowance.link),
                  inventory.Describe(one.path.devices[0]).name);
  for (const Parameter& each : axes.parameters) key += "|" + each.key;
  return key;
}

}  // namespace

void JudgeCollectives(Survey& survey) {
  // The library takes a slower path for buffers that are not aligned.
  const bool shifted = std::ranges::count(TuningSettings(survey.run.context),
                                          "--byte-offset") > 0;
  const CollectiveLinks links(survey);
  std::map<std::string, std::pair<Blame, size_t>> causes;
  std::map<DeviceId, std::string> stragglers;
  std::vector<std::pair<Measured*, Allowance>> collectives;
  std::map<std::string, std::vector<double>> like_rates;
  for (Measured& one : survey.measured) {
    if (one.path.operation != Operation::kCollective || !one.figure.bandwidth ||
        one.result->axes.kind != CaseKind::kPreset || one.HeldBack() ||
        shifted) {
      continue;
    }
    const Allowance allowance = links.AllowanceFor(*one.result);
    collectives.emplace_back(&one, allowance);
    like_rates[Likeness(one, allowance, survey.inventory)].push_back(
        one.figure.Value());
  }
  size_t without_links = 0;
  size_t without_wiring = 0;
  for (const auto& [measured, allowance] : collectives) {
    Measured& one = *measured;
    CollectiveJudge judge(one, allowance, survey);
    const std::vector<double>& rates =
        like_rates[Likeness(one, allowance, survey.inventory)];
    // Over PCIe, or at a small size, like ones may differ by design or chance.
    if (rates.size() >= kLeastLikeCommunicators &&
        allowance.link != Link::kUnknown &&
        one.result->axes.bytes >= kLargeBytes) {
      judge.HoldTo(Median(rates));
    }
    if (judge.lacks_links()) {
      ++without_links;
    } else if (!allowance.wiring_known &&
               one.result->axes.bytes >= kLargeBytes) {
      ++without_wiring;
    }
    if (const std::optional<Blame> blame = judge.Judge()) {
      ++causes.try_emplace(blame->key, *blame, 0).first->second.second;
    } else if (const auto straggler = FindStraggler(*one.result)) {
      stragglers[straggler->gpu] =
          fmt::format("in {}, {}", one.result->name, straggler->text);
    }
  }
  for (const auto& [key, entry] : causes) {
    const auto& [blame, count] = entry;
    survey.collective_causes.push_back(
        {.text = fmt::format("{} {} held back by {}",
                             Count(count, "slow collective"),
                             count == 1 ? "is" : "are", blame.verdict),
         .devices = blame.devices,
         .resources = {blame.resource}});
  }
  for (const auto& [gpu, text] : stragglers) survey.concerns.push_back(text);
  if (without_wiring > 0) {
    survey.concerns.push_back(fmt::format(
        "{} had to meet only the levels of PCIe, since the file does not say "
        "what joins the GPUs; let every rank see all GPUs of its host",
        Count(without_wiring, "collective")));
  }
  if (without_links > 0) {
    survey.concerns.push_back(fmt::format(
        "{} could not be held against the links, since the run lacks a figure "
        "for some of those",
        Count(without_links, "collective")));
  }
}

}  // namespace xbench::report
