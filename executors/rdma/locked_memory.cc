#include "executors/rdma/locked_memory.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <cerrno>

#include "executors/rdma/runtime.h"

namespace xbench {

std::optional<uint64_t> LockedMemoryLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ||
      limit.rlim_cur == RLIM_INFINITY) {
    return std::nullopt;
  }
  return limit.rlim_cur;
}

std::string WithLockedMemoryAdvice(const VerbsError& error, uint64_t needed) {
  const std::optional<uint64_t> limit = LockedMemoryLimit();
  // The kernel answers EPERM when the limit is 0.
  if (!limit || !(error.code() == ENOMEM || error.code() == EPERM)) {
    return error.what();
  }
  const std::string need =
      needed == 0
          ? "this takes locked memory"
          : fmt::format("this benchmark locks {} bytes of buffers{}", needed,
                        needed <= *limit ? " and its queues besides" : "");
  return fmt::format(
      "{}; {}, and the locked-memory limit is {} bytes. Raise it with `ulimit "
      "-l unlimited` (Docker: --ulimit memlock=-1){}",
      error.what(), need, *limit,
      needed > 0 ? ", or use a smaller --size" : "");
}

}  // namespace xbench
