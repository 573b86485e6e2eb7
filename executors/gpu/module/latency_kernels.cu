// The kernels that measure a time and move no payload, and the gate. Every wait
// is bounded.

#include "executors/gpu/module/launch.h"

namespace xbench {
namespace {

// Returns false if `*word` is not `value` within `polls` reads.
__device__ bool Await(const volatile uint32_t* word, uint32_t value,
                      int64_t polls) {
  while (*word != value) {
    if (--polls <= 0) return false;
  }
  return true;
}

__global__ void Chase(const ChaseCall call) {
  uint32_t node = vendor::PerThread(*call.node);
  for (int64_t i = 0; i < call.loads; ++i) {
    node = call.chain[uint64_t{node} * kChainNodeWords];
  }
  *call.node = node;
}

// A load cannot start before the last has ended, so each turn of the loop holds
// one wait. The clock is read while a load is under way, and so costs nothing.
__global__ void TimedChase(const TimedChaseCall call) {
  const ChaseCall& chase = call.chase;
  uint32_t node = vendor::PerThread(*chase.node);
  const Atomic64 first = vendor::FineTicks();
  Atomic64 last = first;
#pragma unroll 1
  for (int64_t i = 0; i < chase.loads; ++i) {
    node = chase.chain[uint64_t{node} * kChainNodeWords];
    const Atomic64 now = vendor::FineTicks();
    call.load_ticks[static_cast<uint32_t>(i) % kMostTimedLoads] =
        static_cast<uint32_t>(now - last);
    last = now;
  }
  *chase.node = node;
  *call.all_ticks = vendor::FineTicks() - first;
}

constexpr unsigned kComputeThreads = 256;

__global__ void Compute(const ComputeCall call) {
  constexpr int kChains = 8;  // Independent, so that none waits for a result.
  constexpr int kSteps = 512;
  float values[kChains];
#pragma unroll
  for (int i = 0; i < kChains; ++i) {
    values[i] = static_cast<float>(threadIdx.x + i);
  }
#pragma unroll 16
  for (int step = 0; step < kSteps; ++step) {
#pragma unroll
    for (float& value : values) value = fmaf(value, call.factor, 1.0F);
  }
  float sum = 0;
#pragma unroll
  for (const float value : values) sum += value;
  if (sum < 0) *call.sink = sum;
}

__global__ void Flags(const FlagCall call) {
  if (blockIdx.x == 0) call.stamps[0] = vendor::ClockTicks();
  const FlagTask task = call.tasks[blockIdx.x];
  const uint64_t first = call.first_repeat * task.laps;
  for (uint64_t lap = first; lap < first + call.repeats * task.laps; ++lap) {
    const uint64_t word = FlagWord(task, lap);
    const auto send = [&] {
      const volatile uint32_t* source = task.source;
      // The store depends on the load; no source holds the poison.
      if (source != nullptr && source[word] == kPoison) __threadfence();
      static_cast<volatile uint32_t*>(task.mine)[word] = FlagValue(lap);
    };
    if (task.serves) send();
    if (!Await(task.theirs + word, FlagValue(lap), call.spin_limit)) {
      return Report(call.report, WaitReport::kFlagStalled, lap - first);
    }
    if (!task.serves) send();
  }
  atomicMax(call.stamps + 1 + blockIdx.x, vendor::ClockTicks());
}

__global__ void Empty() {}

__global__ void ReadClock(const ClockCall call) {
  atomicAdd(call.arrivals, 1U);
  if (!Await(call.arrivals, call.arrivals_due, call.spin_limit)) {
    return Report(call.report, WaitReport::kBarrierStalled, 0);
  }
  const Atomic64 first = vendor::ClockTicks();
  Atomic64 last = first;
  for (int64_t i = 0; i < call.reads; ++i) {
    const Atomic64 now = vendor::ClockTicks();
    last = now > last ? now : last;  // Each read must complete.
  }
  call.stamps[2 * blockIdx.x] = first;
  call.stamps[2 * blockIdx.x + 1] = last;
}

__global__ void HoldStream(const GateCall call) {
  volatile Gate* gate = call.gate;
  gate->arrived = call.ticket;
  __threadfence_system();
  if (!Await(&gate->open, call.ticket, call.polls)) gate->expired = call.ticket;
}

}  // namespace

void Launch(const ChaseCall& call, vendor::Stream stream) {
  Chase<<<1, 1, 0, stream>>>(call);
}

void Launch(const TimedChaseCall& call, vendor::Stream stream) {
  TimedChase<<<1, 1, 0, stream>>>(call);
}

void Launch(const ComputeCall& call, vendor::Stream stream) {
  Compute<<<call.blocks, kComputeThreads, 0, stream>>>(call);
}

void Launch(const FlagCall& call, vendor::Stream stream) {
  Flags<<<call.blocks, 1, 0, stream>>>(call);
}

void Launch(const EmptyCall& call, vendor::Stream stream) {
  Empty<<<call.blocks, call.block_size, 0, stream>>>();
}

void Launch(const ClockCall& call, vendor::Stream stream) {
  ReadClock<<<call.blocks, 1, 0, stream>>>(call);
}

void Launch(const GateCall& call, vendor::Stream stream) {
  HoldStream<<<1, 1, 0, stream>>>(call);
}

}  // namespace xbench
