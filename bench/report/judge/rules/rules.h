// The rules of the check. Each adds what it finds to a Survey of the run.

#ifndef XBENCH_BENCH_REPORT_JUDGE_RULES_RULES_H_
#define XBENCH_BENCH_REPORT_JUDGE_RULES_RULES_H_

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/report/judge/check.h"
#include "bench/report/judge/diagnosis/error_tally.h"
#include "bench/report/judge/figure.h"
#include "bench/report/judge/inventory.h"

namespace xbench::report {

// One rule's objection to a figure.
struct Objection {
  Grade grade = Grade::kSlow;
  std::string reason;   // Follows "48.0 GB/s is ".
  double expected = 0;  // In the unit of Figure::Value.
  std::string source;   // Of a reference.
};

// A benchmark that has a figure, and what the rules made of it.
struct Measured {
  // Something other than its path held it back, so being slow proves nothing.
  bool HeldBack() const {
    return marks.Has(Mark::kCpuContended) || marks.Has(Mark::kSharedQueues) ||
           marks.Has(Mark::kSharedGpu);
  }

  const Result* result = nullptr;
  Figure figure;
  Path path;
  Marks marks;
  // Set for one transfer of a ring of NICs, which is judged by itself.
  const Result* ring = nullptr;
  bool measured_twice = false;

  bool judged = false;  // Some rule could have found it slow.
  bool meets_reference = false;
  bool lags = false;  // It is slow beside its like pairs.
  std::vector<Objection> objections;
};

struct Survey {
  Survey(const RunRecord& record, const CheckOptions& check_options)
      : run(record), options(check_options), inventory(record.context) {}

  void AddUnmet(std::string name, std::string reason,
                std::vector<DeviceId> devices = {}) {
    Finding& finding = unmet.emplace_back();
    finding.kind = Finding::Kind::kUnmet;
    finding.name = std::move(name);
    finding.reason = std::move(reason);
    finding.devices = std::move(devices);
  }

  const RunRecord& run;
  const CheckOptions& options;
  Inventory inventory;
  std::vector<Measured> measured;
  std::vector<const Result*> failures;
  std::vector<Finding> unmet;
  std::vector<std::string> concerns;  // Notes that a user should not miss.
  std::vector<CountedErrors> errors;
  std::vector<Cause> collective_causes;
};

// Links that are lost or degraded, which a ceiling would otherwise excuse.
void JudgeLinks(Survey& survey);

// A default run on several hosts that measured nothing between them.
void JudgeBetweenHosts(Survey& survey);

// Error counters that rose, throttling, neighbours, and the audit's faults.
void JudgeTelemetry(const RunRecord* recheck, Survey& survey);

// Counts, pins, and ranks that have less than the others.
void JudgeDevices(const Expectations& expectations, Survey& survey);

// NICs that reach less than their like, or than a pin says.
void JudgeNetworks(const Expectations& expectations, Survey& survey);

// Throws InputError if the patterns would take too long to match.
void JudgeFloors(const std::vector<Floor>& floors, Survey& survey);

// Ceilings, and the references of transfers that should fill their path.
void JudgeReferences(Survey& survey);

// Benchmarks that should be equally fast. It weighs the other rules'
// objections, so it comes last.
void JudgeLikePairs(Survey& survey);

// Collectives, against what the links that were measured beside them allow. It
// follows the rules that judge those links.
void JudgeCollectives(Survey& survey);

// Whether the speed of a burn-in's links sagged. They are all loaded at once,
// so this takes the place of the last two rules.
void JudgeBurnIn(const BurnIn& burn_in, Survey& survey);

// What an all-at-once pattern could reach, going by its links one by one.
class LinksOneByOne {
 public:
  explicit LinksOneByOne(const Survey& survey);

  struct Sum {
    double rate = 0;  // Bytes per second.
    // What one uplink for each NUMA node would give, if the file cannot rule
    // that out; otherwise 0.
    double one_uplink_each = 0;
  };

  // Nothing if neither the links' own figures nor a ceiling tell.
  std::optional<Sum> SumFor(const Measured& pattern) const;

 private:
  const Measured* Find(const Measured& pattern, DeviceId from,
                       DeviceId to) const;
  double UplinkLimit(const std::vector<DeviceId>& gpus, double each) const;

  const Survey& survey_;
  std::map<std::string, const Measured*> fastest_;
};

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_JUDGE_RULES_RULES_H_
