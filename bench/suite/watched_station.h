// A station whose every step is under a watchdog.

#ifndef XBENCH_BENCH_SUITE_WATCHED_STATION_H_
#define XBENCH_BENCH_SUITE_WATCHED_STATION_H_

#include "bench/suite/watchdog.h"
#include "executors/station.h"

namespace xbench {

class WatchedStation : public Site {
 public:
  // Both outlive the station.
  WatchedStation(Machine& machine, Watchdog& watchdog)
      : station_(machine), watchdog_(watchdog) {}

  const Topology& topology() const override { return station_.topology(); }
  bool wedged() const override { return station_.wedged(); }

  Readiness SetUp(const Workload& workload) override {
    const Watchdog::Watch watch(watchdog_);
    return station_.SetUp(workload);
  }
  Timings Run(Batch batch) override {
    const Watchdog::Watch watch(watchdog_);
    return station_.Run(batch);
  }
  void Reset() override {
    const Watchdog::Watch watch(watchdog_);
    station_.Reset();
  }
  void CheckDestinations() override {
    const Watchdog::Watch watch(watchdog_);
    station_.CheckDestinations();
  }
  std::map<int, Counters> Conclude() override {
    const Watchdog::Watch watch(watchdog_);
    return station_.Conclude();
  }

 private:
  Station station_;
  Watchdog& watchdog_;
};

}  // namespace xbench

#endif  // XBENCH_BENCH_SUITE_WATCHED_STATION_H_
