// The storage back end's queues and pipeline, on a real file and the GPU
// double.

#include <gtest/gtest.h>

#include "executors/storage/disk.h"
#include "tests/support/gpu_double.h"
#include "tests/support/helpers.h"

namespace xbench {
namespace {

class Files : public testing::TestWithParam<StorageIo> {
 protected:
  Files()
      : machine(WithDisk(folder)),
        runner(machine),
        node(HomeNode(machine.topology())) {
    options.storage.io = GetParam();
    options.storage.request_bytes = 3 * kSectorBytes;
  }

  void SetUp() override {
    const std::string why =
        FindDisk(machine.topology(), 0).value_or(Disk()).no_uring;
    if (GetParam() == StorageIo::kUring && !why.empty()) GTEST_SKIP() << why;
  }

  static Backends WithDisk(const ScratchFolder& scratch) {
    Backends backends = DoubleBackends();
    backends.options.storage.paths = {scratch.path()};
    return backends;
  }

  // A read and a write, each to the host and through the pipeline.
  std::vector<Transfer> AllWays(uint64_t bytes, int depth) const {
    const Place disk{MemoryKind::kFile, 0};
    return {{{disk}, Engine::kFileHost, node, {Host(node)}, bytes, depth},
            {{Host(node)}, Engine::kFileHost, node, {disk}, bytes, depth},
            {{disk}, Engine::kFilePipeline, 1, {Device(1)}, bytes, depth},
            {{Device(1)}, Engine::kFilePipeline, 1, {disk}, bytes, depth}};
  }

  ScratchFolder folder;
  Machine machine;
  Runner runner;
  int node;
  RunOptions options = QuickOptions();
};

TEST_P(Files, MoveAnyCountOfSectorsAtAnyDepth) {
  for (const auto& [sectors, depth] : {std::pair(1, 4), {20, 1}, {64, 3}}) {
    for (const Transfer& transfer : AllWays(sectors * kSectorBytes, depth)) {
      EXPECT_EQ(FailureOf(runner, {{transfer}, options}), "")
          << ToString(transfer) << " " << sectors;
    }
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_P(Files, ThatShareAPathGetRegionsOfTheirOwn) {
  options.byte_offset = kSectorBytes;
  EXPECT_EQ(FailureOf(runner, {AllWays(1 << 20, 2), options}), "");
}

TEST_P(Files, CanBeALoad) {
  Transfer load = AllWays(1 << 20, 2)[0];
  load.pace = Pace::kBackground;
  const Transfer chase{{Device(0)}, Engine::kGfxChase, 0, {}, 1 << 16};
  EXPECT_GT(RunOnce(runner, {{chase, load}, options}).transfer_seconds.at(1),
            0);
}

INSTANTIATE_TEST_SUITE_P(Storage, Files,
                         testing::Values(StorageIo::kUring,
                                         StorageIo::kThreads));

}  // namespace
}  // namespace xbench
