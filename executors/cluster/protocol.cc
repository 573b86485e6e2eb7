#include "executors/cluster/protocol.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

namespace xbench {

std::string BuildId() {
  std::ostringstream program;
  program << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
  return fmt::format("{:016x}", std::hash<std::string_view>()(program.view()));
}

double PingSeconds(int ranks) { return 1 + ranks * 5e-3; }

std::optional<Message> Await(Communicator& ranks, int from, Channel channel,
                             Clock::time_point deadline) {
  using std::chrono::microseconds;
  const microseconds spin(channel == Channel::kBarrier ? 5000 : 100);
  const Clock::time_point start = Clock::now();
  for (int late_polls = 0;;) {
    if (auto message = ranks.Poll(from, channel)) return message;
    const Clock::time_point now = Clock::now();
    // This process may have been stopped for the whole time, so look again.
    constexpr int kLatePolls = 20;
    if (now > deadline && ++late_polls > kLatePolls) return std::nullopt;
    if (now - start < spin) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(
          std::min<Clock::duration>((now - start) / 8, microseconds(1000)));
    }
  }
}

// In each step, every member passes on all that it has heard to one twice as
// far away.
void Barrier(Communicator& ranks, const std::vector<int>& members,
             Clock::time_point deadline) {
  const size_t count = members.size();
  const size_t own =
      std::ranges::lower_bound(members, ranks.rank()) - members.begin();
  for (size_t distance = 1; distance < count; distance *= 2) {
    ranks.Send(members[(own + distance) % count], Channel::kBarrier, "");
    const int from = members[(own + count - distance) % count];
    if (!Await(ranks, from, Channel::kBarrier, deadline)) {
      throw RankLost(fmt::format("it waited in vain for rank {}", from));
    }
  }
}

}  // namespace xbench
