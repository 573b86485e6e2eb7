// What the links that were measured beside a collective allow it, and whether
// one of its members lags.

#ifndef XBENCH_BENCH_REPORT_JUDGE_RULES_COLLECTIVE_LINKS_H_
#define XBENCH_BENCH_REPORT_JUDGE_RULES_COLLECTIVE_LINKS_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bench/report/judge/path.h"
#include "bench/results/context.h"
#include "bench/results/result.h"

namespace xbench::report {

struct Measured;
struct Survey;

// Its rates are bus bandwidths. A switch that sums may well exceed them.
struct Allowance {
  Link link = Link::kUnknown;  // The kind that joins the members.
  // If every link were as fast as the other rules expect. 0 if some link that
  // the collective needs was not measured.
  double healthy = 0;
  // As the links are. It is less than `healthy` only because of `weakest`.
  double actual = 0;
  const Measured* weakest = nullptr;
  bool wiring_known = true;  // The file says what joins the GPUs of a host.
};

class CollectiveLinks {
 public:
  // `survey` outlives this, and its links have been judged.
  explicit CollectiveLinks(const Survey& survey);

  Allowance AllowanceFor(const Result& collective) const;

 private:
  using Gpus = std::vector<DeviceId>;
  using Hop = std::pair<DeviceId, DeviceId>;

  std::string HostOf(DeviceId device) const;
  // The figure of that hop within a host, or null.
  const Measured* Find(Hop hop) const;
  // The rate that a link between hosts should have.
  double DueRate(const Measured& uplink) const;
  Allowance WithinHost(Collective collective, const Gpus& gpus,
                       std::vector<Hop> hops) const;
  // What leaves a host, if each of `gpus` sends.
  Allowance OutOfHost(const Gpus& gpus) const;

  const Survey& survey_;
  std::map<Hop, const Measured*> within_hosts_;
  std::map<DeviceId, const Measured*> uplinks_;  // By the GPU that sends.
  std::vector<double> uplink_rates_;
  // By host: the links between hosts that could not use a GPU's memory.
  std::map<std::string, std::vector<const Measured*>> staged_uplinks_;
  // By host and number of the NIC: the GPUs that send through it.
  std::map<std::pair<std::string, int>, int> nic_users_;
  std::map<std::string, std::set<DeviceId>> gpus_;  // Of any collective.
};

struct Straggler {
  DeviceId gpu;
  std::string text;  // "r1-gpu0 takes 9.0 ms, and most of the others 4.1 ms".
};

// The member of a collective that finishes well after most others, if any does.
std::optional<Straggler> FindStraggler(const Result& collective);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_JUDGE_RULES_COLLECTIVE_LINKS_H_
