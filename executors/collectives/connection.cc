#include "executors/collectives/connection.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "executors/collective.h"
#include "executors/collectives/devices.h"
#include "executors/collectives/seats.h"
#include "executors/host/comm_library.h"
#include "executors/host/threaded_job.h"
#include "executors/memory/buffer.h"

namespace xbench {
namespace {

// Each member's thread queues all repeats and waits for its GPU, by the host's
// clock, as nccl-tests does.
class CollectiveJob : public ThreadedJob {
 public:
  // `calls` are by position, in the order of the team's members.
  CollectiveJob(std::shared_ptr<Team> team,
                const std::map<int, CollectiveCall>& calls,
                JobEvidence evidence,
                std::function<void(const Error&)> on_failure)
      : team_(std::move(team)),
        evidence_(std::move(evidence)),
        on_failure_(std::move(on_failure)) {
    size_t member = 0;
    for (const auto& [position, call] : calls) {
      AddThread({&team_->worker(member),
                 {position},
                 [this, member, own = call](int64_t repeats,
                                            Clock::time_point /*deadline*/) {
                   team_->Run(member, own, repeats);
                 }});
      ++member;
    }
  }

  void Arm(Batch batch, Clock::time_point deadline) override {
    team_->Expect(batch.legs);
    ThreadedJob::Arm(std::move(batch), deadline);
  }

  void Join(Clock::time_point deadline) override {
    // The threads have only to return.
    constexpr double kSecondsToReturn = 2;
    try {
      team_->Await(deadline);
    } catch (const Error& error) {
      on_failure_(error);
      if (dynamic_cast<const Timeout*>(&error) == nullptr) {
        ThreadedJob::Join(DeadlineAfter(kSecondsToReturn));
      }
      throw;
    }
    ThreadedJob::Join(std::max(deadline, DeadlineAfter(kSecondsToReturn)));
  }

  JobEvidence TakeEvidence() override { return evidence_; }

 private:
  std::shared_ptr<Team> team_;
  JobEvidence evidence_;
  std::function<void(const Error&)> on_failure_;
};

class CollectiveConnection : public Connection {
 public:
  CollectiveConnection(Machine& machine, const RankWork& work)
      : machine_(machine),
        devices_(machine.devices<CollectiveDevices>()),
        work_(work) {
    if (work.rank == kNoRank) seats_ = SeatsOf(work.transfers);
    for (const auto& [position, transfer] : work.transfers) {
      if (!IsCollective(transfer)) continue;
      if (work.rank != kNoRank) {
        seats_[position] = Unpack<Seat>(work.notes.at({position, 0}));
      }
      groups_[seats_[position].communicator].positions.push_back(position);
    }
    for (auto& [communicator, group] : groups_) {
      std::shared_ptr<Team>& team = devices_.Claim(communicator, work.serial);
      if (!team) team = NewTeam(group);
      group.team = team;
    }
  }

  std::optional<Content> ContentOf(BufferId buffer) const override {
    const auto [position, slot] = buffer;
    return (slot == 0 ? InputOf : OutputOf)(work_.transfers.at(position),
                                            seats_.at(position));
  }

  std::vector<Offer> MakeOffers(
      const std::vector<BoundTransfer>& /*transfers*/) override {
    std::vector<Offer> offers;
    for (auto& [communicator, group] : groups_) {
      const Seat& first = seats_.at(group.positions[0]);
      if (group.team->Ready() || first.index != 0) continue;
      try {
        group.id = devices_.LibraryFor(VendorOf(group))->NewId();
      } catch (const Error& error) {
        devices_.NoteFailure(communicator, error.what(), groups_.size() == 1);
        throw;
      }
      for (const auto& [rank, position] : first.guests) {
        offers.push_back({rank, {position, 0}, group.id});
      }
    }
    return offers;
  }

  Jobs Connect(std::vector<BoundTransfer> transfers,
               const std::vector<Offer>& offers) override {
    for (const Offer& offer : offers) {
      groups_.at(seats_.at(offer.buffer.first).communicator).id = offer.bytes;
    }
    StartTeams();
    std::map<uint64_t, std::map<int, CollectiveCall>> calls;
    for (const BoundTransfer& bound : transfers) {
      const Seat& seat = seats_.at(bound.position);
      calls[seat.communicator][bound.position] = {
          RowOf(bound.transfer.engine).collective.value(),
          bound.sources[0].words, bound.destinations[0].words,
          PieceWords(bound.transfer, seat)};
    }
    Jobs jobs;
    for (const auto& [communicator, group] : groups_) {
      const Vendor vendor = VendorOf(group);
      JobEvidence evidence;
      evidence.counters[std::string(CollectiveLibraryOf(vendor))] =
          devices_.LibraryFor(vendor)->Version();
      jobs.push_back(std::make_unique<CollectiveJob>(
          group.team, calls[communicator], std::move(evidence),
          [this, key = communicator](const Error& error) {
            devices_.NoteFailure(key, error.what(), /*final=*/false);
          }));
    }
    // The library connects its members in the first collective, which must not
    // pass for the time of one. All teams run at once, as other ranks wait.
    RunOnce(jobs);
    return jobs;
  }

 private:
  struct Group {
    std::vector<int> positions;  // Of this rank's members.
    std::shared_ptr<Team> team;
    std::string id;  // If the team has yet to start.
  };

  const Gpu& GpuAt(int position) const {
    return machine_.topology().gpus[work_.transfers.at(position).device];
  }

  Vendor VendorOf(const Group& group) const {
    return GpuAt(group.positions[0]).vendor;
  }

  std::shared_ptr<Team> NewTeam(const Group& group) {
    std::vector<Team::Member> members;
    members.reserve(group.positions.size());
    for (const int position : group.positions) {
      members.push_back({DeviceName(work_.transfers.at(position)),
                         GpuAt(position).ordinal, seats_.at(position).index});
    }
    const Vendor vendor = VendorOf(group);
    return std::make_shared<Team>(devices_.LibraryFor(vendor),
                                  std::string(CollectiveLibraryOf(vendor)),
                                  members, seats_.at(group.positions[0]).size);
  }

  void StartTeams() {
    for (const auto& [communicator, group] : groups_) {
      if (!group.team->Ready()) group.team->BeginStart(group.id);
    }
    const Clock::time_point deadline = machine_.Deadline();
    for (const auto& [communicator, group] : groups_) {
      try {
        if (!group.team->Ready()) group.team->FinishStart(deadline);
      } catch (const Error& error) {
        // One of several is tried again alone, which tells whose fault it is.
        devices_.NoteFailure(communicator, error.what(), groups_.size() == 1);
        throw;
      }
    }
  }

  void RunOnce(Jobs& jobs) {
    const Clock::time_point deadline = machine_.Deadline();
    std::exception_ptr failure;
    bool stuck = false;
    for (const auto& job : jobs) {
      job->Arm(Batch(), deadline);
      job->Start();
    }
    for (const auto& job : jobs) {
      try {
        job->Join(deadline);
      } catch (const Timeout&) {
        failure = std::current_exception();
        stuck = true;
      } catch (const Error&) {
        if (!failure) failure = std::current_exception();
      }
    }
    // Their threads may still use them. After a Timeout, this object is kept.
    if (stuck) stuck_ = std::move(jobs);
    if (failure) std::rethrow_exception(failure);
  }

  Machine& machine_;
  CollectiveDevices& devices_;
  const RankWork& work_;
  std::map<int, Seat> seats_;         // By position.
  std::map<uint64_t, Group> groups_;  // By Seat::communicator.
  Jobs stuck_;
};

}  // namespace

void WriteSeatNotes(std::map<int, RankWork>& ranks) {
  std::map<int, Transfer> all;
  for (const auto& [rank, work] : ranks) {
    all.insert(work.transfers.begin(), work.transfers.end());
  }
  for (const auto& [position, seat] : SeatsOf(all)) {
    ranks[all[position].rank].notes[{position, 0}] = Pack(seat);
  }
}

std::unique_ptr<Connection> OpenCollectives(Machine& machine,
                                            const RankWork& work) {
  return std::make_unique<CollectiveConnection>(machine, work);
}

}  // namespace xbench
