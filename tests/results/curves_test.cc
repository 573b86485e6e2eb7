// The knee of a load's curve, a kernel's slowdown, and the winner of a scatter.

#include <gtest/gtest.h>

#include <deque>

#include "bench/results/curves/loaded.h"
#include "bench/results/curves/scatter.h"

namespace xbench {
namespace {

class Curves : public testing::Test {
 protected:
  Result& Add(const char* family, const char* operation, double nanoseconds,
              double load_rate = 0) {
    Result& result = results_.emplace_back();
    result.axes.family = family;
    result.axes.operation = operation;
    result.axes.endpoints = {{Role::kExecutor, {kNoRank, DeviceKind::kGpu, 0}}};
    result.transfers.resize(load_rate > 0 ? 2 : 1);
    Figures& figures = result.repetitions.emplace_back();
    figures.nanoseconds = nanoseconds;
    figures.metrics = {{"p50_ns", "ns", nanoseconds},
                       {"p99_ns", "ns", 2 * nanoseconds}};
    if (load_rate > 0) figures.transfers = {{nanoseconds}, {1, load_rate}};
    all.push_back(&result);
    return result;
  }

  // The load at the knee, of points of load and latency.
  std::optional<double> Knee(
      const std::vector<std::pair<double, double>>& points) {
    all.clear();
    for (const auto& [rate, nanoseconds] : points)
      Add("loaded", "latency", nanoseconds, rate);
    const LoadCurve curve = LoadCurves(all).at(0);
    if (!curve.knee) return std::nullopt;
    return curve.points[*curve.knee].load_rate;
  }

  void AddScatter(const char* family, Engine engine, uint64_t bytes,
                  double rate) {
    Result& result = Add(family, "scatter", 1);
    result.axes.kind = CaseKind::kPair;
    result.axes.bytes = bytes;
    result.transfers = {{.sources = {Place()},
                         .engine = engine,
                         .destinations = {{MemoryKind::kDevice}},
                         .piece_bytes = 4096}};
    result.repetitions[0].bytes_per_second = rate;
  }

  std::vector<const Result*> all;

 private:
  std::deque<Result> results_;
};

// The first two curves are an H100's: of its memory, and of its host link.
TEST_F(Curves, TheKneeIsWhereLatencyBeginsToOutgrowTheLoad) {
  EXPECT_EQ(Knee({{0, 353},
                  {478, 416},
                  {818, 466},
                  {1066, 520},
                  {1189, 590},
                  {1246, 673},
                  {1406, 998}}),
            1066);
  EXPECT_EQ(Knee({{0, 1372},
                  {11, 1408},
                  {21.9, 1398},
                  {26.5, 1810},
                  {36.1, 4324},
                  {45, 4116}}),
            21.9);
  EXPECT_EQ(Knee({{0, 100}, {40, 110}, {39, 400}}), 40);
}

TEST_F(Curves, ACurveThatStaysFlatOrHasNoLoadHasNoKnee) {
  EXPECT_EQ(Knee({{0, 164}, {44, 182}, {78.9, 194}, {79.4, 214}, {81.2, 210}}),
            std::nullopt);
  EXPECT_EQ(Knee({{0, 164}}), std::nullopt);
}

TEST_F(Curves, ASlowdownNeedsTheKernelAlone) {
  Add("loaded", "neighbour", 1030, 50);
  EXPECT_EQ(NeighbourCosts(all).at(0).slowdown, std::nullopt);
  Add("loaded", "neighbour", 1000);
  EXPECT_NEAR(NeighbourCosts(all).at(0).slowdown.value_or(0), 0.03, 1e-9);
}

TEST_F(Curves, TheWinnerMustLeadByMoreThanTheNoiseAtTheLargestSize) {
  const auto winner = [&] {
    return DescribeWinner(ScatterRoutes(all).at(0).pieces.at(4096));
  };
  AddScatter("GFX", Engine::kGfxScatter, 100, 41);
  EXPECT_EQ(winner(), "");
  AddScatter("DMA", Engine::kDmaBatchScatter, 100, 1.7);
  EXPECT_EQ(winner(), "GFX, 24 times DMA");
  AddScatter("DMA", Engine::kDmaBatchScatter, 50, 99);
  EXPECT_EQ(winner(), "GFX, 24 times DMA");
  AddScatter("DMA", Engine::kDmaScatter, 100, 41.5);
  EXPECT_EQ(winner(), "DMA each and GFX");
}

}  // namespace
}  // namespace xbench
