// The loops behind CpuKernels, for the files that compile them for one
// instruction set. `Isa` supplies the vector types Words and Floats, kStreams,
// Stream() and Fence().
//
// The entry points are flattened: a shared inline function compiled here with
// AVX-512 could otherwise be the copy that the linker keeps for everyone.

#ifndef XBENCH_EXECUTORS_MEMORY_LOOPS_KERNEL_LOOPS_H_
#define XBENCH_EXECUTORS_MEMORY_LOOPS_KERNEL_LOOPS_H_

#include <cstdint>
#include <cstring>

#include "executors/content.h"
#include "executors/memory/loops/kernels.h"

namespace xbench {

template <typename Isa>
class KernelLoops {
 public:
  static constexpr CpuKernels Table() {
    return {Isa::kStreams, Move, Generate};
  }

 private:
  using Words = typename Isa::Words;
  using Floats = typename Isa::Floats;

  static constexpr uint64_t kLanes = sizeof(Words) / kWordBytes;
  static constexpr uint64_t kLineWords = 16;
  static constexpr uint64_t kRunWords = 4 * kLineWords;  // One unrolled step.
  static constexpr uint64_t kPageWords = 1024;
  static constexpr int kAny = -1;

  static Words Load(const uint32_t* from) {
    Words words;
    std::memcpy(&words, from, sizeof words);
    return words;
  }

  // For the few words before and after the aligned body.
  static uint32_t MoveWords(const CpuTask& task, uint64_t from, uint64_t to) {
    uint32_t checksum = 0;
    for (uint64_t i = from; i < to; ++i) {
      uint32_t word = task.source_count > 0 ? task.sources[0][i]
                                            : RampWord(task.ramp_key, i);
      for (int s = 1; s < task.source_count; ++s) {
        word = AddWords(word, task.sources[s][i]);
      }
      for (int d = 0; d < task.destination_count; ++d) {
        task.destinations[d][i] = word;
      }
      checksum += word;
    }
    return checksum;
  }

  // Moves whole runs. `task` is a copy, so that stores cannot alias it.
  // `kPages` are worked on at once, if interleaved.
  template <int kSources, int kDestinations, bool kStreaming,
            uint64_t kPages = 4>
  static uint32_t MoveRuns(const CpuTask task,  // NOLINT(performance-*)
                           uint64_t from, uint64_t to, bool interleaved) {
    const int sources = kSources == kAny ? task.source_count : kSources;
    const int destinations =
        kDestinations == kAny ? task.destination_count : kDestinations;
    Words ramp{};
    for (uint64_t lane = 0; lane < kLanes; ++lane) {
      ramp[lane] = RampWord(task.ramp_key, lane);
    }
    Words checksum{};
    const auto run = [&](uint64_t first) {
      Words seen{};
#pragma GCC unroll 16
      for (uint64_t step = 0; step < kRunWords; step += kLanes) {
        const uint64_t i = first + step;
        Words words =
            sources > 0 ? Load(task.sources[0] + i) : ramp + RampWord(0, i);
        for (int s = 1; s < sources; ++s) {
          words = __builtin_bit_cast(
              Words, __builtin_bit_cast(Floats, words) +
                         __builtin_bit_cast(Floats, Load(task.sources[s] + i)));
        }
        for (int d = 0; d < destinations; ++d) {
          if constexpr (kStreaming) {
            Isa::Stream(task.destinations[d] + i, words);
          } else {
            std::memcpy(task.destinations[d] + i, &words, sizeof words);
          }
        }
        seen += words;
      }
      if (destinations == 0) checksum += seen;
    };
    for (; interleaved && from + kPages * kPageWords <= to;
         from += kPages * kPageWords) {
      for (uint64_t i = from; i < from + kPageWords; i += kRunWords) {
        for (uint64_t page = 0; page < kPages; ++page) {
          run(i + page * kPageWords);
        }
      }
    }
    for (; from < to; from += kRunWords) run(from);
    uint32_t total = 0;
    for (uint64_t lane = 0; lane < kLanes; ++lane) total += checksum[lane];
    return total;
  }

  template <bool kStreaming>
  static uint32_t MoveBody(const CpuTask& task, uint64_t from, uint64_t to,
                           CpuVariant variant) {
    const bool interleaved = variant.interleaved;
    const auto shape = [&](int sources, int destinations) {
      return task.source_count == sources &&
             task.destination_count == destinations;
    };
    if (shape(1, 0) && variant.wide) {
      return MoveRuns<1, 0, false, 16>(task, from, to, interleaved);
    }
    if (shape(1, 0)) return MoveRuns<1, 0, false>(task, from, to, interleaved);
    if (shape(0, 1)) {
      return MoveRuns<0, 1, kStreaming>(task, from, to, interleaved);
    }
    if (shape(1, 1)) {
      return MoveRuns<1, 1, kStreaming>(task, from, to, interleaved);
    }
    if (shape(2, 1)) {
      return MoveRuns<2, 1, kStreaming>(task, from, to, interleaved);
    }
    return MoveRuns<kAny, kAny, kStreaming>(task, from, to, interleaved);
  }

  [[gnu::flatten]] static uint32_t Move(const CpuTask& task,
                                        CpuVariant variant) {
    const uint32_t* anchor =
        task.destination_count > 0 ? task.destinations[0] : task.sources[0];
    const uint64_t head =
        (0 - reinterpret_cast<uintptr_t>(anchor + task.first) / kWordBytes) %
        kLineWords;
    const uint64_t end = task.first + task.count;
    const uint64_t from = head < task.count ? task.first + head : end;
    const uint64_t to = end - (end - from) % kRunWords;
    uint32_t checksum = MoveWords(task, task.first, from);
    if (Isa::kStreams && variant.streaming) {
      checksum += MoveBody<true>(task, from, to, variant);
      Isa::Fence();
    } else {
      checksum += MoveBody<false>(task, from, to, variant);
    }
    return checksum + MoveWords(task, to, end);
  }

  [[gnu::flatten]] static void Generate(const Content& content, uint64_t first,
                                        uint32_t count, uint32_t* out) {
    Content in_order = content;
    in_order.pieces = 0;
    for (uint64_t done = 0; done < count;) {
      const uint64_t from = IndexInSource(content, first + done);
      uint64_t run = count - done;
      if (content.pieces > 0) {
        // It ends with its piece, and crosses no multiple of 2^32.
        for (const uint64_t unit :
             {uint64_t{content.piece_words}, uint64_t{1} << 32}) {
          if (unit - from % unit < run) run = unit - from % unit;
        }
      }
      GenerateInOrder(in_order, from, static_cast<uint32_t>(run), out + done);
      done += run;
    }
  }

  // Equal to WordAt, in loops that the compiler turns into vector code.
  static void GenerateInOrder(const Content& content, uint64_t first,
                              uint32_t count, uint32_t* out) {
    const uint32_t key = content.key;
    const auto low = static_cast<uint32_t>(first);
    if (content.kind == Content::Kind::kConstant) {
      for (uint32_t i = 0; i < count; ++i) out[i] = key;
    } else if (content.kind == Content::Kind::kRamp) {
      for (uint32_t i = 0; i < count; ++i) out[i] = RampWord(key, low + i);
    } else if (content.kind == Content::Kind::kSum &&
               content.style.tile_bytes == 0 && !content.style.Compressible()) {
      uint32_t salt = SourceSalt(key, first);
      for (uint32_t i = 0; i < count; ++i) out[i] = RandomWord(salt, low + i);
      for (int term = 1; term < content.terms; ++term) {
        salt = SourceSalt(key + term, first);
        for (uint32_t i = 0; i < count; ++i) {
          out[i] = AddWords(out[i], RandomWord(salt, low + i));
        }
      }
    } else if (content.kind == Content::Kind::kChain &&
               first % kChainNodeWords == 0) {
      std::memset(out, 0, count * kWordBytes);
      for (uint32_t i = 0; i < count; i += kChainNodeWords) {
        out[i] = WordAt(content, first + i);
      }
    } else {
      for (uint32_t i = 0; i < count; ++i) out[i] = WordAt(content, first + i);
    }
  }
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_MEMORY_LOOPS_KERNEL_LOOPS_H_
