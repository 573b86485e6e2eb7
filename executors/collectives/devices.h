// The collective libraries of this process, and the communicators that stay
// open from one benchmark to the next, since starting one takes seconds.

#ifndef XBENCH_EXECUTORS_COLLECTIVES_DEVICES_H_
#define XBENCH_EXECUTORS_COLLECTIVES_DEVICES_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "executors/collectives/library.h"
#include "executors/collectives/team.h"
#include "executors/host/machine.h"

namespace xbench {

class CollectiveDevices : public Devices {
 public:
  // Adds the libraries for its GPUs to `topology`. Only a survey loads them.
  void Discover(bool survey, Topology& topology);

  // Loads it at the first call. Throws Error if it is missing.
  std::shared_ptr<CollectiveLibrary> LibraryFor(Vendor vendor);

  // The team of a Seat::communicator, for the workload of that serial. It is
  // null, for the caller to set, unless the workload before left one that still
  // serves. Throws LostEarlier for a communicator that was given up.
  std::shared_ptr<Team>& Claim(uint64_t communicator, int64_t serial);
  // It is given up at its second failure, or at once if this one is `final`.
  void NoteFailure(uint64_t communicator, const std::string& why, bool final);

  void CloseUnclaimed(int64_t serial) override;

 private:
  struct Open {
    std::shared_ptr<Team> team;
    int64_t serial = 0;
  };

  std::map<Vendor, std::shared_ptr<CollectiveLibrary>> libraries_;
  std::map<uint64_t, Open> open_;
  std::map<uint64_t, int> failures_;
  std::map<uint64_t, std::string> given_up_;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_COLLECTIVES_DEVICES_H_
