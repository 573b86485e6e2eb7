// Every GPU engine and setting moves the right data. The runner's validation is
// the assertion; validation_test.cc proves that it can fail.

#include <gmock/gmock.h>
#include <unistd.h>

#include "executors/gpu/context.h"
#include "executors/gpu/kernel_plan.h"
#include "tests/executors/engine_fixture.h"

namespace xbench {
namespace {

using testing::HasSubstr;

// Shapes as (sources, destinations): copy, read, write, sum and the general
// one.
constexpr auto kShapes = std::to_array<std::pair<int, int>>(
    {{1, 1}, {1, 0}, {0, 1}, {2, 1}, {3, 2}});

Transfer Local(Engine engine, std::pair<int, int> shape, uint64_t bytes,
               int count) {
  return {std::vector(shape.first, Device(0)),  engine, 0,
          std::vector(shape.second, Device(0)), bytes,  count};
}

class Engines : public EngineTest {
 protected:
  // One copy by each engine that this GPU has. Only a missing feature excuses
  // an engine: one that is refused for another reason fails in the test.
  std::vector<Transfer> Copies(Place from, Place to, uint64_t bytes) const {
    const bool kernels_reach =
        features().pageable_access || (from.kind != MemoryKind::kPageable &&
                                       to.kind != MemoryKind::kPageable);
    std::vector<Engine> engines = {Engine::kDma};
    if (features().batched_copy) engines.push_back(Engine::kDmaBatch);
    if (kernels_reach) engines.push_back(Engine::kGfx);
    if (kernels_reach && features().bulk_copy)
      engines.push_back(Engine::kGfxBulk);
    std::vector<Transfer> copies;
    for (const Engine engine : engines) {
      Transfer copy{{from}, engine, 0, {to}, bytes};
      copy.sub_executors = DefaultSubExecutors(machine->topology(), copy, {});
      copies.push_back(copy);
    }
    return copies;
  }

  // Every word size and unroll, with every operation, alone and fused.
  void ValidateEveryKernelShape() const {
    RunOptions options = QuickOptions();
    options.byte_offset = 12;
    for (const int word_size : {1, 2, 4}) {
      for (const int unroll : {1, 2, 3, 4, 5, 6, 7, 8, 16, 32}) {
        options.gpu = {
            .block_size = 64, .unroll = unroll, .word_size = word_size};
        options.gpu.non_temporal = static_cast<NonTemporal>(unroll % 4);
        std::vector<Transfer> all;
        all.reserve(std::size(kShapes));
        for (const auto& shape : kShapes) {
          all.push_back(Local(Engine::kGfx, shape, 200'012, 3));
        }
        for (const bool fused : {false, true}) {
          options.gpu.single_stream = fused;
          EXPECT_EQ(Failure(all, options), "") << word_size << " words, unroll "
                                               << unroll << ", fused " << fused;
        }
      }
    }
  }
};

TEST_F(Engines, CopyAnySizeAtAnyOffset) {
  for (const auto& [from, to] :
       {std::pair(Device(0), Device(0)), std::pair(Host(node), Device(0)),
        std::pair(Device(0), Host(node)), std::pair(Device(0), Device(1))}) {
    for (const uint64_t bytes : {4, 20, 124, 4100, 1'000'012}) {
      for (const uint64_t offset : {0, 4, 120}) {
        RunOptions options = QuickOptions();
        options.byte_offset = offset;
        for (const Transfer& copy : Copies(from, to, bytes)) {
          EXPECT_EQ(Failure({copy}, options), "") << bytes << " at " << offset;
        }
      }
    }
  }
}

TEST_F(Engines, IndexBeyondTwoAndFourGibibytes) {
  if (!OnHardware()) GTEST_SKIP() << "too large for the double";
  if (machine->gpu(0).runtime().FreeBytes(0) < uint64_t{14} << 30) {
    GTEST_SKIP() << "needs 14 GiB of GPU memory";
  }
  RunOptions options = QuickOptions();
  options.byte_offset = 4;
  for (const uint64_t bytes :
       {(uint64_t{4} << 30) + 12, (uint64_t{2} << 30) + 12}) {
    for (const Transfer& copy : Copies(Device(0), Device(0), bytes)) {
      EXPECT_EQ(Failure({copy}, options), "");
    }
    for (size_t shape = 1; shape < 4; ++shape) {
      EXPECT_EQ(
          Failure({Local(Engine::kGfx, kShapes[shape], bytes, 100)}, options),
          "");
    }
  }
}

TEST_F(Engines, EveryCompiledKernelValidates) {
  if (!OnHardware()) GTEST_SKIP() << "the double runs no compiled kernel";
  ValidateEveryKernelShape();
}

TEST_F(Engines, EveryKernelsIndexPlanCoversItsBuffers) {
  if (OnHardware()) GTEST_SKIP() << "the compiled kernels show that";
  ValidateEveryKernelShape();
}

TEST_F(Engines, EveryLayoutValidates) {
  for (int layout = 0; layout < 24; ++layout) {
    RunOptions options = QuickOptions();
    options.gpu = {.block_size = 192,
                   .unroll = 3,
                   .wave_order = static_cast<WaveOrder>(layout % 6),
                   .block_order = static_cast<BlockOrder>(layout % 3),
                   .warp_sub_executors = layout / 6 % 2 == 1,
                   .single_team = layout < 12,
                   .specialized = layout % 5 != 0};
    const Transfer copy = Local(Engine::kGfx, {1, 1}, 300'004, 7);
    const Transfer read = Local(Engine::kGfx, {1, 0}, 100'008, 13);
    EXPECT_EQ(Failure({copy}, options), "") << layout;
    EXPECT_EQ(Failure({copy, read}, options), "") << layout;
  }
}

TEST_F(Engines, TheLargestBlocksLaunch) {
  for (const int unroll : {8, 16, 32}) {
    RunOptions options = QuickOptions();
    options.gpu = {.block_size = kMaxBlockWords / 4 / unroll, .unroll = unroll};
    for (const auto& shape : kShapes) {
      const Transfer transfer = Local(Engine::kGfx, shape, 600'000, 2);
      EXPECT_EQ(Failure({transfer}, options), "");
      EXPECT_EQ(Failure({transfer, transfer}, options), "");
    }
    options.gpu.block_size += 64;
    EXPECT_THAT(Failure({Local(Engine::kGfx, {1, 1}, 4096, 1)}, options),
                HasSubstr("lower the block size or the unroll"));
  }
}

TEST_F(Engines, SumEightSourcesIntoEightDestinations) {
  Transfer sum{
      .engine = Engine::kGfx, .device = 1, .bytes = 65'540, .sub_executors = 4};
  for (int i = 0; i < kMaxBuffers; ++i) {
    sum.sources.push_back(i == 0 ? Host(node) : Device(i % 3));
    sum.destinations.push_back(i == 7 ? Host(node) : Device(i % 3));
  }
  EXPECT_EQ(Failure({sum}), "");
  sum.sources.push_back(Device(0));
  EXPECT_THAT(Failure({sum}), HasSubstr("at most 8 sources"));
}

TEST_F(Engines, CopyEnginesServeSeveralDestinations) {
  Transfer copy{{Device(0)}, Engine::kDma,
                0,           {Device(1), Host(node), Device(2)},
                70'004,      5};
  EXPECT_EQ(Failure({copy}), "");
  copy.engine = Engine::kDmaBatch;
  EXPECT_EQ(Failure({copy}).empty(), features().batched_copy);
}

TEST_F(Engines, BulkCopyTakesAnyBlockAndSharedSize) {
  if (!features().bulk_copy) GTEST_SKIP() << "no bulk-copy engine";
  for (const int threads : {32, 96, 1024}) {
    for (const int shared : {0, 32 << 10, 200'000}) {
      RunOptions options = QuickOptions();
      options.gpu.bulk_block_size = threads;
      options.gpu.bulk_shared_bytes = shared;
      EXPECT_EQ(
          Failure({Local(Engine::kGfxBulk, {1, 1}, 3'000'020, 3)}, options),
          "");
    }
  }
}

TEST_F(Engines, EachMemoryKindWorksOrIsRefusedByName) {
  int working = 0;
  for (const MemoryRow& row : MemoryRows()) {
    if (row.place == PlaceKind::kDisk) continue;  // See tests/storage.
    Place place{row.kind};
    place.index = place.OnHost() ? node : 0;
    if (const Refusal why = WhyNot(machine->topology(), place)) {
      EXPECT_THAT(*why, HasSubstr(std::string(ToString(place.kind))));
      continue;
    }
    ++working;
    for (const auto& [from, to] :
         {std::pair(place, Device(0)), std::pair(Device(0), place)}) {
      for (const Transfer& copy : Copies(from, to, 300'004)) {
        EXPECT_EQ(Failure({copy}), "") << ToString(copy);
      }
    }
  }
  EXPECT_GE(working, 3);
}

TEST_F(Engines, ChosenFillsValidate) {
  RunOptions options = QuickOptions();
  options.validate_sources = true;
  for (const FillStyle& fill :
       {FillStyle{{1, 2, 3, 4, 5, 6, 7}, 7},
        FillStyle{.zeroed_percent = {20, 20, 20, 20}}}) {
    options.fill = fill;
    EXPECT_EQ(Failure({{{Host(node), Device(0)},
                        Engine::kGfx,
                        0,
                        {Host(node), Device(1)},
                        40'004,
                        2}},
                      options),
              "");
  }
}

TEST_F(Engines, AllExecutorsRunTogether) {
  const std::vector<Transfer> mixed = {
      {{Host(node)}, Engine::kCpu, node, {Host(node)}, 1 << 20},
      {{Host(node)}, Engine::kDma, 0, {Device(0)}, 2 << 20},
      {{Device(1)}, Engine::kGfx, 1, {Device(2)}, 1 << 19, 2},
      {{Device(2)}, Engine::kGfx, 1, {}, 1 << 18, 2}};
  for (const bool events : {true, false}) {
    RunOptions options;
    options.gpu.events = events;
    const Sample sample = RunOnce(*runner, {mixed, options});
    EXPECT_EQ(sample.seconds, std::ranges::max(sample.transfer_seconds));
    EXPECT_GT(std::ranges::min(sample.transfer_seconds), 0);
    EXPECT_EQ(runner->marks().contains(Mark::kHostTimed), !events);
  }
}

TEST_F(Engines, OneLaunchTimesEachTransfer) {
  RunOptions options = QuickOptions();
  options.sub_iterations = 2;
  const Sample sample =
      RunOnce(*runner, {{Local(Engine::kGfx, {1, 1}, 1 << 16, 1),
                         Local(Engine::kGfx, {1, 1}, 1 << 24, 1)},
                        options});
  EXPECT_LT(sample.transfer_seconds[0], sample.transfer_seconds[1]);
}

TEST_F(Engines, ThousandsOfCopiesDoNotStallBehindTheGate) {
  RunOptions options = QuickOptions();
  options.sub_iterations = 5000;
  EXPECT_EQ(Failure({Local(Engine::kDma, {1, 1}, 256, 1)}, options), "");
  EXPECT_TRUE(runner->marks().contains(Mark::kHostTimed));
}

TEST_F(Engines, BothDirectionsAreSummed) {
  for (const Engine engine : {Engine::kDma, Engine::kGfx}) {
    constexpr uint64_t kBytes = 1 << 20;
    const Transfer down{{Host(node)}, engine, 0,  {Device(0)},
                        kBytes,       2,      -1, Pace::kOverlapped};
    Transfer up = down;
    std::swap(up.sources, up.destinations);
    const Sample sample = RunOnce(*runner, {{down, up}, RunOptions()});
    EXPECT_FALSE(runner->marks().contains(Mark::kNotOverlapped));
    EXPECT_DOUBLE_EQ(2 / sample.seconds, 1 / sample.transfer_seconds[0] +
                                             1 / sample.transfer_seconds[1]);
  }
}

TEST_F(Engines, ChasesEndOnTheRightNode) {
  for (const Place place : {Device(0), Device(1), Host(node)}) {
    RunOptions options;
    options.validation = Validation::kEach;
    EXPECT_EQ(Failure({{{place}, Engine::kGfxChase, 0, {}, 100'000}}, options),
              "");
  }
}

TEST_F(Engines, EveryEngineThatMovesDataServesAsALoad) {
  const Transfer chase{{Host(node)}, Engine::kGfxChase, 0, {}, 1 << 20};
  std::vector<Transfer> loads = Copies(Host(node), Device(0), 1 << 20);
  loads.push_back(Local(Engine::kGfx, {1, 0}, 1 << 20, 2));
  loads.push_back({{Host(node)}, Engine::kCpu, node, {}, 1 << 20});
  for (Transfer& load : loads) {
    load.pace = Pace::kBackground;
    const Sample sample = RunOnce(*runner, {{chase, load}, RunOptions()});
    EXPECT_EQ(sample.seconds, sample.transfer_seconds[0]) << ToString(load);
    EXPECT_GT(sample.transfer_seconds[1], sample.seconds) << ToString(load);
  }
}

TEST_F(Engines, AllPairsPlayPingPongAtOnce) {
  const MemoryKind kind =
      features().fine_memory ? MemoryKind::kFine : MemoryKind::kDevice;
  std::vector<Transfer> halves;
  for (int game = 0; game < 9; ++game) {
    const Place ping{kind, game / 3};
    const Place pong{kind, game % 3};
    halves.push_back({{ping}, Engine::kGfxPing, ping.index, {pong}, 64});
    halves.push_back({{}, Engine::kGfxPong, pong.index, {ping}, 64});
  }
  for (Transfer& half : halves) half.laps = 25;
  RunOptions options = QuickOptions();
  options.warmups = 1;
  options.gpu.flag_stride = 20;
  EXPECT_EQ(Failure(halves, options), "");
  halves.pop_back();
  EXPECT_THAT(Failure(halves), HasSubstr("a ping must be followed by a pong"));
}

TEST_F(Engines, LaunchesAndClocksAreTimed) {
  const Transfer launch{.engine = Engine::kGfxEmpty, .pace = Pace::kRoundTrip};
  EXPECT_GT(RunOnce(*runner, {{launch}, RunOptions()}).seconds, 0);
  runner->Prepare({{{.engine = Engine::kGfxClock, .sub_executors = 4}}, {}});
  runner->Begin();
  runner->Measure();
  EXPECT_GT(runner->End().at("clock_ticks_per_read"), 0);
}

TEST_F(Engines, AnOversizedBufferFailsAndTheNextRuns) {
  const uint64_t bytes = machine->topology().gpus[0].memory_bytes / 4 * 4 + 4;
  EXPECT_THAT(Failure({Local(Engine::kGfx, {0, 1}, bytes, 1)}),
              HasSubstr("use a smaller --size"));
  EXPECT_EQ(Failure({Local(Engine::kGfx, {0, 1}, 4096, 1)}), "");
}

TEST_F(Engines, DeviceMemoryExportsAsDmaBuf) {
  if (!features().dma_buf) GTEST_SKIP() << "no DMA-BUF export";
  BufferPool pool(*machine);
  for (const uint64_t bytes : {4356, 3 << 20}) {
    const auto block = pool.Take(Device(0), bytes, true);
    const DmaBuf exported = machine->gpu(0).runtime().ExportDmaBuf(
        0, block->memory->data(), block->bytes);
    EXPECT_GE(lseek(exported.descriptor.get(), 0, SEEK_END),
              static_cast<off_t>(exported.offset + bytes));
  }
}

}  // namespace
}  // namespace xbench
