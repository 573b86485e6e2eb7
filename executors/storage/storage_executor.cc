#include "executors/storage/storage_executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "executors/storage/file_jobs.h"
#include "executors/storage/file_space.h"

namespace xbench {
namespace {

constexpr int kUsualDepth = 16;
constexpr int kMostDepth = 1024;

Disk DiskOf(const Topology& topology, const Transfer& transfer) {
  return FindDisk(topology.Rank(transfer.rank), DiskEnd(transfer).index)
      .value();
}

std::string Named(const Transfer& transfer, const Disk& disk) {
  return fmt::format("{} ({})", ToString(DiskEnd(transfer)), disk.path);
}

Refusal WhyNotThisShape(const Transfer& transfer, const RunOptions& options) {
  if (transfer.sources.size() != 1 || transfer.destinations.size() != 1 ||
      std::ranges::count(PlacesOf(transfer), MemoryKind::kFile, &Place::kind) !=
          1) {
    return "a file transfer has a disk at one end and memory at the other, as "
           "in (S0->F0->G0) or (C0->C0@file->S0)";
  }
  if (transfer.bytes % kSectorBytes != 0 ||
      options.byte_offset % kSectorBytes != 0) {
    return "past the page cache, a file takes only sizes and offsets that are "
           "multiples of 4096";
  }
  if (transfer.sub_index >= 0) return "a file transfer takes no sub-index";
  if (transfer.sub_executors > kMostDepth) {
    return fmt::format("a file transfer has at most {} requests in flight",
                       kMostDepth);
  }
  return std::nullopt;
}

Refusal WhyNotByThisDevice(const Topology& machine, const Transfer& transfer) {
  if (KindOf(transfer.engine) == DeviceKind::kGpu) {
    if (MemoryEnd(transfer).index == transfer.device) return std::nullopt;
    return fmt::format(
        "a file's data goes to or from the executing GPU's own memory; write "
        "F{}",
        MemoryEnd(transfer).index);
  }
  const NumaNode* node = machine.FindNode(transfer.device);
  if (node != nullptr && node->CanExecute()) return std::nullopt;
  return fmt::format(
      "there is no NUMA node {} with a CPU that this process may use; "
      "`xbench_suite topology` lists the nodes",
      transfer.device);
}

Refusal WhyNotThisWay(const Topology& machine, const Transfer& transfer,
                      const Disk& disk, const StorageOptions& options) {
  constexpr uint64_t kMostStagedBytes = 1 << 30;
  if (UsesFileLibrary(machine, transfer)) {
    const Vendor vendor = machine.gpus[transfer.device].vendor;
    if (!disk.NoLibrary(vendor).empty()) {
      return fmt::format("{} cannot use {}: {}", FileLibraryOf(vendor),
                         ToString(DiskEnd(transfer)), disk.NoLibrary(vendor));
    }
    if (MemoryEnd(transfer).kind != MemoryKind::kManaged) return std::nullopt;
    return fmt::format("{} cannot use managed memory; use the pipeline",
                       FileLibraryOf(vendor));
  }
  if (options.io == StorageIo::kUring && !disk.no_uring.empty()) {
    return fmt::format(
        "io_uring cannot be used: {}; leave --storage-io at auto",
        disk.no_uring);
  }
  if (MemoryEnd(transfer).OnGpu() &&
      transfer.sub_executors * std::min(options.request_bytes, transfer.bytes) >
          kMostStagedBytes) {
    return "a pipeline has at most 1G in flight; use fewer sub-executors, or a "
           "smaller --storage-request-bytes";
  }
  return std::nullopt;
}

Refusal WhyNoRoom(const Transfer& transfer, const Disk& disk, uint64_t bytes) {
  if (bytes <= disk.room_bytes) return std::nullopt;
  if (!disk.writable || disk.kind == Disk::Kind::kBlockDevice) {
    return fmt::format(
        "{} has {} bytes, and this needs {}; use a smaller size, or name a "
        "folder",
        Named(transfer, disk), disk.room_bytes, bytes);
  }
  return fmt::format(
      "{} has {} MiB to spare, and this needs {}; free some space, or use a "
      "smaller size",
      Named(transfer, disk), disk.room_bytes >> 20, bytes >> 20);
}

class StorageConnection : public Connection {
 public:
  StorageConnection(const Executor& executor, Machine& machine,
                    const RankWork& work)
      : executor_(executor), machine_(machine), work_(work) {}

  std::unique_ptr<Block> TakeBlock(BufferPool& /*pool*/, BufferId buffer,
                                   uint64_t bytes) override {
    const Place place =
        PlacesOf(work_.transfers.at(buffer.first))[buffer.second];
    if (place.kind != MemoryKind::kFile) return nullptr;
    auto block = std::make_unique<Block>();
    block->place = place;
    block->bytes = bytes;
    regions_.Allocate(machine_.topology(), *block);
    return block;
  }

  Jobs Connect(std::vector<BoundTransfer> transfers,
               const std::vector<Offer>& /*offers*/) override {
    return executor_.Prepare(machine_, transfers, work_.options);
  }

 private:
  const Executor& executor_;
  Machine& machine_;
  const RankWork& work_;
  FileRegions regions_;
};

class StorageExecutor : public Executor {
 public:
  Refusal WhyNot(const Topology& topology, const Transfer& transfer,
                 const RunOptions& options) const override {
    const Topology& machine = topology.Rank(transfer.rank);
    if (Refusal why = WhyNotThisShape(transfer, options)) return why;
    if (Refusal why = WhyNotByThisDevice(machine, transfer)) return why;
    const Disk disk = DiskOf(topology, transfer);
    if (WritesDisk(transfer) && !disk.writable) {
      const bool is_file = disk.kind == Disk::Kind::kFile;
      return fmt::format(
          "{} is {}, whose contents a write would destroy; name a folder, or "
          "set TB_STORAGE_ALLOW_{}=1",
          Named(transfer, disk),
          is_file ? "an existing file" : "a block device",
          is_file ? "OVERWRITE" : "BLOCK_WRITE");
    }
    if (Refusal why = WhyNoRoom(
            transfer, disk,
            FileRegions::BytesFor(disk, BlockBytes(transfer, options))))
      return why;
    return WhyNotThisWay(machine, transfer, disk, options.storage);
  }

  // The transfers up to this one, which it follows on its disk.
  Refusal WhyNotTogether(const Topology& topology, const Workload& workload,
                         size_t position) const override {
    const Transfer& own = workload.transfers[position];
    const Disk disk = DiskOf(topology, own);
    uint64_t bytes = 0;
    for (const Transfer& each :
         std::span(workload.transfers).first(position + 1)) {
      if (BackendOf(each.engine) == Backend::kStorage &&
          DiskEnd(each) == DiskEnd(own)) {
        bytes +=
            FileRegions::BytesFor(disk, BlockBytes(each, workload.options));
      }
    }
    return WhyNoRoom(own, disk, bytes);
  }

  int DefaultSubExecutors(const Topology& /*topology*/,
                          const Transfer& /*transfer*/,
                          const RunOptions& /*options*/) const override {
    return kUsualDepth;
  }

  std::set<Mark> MarksOf(const Topology& topology,
                         const Transfer& transfer) const override {
    const Disk disk = DiskOf(topology, transfer);
    std::set<Mark> marks;
    if (disk.cached) marks.insert(Mark::kPageCache);
    if (!disk.writable) marks.insert(Mark::kNotValidated);
    return marks;
  }

  std::unique_ptr<Connection> Open(Machine& machine,
                                   const RankWork& work) const override {
    return std::make_unique<StorageConnection>(*this, machine, work);
  }

  Jobs Prepare(Machine& machine, const std::vector<BoundTransfer>& transfers,
               const RunOptions& options) const override {
    Jobs jobs;
    for (const BoundTransfer& bound : transfers) {
      const auto make = UsesFileLibrary(machine.topology(), bound.transfer)
                            ? MakeLibraryJob
                            : MakeQueueJob;
      jobs.push_back(make(machine, bound, options.storage));
    }
    return jobs;
  }
};

}  // namespace

const Executor& GetStorageExecutor() {
  static const StorageExecutor executor;
  return executor;
}

}  // namespace xbench
