// Moves a file's data by cuFile or hipFile, and says which path they gave it.

#include <algorithm>
#include <cerrno>
#include <string>
#include <utility>

#include "executors/storage/file_jobs.h"
#include "executors/storage/modules.h"

namespace xbench {
namespace {

class LibraryJob : public FileJob {
 public:
  LibraryJob(Machine& machine, const BoundTransfer& bound,
             const StorageOptions& options)
      : FileJob(machine.topology(), bound, options),
        gpu_(machine.topology().gpus[transfer_.device]),
        library_(machine.devices<FileLibraries>().Open(gpu_.vendor)),
        registers_(!options.skip_register) {
    for (int thread = 0; thread < transfer_.sub_executors; ++thread) {
      const Share share = ShareOf(bound.words(), kSectorBytes / kWordBytes,
                                  thread, transfer_.sub_executors);
      if (share.count == 0) continue;
      workers_.push_back(std::make_unique<Worker>(cpus_));
      AddThread(
          {workers_.back().get(),
           {position_},
           [this, share](int64_t repeats, Clock::time_point /*deadline*/) {
             for (; repeats > 0 && !Worker::Overdue(); --repeats) {
               Move(share.first * kWordBytes,
                    (share.first + share.count) * kWordBytes);
               FlushIfTimed();
             }
           }});
    }
  }

  void Prime(Clock::time_point deadline) override {
    for (const auto& worker : workers_) {
      worker->Post([this] {
        library_.UseGpu(gpu_.ordinal);
        if (file_hold_) return;
        file_hold_ = file_.RegisterWith(library_);
        if (registers_)
          buffer_hold_ =
              library_.RegisterBuffer(memory_.words, transfer_.bytes);
      });
      worker->Wait(deadline);
    }
    calls_ = library_.Calls();
  }

  JobEvidence TakeEvidence() override {
    const std::optional<LibraryCalls> before =
        std::exchange(calls_, library_.Calls());
    const std::string name(FileLibraryOf(gpu_.vendor));
    JobEvidence evidence;
    if (before && calls_) {
      if (calls_->direct > before->direct)
        evidence.counters[name + "_direct"] = 1;
      if (calls_->compatible > before->compatible)
        evidence.counters[name + "_compat"] = 1;
    }
    if (evidence.counters.empty())
      evidence.counters[name + "_path_unknown"] = 1;
    return evidence;
  }

 private:
  void Move(uint64_t first, uint64_t end) {
    // Linux moves less than 2 GiB in one call.
    constexpr uint64_t kMostBytes = 1 << 30;
    while (first < end) {
      const int64_t moved = library_.Move(
          *file_hold_, writes_, file_offset_ + first, memory_.words, first,
          std::min(kMostBytes, end - first));
      if (moved > 0) {
        first += moved;
      } else if (moved != -EINTR) {
        file_.FailAt(writes_, file_offset_ + first, static_cast<int>(-moved));
      }
    }
  }

  const Gpu& gpu_;
  FileLibrary& library_;
  bool registers_;
  std::unique_ptr<LibraryHold> file_hold_;
  std::unique_ptr<LibraryHold> buffer_hold_;
  std::optional<LibraryCalls> calls_;  // When the evidence was last taken.
  std::vector<std::unique_ptr<Worker>>
      workers_;  // Last, so that they stop first.
};

}  // namespace

std::unique_ptr<Job> MakeLibraryJob(Machine& machine,
                                    const BoundTransfer& bound,
                                    const StorageOptions& options) {
  return std::make_unique<LibraryJob>(machine, bound, options);
}

}  // namespace xbench
