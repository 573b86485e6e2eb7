#include "executors/cluster/rank_server.h"

#include <fmt/core.h>

#include "executors/cluster/messages.h"
#include "executors/telemetry/probes.h"
#include "executors/wrong_data.h"

namespace xbench {

RankServer::RankServer(Communicator& ranks, RankSetUp set_up)
    : ranks_(ranks), set_up_(std::move(set_up)) {}

Introduction RankServer::Greet(const Greeting& greeting) {
  deadline_seconds_ = greeting.deadline_seconds;
  machine_.emplace(set_up_.load_backends(), greeting.alias_gpus,
                   NicSelection{greeting.nic_filter, set_up_.nic_port,
                                set_up_.nic_gid_index, greeting.nic_provider});
  site_.emplace(*machine_);
  Topology topology = machine_->topology();
  if (!set_up_.host_name.empty()) topology.host_name = set_up_.host_name;
  probe_stalled_ = !machine_->DescribeToRanks(topology, deadline_seconds_);
  return {std::move(topology), set_up_.settings};
}

Timings RankServer::Run(const Batch& batch) {
  const Clock::time_point deadline =
      DeadlineAfter(BarrierSeconds(deadline_seconds_));
  site_->Arm(batch);
  // The first barrier absorbs the wait for the slowest rank. No rank leaves the
  // second before the last has entered it, so the time that each spends in it
  // bounds how much later than another it starts.
  // If one fails, the jobs stay armed until rank 0 aborts the run.
  Barrier(ranks_, members_, deadline);
  const Clock::time_point entered = Clock::now();
  Barrier(ranks_, members_, deadline);
  const Clock::time_point left = Clock::now();
  Timings timings = site_->Go();
  timings.start_spread = SecondsBetween(entered, left);
  for (JobTiming& job : timings.jobs) {
    job.start = Clock::time_point(job.start - left);
    job.finish = Clock::time_point(job.finish - left);
  }
  return timings;
}

std::string RankServer::Answer(Command command, std::string_view argument) {
  switch (command) {
    case Command::kGreet:
      return Pack(Greet(Unpack<Greeting>(argument)));
    case Command::kOpen:
      return Pack(site_->Open(Unpack<RankWork>(argument)));
    case Command::kConnect: {
      auto wiring = Unpack<Wiring>(argument);
      members_ = std::move(wiring.members);
      return Pack(site_->Connect(wiring.offers));
    }
    case Command::kRun:
      return Pack(Run(Unpack<Batch>(argument)));
    case Command::kConclude:
      return Pack(site_->Conclude());
    case Command::kReadProbes:
      return Pack(site_->ReadProbes());
    case Command::kProfile:
      return Pack(
          site_->probes().Profile(ranks_.rank(), Unpack<bool>(argument)));
    case Command::kStartProbes:
      site_->probes().Start(Unpack<std::vector<Transfer>>(argument),
                            ranks_.rank());
      break;
    case Command::kProbeNetworks:
      return AnswerNetworkProbe(*machine_, argument);
    case Command::kReset:
      site_->Reset();
      break;
    case Command::kCheck:
      site_->CheckDestinations();
      break;
    case Command::kDisconnect:
    case Command::kQuit:
      if (site_) site_->Disconnect();
      break;
    case Command::kPing:
      break;
  }
  return "";
}

Reply RankServer::Handle(Command command, std::string_view argument) {
  try {
    return {Reply::Outcome::kDone, Answer(command, argument)};
  } catch (const WrongData& error) {
    return {Reply::Outcome::kWrongData, error.what(), error.position()};
  } catch (const LostEarlier& error) {
    return {Reply::Outcome::kFailed, error.what(), std::nullopt,
            /*lost_earlier=*/true};
  } catch (const WaitedInVain& error) {
    return {.outcome = Reply::Outcome::kFailed,
            .body = error.what(),
            .waited = true};
  } catch (const RankLost& error) {
    return {Reply::Outcome::kLeftWaiting, error.what()};
  } catch (const std::exception& error) {
    return {Reply::Outcome::kFailed, error.what()};
  }
}

void RankServer::Serve(double deadline_seconds) {
  deadline_seconds_ = deadline_seconds;
  ranks_.Send(0, Channel::kReply, BuildId());
  for (auto command = Command::kPing; command != Command::kQuit;) {
    const double patience = deadline_seconds_ + 3 * PingSeconds(ranks_.size());
    const std::optional<Message> message =
        Await(ranks_, 0, Channel::kCommand, DeadlineAfter(patience));
    if (!message) {
      throw RankLost(fmt::format(
          "rank 0 has been silent for {:.0f} s, so it has died or stalled",
          patience));
    }
    command = static_cast<Command>(message->bytes.at(0));
    if (command == Command::kPing) continue;
    const std::string_view argument =
        std::string_view(message->bytes).substr(1);
    ranks_.Send(0, Channel::kReply, Pack(Handle(command, argument)));
  }
}

}  // namespace xbench
