#include "executors/cpu/cpu_jobs.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

#include "executors/host/histogram.h"
#include "executors/host/threaded_job.h"
#include "executors/memory/loops/kernels.h"

namespace xbench {
namespace {

// One way to do a transfer.
struct Method {
  bool library = false;  // The C library's memcpy.
  CpuVariant variant;
};

// The ways that the transfer and the options leave open.
std::vector<Method> MethodsFor(const Transfer& transfer,
                               const CpuOptions& options) {
  if (transfer.engine != Engine::kCpu) return {{.library = true}};
  const bool stores = !transfer.destinations.empty();
  std::vector<Method> methods;
  for (const bool streaming : {false, true}) {
    const bool allowed =
        streaming ? stores && options.stores != CpuStores::kCached &&
                        FindCpuKernels(options.isa)->has_streaming
                  : !stores || options.stores != CpuStores::kStreaming;
    if (!allowed) continue;
    methods.push_back({.variant = {streaming, false}});
    methods.push_back({.variant = {streaming, true}});
  }
  // On a Xeon, this reads a fifth faster than the other two.
  if (!stores && transfer.sources.size() == 1) {
    methods.push_back({.variant = {.interleaved = true, .wide = true}});
  }
  if (options == CpuOptions() && stores && transfer.sources.size() == 1) {
    methods.push_back({.library = true});
  }
  return methods;
}

// One thread's work and what it saw, on cache lines of its own.
struct alignas(128) Part {
  int position = 0;
  bool chase = false;
  CpuTask task;
  Share whole;  // The task's words, of which a trial may take fewer.
  Method method;
  uint32_t checksum = 0;            // Or the node that a chase stands on.
  Histogram* load_times = nullptr;  // For a timed chase.
};

// A thread looks whether it is overdue after so much work, a fraction of a
// second, so that it does not run on beside the next benchmark.
constexpr int64_t kLoadsPerLook = 1 << 20;
constexpr uint64_t kWordsPerLook = (uint64_t{1} << 30) / kWordBytes;

void Chase(Part& part, int64_t loads) {
  const std::atomic<bool>& overdue = Worker::Overdue();
  const volatile uint32_t* chain = part.task.sources[0];
  uint32_t node = part.checksum;
  for (; loads > 0 && !overdue; loads -= kLoadsPerLook) {
    for (int64_t left = std::min(loads, kLoadsPerLook); left > 0; --left) {
      node = chain[uint64_t{node} * kChainNodeWords];
    }
  }
  part.checksum = node;
}

// Reading the clock takes a fifth as long as a load, so only a few are timed.
void TimedChase(Part& part, int64_t loads) {
  constexpr int64_t kLoadsPerTimed = 128;
  const volatile uint32_t* chain = part.task.sources[0];
  for (; loads >= kLoadsPerTimed && !Worker::Overdue();
       loads -= kLoadsPerTimed) {
    Chase(part, kLoadsPerTimed - 1);
    // No node has this number, and the shift gives 0. They make the processor
    // wait: the clock for each load, and the timed load for the clock.
    if (part.checksum == UINT32_MAX) return;
    const Clock::time_point before = Clock::now();
    const Clock::time_point start = Clock::now();
    part.checksum = chain[uint64_t{part.checksum} * kChainNodeWords +
                          ((start - before).count() >> 62)];
    if (part.checksum == UINT32_MAX) return;
    const std::chrono::nanoseconds time =
        (Clock::now() - start) - (start - before);
    part.load_times->Add(std::max<int64_t>(0, time.count()));
  }
  Chase(part, loads);
}

void Move(const CpuKernels& kernels, const CpuTask& task, Part& part,
          int64_t repeats) {
  const std::atomic<bool>& overdue = Worker::Overdue();
  for (; repeats > 0 && !overdue.load(std::memory_order_relaxed); --repeats) {
    if (!part.method.library) {
      part.checksum += kernels.move(task, part.method.variant);
      continue;
    }
    for (int d = 0; d < task.destination_count; ++d) {
      std::memcpy(task.destinations[d] + task.first,
                  task.sources[0] + task.first, task.count * kWordBytes);
    }
    asm volatile("" ::: "memory");  // Keeps the repeats from being merged.
  }
}

void RunPart(const CpuKernels& kernels, Part& part, int64_t repeats) {
  if (part.load_times != nullptr) return TimedChase(part, repeats);
  if (part.chase) return Chase(part, repeats);
  const CpuTask& task = part.task;
  if (task.count <= kWordsPerLook) {
    Move(kernels, task, part, repeats);
  } else {
    for (; repeats > 0 && !Worker::Overdue(); --repeats) {
      for (uint64_t done = 0; done < task.count; done += kWordsPerLook) {
        CpuTask piece = task;
        piece.first += done;
        piece.count = std::min(kWordsPerLook, task.count - done);
        Move(kernels, piece, part, 1);
      }
    }
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

CpuTask TaskFor(const BoundTransfer& bound, Share share) {
  CpuTask task{
      .first = share.first, .count = share.count, .ramp_key = bound.ramp_key};
  for (const Buffer& buffer : bound.sources) {
    task.sources[task.source_count++] = buffer.words;
  }
  for (const Buffer& buffer : bound.destinations) {
    task.destinations[task.destination_count++] = buffer.words;
  }
  return task;
}

class CpuJob : public ThreadedJob {
 public:
  // `threads_on_node` counts the threads that are taken, by this job too.
  CpuJob(Machine& machine, const std::vector<BoundTransfer>& transfers,
         const RunOptions& options, std::map<int, int>& threads_on_node) {
    const CpuKernels& kernels = *FindCpuKernels(options.cpu.isa);
    WatchCpuTime();
    for (const BoundTransfer& bound : transfers) {
      const Transfer& transfer = bound.transfer;
      SetBackground(IsBackground(transfer));
      const bool chase = IsChase(transfer.engine);
      const int threads = chase ? 1 : transfer.sub_executors;
      const std::vector<Worker*> team = machine.Team(
          transfer.device, threads_on_node[transfer.device], threads);
      threads_on_node[transfer.device] += threads;
      methods_[bound.position] = MethodsFor(transfer, options.cpu);
      largest_bytes_ = std::max(largest_bytes_, transfer.bytes);
      for (int thread = 0; thread < threads; ++thread) {
        const Share share = ShareOf(
            bound.words(), options.block_bytes / kWordBytes, thread, threads);
        Part& part = parts_.emplace_back(
            Part{bound.position, chase, TaskFor(bound, share), share,
                 methods_[bound.position].front()});
        if (transfer.engine == Engine::kCpuTimedChase) {
          part.load_times = &load_times_.emplace_back();
        }
        AddThread({team[thread],
                   {bound.position},
                   [&kernels, &part](int64_t repeats, Clock::time_point) {
                     RunPart(kernels, part, repeats);
                   }});
      }
    }
  }

  JobEvidence TakeEvidence() override {
    JobEvidence evidence;
    for (Part& part : parts_) {
      evidence.checksums[part.position] += part.checksum;
      if (!part.chase) part.checksum = 0;
    }
    for (Histogram& times : load_times_) times.MoveInto(evidence.counters);
    return evidence;
  }

  // Tries each transfer's methods, all transfers at once, and keeps the best.
  void Prime(Clock::time_point deadline) override {
    constexpr uint64_t kLeastSlicedBytes = 64 << 20;
    constexpr int kSlices = 8;
    if (largest_bytes_ >= kLeastSlicedBytes) {
      // A host's speed changes from one long pass to the next by more than the
      // orders of pages differ, so those take many short turns. A slice would
      // not show the cost of cached stores, nor memcpy's way with large
      // buffers.
      Methods finalists;
      for (const bool streaming : {false, true}) {
        Methods heat = methods_;
        for (auto& [position, methods] : heat) {
          std::erase_if(methods, [&](const Method& each) {
            return each.library || each.variant.streaming != streaming;
          });
        }
        std::erase_if(heat,
                      [](const auto& each) { return each.second.empty(); });
        for (const auto& [position, method] :
             Race(heat, kSlices, kSlices, deadline)) {
          finalists[position].push_back(method);
        }
      }
      for (const auto& [position, methods] : methods_) {
        if (methods.back().library)
          finalists[position].push_back(methods.back());
      }
      methods_ = std::move(finalists);
    }
    const auto winners = Race(methods_, /*rounds=*/2, /*slices=*/1, deadline);
    for (Part& part : parts_) part.method = winners.at(part.position);
  }

 private:
  using Methods = std::map<int, std::vector<Method>>;  // By position.

  // Runs the next of `slices` parts of every buffer, and gives the times.
  JobTiming Try(size_t turn, int slices, Clock::time_point deadline) {
    constexpr uint64_t kTrialBytes = 4 << 20;
    constexpr uint64_t kPageWords = 1024;
    for (Part& part : parts_) {
      const Share slice =
          ShareOf(part.whole.count, kPageWords, turn % slices, slices);
      part.task.first = part.whole.first + slice.first;
      part.task.count = slice.count;
    }
    Arm({static_cast<int64_t>(
            kTrialBytes / std::max<uint64_t>(largest_bytes_, 4096) + 1)},
        deadline);
    Start();
    Join(deadline);
    for (Part& part : parts_) {
      part.task.first = part.whole.first;
      part.task.count = part.whole.count;
    }
    return Timing();
  }

  // The fastest of each transfer's `rivals`, by the lower median of its times.
  std::map<int, Method> Race(const Methods& rivals, int rounds, int slices,
                             Clock::time_point deadline) {
    size_t most = 0;
    for (const auto& [position, methods] : rivals)
      most = std::max(most, methods.size());
    std::map<std::pair<int, size_t>, std::vector<double>> times;
    for (size_t turn = 0; most > 1 && turn < rounds * most; ++turn) {
      for (Part& part : parts_) {
        const auto found = rivals.find(part.position);
        if (found != rivals.end())
          part.method = found->second[turn % found->second.size()];
      }
      const JobTiming timing = Try(turn, slices, deadline);
      for (const auto& [position, methods] : rivals) {
        times[{position, turn % methods.size()}].push_back(
            timing.legs.at(position).back());
      }
    }
    std::map<int, Method> winners;
    for (const auto& [position, methods] : rivals)
      winners[position] = methods.front();
    std::map<int, double> best;
    for (auto& [key, seconds] : times) {
      const auto [position, index] = key;
      std::ranges::sort(seconds);
      const double median = seconds[(seconds.size() - 1) / 2];
      if (index > 0 && median >= best[position]) continue;
      best[position] = median;
      winners[position] = rivals.at(position)[index];
    }
    return winners;
  }

  std::deque<Part> parts_;            // The threads point into it.
  std::deque<Histogram> load_times_;  // And the parts into this.
  Methods methods_;
  uint64_t largest_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Job> MakeCpuJob(Machine& machine,
                                const std::vector<BoundTransfer>& transfers,
                                const RunOptions& options) {
  std::map<int, int> threads_on_node;
  return std::make_unique<CpuJob>(machine, transfers, options, threads_on_node);
}

Jobs MakeCpuJobs(Machine& machine, const std::vector<BoundTransfer>& transfers,
                 const RunOptions& options) {
  std::map<bool, std::vector<BoundTransfer>> by_background;
  for (const BoundTransfer& bound : transfers) {
    by_background[IsBackground(bound.transfer)].push_back(bound);
  }
  std::map<int, int> threads_on_node;
  Jobs jobs;
  for (const auto& [background, group] : by_background) {
    jobs.push_back(
        std::make_unique<CpuJob>(machine, group, options, threads_on_node));
  }
  return jobs;
}

}  // namespace xbench
