// The ends that this process has of some RDMA transfers.

#ifndef XBENCH_EXECUTORS_RDMA_CONNECTIONS_H_
#define XBENCH_EXECUTORS_RDMA_CONNECTIONS_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "executors/job.h"
#include "executors/rdma/endpoint.h"

namespace xbench {

// All maps are by a transfer's position, and hold only the transfers that have
// their other end on another rank.
class NicConnections {
 public:
  // Opens each end whose buffer is here. `machine` and `options` outlive this.
  NicConnections(Machine& machine, const std::vector<BoundTransfer>& transfers,
                 const std::map<int, Nic>& other_nics,
                 const RunOptions& options);

  // For the other ends.
  std::map<int, std::string> Records() const;
  // Called once, with the other ends' records. The jobs take over the ends.
  std::vector<std::unique_ptr<Job>> Connect(
      const std::map<int, std::string>& records);

 private:
  Machine& machine_;
  const RunOptions& options_;
  Endpoints ends_;  // Two of one transfer are next to each other.
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RDMA_CONNECTIONS_H_
