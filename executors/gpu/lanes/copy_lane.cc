// The lanes of the copy engines.

#include "executors/gpu/copy_route.h"
#include "executors/gpu/lanes/lane.h"
#include "executors/host/machine.h"

namespace xbench {
namespace {

class CopyLane : public Lane {
 public:
  CopyLane(Machine& machine, const BoundTransfer& bound,
           const RunOptions& options)
      : Lane(machine.gpu(bound.transfer.device), {bound}, GpuOptions()),
        machine_(machine),
        batched_(bound.transfer.engine == Engine::kDmaBatch) {
    const Transfer& transfer = bound.transfer;
    const Buffer& source = bound.sources[0];
    const Topology& topology = machine.topology();
    const bool direct = IsDirectCopy(topology, transfer, options.gpu);
    const uint32_t* seen_source = Expose(machine, transfer.device, source);
    const int parts = batched_ ? transfer.sub_executors : 1;
    for (size_t i = 0; i < bound.destinations.size(); ++i) {
      const Buffer& destination = bound.destinations[i];
      const CopyEnds ends =
          EndsOf(topology, transfer, transfer.destinations[i]);
      uint32_t* seen = Expose(machine, transfer.device, destination);
      if (direct) {
        direct_.push_back(context().runtime().NewDirectCopy(
            {seen, seen_source, transfer.bytes, ends}, transfer.sub_index));
        continue;
      }
      for (int part = 0; part < parts; ++part) {
        const Share share = ShareOf(
            bound.words(), options.block_bytes / kWordBytes, part, parts);
        if (share.count == 0) continue;
        pieces_.push_back({destination.words + share.first,
                           source.words + share.first, share.count * kWordBytes,
                           ends});
      }
    }
    blocks_ = BlocksHost(topology, transfer, options.gpu);
  }

  void Enqueue(int64_t repeats) override {
    for (; repeats > 0; --repeats) {
      if (batched_) {
        stream().CopyBatch(pieces_);
        continue;
      }
      for (const CopyPiece& piece : pieces_) stream().Copy(piece);
      for (const auto& copy : direct_) copy->Start();
      for (const auto& copy : direct_) {
        SpinUntil([&] { return copy->Finished(); }, machine_.Deadline(),
                  context().name());
      }
    }
  }

  int64_t CommandsPerRepeat() const override { return std::ssize(pieces_); }
  bool Blocks() const override { return blocks_; }

 private:
  Machine& machine_;
  bool batched_;
  bool blocks_ = false;
  std::vector<CopyPiece> pieces_;
  std::vector<std::unique_ptr<DirectCopy>> direct_;
};

}  // namespace

std::unique_ptr<Lane> MakeCopyLane(Machine& machine, const BoundTransfer& bound,
                                   const RunOptions& options) {
  return std::make_unique<CopyLane>(machine, bound, options);
}

}  // namespace xbench
