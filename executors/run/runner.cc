#include "executors/run/runner.h"

#include <algorithm>
#include <utility>

#include "executors/run/physics.h"
#include "executors/run/sampler.h"
#include "executors/run/validator.h"

namespace xbench {

struct Runner::Prepared {
  Prepared(Site& site, Workload given)
      : workload(std::move(given)),
        ready(site.SetUp(workload)),
        sampler(site, workload, ready.max_repeats) {}

  Validation validation() const { return workload.options.validation; }

  const Workload workload;
  const Readiness ready;
  Sampler sampler;
  std::map<int, Counters> counters;  // By rank.
};

Runner::Runner(Machine& machine, ExecutorLookup lookup)
    : site_(std::make_unique<LocalSite>(machine, std::move(lookup))) {}

Runner::Runner(std::unique_ptr<Site> site) : site_(std::move(site)) {}

Runner::~Runner() = default;

template <typename Step>
auto Runner::Guarded(Step step) {
  if (!prepared_) throw Error("no workload is prepared");
  probes_due_ = probing_;
  try {
    return step(*prepared_);
  } catch (...) {
    prepared_.reset();
    throw;
  }
}

void Runner::Prepare(const Workload& workload) { Prepare(workload, nullptr); }

void Runner::Prepare(const Workload& workload,
                     const std::function<bool()>& cancelled) {
  if (prepared_ && prepared_->workload == workload) return;
  prepared_.reset();
  if (const Refusal why = WhyNot(site_->topology(), workload)) {
    throw Error(*why);
  }
  if (probing_) {
    ReadProbes();
    site_->StartProbes(workload.transfers);
    probes_due_ = true;
  }
  prepared_ = std::make_unique<Prepared>(*site_, workload);
  Guarded([&](Prepared& prepared) {
    prepared.sampler.Calibrate();
    prepared.sampler.WarmUp(cancelled);
  });
}

void Runner::Begin() {
  Guarded([&](Prepared& prepared) {
    prepared.counters.clear();
    site_->Reset();
    prepared.sampler.BeginSeries();
  });
}

void Runner::Check() {
  if (prepared_->validation() != Validation::kOff) {
    site_->CheckDestinations();
    // A checksum is modulo 2^32, where a wrong high bit that was read an even
    // number of times would cancel out.
    if (std::ranges::any_of(prepared_->workload.transfers, IsRead)) {
      prepared_->sampler.MakeRepeatsOdd();
    }
  }
  prepared_->counters = site_->Conclude();
  prepared_->sampler.RestartCount();
}

std::vector<Sample> Runner::MeasureParts() {
  return Guarded([&](Prepared& prepared) {
    std::vector<Sample> samples = prepared.sampler.Measure();
    if (prepared.validation() == Validation::kEach) {
      Check();
      site_->Reset();
    }
    return samples;
  });
}

std::vector<Counters> Runner::EndParts() {
  return Guarded([&](Prepared& prepared) {
    if (prepared.validation() != Validation::kEach) Check();
    std::vector<Counters> all;
    for (const Sampler::Part& part : prepared.sampler.parts()) {
      Counters& own = all.emplace_back();
      for (const int rank : RanksOf(part.transfers)) {
        MergeCounters(prepared.counters[rank], own);
      }
    }
    return all;
  });
}

void Runner::ReadProbes() {
  if (std::exchange(probes_due_, false) && !site_->lost()) {
    Merge(site_->ReadProbes(), telemetry_);
  }
}

Telemetry Runner::TakeTelemetry() {
  ReadProbes();
  return std::exchange(telemetry_, {});
}

int64_t Runner::repeats() const {
  return prepared_ ? prepared_->sampler.repeats() : 0;
}

std::set<Mark> Runner::marks(size_t part) const {
  if (!prepared_) return {};
  const Topology& topology = site_->topology();
  const Sampler::Part& own = prepared_->sampler.parts().at(part);
  std::set<Mark> marks = own.marks;
  if (own.excess_idle_seconds > 0) marks.insert(Mark::kCpuContended);
  if (own.excess_unloaded_seconds > 0) marks.insert(Mark::kLoadEndedEarly);
  if (FitsInCache(topology, own.transfers)) marks.insert(Mark::kFitsInCache);
  if (prepared_->validation() == Validation::kOff) {
    marks.insert(Mark::kNotValidated);
  }
  for (const int rank : RanksOf(own.transfers)) {
    if (prepared_->ready.unverified.contains(rank)) {
      marks.insert(Mark::kPlacementUnverified);
    }
  }
  std::map<Backend, std::vector<Transfer>> by_backend;
  for (const Transfer& transfer : own.transfers) {
    marks.merge(ExecutorOf(transfer).MarksOf(topology, transfer));
    by_backend[BackendOf(transfer.engine)].push_back(transfer);
  }
  for (const auto& [backend, transfers] : by_backend) {
    marks.merge(ExecutorOfBackend(backend).MarksTogether(
        topology, transfers, prepared_->workload.options));
  }
  return marks;
}

}  // namespace xbench
