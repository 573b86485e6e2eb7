#include "executors/storage/file_jobs.h"

#include "executors/storage/file_space.h"

namespace xbench {
namespace {

const Buffer& BufferOnDisk(const BoundTransfer& bound) {
  return WritesDisk(bound.transfer) ? bound.destinations[0] : bound.sources[0];
}

int NodeOf(const Topology& topology, const Transfer& transfer) {
  return KindOf(transfer.engine) == DeviceKind::kCpu
             ? transfer.device
             : topology.HostMemoryNode(
                   topology.gpus[transfer.device].numa_node);
}

}  // namespace

FileJob::FileJob(const Topology& topology, const BoundTransfer& bound,
                 const StorageOptions& options)
    : transfer_(bound.transfer),
      position_(bound.position),
      writes_(WritesDisk(transfer_)),
      memory_(writes_ ? bound.sources[0] : bound.destinations[0]),
      file_(FileOf(BufferOnDisk(bound))),
      file_offset_(FileOffsetOf(BufferOnDisk(bound))),
      node_(NodeOf(topology, transfer_)),
      cpus_(topology.FindNode(node_)->cpus),
      timed_sync_(options.timed_sync) {
  SetBackground(IsBackground(transfer_));
}

JobTiming FileJob::Timing() {
  if (writes_ && !timed_sync_) file_.Flush();
  return ThreadedJob::Timing();
}

void FileJob::FlushIfTimed() const {
  if (writes_ && timed_sync_) file_.Flush();
}

}  // namespace xbench
