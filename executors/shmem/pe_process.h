// The process of one PE, as xbench sees it. See protocol.h.

#ifndef XBENCH_EXECUTORS_SHMEM_PE_PROCESS_H_
#define XBENCH_EXECUTORS_SHMEM_PE_PROCESS_H_

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "executors/deadline.h"
#include "executors/host/descriptor.h"
#include "executors/shmem/protocol.h"

namespace xbench {

class PeProcess {
 public:
  // `title` stands for it in messages. `variables` replace those of this
  // process. Throws Error if the program is missing.
  PeProcess(std::string title,
            const std::map<std::string, std::string>& variables);
  PeProcess(const PeProcess&) = delete;
  PeProcess& operator=(const PeProcess&) = delete;
  // Kills it, which ends its kernels and skips the library's clean-up.
  ~PeProcess();

  // Whatever goes wrong shows in Collect.
  void Send(const PeRequest& request) noexcept;

  // The answers of all `processes`, in their order. Throws Error as soon as one
  // fails or ends; WrongData for that outcome, and WaitedInVain if one only
  // seems to wait for the other.
  static std::vector<PeAnswer> Collect(const std::vector<PeProcess*>& processes,
                                       Clock::time_point deadline);
  PeAnswer Ask(const PeRequest& request, Clock::time_point deadline);

 private:
  // Nothing if no answer is there yet.
  std::optional<PeAnswer> TakeAnswer();
  // Notes whether it has ended or is stopped.
  void Look();
  void WaitForEnd(double seconds);
  // "; it said: ...", or empty.
  std::string LastWords() const;

  std::string title_;
  Descriptor socket_;
  Descriptor log_;
  pid_t id_ = 0;
  std::optional<int> status_;  // Once it has ended.
  bool stopped_ = false;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SHMEM_PE_PROCESS_H_
