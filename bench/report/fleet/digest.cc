#include "bench/report/fleet/digest.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "bench/report/fleet/problems.h"
#include "bench/report/fleet/traits.h"
#include "bench/report/judge/diagnosis/conditions.h"
#include "bench/report/judge/figure.h"
#include "bench/report/judge/inventory.h"
#include "bench/report/judge/noise.h"
#include "bench/report/text.h"
#include "bench/results/cut_run.h"
#include "fixtures/axes.h"

namespace xbench::report {
namespace {

// A smaller transfer's time is largely the cost of starting it.
constexpr uint64_t kLargeBytes = 16 << 20;

// With fewer repetitions, a figure may be one bad moment.
constexpr int kMinTrustedRepetitions = 3;

Steadiness SteadinessOf(const Result& result, const Path& path, bool is_rate) {
  if (!is_rate || path.mover == Mover::kCpu || !path.wiring_known ||
      path.link == Link::kUnknown || path.link == Link::kStaged ||
      result.axes.bytes < kLargeBytes) {
    return Steadiness::kLoose;
  }
  return path.uses_host || path.TwoWay() || path.AllAtOnce()
             ? Steadiness::kLink
             : Steadiness::kSteady;
}

// Something other than its path decided the figure.
bool IsHeldBack(const Result& result) {
  const Marks marks = result.AllMarks();
  return marks.Has(Mark::kCpuContended) || marks.Has(Mark::kSharedQueues) ||
         marks.Has(Mark::kLoadEndedEarly) || marks.Has(Mark::kSharedGpu) ||
         marks.Has(Mark::kPageCache);
}

void AddDevices(const RunRecord& run, const Inventory& inventory,
                Digest& digest) {
  digest.context.devices = run.context.devices;
  for (const auto& [id, device] : inventory.devices()) {
    if (id.kind != DeviceKind::kNic || device->active) {
      digest.devices[id.kind].insert(id);
    }
  }
  if (!inventory.devices().empty()) return;
  for (const Result& result : run.results) {
    for (const Endpoint& each : result.axes.endpoints) {
      if (each.device.IsAll()) continue;
      digest.devices[each.device.kind].insert(each.device);
    }
  }
}

void AddFigures(const RunRecord& run, const RunRecord* recheck,
                const Inventory& inventory, const CheckResult& verdict,
                Catalog& catalog, Digest& digest) {
  std::map<std::string_view, const Result*> later;
  if (recheck != nullptr) {
    for (const Result& result : recheck->results) {
      if (result.Passed()) later[result.name] = &result;
    }
  }
  digest.figures.reserve(run.results.size());
  for (const Result& result : run.results) {
    if (IsCut(result)) continue;
    const Path path = inventory.PathOf(result);
    const auto grade = verdict.grades.find(result.name);
    if (grade == verdict.grades.end() || grade->second == Grade::kImpossible ||
        IsHeldBack(result) || !SharedGpus(inventory, result, path).empty()) {
      digest.others.push_back(
          catalog.Add(result, path, false, Steadiness::kLoose));
      continue;
    }
    Figure figure = FigureOf(result);
    bool repeated = figure.time.count >= kMinTrustedRepetitions ||
                    run.context.measured_twice.contains(result.name);
    if (const auto second = later.find(result.name); second != later.end()) {
      figure = std::ranges::max(figure, FigureOf(*second->second), {},
                                &Figure::Speed);
      repeated = true;
    }
    const bool is_rate = figure.bandwidth.has_value();
    // A burn-in's links share what they can get.
    const Steadiness steadiness = digest.burn_in
                                      ? Steadiness::kLoose
                                      : SteadinessOf(result, path, is_rate);
    digest.figures.push_back(
        {.benchmark = catalog.Add(result, path, is_rate, steadiness),
         .speed = static_cast<float>(std::log(figure.Speed())),
         .best = static_cast<float>(
             std::log(std::max(figure.BestSpeed(), figure.Speed()))),
         .rerun_gap = static_cast<float>(SlowestRerun(
             LogSpread(figure.time), NoiseTraitsOf(result, path, is_rate))),
         .repeated = repeated,
         .slow_by_check = grade->second == Grade::kSlow});
  }
}

}  // namespace

const Benchmark* Catalog::Add(const Result& result, const Path& path,
                              bool is_rate, Steadiness steadiness) {
  std::string key = fmt::format("{}|{}|{}|{}|{}|{}", result.name, result.label,
                                ToString(path.link), path.devices.size(),
                                is_rate, static_cast<int>(steadiness));
  // Like hosts may have disks of different models.
  if (path.link == Link::kDevice) key += path.crossing;
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = benchmarks_.try_emplace(std::move(key));
  if (is_new) {
    entry->second = {
        {.name = result.name, .axes = result.axes, .label = result.label},
        path,
        is_rate,
        steadiness};
  }
  return &entry->second;
}

Digest DigestOf(const RunRecord& run, const RunRecord* recheck,
                Expectations expectations, const FleetOptions& options,
                Catalog& catalog) {
  Digest digest;
  digest.date = run.context.date;
  digest.timestamp = run.context.timestamp.value_or(0);
  for (const HostProfile& host : run.context.hosts) {
    if (host.facts.contains("serial")) digest.serial = host.facts.at("serial");
  }
  digest.burn_in = run.burn_in.has_value();
  digest.cut = FindCut(run) != nullptr;
  // Floors go by name, and these runs are not meant to have every name.
  if (digest.cut || digest.burn_in || run.results.empty()) {
    expectations.floors.clear();
  }
  const CheckResult verdict = Check(run, expectations, options.check, recheck);
  digest.problems = ProblemsOf(verdict, options.most_evidence, FindCut(run));
  digest.loss = LossOf(verdict);
  digest.measured = verdict.measured;
  digest.notes.assign(
      verdict.notes.begin(),
      verdict.notes.begin() + static_cast<ptrdiff_t>(verdict.concerns));

  const Inventory inventory(run.context);
  AddDevices(run, inventory, digest);
  std::map<std::string, int> counts = CountDevices(run);
  for (const DeviceKind kind :
       {DeviceKind::kCpu, DeviceKind::kGpu, DeviceKind::kNic}) {
    const auto due =
        expectations.device_counts.find(std::string(ToString(kind)));
    // An --expect file counts a NIC whether or not its port is up.
    if (due != expectations.device_counts.end() &&
        due->second == counts[due->first] &&
        due->second == std::ssize(digest.devices[kind])) {
      digest.as_expected.insert(kind);
    }
  }
  std::vector<std::string> tuning = TuningSettings(run.context);
  for (std::string& flag : tuning) {
    flag +=
        "=" +
        run.context.facts.at(RunContext::kSettingsSubject).at(flag.substr(2));
  }
  if (!digest.burn_in && !run.results.empty() && !IsCut(run.results.front()) &&
      run.results.front().axes.kind == CaseKind::kPreset) {
    tuning.insert(tuning.begin(), run.results.front().axes.family);
  }
  digest.tuning = Join(tuning, " ");
  digest.traits = TraitsOf(run.context);
  AddFigures(run, recheck, inventory, verdict, catalog, digest);
  return digest;
}

}  // namespace xbench::report
