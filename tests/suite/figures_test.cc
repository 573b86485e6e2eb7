// What the tables make of several repetitions.

#include "bench/suite/tables/figures.h"

#include <gmock/gmock.h>

#include "bench/suite/tables/test_table.h"

namespace xbench {
namespace {

using testing::HasSubstr;
using testing::Not;

// Two transfers of 1 GB, which take 1 s each and 2 s in all, twice over.
class TwoRepetitions : public testing::Test {
 protected:
  TwoRepetitions() {
    Transfer read;
    read.engine = Engine::kCpu;
    read.sources = {{MemoryKind::kPinned, 0}};
    read.bytes = 1'000'000'000;
    what.workload.transfers = {read, read};
    Sample sample;
    sample.repeats = 1;
    sample.seconds = sample.host_seconds = 2;
    sample.transfer_seconds = {1, 1};
    result.repetitions.resize(2);
    for (Measurement& each : result.repetitions) each.Add(sample);
  }

  std::string Text() const {
    Settings settings;
    settings.display.percentiles = {50};
    Sheet sheet(settings.display);
    AddTestTable(result, settings, sheet);
    return sheet.text();
  }

  Case what;
  CaseResult result{.what = &what};
};

TEST_F(TwoRepetitions, AMarkOnTheFirstStandsBesideTheMean) {
  EXPECT_THAT(Text(), Not(HasSubstr("Marks")));
  result.repetitions[0].marks = {Mark::kCpuContended};
  EXPECT_THAT(Text(), HasSubstr("Marks: cpu_contended"));
}

TEST_F(TwoRepetitions, PercentilesOfTransfersThatTookTurnsShareTheTime) {
  EXPECT_THAT(Text(), HasSubstr("1000.000 ms"));
  result.repetitions[0].marks = {Mark::kNotOverlapped};
  EXPECT_THAT(Text(), Not(HasSubstr("1000.000 ms")));
}

TEST_F(TwoRepetitions, ACounterIsTheMeanOfBoth) {
  result.repetitions[0].counters["skew"] = 10;
  result.repetitions[1].counters["skew"] = 20;
  EXPECT_EQ(MeanCounter(result, "skew"), 15);
}

}  // namespace
}  // namespace xbench
