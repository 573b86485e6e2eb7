#include "executors/rdma/nic_executor.h"

#include "executors/rdma/connections.h"
#include "executors/rdma/nic_rules.h"

namespace xbench {
namespace {

class NicExecutor : public Executor {
 public:
  Refusal WhyNot(const Topology& topology, const Transfer& transfer,
                 const RunOptions& /*options*/) const override {
    return WhyNotOnNic(topology, transfer);
  }

  // As in perftest and TransferBench, so that the figures compare.
  int DefaultSubExecutors(const Topology& /*topology*/,
                          const Transfer& /*transfer*/,
                          const RunOptions& /*options*/) const override {
    return 1;
  }

  std::vector<std::unique_ptr<Job>> Prepare(
      Machine& machine, const std::vector<BoundTransfer>& transfers,
      const RunOptions& options) const override {
    return NicConnections(machine, transfers, {}, options).Connect({});
  }
};

}  // namespace

const Executor& GetNicExecutor() {
  static const NicExecutor executor;
  return executor;
}

}  // namespace xbench
