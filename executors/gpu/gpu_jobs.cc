#include "executors/gpu/gpu_jobs.h"

#include <algorithm>

#include "executors/threaded_job.h"

namespace xbench {
namespace {

using Lanes = std::vector<std::unique_ptr<Lane>>;

void LoadKernels(const Lanes& lanes, Clock::time_point deadline) {
  for (const auto& lane : lanes) {
    lane->Load();
    lane->context().WaitUntilIdle(lane->stream(), deadline);
    lane->Finish();
  }
}

JobEvidence EvidenceOf(const Lanes& lanes) {
  JobEvidence evidence;
  for (const auto& lane : lanes) lane->AddEvidence(evidence);
  return evidence;
}

// Sets the legs of each of the lane's transfers from those of the whole lane.
void Apportion(Lane& lane, const std::vector<double>& legs, JobTiming& timing) {
  const std::vector<double> shares = lane.Finish();
  for (size_t i = 0; i < shares.size(); ++i) {
    std::vector<double>& own = timing.legs[lane.positions()[i]] = legs;
    for (double& leg : own) leg *= shares[i];
  }
}

class GatedJob : public Job {
 public:
  explicit GatedJob(Lanes lanes)
      : lanes_(std::move(lanes)),
        gpu_(lanes_[0]->context()),
        start_(NewEvent()),
        ends_(lanes_.size()) {}

  void Prime(Clock::time_point deadline) override {
    LoadKernels(lanes_, deadline);
  }

  void Arm(Batch batch, Clock::time_point deadline) override {
    legs_ = batch.legs;
    for (auto& events : ends_) {
      while (std::ssize(events) < legs_) events.push_back(NewEvent());
    }
    GpuStream& lead = lanes_[0]->stream();
    gpu_.CloseGate(lead);
    try {
      // One start for all lanes: a lane that has to wait for a hardware queue
      // is charged for the wait.
      lead.Record(*start_);
      for (size_t i = 1; i < lanes_.size(); ++i) {
        lanes_[i]->stream().WaitFor(*start_);
      }
      for (int leg = 0; leg < legs_; ++leg) {
        for (size_t i = 0; i < lanes_.size(); ++i) {
          lanes_[i]->Enqueue(batch.repeats);
          lanes_[i]->stream().Record(*ends_[i][leg]);
        }
      }
      SpinUntil([&] { return gpu_.GateReached(); }, deadline, gpu_.name());
    } catch (...) {
      gpu_.OpenGate();
      for (const auto& lane : lanes_) {
        gpu_.WaitUntilIdle(lane->stream(), deadline);
      }
      throw;
    }
  }

  void Start() noexcept override {
    started_ = Clock::now();
    gpu_.OpenGate();
  }

  void Join(Clock::time_point deadline) override {
    std::vector<GpuEvent*> pending;
    pending.reserve(ends_.size());
    for (const auto& events : ends_) pending.push_back(events[legs_ - 1].get());
    SpinUntil(
        [&] {
          std::erase_if(pending, [](GpuEvent* end) { return end->Reached(); });
          return pending.empty();
        },
        deadline, gpu_.name());
    finished_ = Clock::now();
  }

  JobTiming Timing() override {
    JobTiming timing{.start = started_,
                     .finish = finished_,
                     .device_clock = true,
                     .false_start = gpu_.GateExpired()};
    for (size_t i = 0; i < lanes_.size(); ++i) {
      std::vector<double> legs(legs_);
      for (int leg = 0; leg < legs_; ++leg) {
        legs[leg] = ends_[i][leg]->SecondsSince(*start_);
      }
      Apportion(*lanes_[i], legs, timing);
    }
    return timing;
  }

  JobEvidence TakeEvidence() override { return EvidenceOf(lanes_); }

  int64_t MaxRepeats() const override {
    int64_t commands = 0;
    for (const auto& lane : lanes_) commands += lane->CommandsPerRepeat();
    // Half, to leave room for the events.
    return commands == 0
               ? Job::MaxRepeats()
               : std::max<int64_t>(1, kMaxGatedCommands / 2 / commands);
  }
  bool Polled() const override { return true; }

 private:
  std::unique_ptr<GpuEvent> NewEvent() {
    return gpu_.runtime().NewEvent(gpu_.ordinal());
  }

  Lanes lanes_;
  GpuContext& gpu_;
  std::unique_ptr<GpuEvent> start_;
  std::vector<std::vector<std::unique_ptr<GpuEvent>>>
      ends_;  // By lane and leg.
  int legs_ = 1;
  Clock::time_point started_;
  Clock::time_point finished_;
};

class HostTimedJob : public ThreadedJob {
 public:
  HostTimedJob(Lanes lanes, const std::vector<int>& cpus, bool round_trips)
      : lanes_(std::move(lanes)) {
    for (const auto& owner : lanes_) {
      const auto run = [lane = owner.get(), round_trips](
                           int64_t repeats, Clock::time_point deadline) {
        const int64_t at_once = round_trips ? 1 : repeats;
        for (; repeats > 0; repeats -= at_once) {
          lane->Enqueue(at_once);
          // Without yielding, which would add to a round trip.
          while (round_trips && !lane->stream().Idle() &&
                 Clock::now() < deadline) {
          }
          if (!round_trips || Clock::now() >= deadline) {
            lane->context().WaitUntilIdle(lane->stream(), deadline);
          }
        }
      };
      threads_.push_back(std::make_unique<Worker>(cpus));
      AddStrand({threads_.back().get(), owner->positions(), run});
    }
  }

  void Prime(Clock::time_point deadline) override {
    // On a thread, so that a blocking call is under the deadline too.
    threads_[0]->Post([=, this] { LoadKernels(lanes_, deadline); });
    threads_[0]->Wait(deadline);
  }

  JobTiming Timing() override {
    JobTiming timing = ThreadedJob::Timing();
    for (const auto& lane : lanes_) {
      const std::vector<double> legs = timing.legs[lane->positions()[0]];
      Apportion(*lane, legs, timing);
    }
    return timing;
  }

  JobEvidence TakeEvidence() override { return EvidenceOf(lanes_); }

 private:
  Lanes lanes_;
  std::vector<std::unique_ptr<Worker>> threads_;
};

}  // namespace

std::unique_ptr<Job> MakeGatedJob(Lanes lanes) {
  return std::make_unique<GatedJob>(std::move(lanes));
}

std::unique_ptr<Job> MakeHostTimedJob(Lanes lanes, const std::vector<int>& cpus,
                                      bool round_trips) {
  return std::make_unique<HostTimedJob>(std::move(lanes), cpus, round_trips);
}

}  // namespace xbench
