#include "executors/engine.h"

#include <optional>

namespace xbench {
namespace {

EngineRow FileRow(PlaceKind memory, char letter, std::string_view modifier,
                  std::string_view name) {
  return {.kind = HolderOf(memory),
          .letter = letter,
          .modifier = modifier,
          .name = name,
          .title = "FIL",
          .accepts = {memory, PlaceKind::kDisk},
          .backend = Backend::kStorage};
}

EngineRow CollectiveRow(Collective collective, std::string_view modifier,
                        std::string_view name) {
  return {.kind = DeviceKind::kGpu,
          .letter = 'L',
          .modifier = modifier,
          .name = name,
          .title = "CCL",
          .has_sub_executors = false,
          .sub_index = SubIndex::kGroup,
          .accepts = {PlaceKind::kGpu},
          .backend = Backend::kCollectives,
          .collective = collective};
}

EngineRow ShmemRow(std::string_view modifier, std::string_view name,
                   bool pulls = false, int message_bytes = 0) {
  return {.kind = DeviceKind::kGpu,
          .letter = 'V',
          .modifier = modifier,
          .name = name,
          .title = "SHM",
          .pulls = pulls,
          .accepts = {PlaceKind::kGpu},
          .backend = Backend::kShmem,
          .message_bytes = message_bytes};
}

// An enumerator without its row must not compile, whatever the build's flags.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"

// Empty beyond the last engine.
std::optional<EngineRow> Describe(Engine engine) {
  switch (engine) {
    case Engine::kCpu:
      return EngineRow{.kind = DeviceKind::kCpu,
                       .letter = 'C',
                       .name = "cpu",
                       .title = "CPU"};
    case Engine::kCpuMemcpy:
      return EngineRow{.kind = DeviceKind::kCpu,
                       .letter = 'C',
                       .modifier = "memcpy",
                       .name = "memcpy",
                       .title = "CPU"};
    case Engine::kCpuChase:
      return EngineRow{.kind = DeviceKind::kCpu,
                       .letter = 'C',
                       .modifier = "chase",
                       .name = "chase",
                       .title = "CPU",
                       .action = Action::kChase,
                       .has_sub_executors = false};
    case Engine::kGfx:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .name = "gfx",
                       .title = "GPU",
                       .sub_index = SubIndex::kXcc};
    case Engine::kGfxBulk:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'T',
                       .name = "bulk",
                       .title = "TDM"};
    case Engine::kGfxChase:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .modifier = "chase",
                       .name = "chase",
                       .title = "GPU",
                       .action = Action::kChase,
                       .has_sub_executors = false};
    case Engine::kGfxPing:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .name = "pingpong",
                       .title = "GPU",
                       .action = Action::kPing,
                       .has_sub_executors = false};
    case Engine::kGfxPong:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .name = "pingpong",
                       .title = "GPU",
                       .action = Action::kPong,
                       .has_sub_executors = false};
    case Engine::kGfxEmpty:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .modifier = "empty",
                       .name = "empty",
                       .title = "GPU",
                       .action = Action::kCall};
    case Engine::kGfxClock:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .modifier = "clock",
                       .name = "clock",
                       .title = "GPU",
                       .action = Action::kCall};
    case Engine::kDma:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'D',
                       .name = "dma",
                       .title = "DMA",
                       .has_sub_executors = false,
                       .sub_index = SubIndex::kCopyEngine,
                       .copy_engine = true};
    case Engine::kDmaBatch:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'B',
                       .name = "batch",
                       .title = "BMA",
                       .copy_engine = true,
                       .batched = true};
    case Engine::kNicWrite:
      return EngineRow{.kind = DeviceKind::kNic,
                       .letter = 'I',
                       .name = "nic_write",
                       .title = "NIC",
                       .sub_index = SubIndex::kPeerNic};
    case Engine::kNicRead:
      return EngineRow{.kind = DeviceKind::kNic,
                       .letter = 'I',
                       .modifier = "read",
                       .name = "nic_read",
                       .title = "NIC",
                       .sub_index = SubIndex::kPeerNic,
                       .pulls = true};
    case Engine::kGfxScatter:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .modifier = "scatter",
                       .name = "gfx_scatter",
                       .title = "GPU",
                       .scatters = true};
    case Engine::kDmaScatter:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'D',
                       .modifier = "scatter",
                       .name = "dma_scatter",
                       .title = "DMA",
                       .has_sub_executors = false,
                       .copy_engine = true,
                       .scatters = true};
    case Engine::kDmaBatchScatter:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'B',
                       .modifier = "scatter",
                       .name = "batch_scatter",
                       .title = "BMA",
                       .has_sub_executors = false,
                       .copy_engine = true,
                       .batched = true,
                       .scatters = true};
    case Engine::kCpuTimedChase:
      return EngineRow{.kind = DeviceKind::kCpu,
                       .letter = 'C',
                       .modifier = "timedchase",
                       .name = "timed_chase",
                       .title = "CPU",
                       .action = Action::kChase,
                       .has_sub_executors = false};
    case Engine::kGfxTimedChase:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .modifier = "timedchase",
                       .name = "timed_chase",
                       .title = "GPU",
                       .action = Action::kChase,
                       .has_sub_executors = false};
    case Engine::kGfxCompute:
      return EngineRow{.kind = DeviceKind::kGpu,
                       .letter = 'G',
                       .modifier = "compute",
                       .name = "compute",
                       .title = "GPU",
                       .action = Action::kCall};
    case Engine::kFileHost:
      return FileRow(PlaceKind::kHost, 'C', "file", "file");
    case Engine::kFileGpu:
      return FileRow(PlaceKind::kGpu, 'F', "", "file");
    case Engine::kFileLibrary:
      return FileRow(PlaceKind::kGpu, 'F', "library", "file_library");
    case Engine::kFilePipeline:
      return FileRow(PlaceKind::kGpu, 'F', "pipeline", "file_pipeline");
    case Engine::kAllReduce:
      return CollectiveRow(Collective::kAllReduce, "allreduce", "all_reduce");
    case Engine::kAllGather:
      return CollectiveRow(Collective::kAllGather, "allgather", "all_gather");
    case Engine::kReduceScatter:
      return CollectiveRow(Collective::kReduceScatter, "reducescatter",
                           "reduce_scatter");
    case Engine::kAllToAll:
      return CollectiveRow(Collective::kAllToAll, "alltoall", "all_to_all");
    case Engine::kBroadcast:
      return CollectiveRow(Collective::kBroadcast, "broadcast", "broadcast");
    case Engine::kSendReceive:
      return CollectiveRow(Collective::kSendReceive, "sendrecv", "send_recv");
    case Engine::kShmemPut:
      return ShmemRow("", "put");
    case Engine::kShmemGet:
      return ShmemRow("get", "get", /*pulls=*/true);
    case Engine::kShmemMessages:
      return ShmemRow("messages", "put_rate", /*pulls=*/false,
                      /*message_bytes=*/8);
  }
  return std::nullopt;
}

}  // namespace

std::string_view ToString(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::kCpu:
      return "cpu";
    case DeviceKind::kGpu:
      return "gpu";
    case DeviceKind::kNic:
      return "nic";
    case DeviceKind::kDisk:
      return "disk";
  }
  return "";
}

DeviceKind HolderOf(PlaceKind kind) {
  switch (kind) {
    case PlaceKind::kHost:
      return DeviceKind::kCpu;
    case PlaceKind::kGpu:
      return DeviceKind::kGpu;
    case PlaceKind::kDisk:
      return DeviceKind::kDisk;
  }
  return DeviceKind::kCpu;
}

Backend BackendOf(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::kCpu:
      return Backend::kCpu;
    case DeviceKind::kGpu:
      return Backend::kGpu;
    case DeviceKind::kNic:
      return Backend::kNic;
    case DeviceKind::kDisk:
      return Backend::kStorage;
  }
  return Backend::kCpu;
}

#pragma GCC diagnostic pop

const std::vector<EngineRow>& EngineRows() {
  static const std::vector<EngineRow> rows = [] {
    std::vector<EngineRow> all;
    while (auto row = Describe(static_cast<Engine>(all.size()))) {
      row->engine = static_cast<Engine>(all.size());
      all.push_back(*row);
    }
    return all;
  }();
  return rows;
}

const EngineRow& RowOf(Engine engine) {
  return EngineRows().at(static_cast<size_t>(engine));
}

DeviceKind KindOf(Engine engine) { return RowOf(engine).kind; }

Backend BackendOf(Engine engine) {
  return RowOf(engine).backend.value_or(BackendOf(KindOf(engine)));
}

bool MovesData(Engine engine) { return RowOf(engine).action == Action::kMove; }

bool IsChase(Engine engine) { return RowOf(engine).action == Action::kChase; }

bool IsPingPong(Engine engine) {
  const Action action = RowOf(engine).action;
  return action == Action::kPing || action == Action::kPong;
}

bool HasSubExecutors(Engine engine) { return RowOf(engine).has_sub_executors; }

}  // namespace xbench
