#include "executors/gpu/lanes/host_copier.h"

#include <vector>

#include "executors/gpu/context.h"
#include "executors/host/machine.h"

namespace xbench {
namespace {

class GpuHostCopier : public HostCopier {
 public:
  GpuHostCopier(GpuContext& gpu, const Buffer& buffer, const Buffer& host,
                int slots)
      : own_(reinterpret_cast<std::byte*>(buffer.words)),
        host_(reinterpret_cast<std::byte*>(host.words)),
        stream_(gpu.runtime().NewStream(gpu.ordinal(), {})),
        ends_(slots) {
    gpu.AddressOf(host);  // Pins it.
    for (auto& end : ends_) end = gpu.runtime().NewEvent(gpu.ordinal());
  }

  void Start(int slot, bool to_host, uint64_t offset, uint64_t host_offset,
             uint64_t bytes) override {
    std::byte* own = own_ + offset;
    std::byte* host = host_ + host_offset;
    stream_->Copy(to_host ? CopyPiece{host, own, bytes, CopyEnds::kToHost}
                          : CopyPiece{own, host, bytes, CopyEnds::kFromHost});
    stream_->Record(*ends_[slot]);
  }
  bool Finished(int slot) override { return ends_[slot]->Reached(); }

 private:
  std::byte* own_;
  std::byte* host_;
  std::unique_ptr<GpuStream> stream_;
  std::vector<std::unique_ptr<GpuEvent>> ends_;
};

}  // namespace

std::unique_ptr<HostCopier> MakeGpuHostCopier(Machine& machine,
                                              const Buffer& buffer,
                                              const Buffer& host, int slots) {
  return std::make_unique<GpuHostCopier>(machine.gpu(buffer.place().index),
                                         buffer, host, slots);
}

}  // namespace xbench
