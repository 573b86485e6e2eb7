// The modules "cufile" and "hipfile", whose libraries mirror each other's
// calls. Only the header is needed to build one; the library is the node's own.

#include "executors/storage/file_library.h"

#include <cerrno>
#include <cstdlib>
#include <string>
#include <vector>

#include "topology/shared_library.h"

#ifdef XBENCH_HIPFILE
#include <hipfile.h>
#define XBENCH_CALL(name) hipFile##name
#define XBENCH_TYPE(name) hipFile##name
#define XBENCH_PREFIX "hipFile"
#else
#include <cuda_runtime_api.h>
#include <cufile.h>
#define XBENCH_CALL(name) cuFile##name
#define XBENCH_TYPE(name) CUfile##name
#define XBENCH_PREFIX "cuFile"
#endif

// The library's function of that name. Find gives null if it lacks it.
#define XBENCH_FIND(name) \
  Library().Find<decltype(XBENCH_CALL(name))>(XBENCH_PREFIX #name)
#define XBENCH_NEED(name) Needed(XBENCH_FIND(name), #name)

namespace xbench {
namespace {

using Status = XBENCH_TYPE(Error_t);
using Handle = XBENCH_TYPE(Handle_t);

const SharedLibrary& Library() {
#ifdef XBENCH_HIPFILE
  static const SharedLibrary library("libhipfile.so.0");
#else
  static const SharedLibrary library("libcufile.so.0");
#endif
  return library;
}

template <typename Function>
Function* Needed(Function* function, const std::string& name) {
  if (function != nullptr) return function;
  throw Error("the library has no " XBENCH_PREFIX + name + "; update it");
}

#ifdef XBENCH_HIPFILE
constexpr auto kDescriptorType = hipFileHandleTypeOpaqueFD;
constexpr bool kReopensByName = false;
constexpr const char* kFileRemedy = "ais-check says what this machine supports";

void Configure() {}
auto* FindClose() { return XBENCH_NEED(DriverClose); }
bool SetGpu(int ordinal) { return hipSetDevice(ordinal) == hipSuccess; }
const char* Explain(int code) {
  return XBENCH_NEED(GetOpErrorString)(static_cast<hipFileOpError_t>(code));
}
#else
constexpr auto kDescriptorType = CU_FILE_HANDLE_TYPE_OPAQUE_FD;
constexpr bool kReopensByName = true;
constexpr const char* kFileRemedy =
    "in a container it needs /run/udev, and CUFILE_LOGFILE_PATH=FILE has it "
    "say more";

// Its log would land in the working folder.
void Configure() { setenv("CUFILE_LOGFILE_PATH", "/dev/null", /*replace=*/0); }
// The header gives this one the plain name.
auto* FindClose() { return XBENCH_NEED(DriverClose_v2); }
bool SetGpu(int ordinal) { return cudaSetDevice(ordinal) == cudaSuccess; }
const char* Explain(int code) {
  return cufileop_status_error(static_cast<CUfileOpError>(code));
}
#endif

[[noreturn]] void Fail(const std::string& call, int code, const char* remedy) {
  throw Error(XBENCH_PREFIX + call + ": " + Explain(code) + " (" +
              std::to_string(code) + "); " + remedy);
}

void Check(Status status, const char* call, const char* remedy) {
  if (status.err != 0) Fail(call, status.err, remedy);
}

class FileHold : public LibraryHold {
 public:
  explicit FileHold(int descriptor) : release_(XBENCH_NEED(HandleDeregister)) {
    XBENCH_TYPE(Descr_t)
    description{.type = kDescriptorType, .handle = {.fd = descriptor}};
    Check(XBENCH_NEED(HandleRegister)(&handle_, &description), "HandleRegister",
          kFileRemedy);
  }
  FileHold(const FileHold&) = delete;
  FileHold& operator=(const FileHold&) = delete;
  ~FileHold() override { release_(handle_); }

  Handle handle() const { return handle_; }

 private:
  decltype(XBENCH_CALL(HandleDeregister))* release_;
  Handle handle_ = nullptr;
};

class BufferHold : public LibraryHold {
 public:
  BufferHold(void* start, uint64_t bytes)
      : release_(XBENCH_NEED(BufDeregister)), start_(start) {
    Check(XBENCH_NEED(BufRegister)(start, bytes, 0), "BufRegister",
          "use a smaller size, or --hipfile-skip-buf-register");
  }
  BufferHold(const BufferHold&) = delete;
  BufferHold& operator=(const BufferHold&) = delete;
  ~BufferHold() override { static_cast<void>(release_(start_)); }

 private:
  decltype(XBENCH_CALL(BufDeregister))* release_;
  void* start_;
};

class VendorLibrary : public FileLibrary {
 public:
  VendorLibrary() {
    Check(XBENCH_NEED(DriverOpen)(), "DriverOpen", kFileRemedy);
#if defined(XBENCH_HAS_FILE_STATS) && !defined(XBENCH_HIPFILE)
    // Only this level tells the paths apart. hipFile counts by default.
    constexpr int kPerGpuLevel = 3;
    if (auto* set = XBENCH_FIND(SetStatsLevel)) set(kPerGpuLevel);
    if (auto* start = XBENCH_FIND(StatsStart)) start();
#endif
  }
  VendorLibrary(const VendorLibrary&) = delete;
  VendorLibrary& operator=(const VendorLibrary&) = delete;
  ~VendorLibrary() override { static_cast<void>(close_()); }

  bool ReopensByName() const override { return kReopensByName; }
  void UseGpu(int ordinal) override {
    if (!SetGpu(ordinal))
      throw Error("a thread cannot choose its GPU; look for a fault in dmesg");
  }
  std::unique_ptr<LibraryHold> RegisterFile(int descriptor) override {
    return std::make_unique<FileHold>(descriptor);
  }
  std::unique_ptr<LibraryHold> RegisterBuffer(void* start,
                                              uint64_t bytes) override {
    return std::make_unique<BufferHold>(start, bytes);
  }

  int64_t Move(const LibraryHold& file, bool writes, uint64_t file_offset,
               void* buffer, uint64_t buffer_offset, uint64_t bytes) override {
    Handle handle = static_cast<const FileHold&>(file).handle();
    const auto in_file = static_cast<off_t>(file_offset);
    const auto in_buffer = static_cast<off_t>(buffer_offset);
    errno = 0;
    const ssize_t moved =
        writes ? write_(handle, buffer, bytes, in_file, in_buffer)
               : read_(handle, buffer, bytes, in_file, in_buffer);
    if (moved >= 0) return moved;
    if (moved == -1) return errno == 0 ? -EIO : -errno;
    Fail(writes ? "Write" : "Read", static_cast<int>(-moved), kFileRemedy);
  }

  std::optional<LibraryCalls> Calls() override {
#ifdef XBENCH_HAS_FILE_STATS
    // With room to spare, in case the node's library has a larger structure.
    std::vector<XBENCH_TYPE(StatsLevel3_t)> stats(4);
    auto* get = XBENCH_FIND(GetStatsL3);
    if (get == nullptr || get(stats.data()).err != 0) return std::nullopt;
    LibraryCalls calls;
    for (const auto& gpu : stats[0].per_gpu_stats) {
      calls.direct += gpu.n_nvfs_reads + gpu.n_nvfs_writes + gpu.n_p2p_reads +
                      gpu.n_p2p_writes;
      calls.compatible += gpu.n_posix_reads + gpu.n_posix_writes;
    }
    return calls;
#else
    return std::nullopt;
#endif
  }

 private:
  decltype(XBENCH_CALL(DriverClose))* close_ = FindClose();
  decltype(XBENCH_CALL(Read))* read_ = XBENCH_NEED(Read);
  decltype(XBENCH_CALL(Write))* write_ = XBENCH_NEED(Write);
};

}  // namespace
}  // namespace xbench

extern "C" __attribute__((visibility("default"))) xbench::FileLibrary*
XbenchOpenFileLibrary1() {
  xbench::Configure();
  return new xbench::VendorLibrary();
}
