// This process's members of one communicator, each on a thread of its own.
//
// A library's calls may block for ever, so only those threads make them, and
// the caller keeps the deadlines. The communicator is a blocking one, as in
// nccl-tests: the other kind starts a thread for every call.

#ifndef XBENCH_EXECUTORS_COLLECTIVES_TEAM_H_
#define XBENCH_EXECUTORS_COLLECTIVES_TEAM_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "executors/collectives/library.h"
#include "executors/host/worker.h"

namespace xbench {

class Team {
 public:
  struct Member {
    std::string name;  // "r1-gpu0".
    int ordinal = 0;
    int index = 0;  // In the communicator.
  };

  // `title` names the library in messages.
  Team(std::shared_ptr<CollectiveLibrary> library, std::string title,
       const std::vector<Member>& members, int size);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  // Starting takes two steps, so that several teams can start side by side.
  void BeginStart(const std::string& id);
  void FinishStart(Clock::time_point deadline);
  // It has started, and has not been aborted.
  bool Ready() const;

  Worker& worker(size_t member) { return *workers_[member]; }
  // Before a sample in which each member calls Run `calls` times.
  void Expect(int calls);
  // On the member's thread. Returns when the GPU is done or the team has
  // failed.
  void Run(size_t member, const CollectiveCall& call, int64_t repeats);
  // Waits for the expected calls. If one fails or is late, aborts the
  // communicator and throws Error; Timeout if some GPU does not stop even then.
  void Await(Clock::time_point deadline);

 private:
  struct State;

  // Returns the names of the members that do not stop.
  std::string Abort();

  std::string title_;
  std::shared_ptr<State> state_;  // Shared with threads that may never end.
  std::vector<std::unique_ptr<Worker>> workers_;
  bool started_ = false;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_COLLECTIVES_TEAM_H_
