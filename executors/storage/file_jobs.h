// The jobs that move data between a file and memory. Each runs one transfer.

#ifndef XBENCH_EXECUTORS_STORAGE_FILE_JOBS_H_
#define XBENCH_EXECUTORS_STORAGE_FILE_JOBS_H_

#include <memory>
#include <vector>

#include "executors/host/machine.h"
#include "executors/host/threaded_job.h"
#include "executors/memory/buffer.h"
#include "executors/storage/file.h"

namespace xbench {

// What both kinds of job know of their transfer.
class FileJob : public ThreadedJob {
 public:
  // A write's flush is no part of its time, unless the options say so.
  JobTiming Timing() override;

 protected:
  FileJob(const Topology& topology, const BoundTransfer& bound,
          const StorageOptions& options);

  // After each repeat of each thread.
  void FlushIfTimed() const;

  const Transfer transfer_;
  const int position_;
  const bool writes_;
  const Buffer memory_;
  const File& file_;
  const uint64_t file_offset_;
  const int node_;               // The executor's, or the one nearest to it.
  const std::vector<int> cpus_;  // Of that node.

 private:
  bool timed_sync_;
};

// One thread keeps a request in flight for each sub-executor. With a GPU, each
// passes through pinned host memory, while the copy engine serves others.
std::unique_ptr<Job> MakeQueueJob(Machine& machine, const BoundTransfer& bound,
                                  const StorageOptions& options);

// A thread for each sub-executor gives its part to cuFile or hipFile.
std::unique_ptr<Job> MakeLibraryJob(Machine& machine,
                                    const BoundTransfer& bound,
                                    const StorageOptions& options);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_FILE_JOBS_H_
