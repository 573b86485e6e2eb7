#include "executors/shmem/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "executors/host/comm_library.h"
#include "executors/memory/buffer.h"
#include "executors/shmem/devices.h"
#include "executors/shmem/environment.h"
#include "executors/wrong_data.h"

namespace xbench {
namespace {

using Step = PeRequest::Step;

// The memory of a buffer that is in a PE's heap.
class Unreachable : public Allocation {
 public:
  std::byte* data() const override { return nullptr; }
};

// One transfer, and this rank's ends of it.
class Route {
 public:
  Route(ShmemDevices& devices, const RankWork& work, int position,
        std::string key)
      : devices_(devices),
        transfer_(work.transfers.at(position)),
        position_(position),
        key_(std::move(key)),
        pair_(devices.Claim(key_, work.serial)),
        source_(transfer_.destinations[0] < transfer_.sources[0] ? 1 : 0) {}

  const Transfer& transfer() const { return transfer_; }
  int position() const { return position_; }
  PePair& pair() { return pair_; }

  // The numbers of its PEs. They are the same in both directions.
  int source() const { return source_; }
  int destination() const { return 1 - source_; }
  int executor() const {
    return RowOf(transfer_.engine).pulls ? destination() : source();
  }
  Place PlaceOf(int pe) const {
    return pe == source_ ? transfer_.sources[0] : transfer_.destinations[0];
  }
  // Null if it is another rank's.
  PeProcess* process(int pe) { return pair_.pes.at(pe).get(); }
  std::vector<PeProcess*> Processes() {
    std::vector<PeProcess*> own = {process(0), process(1)};
    std::erase(own, nullptr);
    return own;
  }

  // Runs `step`, which asks its PEs. If that fails, they are killed, so none of
  // their kernels goes on.
  template <typename Ask>
  void Guarded(Ask step) {
    try {
      step();
    } catch (const WrongData& error) {
      pair_ = {};
      throw WrongData(fmt::format("wrong data in {}: {}", ToString(transfer_),
                                  error.what()),
                      position_);
    } catch (const WaitedInVain& error) {
      throw WaitedInVain(GiveUp(error));
    } catch (const Error& error) {
      throw Error(GiveUp(error));
    }
  }

 private:
  std::string GiveUp(const Error& error) {
    const bool started = std::exchange(pair_, {}).started;
    const std::string text =
        started ? error.what()
                : fmt::format(
                      "NVSHMEM did not start between {} and {}: {}. "
                      "NVSHMEM_DEBUG=INFO says more, and --shmem-transport "
                      "chooses another way",
                      ToString(PlaceOf(0)), ToString(PlaceOf(1)), error.what());
    devices_.NoteFailure(key_, text, /*final=*/!started);
    return text;
  }

  ShmemDevices& devices_;
  const Transfer& transfer_;
  int position_;
  std::string key_;
  PePair& pair_;
  int source_;
};

// The executing PE takes the time by the host's clock, round its kernels and
// the wait for their transfers.
class ShmemJob : public Job {
 public:
  ShmemJob(Route& route, JobEvidence evidence)
      : route_(route), evidence_(std::move(evidence)) {}

  // Loads the kernels.
  void Prime(Clock::time_point deadline) override {
    Arm(Batch(), deadline);
    Start();
    Join(deadline);
  }

  void Arm(Batch batch, Clock::time_point deadline) override {
    run_ = {.step = Step::kRun,
            .repeats = batch.RepeatsOf(route_.position()),
            .seconds = SecondsBetween(Clock::now(), deadline)};
    if (Echo() == nullptr) return;
    PeRequest request = run_;
    request.step = Step::kBeginEcho;
    route_.Guarded([&] { Echo()->Ask(request, deadline); });
    Echo()->Send({.step = Step::kEndEcho});
  }

  void Start() noexcept override {
    if (Lead() != nullptr) Lead()->Send(run_);
  }

  void Join(Clock::time_point deadline) override {
    // A kernel that gives up at the deadline says more than silence does.
    constexpr std::chrono::seconds kGrace{1};
    std::vector<PeProcess*> busy = {Lead(), Echo()};
    std::erase(busy, nullptr);
    route_.Guarded(
        [&] { answer_ = PeProcess::Collect(busy, deadline + kGrace).at(0); });
  }

  JobTiming Timing() override {
    if (Lead() == nullptr) return {};
    const auto time = [](int64_t nanoseconds) {
      return Clock::time_point(std::chrono::nanoseconds(nanoseconds));
    };
    JobTiming timing{.start = time(answer_.start),
                     .finish = time(answer_.finish)};
    timing.legs[route_.position()] = {
        SecondsBetween(timing.start, timing.finish)};
    timing.repeats[route_.position()] = run_.repeats;
    return timing;
  }

  JobEvidence TakeEvidence() override {
    return Lead() == nullptr ? JobEvidence() : evidence_;
  }

 private:
  PeProcess* Lead() { return route_.process(route_.executor()); }
  PeProcess* Echo() {
    return IsLatency(route_.transfer()) ? route_.process(route_.destination())
                                        : nullptr;
  }

  Route& route_;
  JobEvidence evidence_;
  PeRequest run_;
  PeAnswer answer_;
};

class ShmemConnection : public Connection {
 public:
  ShmemConnection(Machine& machine, const RankWork& work)
      : machine_(machine),
        devices_(machine.devices<ShmemDevices>()),
        work_(work),
        variables_(ShmemEnvironmentFor(machine.topology(), devices_.library(),
                                       work.options)
                       .variables) {
    // Each transfer between two GPUs has PEs of its own.
    std::map<std::string, int> counts;
    const NicOptions& nic = work.options.nic;
    for (const auto& [position, transfer] : work.transfers) {
      if (BackendOf(transfer.engine) != Backend::kShmem) continue;
      const auto [low, high] =
          std::minmax(transfer.sources[0], transfer.destinations[0]);
      const std::string key =
          fmt::format("{} {} {} {} {} {}", ToString(low), ToString(high),
                      static_cast<int>(work.options.shmem_transport),
                      nic.traffic_class, nic.service_level, nic.force_grh);
      routes_.try_emplace(position, devices_, work, position,
                          fmt::format("{} {}", key, counts[key]++));
    }
  }

  std::unique_ptr<Block> TakeBlock(BufferPool& /*pool*/, BufferId buffer,
                                   uint64_t bytes) override {
    // With a handle, the pool does not keep it.
    return std::make_unique<Block>(Block{
        .place = PlacesOf(work_.transfers.at(buffer.first))[buffer.second],
        .bytes = bytes,
        .memory = std::make_unique<Unreachable>(),
        .handle = std::string(kNvshmem),
        .imported = true});
  }

  std::vector<Offer> MakeOffers(
      const std::vector<BoundTransfer>& /*transfers*/) override {
    std::vector<Offer> offers;
    for (auto& entry : routes_) {
      Route& route = entry.second;
      if (route.pair().started) continue;
      route.Guarded([&] { Spawn(route); });
      if (route.process(0) == nullptr || route.process(1) != nullptr) continue;
      const PairId& id = ids_[route.position()];
      offers.push_back({route.PlaceOf(1).rank,
                        {route.position(), 0},
                        std::string(id.begin(), id.end())});
    }
    return offers;
  }

  // Every rank takes its routes in the order of the workload, so none waits for
  // a rank that is busy with a later one.
  Jobs Connect(std::vector<BoundTransfer> /*transfers*/,
               const std::vector<Offer>& offers) override {
    for (const Offer& offer : offers) {
      PairId& id = ids_[offer.buffer.first];
      offer.bytes.copy(id.data(), id.size());
    }
    Jobs jobs;
    for (auto& entry : routes_) {
      Route& route = entry.second;
      JobEvidence evidence;
      evidence.counters[std::string(kNvshmem)] =
          VersionNumber(devices_.library().version);
      route.Guarded([&] {
        if (!route.pair().started) Start(route);
        evidence.counters[kTransportCounter] = static_cast<int>(Prepare(route));
      });
      // The other end of a put or a get only lends its memory.
      if (route.process(route.executor()) != nullptr ||
          IsLatency(route.transfer())) {
        jobs.push_back(std::make_unique<ShmemJob>(route, std::move(evidence)));
      }
    }
    return jobs;
  }

  void PoisonOwnBuffers() override { AskAll(Step::kPoisonBuffer); }
  void CheckOwnBuffers() override { AskAll(Step::kCheck); }

 private:
  void Spawn(Route& route) {
    for (const int pe : {0, 1}) {
      const Place place = route.PlaceOf(pe);
      if (place.rank != work_.rank) continue;
      route.pair().pes.at(pe) = std::make_unique<PeProcess>(
          "NVSHMEM's process on " + ToString(place), variables_);
    }
    if (PeProcess* first = route.process(0)) {
      ids_[route.position()] =
          first->Ask({.step = Step::kNewId}, machine_.Deadline()).id;
    }
  }

  void Start(Route& route) {
    for (const int pe : {0, 1}) {
      if (route.process(pe) == nullptr) continue;
      route.process(pe)->Send(
          {.step = Step::kStart,
           .ordinal = machine_.topology().gpus[route.PlaceOf(pe).index].ordinal,
           .pe = pe,
           .id = ids_[route.position()]});
    }
    PeProcess::Collect(route.Processes(), machine_.Deadline());
    route.pair().started = true;
  }

  // Returns the transport.
  ShmemTransport Prepare(Route& route) {
    using Kind = PeTask::Kind;
    const Transfer& transfer = route.transfer();
    const EngineRow& row = RowOf(transfer.engine);
    const RunOptions& options = work_.options;
    PeTask task{.kind = IsLatency(transfer)     ? Kind::kRoundTrip
                        : row.message_bytes > 0 ? Kind::kMessages
                        : row.pulls             ? Kind::kGet
                                                : Kind::kPut,
                .words = transfer.bytes / kWordBytes,
                .byte_offset = options.byte_offset,
                .blocks = transfer.sub_executors,
                .content = {.kind = Content::Kind::kSum,
                            .key = static_cast<uint32_t>(route.position()),
                            .style = options.fill},
                .validate_source = options.validate_sources};
    for (const int pe : {0, 1}) {
      if (route.process(pe) == nullptr) continue;
      task.is_source = pe == route.source();
      route.process(pe)->Send({.step = Step::kPrepare, .task = task});
    }
    const ShmemTransport ran =
        PeProcess::Collect(route.Processes(), machine_.Deadline())[0].transport;
    const ShmemTransport chosen = options.shmem_transport;
    if (chosen == ShmemTransport::kAuto || ran == ShmemTransport::kAuto ||
        ran == chosen) {
      return ran;
    }
    route.pair().started = false;
    throw Error(
        fmt::format("it took the transport {}, and not {}",
                    ShmemTransportNames()[static_cast<size_t>(ran)],
                    ShmemTransportNames()[static_cast<size_t>(chosen)]));
  }

  // Also the ends that only lend memory, so that one that has died shows.
  void AskAll(Step step) {
    for (auto& entry : routes_) {
      Route& route = entry.second;
      route.Guarded([&] {
        for (PeProcess* each : route.Processes()) each->Send({.step = step});
        PeProcess::Collect(route.Processes(), machine_.Deadline());
      });
    }
  }

  Machine& machine_;
  ShmemDevices& devices_;
  const RankWork& work_;
  const std::map<std::string, std::string> variables_;
  // These two are by position.
  std::map<int, Route> routes_;
  std::map<int, PairId> ids_;  // Of the pairs that have yet to start.
};

}  // namespace

std::unique_ptr<Connection> OpenShmem(Machine& machine, const RankWork& work) {
  return std::make_unique<ShmemConnection>(machine, work);
}

}  // namespace xbench
