// Pe over NVSHMEM and CUDA, with its kernels.

#include <cuda_runtime.h>
#include <nvshmem.h>
#include <nvshmemx.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <string>

#include "executors/shmem/module/pe.h"
#include "executors/shmem/module/plugins.h"
#include "topology/error.h"

namespace xbench {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kWarp = 32;

using Count = unsigned long long;  // The type of CUDA's 64-bit atomics.

__device__ uint64_t FirstItem() {
  return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ uint64_t AllThreads() { return uint64_t{gridDim.x} * blockDim.x; }

__global__ void FillWords(uint32_t* words, uint64_t count, Content content) {
  for (uint64_t i = FirstItem(); i < count; i += AllThreads()) {
    words[i] = WordAt(content, i);
  }
}

__global__ void CompareWords(const uint32_t* words, uint64_t count,
                             Content content, Count* first_wrong) {
  for (uint64_t i = FirstItem(); i < count; i += AllThreads()) {
    if (words[i] == WordAt(content, i)) continue;
    atomicMin(first_wrong, Count{i});
    return;
  }
}

// A launch is one repeat: within a kernel, a get could be served from the cache
// that the repeat before had filled.
__global__ void MovePieces(char* buffer, uint64_t bytes, bool gets, int peer) {
  for (uint64_t at = blockIdx.x * kShmemPieceBytes; at < bytes;
       at += gridDim.x * kShmemPieceBytes) {
    const uint64_t rest = bytes - at;
    const uint64_t piece = rest < kShmemPieceBytes ? rest : kShmemPieceBytes;
    if (gets) {
      nvshmemx_getmem_nbi_block(buffer + at, buffer + at, piece, peer);
    } else {
      nvshmemx_putmem_nbi_block(buffer + at, buffer + at, piece, peer);
    }
  }
}

// The threads of a warp put words that lie far apart. Neighbouring ones would
// be merged into one message.
__global__ void PutMessages(uint64_t* buffer, uint64_t count, int peer) {
  const uint64_t rows = count / kWarp;
  for (uint64_t i = FirstItem(); i < count; i += AllThreads()) {
    const uint64_t at = i < rows * kWarp ? i % kWarp * rows + i / kWarp : i;
    nvshmem_uint64_p(buffer + at, buffer[at], peer);
  }
}

__device__ uint64_t GpuNanoseconds() {
  uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// The outbox is free again once the answer to its last payload has come.
__device__ void SendLap(const RoundTripCall& call, uint64_t lap, int peer) {
  for (uint64_t i = threadIdx.x; i < call.words; i += blockDim.x) {
    call.outbox[i] = LapWord(lap, call.echoes, i);
  }
  __syncthreads();
  nvshmemx_putmem_signal_nbi_block(call.inbox, call.outbox,
                                   call.words * kWordBytes, call.signal, lap,
                                   NVSHMEM_SIGNAL_SET, peer);
}

// Returns false, in all threads, if the lap has not come by `deadline`.
__device__ bool ReceiveLap(const RoundTripCall& call, uint64_t lap,
                           uint64_t deadline, RoundTripReport* report) {
  bool arrived = true;
  while (threadIdx.x == 0 && arrived &&
         nvshmem_uint64_test(call.signal, NVSHMEM_CMP_GE, lap) == 0) {
    arrived = GpuNanoseconds() < deadline;
  }
  if (!arrived) report->missed_lap = lap;
  if (__syncthreads_and(arrived) == 0) return false;
  const volatile uint32_t* inbox = call.inbox;
  for (uint64_t i = threadIdx.x; i < call.words; i += blockDim.x) {
    const uint32_t word = inbox[i];
    if (word != LapWord(lap, !call.echoes, i) &&
        atomicCAS(reinterpret_cast<Count*>(&report->wrong_lap), 0, lap) == 0) {
      report->mismatch = {i, word};
    }
  }
  return true;
}

// One block. SendLap's barrier keeps an answer behind the check of its payload.
__global__ void RoundTrips(RoundTripCall call, int peer,
                           RoundTripReport* report) {
  const uint64_t deadline = GpuNanoseconds() + call.nanoseconds;
  for (uint64_t lap = call.first_lap; lap < call.first_lap + call.laps; ++lap) {
    if (!call.echoes) SendLap(call, lap, peer);
    if (!ReceiveLap(call, lap, deadline, report)) return;
    if (call.echoes) SendLap(call, lap, peer);
  }
}

void Check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  throw Error(std::string(what) + ": " + cudaGetErrorString(status));
}

void Check(int status, const char* call) {
  if (status == 0) return;
  throw Error(std::string(call) + " gave status " + std::to_string(status));
}

unsigned BlocksFor(uint64_t words) {
  return static_cast<unsigned>(std::min<uint64_t>(words / kThreads + 1, 8192));
}

// It frees nothing: the process ends by being killed, as the library's clean-up
// may hang or crash.
class NvshmemPe : public Pe {
 public:
  int Version() override {
    int major = 0;
    int minor = 0;
    int patch = 0;
    nvshmemx_vendor_get_version_info(&major, &minor, &patch);
    return 10'000 * major + 100 * minor + patch;
  }

  bool ForcesGrh() override { return PluginsKnowForcedGrh(); }

  PairId NewId() override {
    nvshmemx_uniqueid_t unique = NVSHMEMX_UNIQUEID_INITIALIZER;
    Check(nvshmemx_get_uniqueid(&unique), "nvshmemx_get_uniqueid");
    return std::bit_cast<PairId>(unique);
  }

  void Start(int ordinal, int pe, const PairId& id) override {
    Check(cudaSetDevice(ordinal), "cudaSetDevice");
    Check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking),
          "cudaStreamCreate");
    Check(cudaMalloc(&first_wrong_, sizeof *first_wrong_), "cudaMalloc");
    Check(cudaMalloc(&report_, sizeof *report_), "cudaMalloc");
    Check(cudaMemset(report_, 0, sizeof *report_), "cudaMemset");
    const auto unique = std::bit_cast<nvshmemx_uniqueid_t>(id);
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    Check(nvshmemx_set_attr_uniqueid_args(pe, 2, &unique, &attributes),
          "nvshmemx_set_attr_uniqueid_args");
    Check(nvshmemx_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes),
          "nvshmemx_init_attr");
    // The call succeeds even if only the bootstrap did.
    if (nvshmemx_init_status() < NVSHMEM_STATUS_IS_INITIALIZED) {
      throw Error("the library could not connect the two GPUs");
    }
    peer_ = 1 - pe;
    // The library copies with one access in flight for each thread.
    cudaFuncAttributes limits{};
    Check(cudaFuncGetAttributes(&limits, MovePieces), "loading a kernel");
    piece_threads_ = limits.maxThreadsPerBlock / kWarp * kWarp;
  }

  std::byte* Allocate(uint64_t bytes) override {
    constexpr size_t kAlignment = 4096;
    if (heap_ != nullptr) nvshmem_free(heap_);
    heap_ = nvshmem_align(kAlignment, bytes);
    if (heap_ == nullptr) {
      throw Error("its heap has no room for " + std::to_string(bytes >> 20) +
                  " MiB; use a smaller size, or raise NVSHMEM_SYMMETRIC_SIZE");
    }
    return static_cast<std::byte*>(heap_);
  }

  void Barrier() override { nvshmem_barrier_all(); }

  ShmemTransport Transport() override {
    return nvshmem_ptr(heap_, peer_) != nullptr ? ShmemTransport::kPeer
                                                : OnlyLoadedTransport();
  }

  void Fill(uint32_t* words, uint64_t count, const Content& content) override {
    FillWords<<<BlocksFor(count), kThreads, 0, stream_>>>(words, count,
                                                          content);
    Finish();
  }

  std::optional<Mismatch> Compare(const uint32_t* words, uint64_t count,
                                  const Content& content) override {
    Count index = count;
    Copy(first_wrong_, &index);
    CompareWords<<<BlocksFor(count), kThreads, 0, stream_>>>(
        words, count, content, first_wrong_);
    Copy(&index, first_wrong_);
    if (index == count) return std::nullopt;
    Mismatch mismatch{.index = index};
    Copy(&mismatch.actual, words + index);
    return mismatch;
  }

  void Move(const PeTask& task, uint32_t* words, int64_t repeats) override {
    const uint64_t bytes = task.words * kWordBytes;
    const auto blocks = static_cast<unsigned>(task.blocks);
    auto* buffer = reinterpret_cast<char*>(words);
    for (int64_t i = 0; i < repeats; ++i) {
      if (task.kind == PeTask::Kind::kMessages) {
        PutMessages<<<blocks, kThreads, 0, stream_>>>(
            reinterpret_cast<uint64_t*>(words), bytes / sizeof(uint64_t),
            peer_);
      } else {
        MovePieces<<<blocks, piece_threads_, 0, stream_>>>(
            buffer, bytes, task.kind == PeTask::Kind::kGet, peer_);
      }
    }
    Check(cudaGetLastError(), "kernel launch");
    nvshmemx_quiet_on_stream(stream_);
    Finish();
  }

  void BeginRoundTrips(const RoundTripCall& call) override {
    const auto threads = static_cast<unsigned>(
        std::min<uint64_t>(kThreads, (call.words + kWarp - 1) / kWarp * kWarp));
    RoundTrips<<<1, threads, 0, stream_>>>(call, peer_, report_);
    Check(cudaGetLastError(), "kernel launch");
  }

  RoundTripReport EndRoundTrips() override {
    RoundTripReport report;
    Copy(&report, report_);
    return report;
  }

 private:
  // xbench keeps the deadline of this wait.
  void Finish() {
    Check(cudaGetLastError(), "kernel launch");
    Check(cudaStreamSynchronize(stream_), "a kernel");
  }

  // Follows the kernels that are queued.
  template <typename T>
  void Copy(T* to, const T* from) {
    Check(cudaMemcpyAsync(to, from, sizeof(T), cudaMemcpyDefault, stream_),
          "cudaMemcpyAsync");
    Finish();
  }

  cudaStream_t stream_ = nullptr;
  int peer_ = 0;
  unsigned piece_threads_ = kThreads;
  void* heap_ = nullptr;
  // These two are in the GPU's memory.
  Count* first_wrong_ = nullptr;
  RoundTripReport* report_ = nullptr;
};

}  // namespace

std::unique_ptr<Pe> MakePe() {
  // It would start NCCL too, for collectives that no benchmark calls.
  setenv("NVSHMEM_DISABLE_NCCL", "1", /*replace=*/0);
  return std::make_unique<NvshmemPe>();
}

}  // namespace xbench
