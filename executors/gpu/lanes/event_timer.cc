#include "executors/gpu/lanes/event_timer.h"

#include <utility>

namespace xbench {

void Apportion(Lane& lane, const std::vector<double>& legs, JobTiming& timing) {
  const std::vector<double> shares = lane.Finish();
  lane.NoteSeconds(legs.back() - (legs.size() > 1 ? legs.end()[-2] : 0));
  for (size_t i = 0; i < shares.size(); ++i) {
    std::vector<double>& own = timing.legs[lane.positions()[i]] = legs;
    for (double& leg : own) leg *= shares[i];
  }
}

EventTimer::EventTimer(const Lanes& lanes)
    : lanes_(lanes),
      gpu_(lanes[0]->context()),
      start_(NewEvent()),
      ends_(lanes.size()) {}

std::unique_ptr<GpuEvent> EventTimer::NewEvent() {
  return gpu_.runtime().NewEvent(gpu_.ordinal());
}

Clock::time_point EventTimer::HostTime() noexcept {
  return gpu_.runtime().HostTime(gpu_.ordinal());
}

void EventTimer::Prepare(Batch batch) {
  batch_ = std::move(batch);
  pending_.clear();
  for (auto& events : ends_) {
    while (std::ssize(events) < batch_.legs) events.push_back(NewEvent());
    pending_.push_back(events[batch_.legs - 1].get());
  }
}

void EventTimer::Queue() {
  // One start for all lanes: a lane that has to wait for a hardware queue is
  // charged for the wait.
  lanes_[0]->stream().Record(*start_);
  for (size_t i = 1; i < lanes_.size(); ++i)
    lanes_[i]->stream().WaitFor(*start_);
  for (int leg = 0; leg < batch_.legs; ++leg) {
    for (size_t i = 0; i < lanes_.size(); ++i) {
      lanes_[i]->Enqueue(batch_.RepeatsOf(lanes_[i]->positions()[0]));
      lanes_[i]->stream().Record(*ends_[i][leg]);
    }
  }
}

void EventTimer::Begin() noexcept {
  started_ = Clock::now();
  began_ = last_look_ = HostTime();
}

bool EventTimer::Poll() {
  if (pending_.empty()) return true;
  unwatched_seconds_ = SecondsBetween(last_look_, HostTime());
  std::erase_if(pending_, [](GpuEvent* end) { return end->Reached(); });
  last_look_ = HostTime();
  return pending_.empty();
}

JobTiming EventTimer::Timing() {
  JobTiming timing{.start = started_,
                   .finish = started_ + (last_look_ - began_),
                   .device_clock = true,
                   .unwatched_seconds = unwatched_seconds_};
  for (size_t i = 0; i < lanes_.size(); ++i) {
    std::vector<double> legs(batch_.legs);
    for (int leg = 0; leg < batch_.legs; ++leg) {
      legs[leg] = ends_[i][leg]->SecondsSince(*start_);
    }
    Apportion(*lanes_[i], legs, timing);
    for (const int position : lanes_[i]->positions()) {
      timing.repeats[position] = batch_.RepeatsOf(lanes_[i]->positions()[0]);
    }
  }
  return timing;
}

}  // namespace xbench
