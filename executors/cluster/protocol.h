// What rank 0 and the other ranks say to each other.
//
// Each rank first sends its BuildId. Then rank 0 sends commands, a byte and its
// argument, to the ranks that they concern, and each but kPing gets a Reply.
// Only the BuildId and kQuit are the same in every build.

#ifndef XBENCH_EXECUTORS_CLUSTER_PROTOCOL_H_
#define XBENCH_EXECUTORS_CLUSTER_PROTOCOL_H_

#include <string>
#include <vector>

#include "executors/cluster/communicator.h"
#include "executors/deadline.h"
#include "executors/job.h"
#include "topology/topology.h"

namespace xbench {

// In the comments: the argument, and what the reply holds.
enum class Command : char {
  kQuit,
  kPing,     // Rank 0 is alive.
  kGreet,    // Greeting; Introduction.
  kOpen,     // RankWork; Offers.
  kConnect,  // Wiring; Readiness.
  kRun,      // Batch; Timings.
  kReset,
  kCheck,
  kConclude,  // Nothing; Counters by rank.
  kDisconnect,
  kStartProbes,    // Transfers.
  kReadProbes,     // Nothing; Telemetry.
  kProfile,        // Whether to list what can be read; HostProfile.
  kProbeNetworks,  // As AnswerNetworkProbe.
};

// The settings of rank 0 that shape another rank's Machine.
struct Greeting {
  int alias_gpus = 0;
  std::string nic_filter;
  double deadline_seconds = 0;
  std::string nic_provider;
};

struct Introduction {
  Topology topology;
  std::string settings;  // What it was told, in any spelling that compares.
};

struct Reply {
  enum class Outcome { kDone, kFailed, kWrongData, kLeftWaiting };

  Outcome outcome = Outcome::kDone;
  std::string body;  // The answer, or else the error's message.
  // As in RankFailure.
  std::optional<int> position;
  bool lost_earlier = false;
  bool waited = false;  // It failed with WaitedInVain.
};

// Another rank has died or stalled.
class RankLost : public Error {
 public:
  using Error::Error;
};

// Differs between any two programs.
std::string BuildId();

// How often rank 0 sends kPing.
double PingSeconds(int ranks);
// How long a rank may take to reach a barrier, given the limit for one wait.
inline double BarrierSeconds(double deadline) { return deadline + 2; }

// Waits for a message. It spins at first, and then sleeps between polls, to
// leave the CPU to whatever is being measured.
std::optional<Message> Await(Communicator& ranks, int from, Channel channel,
                             Clock::time_point deadline);

// Returns once all of `members`, which ascend, have come. Throws RankLost.
void Barrier(Communicator& ranks, const std::vector<int>& members,
             Clock::time_point deadline);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_CLUSTER_PROTOCOL_H_
