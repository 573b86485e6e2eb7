// The lanes that move scattered pieces. Submitting them is part of the cost, so
// each repeat is waited for, and the host's clock times it from the first call.

#include <algorithm>
#include <utility>

#include "executors/gpu/copy_route.h"
#include "executors/gpu/kernel_plan.h"
#include "executors/gpu/lanes/lane.h"
#include "executors/host/machine.h"

namespace xbench {
namespace {

// In the order in which they move.
std::vector<ScatterPiece> PiecesOf(const Transfer& transfer,
                                   const uint32_t* from, uint32_t* to) {
  const uint64_t words = transfer.piece_bytes / kWordBytes;
  const auto count =
      static_cast<uint32_t>(transfer.bytes / transfer.piece_bytes);
  std::vector<ScatterPiece> pieces;
  pieces.reserve(count + 1);
  for (uint32_t turn = 0; turn < count; ++turn) {
    const uint32_t piece = DestinationPiece(turn, count);
    pieces.push_back(
        {from + SourcePiece(piece, count) * words, to + piece * words});
  }
  if (transfer.bytes % transfer.piece_bytes != 0) {
    pieces.push_back({from + count * words, to + count * words});
  }
  return pieces;
}

class ScatterLane : public Lane {
 public:
  void Enqueue(int64_t repeats) override {
    for (; repeats > 0; --repeats) {
      const Clock::time_point start = Clock::now();
      Submit();
      const Clock::time_point submitted = Clock::now();
      const Clock::time_point deadline = machine_.Deadline();
      // Without yielding, which would add to the time.
      while (!stream().Idle()) {
        if (Clock::now() > deadline)
          context().WaitUntilIdle(stream(), deadline);
      }
      submit_seconds_ += SecondsBetween(start, submitted);
      all_seconds_ += SecondsBetween(start, Clock::now());
    }
  }
  bool Blocks() const override { return true; }

  void AddEvidence(JobEvidence& evidence) override {
    if (all_seconds_ == 0) return;
    double& share = evidence.counters["submit_share"];
    share = std::max(share, std::exchange(submit_seconds_, 0) /
                                std::exchange(all_seconds_, 0));
  }

 protected:
  ScatterLane(Machine& machine, const BoundTransfer& bound,
              const GpuOptions& options)
      : Lane(machine.gpu(bound.transfer.device), {bound}, options),
        machine_(machine) {}

 private:
  virtual void Submit() = 0;

  Machine& machine_;
  double submit_seconds_ = 0;
  double all_seconds_ = 0;
};

class KernelScatterLane : public ScatterLane {
 public:
  KernelScatterLane(Machine& machine, const BoundTransfer& bound,
                    const RunOptions& options)
      : ScatterLane(machine, bound, options.gpu),
        table_(context(),
               PiecesOf(bound.transfer, context().AddressOf(bound.sources[0]),
                        context().AddressOf(bound.destinations[0]))) {
    ScatterCall call = PlanScatter(bound.transfer, options);
    call.pieces = table_.data();
    call_ = call;
  }

 private:
  void Submit() override { stream().Launch(call_); }

  DeviceArray<ScatterPiece> table_;
  KernelCall call_;
};

class CopyScatterLane : public ScatterLane {
 public:
  CopyScatterLane(Machine& machine, const BoundTransfer& bound)
      : ScatterLane(machine, bound, GpuOptions()),
        batched_(RowOf(bound.transfer.engine).batched) {
    const Transfer& transfer = bound.transfer;
    const Buffer& from = bound.sources[0];
    const Buffer& to = bound.destinations[0];
    Expose(machine, transfer.device, from);
    Expose(machine, transfer.device, to);
    const CopyEnds ends =
        EndsOf(machine.topology(), transfer, transfer.destinations[0]);
    uint64_t left = transfer.bytes;
    for (const ScatterPiece piece : PiecesOf(transfer, from.words, to.words)) {
      pieces_.push_back(
          {piece.to, piece.from, std::min(left, transfer.piece_bytes), ends});
      left -= pieces_.back().bytes;
    }
  }

  void Load() override {}  // There is no kernel of ours, and a repeat is slow.

 private:
  void Submit() override {
    if (batched_) return stream().CopyBatch(pieces_);
    for (const CopyPiece& piece : pieces_) stream().Copy(piece);
  }

  bool batched_;
  std::vector<CopyPiece> pieces_;
};

}  // namespace

std::unique_ptr<Lane> MakeScatterLane(Machine& machine,
                                      const BoundTransfer& bound,
                                      const RunOptions& options) {
  if (RowOf(bound.transfer.engine).copy_engine) {
    return std::make_unique<CopyScatterLane>(machine, bound);
  }
  return std::make_unique<KernelScatterLane>(machine, bound, options);
}

}  // namespace xbench
