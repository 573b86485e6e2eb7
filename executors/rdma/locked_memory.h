// The limit on locked memory, against which regions and queues count.

#ifndef XBENCH_EXECUTORS_RDMA_LOCKED_MEMORY_H_
#define XBENCH_EXECUTORS_RDMA_LOCKED_MEMORY_H_

#include <cstdint>
#include <optional>
#include <string>

namespace xbench {

class VerbsError;

// In bytes; empty if there is none. CAP_IPC_LOCK overrides it.
std::optional<uint64_t> LockedMemoryLimit();

// The error's message; and if the limit may be its cause, the limit and the
// remedy. `needed` is the bytes of all host buffers to register, or 0.
std::string WithLockedMemoryAdvice(const VerbsError& error, uint64_t needed);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_RDMA_LOCKED_MEMORY_H_
