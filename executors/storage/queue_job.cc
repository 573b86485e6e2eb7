// Moves a file's data by a queue of requests, directly or through a pipeline.

#include <algorithm>
#include <cerrno>
#include <deque>
#include <numeric>
#include <optional>

#include "executors/memory/space.h"
#include "executors/storage/file_jobs.h"
#include "executors/storage/modules.h"

namespace xbench {
namespace {

class QueueJob : public FileJob {
 public:
  QueueJob(Machine& machine, const BoundTransfer& bound,
           const StorageOptions& options)
      : FileJob(machine.topology(), bound, options),
        depth_(transfer_.sub_executors),
        request_bytes_(std::min(options.request_bytes, transfer_.bytes)),
        uses_uring_(options.io != StorageIo::kThreads &&
                    file_.disk().no_uring.empty()),
        slots_(depth_),
        worker_(cpus_) {
    if (memory_.place().OnGpu()) OpenPipeline(machine);
    AddThread({&worker_,
               {position_},
               [this](int64_t repeats, Clock::time_point deadline) {
                 for (; repeats > 0; --repeats) {
                   MoveOnce(deadline);
                   FlushIfTimed();
                 }
               }});
  }

  // On the worker, so that a queue's threads keep to its node.
  void Prime(Clock::time_point deadline) override {
    worker_.Post([this] {
      queue_ = uses_uring_ ? MakeUringQueue(depth_) : MakeThreadQueue(depth_);
    });
    worker_.Wait(deadline);
  }

  JobEvidence TakeEvidence() override {
    JobEvidence evidence{
        .counters = {{uses_uring_ ? "io_uring" : "io_threads", 1}}};
    if (copier_) evidence.counters["pinned_pipeline"] = 1;
    return evidence;
  }

 private:
  // One request's part of the transfer.
  struct Slot {
    uint64_t first = 0;
    uint64_t bytes = 0;
    uint64_t done = 0;
  };
  struct Failure {
    uint64_t offset;
    int error;
  };

  // Half of the slots can be with the copy engine, and the disk's queue stay
  // full.
  void OpenPipeline(Machine& machine) {
    slots_.resize(2 * slots_.size());
    staging_.place = {MemoryKind::kPinned, node_};
    staging_.bytes = slots_.size() * request_bytes_;
    const uint64_t words = staging_.bytes / kWordBytes;
    SpaceOf(MemoryKind::kPinned).Allocate(machine, staging_);
    copier_ = SpaceOf(memory_.place().kind)
                  .NewHostCopier(machine, memory_, BufferAt(staging_, 0, words),
                                 static_cast<int>(slots_.size()));
  }

  void Request(int index) {
    const Slot& slot = slots_[index];
    std::byte* data =
        copier_ ? staging_.memory->data() + index * request_bytes_
                : reinterpret_cast<std::byte*>(memory_.words) + slot.first;
    queue_->Add({index, file_.descriptor(), writes_, data + slot.done,
                 static_cast<uint32_t>(slot.bytes - slot.done),
                 file_offset_ + slot.first + slot.done});
    ++in_flight_;
  }

  void Copy(int index) {
    copier_->Start(index, /*to_host=*/writes_, slots_[index].first,
                   index * request_bytes_, slots_[index].bytes);
    copying_.push_back(index);
  }

  void TakeCopies() {
    while (!copying_.empty() && (!writes_ || in_flight_ < depth_) &&
           copier_->Finished(copying_.front())) {
      if (writes_ && !failure_) {
        Request(copying_.front());
      } else {
        idle_.push_back(copying_.front());
      }
      copying_.pop_front();
    }
  }

  void StartSlots() {
    const bool copies_first = copier_ && writes_;
    while (next_ < transfer_.bytes && !failure_ && !idle_.empty() &&
           (copies_first || in_flight_ < depth_)) {
      const int index = idle_.back();
      idle_.pop_back();
      slots_[index] = {next_,
                       std::min(request_bytes_, transfer_.bytes - next_)};
      next_ += slots_[index].bytes;
      copies_first ? Copy(index) : Request(index);
    }
  }

  void Take(const IoOutcome& outcome) {
    Slot& slot = slots_[outcome.slot];
    --in_flight_;
    if (outcome.result > 0) {
      slot.done += outcome.result;
    } else if (outcome.result != -EINTR && outcome.result != -EAGAIN &&
               !failure_) {
      failure_ = {file_offset_ + slot.first + slot.done,
                  static_cast<int>(-outcome.result)};
    }
    if (!failure_ && slot.done < slot.bytes) return Request(outcome.slot);
    if (!failure_ && copier_ && !writes_) return Copy(outcome.slot);
    idle_.push_back(outcome.slot);
  }

  // After a failure it still waits for all that is under way, which uses the
  // buffers.
  void MoveOnce(Clock::time_point deadline) {
    constexpr std::chrono::milliseconds kPatience(100);
    next_ = 0;
    idle_.resize(slots_.size());
    std::iota(idle_.begin(), idle_.end(), 0);
    while (true) {
      TakeCopies();
      StartSlots();
      if (in_flight_ == 0 && copying_.empty()) break;
      if (Clock::now() > deadline) throw Timeout(ToString(DiskEnd(transfer_)));
      // It sleeps only if no copy's end would let it start anything.
      const bool sleeps = in_flight_ == depth_ || copying_.empty();
      for (const IoOutcome& outcome :
           queue_->Collect(sleeps ? kPatience : std::chrono::milliseconds(0))) {
        Take(outcome);
      }
    }
    if (failure_) file_.FailAt(writes_, failure_->offset, failure_->error);
  }

  const int depth_;
  const uint64_t request_bytes_;
  const bool uses_uring_;
  std::vector<Slot> slots_;
  Block staging_;  // These two only with a GPU.
  std::unique_ptr<HostCopier> copier_;
  std::unique_ptr<IoQueue> queue_;

  // Of the repeat under way.
  uint64_t next_ = 0;  // The first byte that no slot has taken.
  int in_flight_ = 0;
  std::vector<int> idle_;
  std::deque<int> copying_;
  std::optional<Failure> failure_;

  Worker worker_;  // Last, so that it stops first.
};

}  // namespace

std::unique_ptr<Job> MakeQueueJob(Machine& machine, const BoundTransfer& bound,
                                  const StorageOptions& options) {
  return std::make_unique<QueueJob>(machine, bound, options);
}

}  // namespace xbench
