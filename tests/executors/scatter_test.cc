// Scattered pieces, timed chases and the compute kernel, on the double and on a
// GPU.

#include <gmock/gmock.h>

#include <functional>
#include <set>

#include "executors/memory/loops/kernels.h"
#include "tests/executors/engine_fixture.h"

namespace xbench {
namespace {

using testing::HasSubstr;

// Runs the GPU's engines on a transfer that `tamper` has changed.
class Scattering : public EngineTest,
                   public UncheckedExecutor,
                   public testing::WithParamInterface<Engine> {
 public:
  Jobs Prepare(Machine& on, const std::vector<BoundTransfer>& transfers,
               const RunOptions& options) const override {
    std::vector<BoundTransfer> changed = transfers;
    tamper(changed[0].transfer);
    return ExecutorFor(DeviceKind::kGpu).Prepare(on, changed, options);
  }

 protected:
  void SetUp() override {
    EngineTest::SetUp();
    if (!machine) return;
    if (RowOf(GetParam()).batched && !features().batched_copy)
      GTEST_SKIP() << "no batched copies";
    runner = std::make_unique<Runner>(
        *machine, [this](DeviceKind) -> const Executor& { return *this; });
  }

  Transfer Scatter(Place from, Place to, uint64_t bytes, uint64_t piece,
                   const RunOptions& options = {}) const {
    Transfer transfer{.sources = {from},
                      .engine = GetParam(),
                      .destinations = {to},
                      .bytes = bytes,
                      .piece_bytes = piece};
    transfer.sub_executors =
        xbench::DefaultSubExecutors(machine->topology(), transfer, options);
    return transfer;
  }

  std::function<void(Transfer&)> tamper = [](Transfer&) {};
};

TEST_P(Scattering, MovesAnyPiecesAtAnyOffsetBetweenAnyPlaces) {
  for (const auto& [from, to] : {std::pair(Host(node), Device(0)),
                                 {Device(0), Host(node)},
                                 {Device(0), Device(1)}}) {
    for (const auto& [bytes, piece] : {std::pair(512, 256),
                                       {65536, 4096},
                                       {100'000, 260},
                                       {200'016, 36'864}}) {
      for (const uint64_t offset : {0, 4}) {
        RunOptions options = QuickOptions();
        options.byte_offset = offset;
        Transfer scatter = Scatter(from, to, bytes, piece, options);
        EXPECT_EQ(Failure({scatter}, options), "") << bytes << " " << piece;
        if (!HasSubExecutors(GetParam())) continue;
        scatter.sub_executors = 2;
        EXPECT_EQ(Failure({scatter}, options), "") << bytes << " " << piece;
      }
    }
  }
}

TEST_P(Scattering, FailsIfThePiecesStayInOrderOrAreOthers) {
  for (const Place to : {Device(0), Host(node)}) {
    const Transfer scatter = Scatter(Device(0), to, 65536, 1024);
    tamper = [](Transfer& transfer) {
      transfer.engine = Engine::kDma;
      transfer.piece_bytes = 0;
    };
    EXPECT_THAT(Failure({scatter}), HasSubstr("wrong data"));
    tamper = [](Transfer& transfer) { transfer.piece_bytes *= 2; };
    EXPECT_THAT(Failure({scatter}), HasSubstr("wrong data"));
  }
}

TEST_P(Scattering, CatchesADroppedLastPiece) {
  tamper = [](Transfer& transfer) { transfer.bytes = 8192; };
  EXPECT_THAT(Failure({Scatter(Device(0), Device(0), 8208, 1024)}),
              HasSubstr("at byte 8192"));
}

TEST_P(Scattering, GivesTheHostsShareAndIsNotMarkedHostTimed) {
  runner->Prepare(
      {{Scatter(Host(node), Device(0), 65536, 1024)}, QuickOptions()});
  runner->Begin();
  runner->Measure();
  const double share = runner->End().at("submit_share");
  EXPECT_GT(share, 0);
  EXPECT_LE(share, 1);
  EXPECT_FALSE(runner->marks().contains(Mark::kHostTimed));
}

INSTANTIATE_TEST_SUITE_P(Engines, Scattering,
                         testing::Values(Engine::kGfxScatter,
                                         Engine::kDmaScatter,
                                         Engine::kDmaBatchScatter));

TEST(Pieces, EachMovesOnceAndFewFollowTheirNeighbourAtEitherEnd) {
  for (const uint32_t count : {2, 3, 1000, 4096, 4097}) {
    std::set<uint32_t> sources;
    std::set<uint32_t> destinations;
    uint32_t in_order = 0;
    for (uint32_t turn = 0; turn < count; ++turn) {
      const uint32_t to = DestinationPiece(turn, count);
      const uint32_t next = DestinationPiece((turn + 1) % count, count);
      destinations.insert(to);
      sources.insert(SourcePiece(to, count));
      if (next == to + 1 ||
          SourcePiece(next, count) == SourcePiece(to, count) + 1 ||
          SourcePiece(to, count) == to) {
        ++in_order;
      }
    }
    for (const std::set<uint32_t>& pieces : {sources, destinations}) {
      EXPECT_EQ(pieces.size(), count);
      EXPECT_EQ(*pieces.rbegin(), count - 1);
    }
    EXPECT_LE(in_order, 12) << count;
  }
}

TEST(Pieces, NoCountGivesAPlainCopy) {
  for (uint32_t count = 2; count <= 1000; ++count) {
    uint32_t moved = 0;
    for (uint32_t to = 0; to < count; ++to)
      moved += SourcePiece(to, count) == to ? 0 : 1;
    EXPECT_GE(2 * moved, count) << count;
  }
}

TEST(Pieces, TheHostsLoopsGenerateThemAlsoBeyondFourGibiwords) {
  const Content content{.kind = Content::Kind::kSum,
                        .key = 3,
                        .pieces = 2000,
                        .piece_words = 4'000'001};
  // The piece that holds word 2^32 of the source.
  uint32_t piece = 0;
  while (SourcePiece(piece, content.pieces) !=
         (uint64_t{1} << 32) / content.piece_words)
    ++piece;
  const uint64_t start = uint64_t{piece} * content.piece_words;
  for (const uint64_t middle :
       {start, start + (uint64_t{1} << 32) % content.piece_words,
        uint64_t{2000} * content.piece_words}) {
    std::vector<uint32_t> words(64);
    FindCpuKernels(CpuIsa::kAuto)
        ->generate(content, middle - 32, 64, words.data());
    for (uint64_t i = 0; i < words.size(); ++i)
      ASSERT_EQ(words[i], WordAt(content, middle - 32 + i));
  }
}

using Loading = EngineTest;

TEST_F(Loading, ATimedChaseGivesPercentilesAndEndsAtTheRightNode) {
  for (const Transfer& chase :
       {Transfer{{Device(0)}, Engine::kGfxTimedChase, 0, {}, 1 << 20},
        Transfer{{Host(node)}, Engine::kCpuTimedChase, node, {}, 1 << 20}}) {
    runner->Prepare({{chase}, QuickOptions()});
    runner->Begin();
    const double mean_ns = 1e9 * runner->Measure().seconds;
    const Counters counters = runner->End();
    EXPECT_GE(counters.at("p99_ns"), counters.at("p50_ns"));
    if (OnHardware() || chase.engine == Engine::kCpuTimedChase) continue;
    // On the double, one load in fifty takes three times as long.
    EXPECT_NEAR(counters.at("p50_ns"), mean_ns / 1.04, 0.005 * mean_ns);
    EXPECT_NEAR(counters.at("p99_ns"), 3 * mean_ns / 1.04, 0.015 * mean_ns);
  }
}

TEST_F(Loading, TheComputeKernelRunsBesideAValidatedLoad) {
  const Transfer compute{.engine = Engine::kGfxCompute, .sub_executors = 64};
  const Transfer load{.sources = {Host(node)},
                      .engine = Engine::kDma,
                      .destinations = {Device(0)},
                      .bytes = 1 << 20,
                      .pace = Pace::kBackground};
  EXPECT_EQ(Failure({compute, load}), "");
}

}  // namespace
}  // namespace xbench
