// Faults in the real NCCL and NVSHMEM, for a process that preloads this and
// sets SHIM_FAULT:
//   wrong      One element of each all-gather's or put's output is overwritten.
//   early      A round trip's signal comes without its payload.
//   stop, kill The process gets that signal at its first all-gather or put.

#include <dlfcn.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

constexpr const char* kNcclLibrary = "libnccl.so.2";
constexpr const char* kNvshmemLibrary = "libnvshmem_host.so.3";

template <typename Function>
Function* Real(const char* library, const char* name) {
  return reinterpret_cast<Function*>(
      dlsym(dlopen(library, RTLD_NOW | RTLD_NOLOAD), name));
}

bool Asked(std::string_view fault) {
  const char* asked = std::getenv("SHIM_FAULT");
  return asked != nullptr && asked == fault;
}

void RaiseIfAsked() {
  if (Asked("stop")) std::raise(SIGSTOP);
  if (Asked("kill")) std::raise(SIGKILL);
}

void Overwrite(void* word, void* stream) {
  Real<int(void*, unsigned, size_t, void*)>("libcuda.so.1", "cuMemsetD32Async")(
      word, 7, 1, stream);
}

std::byte* heap = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the libraries' own names.
extern "C" {

int ncclAllGather(const void* from, void* to, size_t count, int type,
                  void* communicator, void* stream) {
  RaiseIfAsked();
  const int status = Real<decltype(ncclAllGather)>(kNcclLibrary, __func__)(
      from, to, count, type, communicator, stream);
  if (Asked("wrong")) Overwrite(static_cast<uint32_t*>(to) + 5, stream);
  return status;
}

void* nvshmem_align(size_t alignment, size_t bytes) {
  heap = static_cast<std::byte*>(Real<decltype(nvshmem_align)>(
      kNvshmemLibrary, __func__)(alignment, bytes));
  return heap;
}

void nvshmem_barrier_all() {
  Real<decltype(nvshmem_barrier_all)>(kNvshmemLibrary, __func__)();
  if (!Asked("early")) return;
  Overwrite(heap, nullptr);
  Real<int()>("libcuda.so.1", "cuCtxSynchronize")();
}

void nvshmemx_quiet_on_stream(void* stream) {
  RaiseIfAsked();
  Real<decltype(nvshmemx_quiet_on_stream)>(kNvshmemLibrary, __func__)(stream);
  if (!Asked("wrong")) return;
  const int peer = 1 - Real<int()>(kNvshmemLibrary, "nvshmem_my_pe")();
  Overwrite(Real<void*(void*, int)>(kNvshmemLibrary, "nvshmem_ptr")(
                heap + 4096 + 20, peer),
            stream);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
