// The posting loops allocate nothing and make no system call. The verbs double
// does neither, so whatever is seen here is xbench's own.

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "tests/rdma/rig.h"
#include "tests/rdma/verbs_double.h"

namespace {
thread_local int64_t allocations = 0;
}

// operator new ends in one of these.
// NOLINTBEGIN(bugprone-reserved-identifier): the C library's names.
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void* malloc(size_t bytes) { return ++allocations, __libc_malloc(bytes); }
void* calloc(size_t count, size_t bytes) {
  return ++allocations, __libc_calloc(count, bytes);
}
void* realloc(void* memory, size_t bytes) {
  return ++allocations, __libc_realloc(memory, bytes);
}
void* aligned_alloc(size_t alignment, size_t bytes) {
  return ++allocations, __libc_memalign(alignment, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xbench {
namespace {

constexpr int kAllocated = 1;
constexpr int kNoSeccomp = 2;

// From now on, any system call of this thread but exit_group and `allowed`
// raises SIGSYS.
void TrapSystemCalls(uint32_t allowed) {
  auto program = std::to_array<sock_filter>(
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 2, 0),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, allowed, 1, 0),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
  const sock_fprog filter{program.size(), program.data()};
  if (prctl(PR_SET_DUMPABLE, 0) != 0 ||
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
    _exit(kNoSeccomp);
  }
}

class PostingLoopDeathTest : public testing::Test {
 protected:
  void SetUp() override {
    if (fork() == 0) {
      TrapSystemCalls(SYS_exit_group);
      std::ignore = Clock::now();
      _exit(0);
    }
    int status = 0;
    wait(&status);
    if (WEXITSTATUS(status) == kNoSeccomp) GTEST_SKIP() << "no seccomp";
    // Only where the kernel's clock source cannot be read from user space.
    if (WIFSIGNALED(status)) allowed_ = SYS_clock_gettime;
  }

  // Watches each of `threads` threads from its first post to its thousandth,
  // which spans the ends of several legs, and then exits.
  void Watch(Rig& rig, const Workload& work, int threads, void (*fault)()) {
    std::atomic<int> watching = threads;
    VerbsDouble().on_post = [&] {
      thread_local int posts = 0;
      if (++posts == 1) {
        TrapSystemCalls(allowed_);
        allocations = 0;
      }
      if (posts == 500 && fault != nullptr) fault();
      if (allocations != 0) _exit(kAllocated);
      if (posts == 1000 && --watching == 0) _exit(0);
    };
    RunOnce(rig.runner, work);
  }

  void WatchStreams(void (*fault)() = nullptr) {
    Rig rig;
    Workload work = rig.Work(Engine::kNicWrite, 4096, 2);
    work.transfers.push_back(rig.Work(Engine::kNicRead, 4096, 2).transfers[0]);
    for (Transfer& transfer : work.transfers) transfer.pace = Pace::kOverlapped;
    work.options.nic.chunk_bytes = 1024;
    work.options.sub_iterations = 1000;
    Watch(rig, work, 1, fault);
  }

  void WatchRoundTrip() {
    Rig rig;
    Watch(rig, rig.RoundTrip(8, 2000), 2, nullptr);
  }

 private:
  uint32_t allowed_ = SYS_exit_group;
};

TEST_F(PostingLoopDeathTest, TheWatchSeesBothFaults) {
  EXPECT_EXIT(WatchStreams([] { sched_yield(); }),
              testing::KilledBySignal(SIGSYS), "");
  EXPECT_EXIT(WatchStreams([] { std::ignore = std::make_unique<int>(); }),
              testing::ExitedWithCode(kAllocated), "");
}

TEST_F(PostingLoopDeathTest, WritesAndReadsAreClean) {
  EXPECT_EXIT(WatchStreams(), testing::ExitedWithCode(0), "");
}

TEST_F(PostingLoopDeathTest, BothEndsOfARoundTripAreClean) {
  if (!Rig().CanRoundTrip()) GTEST_SKIP() << "needs two CPUs";
  EXPECT_EXIT(WatchRoundTrip(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace xbench
