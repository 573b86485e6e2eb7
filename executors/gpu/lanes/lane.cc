#include "executors/gpu/lanes/lane.h"

#include <algorithm>

#include "executors/gpu/lanes/wait_report.h"
#include "executors/host/machine.h"

namespace xbench {
namespace {

// The driver numbers compute units across the XCCs in turn.
std::vector<uint32_t> MaskBits(const Gpu& gpu, const std::vector<int>& units) {
  const int xccs = std::max(1, gpu.xccs);
  std::vector<uint32_t> mask;
  for (const int unit : units) {
    for (int bit = unit * xccs; bit < (unit + 1) * xccs; ++bit) {
      mask.resize(std::max<size_t>(mask.size(), bit / 32 + 1));
      mask[bit / 32] |= 1U << (bit % 32);
    }
  }
  return mask;
}

}  // namespace

Lane::Lane(GpuContext& context, const std::vector<BoundTransfer>& transfers,
           const GpuOptions& options)
    : context_(context),
      stream_(context.runtime().NewStream(
          context.ordinal(), MaskBits(context.gpu(), options.cu_mask))) {
  for (const BoundTransfer& bound : transfers) {
    positions_.push_back(bound.position);
  }
}

uint32_t* Lane::Expose(Machine& machine, int gpu, const Buffer& buffer) {
  const Place place = buffer.place();
  const bool reachable =
      !place.OnGpu() || buffer.block->imported || place.index == gpu ||
      machine.topology().FindLink(gpu, place.index)->peer_access;
  return reachable ? machine.gpu(gpu).AddressOf(buffer) : buffer.words;
}

void Lane::Check(const DeviceArray<WaitReport>& report) const {
  if (const auto message = DescribeWaitReport(report.Read().front())) {
    throw Error(context_.name() + ": " + *message);
  }
}

std::vector<double> Lane::SharesOf(const DeviceArray<Atomic64>& stamps) {
  const std::vector<Atomic64> ticks = stamps.Read();
  const Atomic64 last = std::ranges::max(ticks);
  std::vector<double> shares;
  for (size_t i = 1; i < ticks.size(); ++i) {
    // Too short for the clock to see: the whole launch is the safe answer.
    shares.push_back(ticks[i] > ticks[0]
                         ? static_cast<double>(ticks[i] - ticks[0]) /
                               static_cast<double>(last - ticks[0])
                         : 1.0);
  }
  return shares;
}

}  // namespace xbench
