#include "executors/run/local_site.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <string>
#include <thread>
#include <utility>

#include "executors/run/hung_devices.h"
#include "executors/run/timing.h"
#include "executors/run/validator.h"
#include "executors/telemetry/probes.h"

namespace xbench {
namespace {

// Keeps the first failure, unless a later one leaves work running.
template <typename Step>
bool Attempt(std::exception_ptr& failure, Step step) {
  try {
    step();
    return true;
  } catch (const Timeout&) {
    failure = std::current_exception();
  } catch (...) {
    if (!failure) failure = std::current_exception();
  }
  return false;
}

// Leaves the CPU to the loads, but for the last moment: a sleep ends late.
void WaitPrecisely(double seconds) {
  const Clock::time_point end = DeadlineAfter(seconds);
  std::this_thread::sleep_until(end - std::chrono::microseconds(200));
  while (Clock::now() < end) {
  }
}

// Looks at the jobs in turn, so that each one's finish is seen as it comes.
void WatchUntilDone(std::vector<Job*> jobs, Clock::time_point deadline,
                    std::exception_ptr& failure) {
  while (true) {
    std::erase_if(jobs, [&](Job* job) {
      bool done = true;
      Attempt(failure, [&] { done = job->Poll(); });
      return done;
    });
    if (jobs.empty() || Clock::now() > deadline) return;
    std::this_thread::yield();
  }
}

}  // namespace

// In this order, the jobs end before their connections and buffers.
struct LocalSite::Work {
  Work(Machine& machine, RankWork work)
      : given(std::move(work)),
        validator(machine, bound, given.options.fill, given.rank) {}

  bool validates() const {
    return given.options.validation != Validation::kOff;
  }

  std::vector<BoundTransfer> TransfersOf(Backend backend) const {
    std::vector<BoundTransfer> own = bound;
    std::erase_if(own, [&](const BoundTransfer& each) {
      return BackendOf(each.transfer.engine) != backend;
    });
    return own;
  }

  const RankWork given;
  std::vector<std::unique_ptr<Block>> blocks;  // On loan from the pool.
  std::vector<BoundTransfer> bound;
  Validator validator;
  std::map<Backend, std::unique_ptr<Connection>> connections;
  Jobs jobs;  // The polled ones first.
  // By position, since the jobs' evidence was last taken.
  std::map<int, int64_t> repeats_run;

  // Of the sample under way.
  Batch batch;
  Clock::time_point deadline = Clock::time_point::max();
  std::vector<Job*> measured;  // These two hold the jobs that were armed.
  std::vector<Job*> loads;
  std::exception_ptr failure;
};

LocalSite::LocalSite(Machine& machine, ExecutorLookup lookup)
    : machine_(machine),
      lookup_(std::move(lookup)),
      pool_(machine),
      hung_(std::make_unique<HungDevices>()) {}

LocalSite::~LocalSite() = default;

std::string LocalSite::NoteMiss(const std::string& who) {
  const std::string name = hung_->NoteMiss(topology(), work_->given, who);
  if (name.empty()) return "";
  return fmt::format(
      "; {} has now missed {} deadlines or more, so its other benchmarks are "
      "not run: look for the fault in dmesg",
      name, HungDevices::kMostMisses);
}

template <typename Step>
auto LocalSite::Guarded(Step step) {
  if (!work_) throw Error("no workload is prepared");
  try {
    return step(*work_);
  } catch (const Timeout& timeout) {
    ++serial_;
    const std::string given_up = NoteMiss(timeout.who());
    // Freeing memory under running work would hang, or corrupt the next figure.
    static auto& abandoned = *new std::vector<std::unique_ptr<Work>>;
    abandoned.push_back(std::move(work_));
    wedged_ = true;
    if (given_up.empty()) throw;
    throw Error(timeout.what() + given_up);
  } catch (const std::exception& error) {
    ++serial_;
    // Work that can be stopped, as a NIC's, misses its deadline like this.
    const bool missed = Clock::now() > work_->deadline;
    Disconnect();
    if (const std::string given_up = missed ? NoteMiss("") : "";
        !given_up.empty()) {
      throw Error(error.what() + given_up);
    }
    // Beside work that never finished, asking a driver could hang.
    const std::string lost = wedged_ ? "" : machine_.GiveUpLostDevices();
    if (lost.empty()) throw;
    throw Error(std::string(error.what()) +
                "; this process can no longer use " + lost +
                ", so look for the fault in dmesg, and run again");
  }
}

void LocalSite::Disconnect() {
  if (!work_) return;
  work_->measured.clear();
  work_->loads.clear();
  work_->jobs.clear();
  work_->connections.clear();
}

Readiness LocalSite::SetUp(const Workload& workload) {
  RankWork all{.options = workload.options, .serial = ++serial_};
  for (int i = 0; i < std::ssize(workload.transfers); ++i) {
    all.transfers[i] = workload.transfers[i];
  }
  Open(std::move(all));
  return Connect({});
}

void LocalSite::Bind(Work& work, int position) {
  const Transfer& transfer = work.given.transfers.at(position);
  const RunOptions& options = work.given.options;
  const EngineRow& row = RowOf(transfer.engine);
  auto& connection = work.connections[BackendOf(transfer.engine)];
  if (!connection) {
    connection = (row.backend ? ExecutorOf(transfer) : lookup_(row.kind))
                     .Open(machine_, work.given);
  }

  BoundTransfer& bound = work.bound.emplace_back(BoundTransfer{
      transfer, position, std::vector<Buffer>(transfer.sources.size()),
      std::vector<Buffer>(transfer.destinations.size()), RampKeyFor(position)});
  const uint64_t bytes = BlockBytes(transfer, options);
  const std::vector<Place> places = PlacesOf(transfer);
  for (int slot = 0; slot < std::ssize(places); ++slot) {
    if (places[slot].rank != work.given.rank) continue;
    auto block = connection->TakeBlock(pool_, {position, slot}, bytes);
    if (!block) block = pool_.Take(places[slot], bytes, options.huge_pages);
    bound.at(slot) = BufferIn(*block, transfer, options);
    work.blocks.push_back(std::move(block));
    if (const auto content = connection->ContentOf({position, slot})) {
      bound.contents[slot] = *content;
    }
  }
}

std::vector<Offer> LocalSite::Open(RankWork given) {
  if (work_) {
    Disconnect();
    for (auto& block : work_->blocks) pool_.Return(std::move(block));
  }
  machine_.set_wait_seconds(given.options.deadline_seconds);
  work_ = std::make_unique<Work>(machine_, std::move(given));
  return Guarded([&](Work& work) {
    hung_->CheckUsable(topology(), work.given);
    for (const auto& [position, transfer] : work.given.transfers) {
      Bind(work, position);
    }
    machine_.CloseUnclaimed(work.given.serial);
    pool_.Trim();
    work.validator.FillBuffers();
    if (work.given.options.validate_sources) work.validator.CheckSources();

    std::vector<Offer> offers;
    for (const auto& [backend, connection] : work.connections) {
      for (Offer& offer : connection->MakeOffers(work.TransfersOf(backend))) {
        offers.push_back(std::move(offer));
      }
    }
    return offers;
  });
}

Readiness LocalSite::Connect(const std::vector<Offer>& offers) {
  return Guarded([&](Work& work) {
    std::map<Backend, std::vector<Offer>> by_backend;
    for (const Offer& offer : offers) {
      const Transfer& transfer = work.given.transfers.at(offer.buffer.first);
      by_backend[BackendOf(transfer.engine)].push_back(offer);
    }
    for (const auto& [backend, connection] : work.connections) {
      for (auto& job : connection->Connect(work.TransfersOf(backend),
                                           by_backend[backend])) {
        const auto at = job->Polled() ? work.jobs.begin() : work.jobs.end();
        work.jobs.insert(at, std::move(job));
      }
    }

    Readiness ready;
    for (const auto& job : work.jobs) {
      job->Prime(machine_.Deadline());
      ready.max_repeats = std::min(ready.max_repeats, job->MaxRepeats());
    }
    for (const auto& block : work.blocks) {
      if (!block->placement_verified) ready.unverified = {work.given.rank};
    }
    return ready;
  });
}

void LocalSite::Arm(Batch batch) {
  if (!work_) return;
  Work& work = *work_;
  work.batch = batch;
  work.deadline = machine_.Deadline();
  work.measured.clear();
  work.loads.clear();
  for (const auto& job : work.jobs) {
    batch.legs = job->Background() ? work.batch.load_legs : work.batch.legs;
    if (!Attempt(work.failure, [&] { job->Arm(batch, work.deadline); })) break;
    (job->Background() ? work.loads : work.measured).push_back(job.get());
  }
}

Timings LocalSite::Go() {
  return Guarded([](Work& work) {
    // A job that was armed must be run and waited for, even if another failed.
    for (Job* job : work.loads) job->Start();
    // Also where this rank has no load, since another may.
    if (work.batch.lead_seconds > 0) WaitPrecisely(work.batch.lead_seconds);
    for (Job* job : work.measured) job->Start();
    WatchUntilDone(work.measured, work.deadline, work.failure);
    for (const std::vector<Job*>* jobs : {&work.measured, &work.loads}) {
      for (Job* job : *jobs) {
        Attempt(work.failure, [&] { job->Join(work.deadline); });
      }
    }
    if (work.failure) std::rethrow_exception(work.failure);
    work.deadline = Clock::time_point::max();

    Timings timings;
    for (const auto& job : work.jobs) {
      JobTiming timing = job->Timing();
      for (const auto& [position, legs] : timing.legs) {
        work.repeats_run[position] +=
            timing.RepeatsOf(position, work.batch) * std::ssize(legs);
      }
      if (!timing.legs.empty()) timings.jobs.push_back(std::move(timing));
    }
    if (timings.jobs.empty()) return timings;
    if (const auto text = ClockDisagreement(timings.jobs)) {
      timings.disagreements[work.given.rank] = *text;
    }
    return timings;
  });
}

Timings LocalSite::Run(Batch batch) {
  Arm(std::move(batch));
  return Go();
}

JobEvidence LocalSite::TakeEvidence() {
  JobEvidence all;
  for (const auto& job : work_->jobs) {
    JobEvidence evidence = job->TakeEvidence();
    all.checksums.merge(evidence.checksums);
    MergeCounters(evidence.counters, all.counters);
  }
  work_->repeats_run.clear();
  return all;
}

void LocalSite::Reset() {
  Guarded([&](Work& work) {
    const JobEvidence evidence = TakeEvidence();
    if (!work.validates()) return;
    work.validator.Reset(evidence.checksums);
    for (const auto& each : work.connections) each.second->PoisonOwnBuffers();
  });
}

void LocalSite::CheckDestinations() {
  Guarded([](Work& work) {
    work.validator.CheckDestinations();
    for (const auto& each : work.connections) each.second->CheckOwnBuffers();
  });
}

std::map<int, Counters> LocalSite::Conclude() {
  return Guarded([&](Work& work) {
    const std::map<int, int64_t> repeats = work.repeats_run;
    const JobEvidence evidence = TakeEvidence();
    if (work.validates()) {
      work.validator.CheckChecksums(evidence.checksums, repeats);
    }
    return std::map<int, Counters>{{work.given.rank, evidence.counters}};
  });
}

Probes& LocalSite::probes() {
  if (!probes_) probes_ = std::make_unique<Probes>(machine_.topology());
  if (wedged()) probes_->AvoidGpuDrivers();
  return *probes_;
}

void LocalSite::StartProbes(const std::vector<Transfer>& transfers) {
  probes().Start(transfers, kNoRank);
}

Telemetry LocalSite::ReadProbes() { return probes().Read(); }

std::vector<HostProfile> LocalSite::Profile(bool with_readable) {
  return {probes().Profile(kNoRank, with_readable)};
}

}  // namespace xbench
