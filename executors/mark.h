// Reasons to read a figure with care.

#ifndef XBENCH_EXECUTORS_MARK_H_
#define XBENCH_EXECUTORS_MARK_H_

#include <string_view>

namespace xbench {

enum class Mark {
  kAboveCeiling,
  kFitsInCache,
  kPlacementUnverified,
  kStagedThroughHost,
  kHostTimed,
  kNotOverlapped,
  kNotValidated,
  kRaggedStart,
  kCpuContended,
  kLoadEndedEarly,
  kNoCopyEngine,
  kSharedQueues,
  kSoftwareProvider,
  kPageCache,
  kSharedGpu,
};

// The spelling in result files.
constexpr std::string_view ToString(Mark mark) {
  switch (mark) {
    case Mark::kAboveCeiling:
      return "above_ceiling";
    case Mark::kFitsInCache:
      return "fits_in_cache";
    case Mark::kPlacementUnverified:
      return "placement_unverified";
    case Mark::kStagedThroughHost:
      return "staged_through_host";
    case Mark::kHostTimed:
      return "host_timed";
    case Mark::kNotOverlapped:
      return "not_overlapped";
    case Mark::kNotValidated:
      return "not_validated";
    case Mark::kRaggedStart:
      return "ragged_start";
    case Mark::kCpuContended:
      return "cpu_contended";
    case Mark::kLoadEndedEarly:
      return "load_ended_early";
    case Mark::kNoCopyEngine:
      return "no_copy_engine";
    case Mark::kSharedQueues:
      return "shared_queues";
    case Mark::kSoftwareProvider:
      return "software_provider";
    case Mark::kPageCache:
      return "page_cache";
    case Mark::kSharedGpu:
      return "shared_gpu";
  }
  return "";
}

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_MARK_H_
