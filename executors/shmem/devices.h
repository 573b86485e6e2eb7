// NVSHMEM in this process: what is known of the library, and the pairs of PEs
// that stay up from one benchmark to the next, since starting one takes
// seconds.

#ifndef XBENCH_EXECUTORS_SHMEM_DEVICES_H_
#define XBENCH_EXECUTORS_SHMEM_DEVICES_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "executors/host/machine.h"
#include "executors/shmem/pe_process.h"

namespace xbench {

// Two PEs that make up a job of NVSHMEM's. Another rank's is null.
struct PePair {
  std::array<std::unique_ptr<PeProcess>, 2> pes;
  bool started = false;
  int64_t serial = 0;  // Of the last workload that claimed it.
};

class ShmemDevices : public Devices {
 public:
  // Adds the library to `topology`, if that has an NVIDIA GPU. Only a survey
  // starts it.
  void Discover(bool survey, Topology& topology);

  // Asks the library at the first call. Throws Error if it is missing.
  const CommLibrary& library();

  // The pair that `key` stands for, for the workload of that serial. It has no
  // PEs unless the workload before left them. Throws LostEarlier for a pair
  // that was given up.
  PePair& Claim(const std::string& key, int64_t serial);
  // It is given up at its second failure, or at once if this one is `final`.
  void NoteFailure(const std::string& key, const std::string& why, bool final);

  void CloseUnclaimed(int64_t serial) override;

 private:
  std::optional<CommLibrary> library_;
  std::map<std::string, PePair> pairs_;
  std::map<std::string, int> failures_;
  std::map<std::string, std::string> given_up_;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SHMEM_DEVICES_H_
