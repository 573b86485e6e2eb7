// Preloaded, it spoils the reads and writes of 12 KiB, a size that only a
// test's
// --storage-request-bytes gives. XBENCH_DISK_FAULT is one of: short (only a
// part moves), lost (nothing does, with no error), flip (a bit), full, and
// hang.

#include <dlfcn.h>
#include <sys/types.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace {

template <typename Call>
ssize_t Spoil(size_t bytes, Call call) {
  const char* text = std::getenv("XBENCH_DISK_FAULT");
  const std::string_view fault = bytes == 12288 && text != nullptr ? text : "";
  if (fault == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
  if (fault == "lost") return static_cast<ssize_t>(bytes);
  if (fault != "full")
    return call(fault == "short" ? 4096 : bytes, fault == "flip");
  errno = ENOSPC;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-*): the names are the C library's.
extern "C" ssize_t pread(int descriptor, void* data, size_t bytes,
                         off_t offset) {
  static const auto real =
      reinterpret_cast<decltype(&pread)>(dlsym(RTLD_NEXT, "pread"));
  return Spoil(bytes, [&](size_t count, bool flips) {
    const ssize_t moved = real(descriptor, data, count, offset);
    if (flips) static_cast<char*>(data)[8] ^= 1;
    return moved;
  });
}

extern "C" ssize_t pwrite(int descriptor, const void* data, size_t bytes,
                          off_t offset) {
  static const auto real =
      reinterpret_cast<decltype(&pwrite)>(dlsym(RTLD_NEXT, "pwrite"));
  return Spoil(bytes, [&](size_t count, bool /*flips*/) {
    return real(descriptor, data, count, offset);
  });
}
// NOLINTEND(readability-*)
