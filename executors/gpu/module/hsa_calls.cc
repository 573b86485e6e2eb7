#include "executors/gpu/module/hsa_calls.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <string>

namespace xbench {
namespace {

void Check(hsa_status_t status, const char* call) {
  if (status == HSA_STATUS_SUCCESS) return;
  const char* text = "unknown error";
  hsa_status_string(status, &text);
  throw Error(std::string(call) + ": " + text);
}

hsa_agent_t OwnerOf(const void* address) {
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  Check(hsa_amd_pointer_info(const_cast<void*>(address), &info, nullptr,
                             nullptr, nullptr),
        "hsa_amd_pointer_info");
  if (info.type == HSA_EXT_POINTER_TYPE_UNKNOWN) {
    throw Error("HSA does not know this memory; use pinned or device memory");
  }
  return info.agentOwner;
}

class HsaCopy : public DirectCopy {
 public:
  HsaCopy(const CopyPiece& piece, int engine)
      : piece_(piece),
        to_(OwnerOf(piece.to)),
        from_(OwnerOf(piece.from)),
        engine_(engine) {
    if (engine >= 0) CheckEngine();
    Check(hsa_signal_create(0, 0, nullptr, &done_), "hsa_signal_create");
  }
  HsaCopy(const HsaCopy&) = delete;
  HsaCopy& operator=(const HsaCopy&) = delete;
  ~HsaCopy() override { hsa_signal_destroy(done_); }

  void Start() override {
    hsa_signal_store_screlease(done_, 1);
#ifdef XBENCH_HAS_HSA_ENGINES
    if (engine_ >= 0) {
      Check(hsa_amd_memory_async_copy_on_engine(
                piece_.to, to_, piece_.from, from_, piece_.bytes, 0, nullptr,
                done_, static_cast<hsa_amd_sdma_engine_id_t>(1U << engine_),
                /*force_copy_on_sdma=*/true),
            "hsa_amd_memory_async_copy_on_engine");
      return;
    }
#endif
    Check(hsa_amd_memory_async_copy(piece_.to, to_, piece_.from, from_,
                                    piece_.bytes, 0, nullptr, done_),
          "hsa_amd_memory_async_copy");
  }

  bool Finished() override {
    const hsa_signal_value_t value = hsa_signal_load_scacquire(done_);
    if (value < 0) throw Error("an HSA copy failed on the GPU");
    return value == 0;
  }

 private:
  void CheckEngine() const {
    uint32_t usable = 0;
#ifdef XBENCH_HAS_HSA_ENGINES
    Check(hsa_amd_memory_copy_engine_status(to_, from_, &usable),
          "hsa_amd_memory_copy_engine_status");
#endif
    std::string choices;
    for (int engine = 0; engine < 32; ++engine) {
      if ((usable >> engine & 1U) == 0) continue;
      if (engine == engine_) return;
      choices += " " + std::to_string(engine);
    }
    throw Error("copy engine " + std::to_string(engine_) +
                " cannot serve this pair; these can:" + choices);
  }

  CopyPiece piece_;
  hsa_agent_t to_;
  hsa_agent_t from_;
  int engine_;
  hsa_signal_t done_{};
};

}  // namespace

bool HsaCanChooseEngine() {
#ifdef XBENCH_HAS_HSA_ENGINES
  return true;
#else
  return false;
#endif
}

#ifdef XBENCH_HAS_HSA_DMABUF
bool HsaCanExportDmaBuf() { return true; }

DmaBuf HsaExportDmaBuf(void* start, size_t bytes) {
  int descriptor = -1;
  uint64_t offset = 0;
  Check(hsa_amd_portable_export_dmabuf(start, bytes, &descriptor, &offset),
        "hsa_amd_portable_export_dmabuf");
  return {Descriptor(descriptor), offset};
}
#else
bool HsaCanExportDmaBuf() { return false; }

DmaBuf HsaExportDmaBuf(void* /*start*/, size_t /*bytes*/) {
  throw Error("this build's HSA has no DMA-BUF export");
}
#endif

std::unique_ptr<DirectCopy> NewHsaCopy(const CopyPiece& piece, int engine) {
  return std::make_unique<HsaCopy>(piece, engine);
}

}  // namespace xbench
