#include "executors/runner.h"

#include <algorithm>

#include "executors/physics.h"
#include "executors/sampler.h"
#include "executors/validator.h"

namespace xbench {
namespace {

// Room for the front guard that leaves the buffer on a page boundary.
constexpr uint64_t kFrontBytes = 4096;

// Blocks on loan from a pool.
class Loan {
 public:
  explicit Loan(BufferPool& pool) : pool_(pool) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    for (auto& block : blocks_) pool_.Return(std::move(block));
  }

  Buffer Take(Place place, uint64_t bytes, const RunOptions& options) {
    const uint64_t front = kFrontBytes + options.byte_offset;
    Block& block = *blocks_.emplace_back(pool_.Take(
        place, front + bytes + kGuardWords * kWordBytes, options.huge_pages));
    return {&block, reinterpret_cast<uint32_t*>(block.memory->data() + front),
            bytes / kWordBytes};
  }

  bool PlacementVerified() const {
    return std::ranges::all_of(
        blocks_, [](const auto& block) { return block->placement_verified; });
  }

 private:
  BufferPool& pool_;
  std::vector<std::unique_ptr<Block>> blocks_;
};

}  // namespace

// Built in two steps, so that a Timeout in the second can leave it allocated.
class Runner::Prepared {
 public:
  Prepared(Machine& machine, BufferPool& pool, Workload workload)
      : machine_(machine),
        workload_(std::move(workload)),
        loan_(pool),
        validator_(machine, bound_, workload_.options.fill),
        sampler_(workload_) {}

  void SetUp(const ExecutorLookup& lookup) {
    const RunOptions& options = workload_.options;
    std::map<DeviceKind, std::vector<BoundTransfer>> by_executor;
    for (const Transfer& transfer : workload_.transfers) {
      const int position = static_cast<int>(bound_.size());
      BoundTransfer bound{.transfer = transfer,
                          .position = position,
                          .ramp_key = RampKeyFor(position)};
      for (const Place place : transfer.sources) {
        bound.sources.push_back(loan_.Take(place, transfer.bytes, options));
      }
      for (const Place place : transfer.destinations) {
        bound.destinations.push_back(
            loan_.Take(place, transfer.bytes, options));
      }
      by_executor[KindOf(transfer.engine)].push_back(bound);
      bound_.push_back(std::move(bound));
    }
    validator_.FillBuffers();
    if (options.validate_sources) validator_.CheckSources();
    for (const auto& [kind, transfers] : by_executor) {
      for (auto& job : lookup(kind).Prepare(machine_, transfers, options)) {
        sampler_.AddJob(std::move(job));
      }
    }
    sampler_.Calibrate();
    sampler_.WarmUp();
  }

  void Begin() {
    counters_.clear();
    const JobEvidence evidence = sampler_.TakeEvidence().first;
    if (validation() != Validation::kOff) validator_.Reset(evidence.checksums);
  }

  Sample Measure() {
    Sample sample = sampler_.Measure();
    if (validation() == Validation::kEach) validator_.Reset(Check());
    return sample;
  }

  std::map<std::string, double> End() {
    if (validation() != Validation::kEach) Check();
    return counters_;
  }

  std::set<Mark> Marks() const {
    const Topology& topology = machine_.topology();
    std::set<Mark> marks;
    if (FitsInCache(topology, workload_.transfers)) {
      marks.insert(Mark::kFitsInCache);
    }
    if (sampler_.took_turns()) marks.insert(Mark::kNotOverlapped);
    if (!loan_.PlacementVerified()) marks.insert(Mark::kPlacementUnverified);
    if (validation() == Validation::kOff) marks.insert(Mark::kNotValidated);
    for (const BoundTransfer& bound : bound_) {
      const Transfer& transfer = bound.transfer;
      if (StagedThroughHost(topology, transfer)) {
        marks.insert(Mark::kStagedThroughHost);
      }
      if (KindOf(transfer.engine) == DeviceKind::kGpu &&
          transfer.pace != Pace::kRoundTrip &&
          sampler_.HostTimed(bound.position)) {
        marks.insert(Mark::kHostTimed);
      }
    }
    return marks;
  }

  const Workload& workload() const { return workload_; }
  int64_t repeats() const { return sampler_.repeats(); }

 private:
  Validation validation() const { return workload_.options.validation; }

  // Returns the jobs' checksums.
  std::map<int, uint32_t> Check() {
    const bool validate = validation() != Validation::kOff;
    if (validate) {
      validator_.CheckDestinations();
      // A checksum is modulo 2^32, where a wrong high bit that was read an even
      // number of times would cancel out.
      if (validator_.HasReads()) sampler_.MakeRepeatsOdd();
    }
    auto [evidence, repeats] = sampler_.TakeEvidence();
    counters_ = std::move(evidence.counters);
    if (validate) validator_.CheckChecksums(evidence.checksums, repeats);
    return std::move(evidence.checksums);
  }

  Machine& machine_;
  const Workload workload_;
  Loan loan_;
  std::vector<BoundTransfer> bound_;
  Validator validator_;
  Sampler sampler_;  // After `loan_`: the jobs end before their buffers.
  std::map<std::string, double> counters_;
};

Runner::Runner(Machine& machine, ExecutorLookup lookup)
    : machine_(machine), lookup_(std::move(lookup)), pool_(machine) {}

Runner::~Runner() = default;

template <typename Step>
auto Runner::Guarded(Step step) {
  if (!prepared_) throw Error("no workload is prepared");
  try {
    return step(*prepared_);
  } catch (const Timeout&) {
    // Freeing memory under running work would hang, or corrupt the next figure.
    static auto& abandoned = *new std::vector<std::unique_ptr<Prepared>>;
    abandoned.push_back(std::move(prepared_));
    wedged_ = true;
    throw;
  } catch (const std::exception& error) {
    prepared_.reset();
    // Beside work that never finished, asking a driver could hang.
    const std::string lost = wedged_ ? "" : machine_.GiveUpLostGpus();
    if (lost.empty()) throw;
    throw Error(std::string(error.what()) +
                "; this process can no longer use " + lost +
                ", so look for the fault in dmesg, and run again");
  }
}

void Runner::Prepare(const Workload& workload) {
  if (prepared_ && prepared_->workload() == workload) return;
  prepared_.reset();
  if (const Refusal why = WhyNot(machine_.topology(), workload)) {
    throw Error(*why);
  }
  machine_.set_wait_seconds(workload.options.deadline_seconds);
  prepared_ = std::make_unique<Prepared>(machine_, pool_, workload);
  Guarded([&](Prepared& prepared) { prepared.SetUp(lookup_); });
  pool_.Trim();
}

void Runner::Begin() {
  Guarded([](Prepared& prepared) { prepared.Begin(); });
}

Sample Runner::Measure() {
  return Guarded([](Prepared& prepared) { return prepared.Measure(); });
}

std::map<std::string, double> Runner::End() {
  return Guarded([](Prepared& prepared) { return prepared.End(); });
}

int64_t Runner::repeats() const { return prepared_ ? prepared_->repeats() : 0; }

std::set<Mark> Runner::marks() const {
  return prepared_ ? prepared_->Marks() : std::set<Mark>();
}

}  // namespace xbench
