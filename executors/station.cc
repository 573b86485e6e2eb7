#include "executors/station.h"

#include <algorithm>
#include <exception>
#include <optional>

#include "executors/gpu/gpu_memory.h"
#include "executors/rdma/connections.h"
#include "executors/timing.h"
#include "executors/validator.h"

namespace xbench {
namespace {

// Room for the front guard that leaves the buffer on a page boundary.
constexpr uint64_t kFrontBytes = 4096;

uint64_t BlockBytes(const Transfer& transfer, const RunOptions& options) {
  return kFrontBytes + options.byte_offset + transfer.bytes +
         kGuardWords * kWordBytes;
}

Buffer BufferIn(Block& block, const Transfer& transfer,
                const RunOptions& options) {
  std::byte* start = block.memory->data() + kFrontBytes + options.byte_offset;
  return {&block, reinterpret_cast<uint32_t*>(start),
          transfer.bytes / kWordBytes};
}

Buffer& BufferAt(BoundTransfer& bound, size_t slot) {
  const size_t sources = bound.sources.size();
  return slot < sources ? bound.sources[slot]
                        : bound.destinations[slot - sources];
}

bool OnNic(const BoundTransfer& bound) {
  return KindOf(bound.transfer.engine) == DeviceKind::kNic;
}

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

}  // namespace

// In this order, the jobs end before their buffers.
struct Station::Work {
  Work(Machine& machine, Assignment given)
      : assignment(std::move(given)),
        validator(machine, bound, assignment.options.fill, assignment.rank) {}

  const RunOptions& options() const { return assignment.options; }
  bool validates() const { return options().validation != Validation::kOff; }

  const Assignment assignment;
  std::vector<std::unique_ptr<Block>> blocks;  // On loan from the pool.
  std::vector<std::unique_ptr<Block>> imports;
  std::vector<BoundTransfer> bound;
  Validator validator;
  std::optional<NicConnections> connections;  // If some lead to other ranks.
  std::vector<std::unique_ptr<Job>> jobs;     // The polled ones first.
  int64_t repeats_run = 0;  // Since the jobs' evidence was last taken.

  // Of the sample under way.
  Clock::time_point deadline;
  size_t armed = 0;
  std::exception_ptr failure;
};

Station::Station(Machine& machine, ExecutorLookup lookup)
    : machine_(machine), lookup_(std::move(lookup)), pool_(machine) {}

Station::~Station() = default;

template <typename Step>
auto Station::Guarded(Step step) {
  if (!work_) throw Error("no workload is prepared");
  try {
    return step(*work_);
  } catch (const Timeout&) {
    // Freeing memory under running work would hang, or corrupt the next figure.
    static auto& abandoned = *new std::vector<std::unique_ptr<Work>>;
    abandoned.push_back(std::move(work_));
    wedged_ = true;
    throw;
  } catch (const std::exception& error) {
    Disconnect();
    // Beside work that never finished, asking a driver could hang.
    const std::string lost = wedged_ ? "" : machine_.GiveUpLostGpus();
    if (lost.empty()) throw;
    throw Error(std::string(error.what()) +
                "; this process can no longer use " + lost +
                ", so look for the fault in dmesg, and run again");
  }
}

void Station::Disconnect() {
  if (!work_) return;
  work_->jobs.clear();
  work_->connections.reset();
  work_->imports.clear();
}

Readiness Station::SetUp(const Workload& workload) {
  Assignment assignment{.options = workload.options};
  for (int i = 0; i < std::ssize(workload.transfers); ++i) {
    assignment.transfers[i] = workload.transfers[i];
  }
  Open(std::move(assignment));
  return Connect({});
}

void Station::Bind(Work& work, int position, std::vector<Offer>& offers) {
  const Transfer& transfer = work.assignment.transfers.at(position);
  BoundTransfer& bound = work.bound.emplace_back(BoundTransfer{
      transfer, position, std::vector<Buffer>(transfer.sources.size()),
      std::vector<Buffer>(transfer.destinations.size()), RampKeyFor(position)});
  const uint64_t bytes = BlockBytes(transfer, work.options());
  const std::vector<Place> places = PlacesOf(transfer);
  for (int slot = 0; slot < std::ssize(places); ++slot) {
    if (places[slot].rank != work.assignment.rank) continue;
    const BufferId id{position, slot};
    const auto how = work.assignment.sharing.find(id);
    const bool shared = how != work.assignment.sharing.end();
    Block& block = *work.blocks.emplace_back(
        shared ? pool_.TakeShared(places[slot], bytes, how->second)
               : pool_.Take(places[slot], bytes, work.options().huge_pages));
    BufferAt(bound, slot) = BufferIn(block, transfer, work.options());
    if (shared) offers.push_back({transfer.rank, id, block.handle});
  }
}

std::vector<Offer> Station::Open(Assignment assignment) {
  if (work_) {
    Disconnect();
    for (auto& block : work_->blocks) pool_.Return(std::move(block));
  }
  machine_.set_wait_seconds(assignment.options.deadline_seconds);
  work_ = std::make_unique<Work>(machine_, std::move(assignment));
  return Guarded([&](Work& work) {
    std::vector<Offer> offers;
    for (const auto& [position, transfer] : work.assignment.transfers) {
      Bind(work, position, offers);
    }
    pool_.Trim();
    work.validator.FillBuffers();
    if (work.options().validate_sources) work.validator.CheckSources();
    if (work.assignment.other_nics.empty()) return offers;

    std::vector<BoundTransfer> on_nics = work.bound;
    std::erase_if(on_nics, std::not_fn(OnNic));
    work.connections.emplace(machine_, on_nics, work.assignment.other_nics,
                             work.options());
    for (auto& [position, record] : work.connections->Records()) {
      const Transfer& transfer = work.assignment.transfers.at(position);
      const bool near = transfer.rank == work.assignment.rank;
      offers.push_back({near ? FarRank(transfer) : transfer.rank,
                        {position, 0},
                        std::move(record)});
    }
    return offers;
  });
}

Readiness Station::Connect(const std::vector<Offer>& offers) {
  return Guarded([&](Work& work) {
    const RunOptions& options = work.options();
    std::map<int, std::string> records;
    for (const Offer& offer : offers) {
      const auto [position, slot] = offer.buffer;
      BoundTransfer& bound =
          *std::ranges::find(work.bound, position, &BoundTransfer::position);
      if (OnNic(bound)) {
        records[position] = offer.bytes;
        continue;
      }
      Block& block = *work.imports.emplace_back(std::make_unique<Block>(Block{
          .place = PlacesOf(bound.transfer)[slot], .handle = offer.bytes}));
      ImportBlock(machine_, bound.transfer.device, block);
      BufferAt(bound, slot) = BufferIn(block, bound.transfer, options);
    }

    std::map<DeviceKind, std::vector<BoundTransfer>> by_executor;
    for (const BoundTransfer& bound : work.bound) {
      if (bound.transfer.rank != work.assignment.rank) continue;
      if (OnNic(bound) && work.connections) continue;
      by_executor[KindOf(bound.transfer.engine)].push_back(bound);
    }
    if (work.connections) work.jobs = work.connections->Connect(records);
    for (const auto& [kind, transfers] : by_executor) {
      for (auto& job : lookup_(kind).Prepare(machine_, transfers, options)) {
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
      if (!block->placement_verified) ready.unverified = {work.assignment.rank};
    }
    return ready;
  });
}

void Station::Arm(Batch batch) {
  if (!work_) return;
  Work& work = *work_;
  work.deadline = machine_.Deadline();
  work.repeats_run += batch.repeats * batch.legs;
  for (work.armed = 0; work.armed < work.jobs.size(); ++work.armed) {
    Job& job = *work.jobs[work.armed];
    if (!Attempt(work.failure, [&] { job.Arm(batch, work.deadline); })) break;
  }
}

Timings Station::Go() {
  return Guarded([](Work& work) {
    // A job that was armed must be run and waited for, even if another failed.
    for (size_t i = 0; i < work.armed; ++i) work.jobs[i]->Start();
    for (size_t i = 0; i < work.armed; ++i) {
      Attempt(work.failure, [&] { work.jobs[i]->Join(work.deadline); });
    }
    if (work.failure) std::rethrow_exception(work.failure);
    Timings timings;
    for (const auto& job : work.jobs) {
      JobTiming timing = job->Timing();
      if (!timing.legs.empty()) timings.jobs.push_back(std::move(timing));
    }
    if (timings.jobs.empty()) return timings;
    if (const auto text = ClockDisagreement(timings.jobs)) {
      timings.disagreements[work.assignment.rank] = *text;
    }
    return timings;
  });
}

Timings Station::Run(Batch batch) {
  Arm(batch);
  return Go();
}

JobEvidence Station::TakeEvidence() {
  JobEvidence all;
  for (const auto& job : work_->jobs) {
    JobEvidence evidence = job->TakeEvidence();
    all.checksums.merge(evidence.checksums);
    MergeCounters(evidence.counters, all.counters);
  }
  work_->repeats_run = 0;
  return all;
}

void Station::Reset() {
  Guarded([&](Work& work) {
    const JobEvidence evidence = TakeEvidence();
    if (work.validates()) work.validator.Reset(evidence.checksums);
  });
}

void Station::CheckDestinations() {
  Guarded([](Work& work) { work.validator.CheckDestinations(); });
}

std::map<int, Counters> Station::Conclude() {
  return Guarded([&](Work& work) {
    const int64_t repeats = work.repeats_run;
    const JobEvidence evidence = TakeEvidence();
    if (work.validates()) {
      work.validator.CheckChecksums(evidence.checksums, repeats);
    }
    return std::map<int, Counters>{{work.assignment.rank, evidence.counters}};
  });
}

}  // namespace xbench
