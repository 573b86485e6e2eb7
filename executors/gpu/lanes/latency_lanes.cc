// The lanes of the kernels that measure a time and move no payload.

#include <algorithm>
#include <cmath>

#include "executors/gpu/lanes/lane.h"
#include "executors/host/histogram.h"
#include "executors/host/machine.h"

namespace xbench {
namespace {

class ChaseLane : public Lane {
 public:
  ChaseLane(GpuContext& gpu, const BoundTransfer& bound,
            const GpuOptions& options)
      : Lane(gpu, {bound}, options),
        chain_(gpu.AddressOf(bound.sources[0])),
        node_(gpu, {0}) {}

  void Enqueue(int64_t repeats) override { stream().Launch(CallFor(repeats)); }
  int64_t CommandsPerRepeat() const override { return 0; }
  void AddEvidence(JobEvidence& evidence) override {
    evidence.checksums[positions()[0]] = node_.Read()[0];
  }

 protected:
  ChaseCall CallFor(int64_t loads) const {
    return {chain_, node_.data(), loads};
  }

 private:
  const uint32_t* chain_;
  DeviceArray<uint32_t> node_;
};

class TimedChaseLane : public ChaseLane {
 public:
  TimedChaseLane(GpuContext& gpu, const BoundTransfer& bound,
                 const GpuOptions& options)
      : ChaseLane(gpu, bound, options),
        load_ticks_(gpu, std::vector<uint32_t>(kMostTimedLoads)),
        all_ticks_(gpu, {0}) {}

  void Enqueue(int64_t repeats) override {
    loads_ = repeats;
    stream().Launch(TimedChaseCall{CallFor(repeats), load_ticks_.data(),
                                   all_ticks_.data()});
  }

  // The kernel's whole time gives its clock's rate.
  void NoteSeconds(double seconds) override {
    const Atomic64 all = all_ticks_.Read()[0];
    if (all == 0) return;
    const double tick_ns = 1e9 * seconds / static_cast<double>(all);
    const std::vector<uint32_t> ticks = load_ticks_.Read();
    for (int64_t i = 1; i < std::min(loads_, std::ssize(ticks)); ++i) {
      times_.Add(std::llround(ticks[i] * tick_ns));
    }
  }

  void AddEvidence(JobEvidence& evidence) override {
    ChaseLane::AddEvidence(evidence);
    times_.MoveInto(evidence.counters);
  }

 private:
  DeviceArray<uint32_t> load_ticks_;
  DeviceArray<Atomic64> all_ticks_;
  int64_t loads_ = 0;  // Of the last launch.
  Histogram times_;
};

class ComputeLane : public Lane {
 public:
  ComputeLane(GpuContext& gpu, const BoundTransfer& bound,
              const GpuOptions& options)
      : Lane(gpu, {bound}, options),
        sink_(gpu, {0}),
        call_(ComputeCall{static_cast<uint32_t>(bound.transfer.sub_executors),
                          0.999F, sink_.data()}) {}

  void Enqueue(int64_t repeats) override {
    for (; repeats > 0; --repeats) stream().Launch(call_);
  }

 private:
  DeviceArray<float> sink_;
  KernelCall call_;
};

class EmptyLane : public Lane {
 public:
  EmptyLane(GpuContext& gpu, const BoundTransfer& bound,
            const GpuOptions& options)
      : Lane(gpu, {bound}, options),
        call_(EmptyCall{static_cast<uint32_t>(bound.transfer.sub_executors),
                        static_cast<uint32_t>(options.block_size > 0
                                                  ? options.block_size
                                                  : gpu.gpu().wave_size)}) {}

  void Enqueue(int64_t repeats) override {
    for (; repeats > 0; --repeats) stream().Launch(call_);
  }

 private:
  KernelCall call_;
};

class ClockLane : public Lane {
 public:
  ClockLane(GpuContext& gpu, const BoundTransfer& bound,
            const GpuOptions& options)
      : Lane(gpu, {bound}, options),
        arrivals_(gpu, {0}),
        stamps_(gpu, std::vector<Atomic64>(2 * bound.transfer.sub_executors)),
        report_(gpu, {WaitReport()}),
        call_{.blocks = static_cast<uint32_t>(bound.transfer.sub_executors),
              .spin_limit = options.spin_limit,
              .arrivals = arrivals_.data(),
              .stamps = stamps_.data(),
              .report = report_.data()} {}

  void Enqueue(int64_t repeats) override {
    call_.reads = repeats;
    call_.arrivals_due += call_.blocks;
    stream().Launch(call_);
  }
  int64_t CommandsPerRepeat() const override { return 0; }

  std::vector<double> Finish() override {
    Check(report_);
    return Lane::Finish();
  }

  void AddEvidence(JobEvidence& evidence) override {
    const std::vector<Atomic64> stamps = stamps_.Read();
    std::vector<Atomic64> firsts;
    for (size_t i = 0; i < stamps.size(); i += 2) firsts.push_back(stamps[i]);
    const auto [earliest, latest] = std::ranges::minmax(firsts);
    evidence.counters["clock_skew_ticks"] =
        static_cast<double>(latest - earliest);
    evidence.counters["clock_ticks_per_read"] =
        static_cast<double>(stamps[1] - stamps[0]) /
        static_cast<double>(call_.reads);
  }

 private:
  DeviceArray<uint32_t> arrivals_;
  DeviceArray<Atomic64> stamps_;
  DeviceArray<WaitReport> report_;
  ClockCall call_;
};

class FlagLane : public Lane {
 public:
  FlagLane(GpuContext& gpu, const std::vector<BoundTransfer>& halves,
           const std::vector<FlagTask>& tasks, const GpuOptions& options)
      : Lane(gpu, halves, options),
        tasks_(gpu, tasks),
        stamps_(gpu, std::vector<Atomic64>(tasks.size() + 1)),
        report_(gpu, {WaitReport()}),
        call_{.blocks = static_cast<uint32_t>(tasks.size()),
              .tasks = tasks_.data(),
              .spin_limit = options.spin_limit,
              .stamps = stamps_.data(),
              .report = report_.data()} {}

  void Enqueue(int64_t repeats) override {
    call_.repeats = repeats;
    stream().Launch(call_);
    call_.first_repeat += repeats;
  }
  void Load() override { Enqueue(0); }  // The other half is not running yet.
  int64_t CommandsPerRepeat() const override { return 0; }

  std::vector<double> Finish() override {
    Check(report_);
    return SharesOf(stamps_);
  }

 private:
  DeviceArray<FlagTask> tasks_;
  DeviceArray<Atomic64> stamps_;
  DeviceArray<WaitReport> report_;
  FlagCall call_;
};

}  // namespace

std::unique_ptr<Lane> MakeProbeLane(Machine& machine,
                                    const BoundTransfer& bound,
                                    const RunOptions& options) {
  GpuContext& gpu = machine.gpu(bound.transfer.device);
  if (bound.transfer.engine == Engine::kGfxChase) {
    return std::make_unique<ChaseLane>(gpu, bound, options.gpu);
  }
  if (bound.transfer.engine == Engine::kGfxTimedChase) {
    return std::make_unique<TimedChaseLane>(gpu, bound, options.gpu);
  }
  if (bound.transfer.engine == Engine::kGfxCompute) {
    return std::make_unique<ComputeLane>(gpu, bound, options.gpu);
  }
  if (bound.transfer.engine == Engine::kGfxClock) {
    return std::make_unique<ClockLane>(gpu, bound, options.gpu);
  }
  return std::make_unique<EmptyLane>(gpu, bound, options.gpu);
}

std::unique_ptr<Lane> MakeFlagLane(Machine& machine,
                                   const std::vector<BoundTransfer>& halves,
                                   const std::vector<BoundTransfer>& others,
                                   const RunOptions& options) {
  GpuContext& gpu = machine.gpu(halves[0].transfer.device);
  std::vector<FlagTask> tasks;
  for (size_t i = 0; i < halves.size(); ++i) {
    const BoundTransfer& half = halves[i];
    tasks.push_back(
        {.mine = gpu.AddressOf(half.destinations[0]),
         .theirs = gpu.AddressOf(others[i].destinations[0]),
         .source =
             half.sources.empty() ? nullptr : gpu.AddressOf(half.sources[0]),
         .area_bytes = half.transfer.bytes,
         .stride_bytes = static_cast<uint32_t>(options.gpu.flag_stride),
         .laps = static_cast<uint32_t>(half.transfer.laps),
         .serves = half.transfer.engine == Engine::kGfxPing});
  }
  return std::make_unique<FlagLane>(gpu, halves, tasks, options.gpu);
}

}  // namespace xbench
