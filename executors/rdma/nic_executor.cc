#include "executors/rdma/nic_executor.h"

#include "executors/machine.h"
#include "executors/rdma/nic_jobs.h"
#include "executors/rdma/nic_rules.h"

namespace xbench {
namespace {

EndpointPlan PlanOf(const Topology& topology, const BoundTransfer& bound,
                    End end) {
  const Transfer& transfer = bound.transfer;
  EndpointPlan plan{transfer, bound.position, end};
  plan.buffer = plan.AtSource() ? bound.sources[0] : bound.destinations[0];
  plan.other_nic = topology.nics.at(end == End::kNear ? transfer.sub_index
                                                      : transfer.device);
  return plan;
}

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
    std::vector<EndpointPlan> plans;
    for (const BoundTransfer& bound : transfers) {
      plans.push_back(PlanOf(machine.topology(), bound, End::kNear));
      plans.push_back(PlanOf(machine.topology(), bound, End::kFar));
    }
    Endpoints ends = OpenEndpoints(machine, plans, options.nic);
    for (size_t i = 0; i < ends.size(); ++i) {
      ends[i]->Connect(ends[i ^ 1]->record());
    }
    return MakeNicJobs(machine.topology(), std::move(ends), options);
  }
};

}  // namespace

const Executor& GetNicExecutor() {
  static const NicExecutor executor;
  return executor;
}

}  // namespace xbench
