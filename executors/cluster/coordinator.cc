#include "executors/cluster/coordinator.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "executors/cluster/messages.h"
#include "executors/wrong_data.h"

namespace xbench {
namespace {

std::string Encode(Command command, const std::string& argument = "") {
  return static_cast<char>(command) + argument;
}

void PingUntil(const std::stop_token& stop, Communicator& ranks,
               const std::atomic<Clock::time_point>& overdue) {
  const std::chrono::duration<double> interval(PingSeconds(ranks.size()));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  try {
    while (!never.wait_for(lock, stop, interval,
                           [&] { return stop.stop_requested(); })) {
      if (Clock::now() > overdue.load()) continue;
      for (int rank = 1; rank < ranks.size(); ++rank) {
        ranks.Send(rank, Channel::kCommand, Encode(Command::kPing));
      }
    }
  } catch (const Error&) {
    return;  // The next command meets the same failure, and reports it.
  }
}

std::set<int> AllBut0(int count) {
  std::set<int> ranks;
  for (int rank = 1; rank < count; ++rank) ranks.insert(rank);
  return ranks;
}

}  // namespace

std::string DescribeRanks(const std::vector<int>& ranks) {
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  for (size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1)
      ++last;
    text += fmt::format("{}{}", first > 0 ? ", " : "", ranks[first]);
    if (last > first) text += fmt::format("-{}", ranks[last]);
  }
  return text;
}

Cluster::Cluster(Communicator& ranks, RankSetUp set_up)
    : ranks_(ranks),
      server_(ranks, std::move(set_up)),
      pinger_(PingUntil, std::ref(ranks), std::cref(overdue_)) {}

std::string Cluster::Title(int rank) const {
  if (topology_.ranks.empty()) return fmt::format("rank {}", rank);
  return fmt::format("rank {} ({})", rank, topology_.Rank(rank).host_name);
}

void Cluster::Lose(const std::string& why) {
  lost_ = true;
  throw RankLost(why);
}

double Cluster::Patience(Command command) const {
  // Drivers and NICs can be slow to open, whatever the deadline.
  constexpr double kLeastGreetingSeconds = 120;
  // A barrier, then the work, and time for a polling job to notice its end.
  const double seconds =
      BarrierSeconds(deadline_seconds_) + deadline_seconds_ + 6;
  return command == Command::kGreet || command == Command::kProfile ||
                 command == Command::kProbeNetworks
             ? std::max(seconds, kLeastGreetingSeconds)
             : seconds;
}

std::map<int, std::string> Cluster::ToAll(const std::string& argument) const {
  std::map<int, std::string> arguments;
  for (int rank = 0; rank < size(); ++rank) arguments[rank] = argument;
  return arguments;
}

std::map<int, std::string> Cluster::Collect(std::set<int> due,
                                            Clock::time_point deadline) {
  std::map<int, std::string> messages;
  while (!due.empty()) {
    std::optional<Message> message =
        Await(ranks_, Communicator::kAnyRank, Channel::kReply, deadline);
    if (!message) {
      for (const int rank : due) failures_[rank] = {};
      const std::vector<int> others(std::next(due.begin()), due.end());
      Lose(fmt::format(
          "{} does not answer{}, so it has died or stalled, and the run ends "
          "here; if it is merely slow, raise --deadline",
          Title(*due.begin()),
          others.empty() ? "" : " (like " + DescribeRanks(others) + ")"));
    }
    due.erase(message->from);
    messages[message->from] = std::move(message->bytes);
  }
  return messages;
}

std::map<int, std::string> Cluster::Ask(
    Command command, const std::map<int, std::string>& arguments) {
  if (lost_) Lose("a rank was lost earlier");
  failures_.clear();
  std::map<int, Reply> replies;
  try {
    const Clock::time_point deadline = DeadlineAfter(Patience(command));
    std::set<int> due;
    for (const auto& [rank, argument] : arguments) {
      if (rank == 0) continue;
      ranks_.Send(rank, Channel::kCommand, Encode(command, argument));
      due.insert(rank);
    }
    if (arguments.contains(0)) {
      overdue_ = deadline;
      replies[0] = server_.Handle(command, arguments.at(0));
      overdue_ = Clock::time_point::max();
    }
    for (const auto& [rank, bytes] : Collect(std::move(due), deadline)) {
      // Another build's Reply may be laid out differently.
      if (command != Command::kQuit) replies[rank] = Unpack<Reply>(bytes);
    }
  } catch (const Error& error) {
    Lose(error.what());
  }

  // The gravest outcome is the likeliest cause of the others.
  const auto worst =
      std::ranges::max_element(replies, {}, [](const auto& each) {
        return std::pair(each.second.outcome, !each.second.waited);
      });
  std::map<int, std::string> answers;
  std::vector<int> others;
  for (const auto& [rank, reply] : replies) {
    answers[rank] = reply.body;
    if (reply.outcome == Reply::Outcome::kDone) continue;
    if (rank != worst->first) others.push_back(rank);
    // It may only have waited for the rank that is at fault.
    if (reply.waited && !worst->second.waited) continue;
    failures_[rank] = {Title(rank) + ": " + reply.body,
                       reply.outcome == Reply::Outcome::kWrongData,
                       reply.position, reply.lost_earlier};
  }
  if (failures_.empty()) return answers;
  std::string why = failures_[worst->first].message;
  if (worst->second.waited && !others.empty()) {
    others.insert(std::ranges::lower_bound(others, worst->first), worst->first);
    why = fmt::format("{} all waited in vain, so none can be blamed; as on {}",
                      DescribeRanks(others), why);
  } else if (!others.empty()) {
    why += fmt::format(" ({} failed too)", DescribeRanks(others));
  }
  if (worst->second.outcome == Reply::Outcome::kLeftWaiting) Lose(why);
  if (worst->second.outcome == Reply::Outcome::kWrongData) throw WrongData(why);
  if (worst->second.lost_earlier) throw LostEarlier(why);
  throw Error(why);
}

std::vector<std::string> Cluster::Gather(const Greeting& greeting) {
  deadline_seconds_ = greeting.deadline_seconds;
  builds_ = Collect(AllBut0(size()), DeadlineAfter(Patience(Command::kGreet)));
  const std::string own = BuildId();
  std::vector<int> strangers;
  for (const auto& [rank, build] : builds_) {
    if (build != own) strangers.push_back(rank);
  }
  if (!strangers.empty()) {
    throw InputError(fmt::format(
        "the build of xbench_suite on {} is not that of rank 0; start the "
        "same file on every host",
        DescribeRanks(strangers)));
  }
  std::vector<Topology> machines;
  std::vector<std::string> settings;
  for (const auto& [rank, bytes] :
       Ask(Command::kGreet, ToAll(Pack(greeting)))) {
    auto introduction = Unpack<Introduction>(bytes);
    machines.push_back(std::move(introduction.topology));
    settings.push_back(std::move(introduction.settings));
  }
  topology_ = machines[0];
  topology_.ranks = std::move(machines);
  return settings;
}

void Cluster::Dismiss() {
  pinger_ = {};
  if (builds_.empty() && !lost_) {
    builds_ = Collect(AllBut0(size()), DeadlineAfter(Patience(Command::kQuit)));
  }
  Ask(Command::kQuit, ToAll(""));
}

}  // namespace xbench
