#include "tests/support/double_kernels.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <span>
#include <vector>

namespace xbench {
namespace {

using Fault = DoubleConfig::Fault;

class Kernels {
 public:
  explicit Kernels(const DoubleGpu& gpu) : gpu_(gpu) {}

  bool Run(const MoveCall& call) {
    if (gpu_.fault == Fault::kHang) return false;
    for (uint32_t block = 0; block < call.task.blocks; ++block) {
      MoveBlock(call.task, call.shape, block);
    }
    return true;
  }

  bool Run(const FusedMoveCall& call) {
    Atomic64* stamps = Reach(call.stamps);
    Atomic64 ticks = stamps[0] = 0;
    for (uint32_t block = 0; block < call.blocks; ++block) {
      const BlockRole role = Reach(call.roles)[block];
      const MoveTask& task = Reach(call.tasks)[role.task];
      MoveBlock(task, call.shape, role.block);
      stamps[1 + role.task] = ticks += 1 + task.accesses / task.blocks;
    }
    return true;
  }

  bool Run(const BulkCall& call) {
    if (gpu_.fault == Fault::kStall || gpu_.fault == Fault::kGarbledReport) {
      *Reach(call.report) = {
          gpu_.fault == Fault::kStall ? WaitReport::kBulkLoadStalled : 0xBAD, 3,
          7};
      return true;
    }
    std::memcpy(
        Reach(call.destination) - call.head_words,
        Reach(call.source) - call.head_words,
        call.body_bytes + (call.head_words + call.tail_words) * kWordBytes);
    return true;
  }

  bool Run(const ChaseCall& call) {
    const uint32_t* chain = Reach(call.chain);
    uint32_t& node = *Reach(call.node);
    for (int64_t i = 0; i < call.loads; ++i) {
      node = chain[uint64_t{node} * kChainNodeWords];
    }
    return true;
  }

  // Every 50th load takes three times as long as the others.
  bool Run(const TimedChaseCall& call) {
    Atomic64& all = *Reach(call.all_ticks) = 0;
    uint32_t* ticks = Reach(call.load_ticks);
    for (int64_t i = 0; i < call.chase.loads; ++i) {
      all += ticks[i % kMostTimedLoads] = i % 50 == 49 ? 300 : 100;
    }
    return Run(call.chase);
  }

  bool Run(const ScatterCall& call) {
    if (gpu_.fault == Fault::kHang) return false;
    const ScatterPiece* piece = Reach(call.pieces);
    for (uint64_t done = 0; done < call.accesses;
         done += call.piece_accesses, ++piece) {
      if (Drops(piece->to)) continue;
      std::memcpy(
          Reach(piece->to), Reach(piece->from),
          std::min<uint64_t>(call.piece_accesses, call.accesses - done) *
              call.access_words * kWordBytes);
    }
    if (gpu_.fault == Fault::kFlipBit) *Reach(Reach(call.pieces)->to) ^= 1;
    return true;
  }

  static bool Run(const ComputeCall& /*call*/) { return true; }

  bool Run(const FlagCall& call) {
    Atomic64* stamps = Reach(call.stamps);
    if (laps_done_.empty()) stamps[0] = 0;
    laps_done_.resize(call.blocks);
    bool done = true;
    for (uint32_t block = 0; block < call.blocks; ++block) {
      const FlagTask& task = Reach(call.tasks)[block];
      if (laps_done_[block] == call.repeats * task.laps) continue;
      done = false;
      const uint64_t lap = call.first_repeat * task.laps + laps_done_[block];
      const uint64_t word = FlagWord(task, lap);
      const bool arrived = Reach(task.theirs)[word] == FlagValue(lap);
      if ((task.serves || arrived) && !Drops(task.mine)) {
        Reach(task.mine)[word] = FlagValue(lap);
      }
      if (arrived) {
        stamps[1 + block] = ++laps_done_[block];
        polls_ = 0;
      }
    }
    if (++polls_ <= call.spin_limit) return done;
    *Reach(call.report) = {WaitReport::kFlagStalled};
    return true;
  }

  static bool Run(const EmptyCall& /*call*/) { return true; }

  bool Run(const ClockCall& call) {
    Atomic64* stamps = Reach(call.stamps);
    for (uint32_t block = 0; block < call.blocks; ++block) {
      stamps[2 * block] = block;
    }
    stamps[1] = call.reads;
    return true;
  }

  bool Run(const GateCall& call) {
    Gate* gate = Reach(call.gate);
    std::atomic_ref(gate->arrived).store(call.ticket);
    if (std::atomic_ref(gate->open) == call.ticket) return true;
    if (gpu_.fault != Fault::kBlocking || ++polls_ < call.polls) return false;
    std::atomic_ref(gate->expired).store(call.ticket);
    return true;
  }

  // It takes a few turns, so that work which does not wait for it overtakes it.
  bool Run(const FillCall& call) {
    if (++polls_ < 4) return false;
    uint32_t* words = Reach(call.words);
    for (uint64_t i = 0; i < call.count; ++i)
      words[i] = WordAt(call.content, i);
    return true;
  }

  bool Run(const CompareCall& call) {
    const uint32_t* words = Reach(call.words);
    uint64_t i = 0;
    while (i < call.count && words[i] == WordAt(call.content, i)) ++i;
    if (i < call.count) *Reach(call.first_wrong) = i;
    return true;
  }

  bool Run(const ChecksumCall& call) {
    uint32_t& sum = *Reach(call.sum);
    for (uint64_t i = 0; i < call.count; ++i) sum += WordAt(call.content, i);
    return true;
  }

  bool Run(const CopyPiece& piece) {
    const bool payload = piece.bytes >= kLeastPayloadBytes;
    if (payload && gpu_.fault == Fault::kHang) return false;
    if (Drops(piece.to)) return true;
    auto* to = static_cast<std::byte*>(gpu_.memory.Real(piece.to));
    std::memcpy(to, gpu_.memory.Real(piece.from), piece.bytes);
    if (payload && gpu_.fault == Fault::kFlipBit) to[1000] ^= std::byte{1};
    return true;
  }

 private:
  template <typename T>
  T* Reach(T* address) const {
    return gpu_.memory.Reach(gpu_.ordinal, address);
  }

  bool Drops(const void* address) const {
    const int owner =
        gpu_.memory.OwnerOf(address).value_or(DoubleMemory::kHost);
    return gpu_.fault == Fault::kDropPeerWrites &&
           owner != DoubleMemory::kHost && owner != gpu_.ordinal;
  }

  void MoveBlock(MoveTask task, const MoveShape& shape, uint32_t block) {
    if (task.destination_count > 0 && Drops(task.destinations[0])) return;
    for (int i = 0; i < task.source_count; ++i) {
      task.sources[i] = Reach(task.sources[i]);
    }
    for (int i = 0; i < task.destination_count; ++i) {
      task.destinations[i] = Reach(task.destinations[i]);
    }
    uint32_t checksum = 0;
    const auto move = [&](int64_t first, int64_t count) {
      for (int64_t i = first; i < first + count; ++i) {
        uint32_t word = task.source_count > 0 ? task.sources[0][i]
                                              : RampWord(task.ramp_key, i);
        for (int s = 1; s < task.source_count; ++s) {
          word = AddWords(word, task.sources[s][i]);
        }
        if (gpu_.fault == Fault::kFlipBit && i == 250) word ^= 1;
        for (int d = 0; d < task.destination_count; ++d) {
          task.destinations[d][i] = word;
        }
        checksum += word;
      }
    };
    const int64_t words = shape.word_size;
    for (int thread = 0; thread < shape.block_size; ++thread) {
      const ThreadRange range = RangeOf(task, block, thread / gpu_.wave_size,
                                        thread % gpu_.wave_size);
      for (uint64_t round = range.begin; round < range.end;
           round += task.step) {
        for (int u = 0; u < shape.unroll; ++u) {
          const uint64_t at = round + u * task.unroll_stride;
          if (at < range.end) move(static_cast<int64_t>(at) * words, words);
        }
      }
    }
    if (block == 0) {
      move(-int64_t{task.head_words}, task.head_words);
      move(static_cast<int64_t>(task.accesses) * words, task.tail_words);
    }
    if (task.destination_count == 0) *Reach(task.checksum) += checksum;
  }

  DoubleGpu gpu_;
  int64_t polls_ = 0;
  std::vector<int64_t> laps_done_;
};

}  // namespace

Step KernelStep(const DoubleGpu& gpu, const KernelCall& call) {
  return [kernels = Kernels(gpu), call]() mutable {
    return std::visit([&](const auto& each) { return kernels.Run(each); },
                      call);
  };
}

double KernelSeconds(const DoubleGpu& gpu, const DoubleConfig& config,
                     const KernelCall& call) {
  const auto bytes_of = [](const MoveTask& task, const MoveShape& shape) {
    return (task.accesses * shape.word_size + task.head_words +
            task.tail_words) *
           kWordBytes;
  };
  uint64_t bytes = 0;
  int64_t accesses = 0;
  if (const auto* move = std::get_if<MoveCall>(&call)) {
    bytes = bytes_of(move->task, move->shape);
  } else if (const auto* fused = std::get_if<FusedMoveCall>(&call)) {
    const BlockRole* roles = gpu.memory.Reach(gpu.ordinal, fused->roles);
    const MoveTask* tasks = gpu.memory.Reach(gpu.ordinal, fused->tasks);
    for (const BlockRole role : std::span(roles, fused->blocks)) {
      if (role.block == 0) bytes += bytes_of(tasks[role.task], fused->shape);
    }
  } else if (const auto* bulk = std::get_if<BulkCall>(&call)) {
    bytes =
        bulk->body_bytes + (bulk->head_words + bulk->tail_words) * kWordBytes;
  } else if (const auto* chase = std::get_if<ChaseCall>(&call)) {
    accesses = chase->loads;
  } else if (const auto* timed = std::get_if<TimedChaseCall>(&call)) {
    accesses = timed->chase.loads;
  } else if (const auto* scatter = std::get_if<ScatterCall>(&call)) {
    bytes = scatter->accesses * scatter->access_words * kWordBytes;
  } else if (const auto* compute = std::get_if<ComputeCall>(&call)) {
    accesses = compute->blocks;
  } else if (const auto* clock = std::get_if<ClockCall>(&call)) {
    accesses = clock->reads;
  } else if (const auto* flags = std::get_if<FlagCall>(&call)) {
    const FlagTask* tasks = gpu.memory.Reach(gpu.ordinal, flags->tasks);
    for (const FlagTask& task : std::span(tasks, flags->blocks)) {
      accesses = std::max<int64_t>(accesses, flags->repeats * task.laps);
    }
  } else if (!std::holds_alternative<EmptyCall>(call)) {
    return 0;  // The gate, and the suite's own bookkeeping.
  }
  return config.command_seconds +
         static_cast<double>(bytes) / config.bytes_per_second +
         static_cast<double>(accesses) * config.access_seconds;
}

Step CopyStep(const DoubleGpu& gpu, const CopyPiece& piece) {
  return
      [kernels = Kernels(gpu), piece]() mutable { return kernels.Run(piece); };
}

}  // namespace xbench
