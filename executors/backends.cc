#include "executors/backends.h"

#include <string>
#include <type_traits>
#include <utility>

#include "executors/collectives/collective_executor.h"
#include "executors/collectives/devices.h"
#include "executors/cpu/cpu_executor.h"
#include "executors/gpu/devices.h"
#include "executors/gpu/gpu_executor.h"
#include "executors/gpu/gpu_space.h"
#include "executors/host/module.h"
#include "executors/host/worker.h"
#include "executors/memory/host_space.h"
#include "executors/rdma/devices.h"
#include "executors/rdma/nic_executor.h"
#include "executors/rdma/reach/survey.h"
#include "executors/shmem/devices.h"
#include "executors/shmem/shmem_executor.h"
#include "executors/storage/discover.h"
#include "executors/storage/file_space.h"
#include "executors/storage/storage_executor.h"
#include "topology/discover.h"

namespace xbench {
namespace {

// Null, with the reason in `backends`, if the module has nothing to offer.
template <typename Open>
std::invoke_result_t<Open> Load(const std::string& module, const char* entry,
                                const std::string& title,
                                const std::string& sdk, Backends& backends) {
  try {
    return EnterModule<Open>(module, sdk, entry);
  } catch (const Error& error) {
    backends.missing.push_back({title, error.what()});
    return nullptr;
  }
}

void LoadGpuRuntime(const std::string& module, const std::string& title,
                    const std::string& sdk, Backends& backends) {
  if (GpuRuntime* runtime =
          Load<OpenGpuRuntime>(module, kGpuEntryPoint, title, sdk, backends)) {
    backends.gpu_runtimes.emplace_back(runtime);
  }
}

}  // namespace

Backends LoadBackends() {
  Backends backends;
  LoadGpuRuntime("cuda", "NVIDIA GPUs (CUDA)", "the CUDA toolkit", backends);
  LoadGpuRuntime("hip", "AMD GPUs (HIP)", "ROCm's hipcc", backends);
  LoadNicRuntime(backends);
  return backends;
}

void LoadNicRuntime(Backends& backends) {
  backends.nic_runtime.reset(Load<OpenNicRuntime>("verbs", kNicEntryPoint,
                                                  "RDMA NICs (verbs)",
                                                  "libibverbs-dev", backends));
}

Machine::Machine(Backends backends, int alias_gpus, const NicSelection& nics) {
  auto gpus =
      std::make_unique<GpuDevices>(*this, std::move(backends.gpu_runtimes));
  const LinkTraffic traffic = [&](const Gpu& gpu, const auto& done) {
    gpus->CopyUntil(gpu, done);
  };
  topology_ = DiscoverTopology(gpus->Inventories(),
                               backends.may_move_data ? traffic : nullptr);
  devices_.push_back(std::move(gpus));
  topology_.omissions.insert(topology_.omissions.begin(),
                             backends.missing.begin(), backends.missing.end());
  if (alias_gpus > 0) AliasGpus(topology_, alias_gpus);

  devices_.push_back(
      std::make_unique<NicDevices>(*this, std::move(backends.nic_runtime)));
  devices<NicDevices>().Discover(nics, topology_);

  devices_.push_back(std::make_unique<FileLibraries>());
  DiscoverDisks(backends.options.storage, backends.may_move_data,
                devices<FileLibraries>(), topology_);

  devices_.push_back(std::make_unique<CollectiveDevices>());
  devices<CollectiveDevices>().Discover(backends.surveys_libraries, topology_);
  devices_.push_back(std::make_unique<ShmemDevices>());
  devices<ShmemDevices>().Discover(backends.surveys_libraries, topology_);
}

void ProbeNetworks(const NicOptions& options,
                   const std::function<RankBytes(const RankBytes&)>& ask,
                   Topology& topology) {
  SurveyNetworks(options, ask, topology);
}

std::string AnswerNetworkProbe(Machine& machine, std::string_view request) {
  return machine.devices<NicDevices>().prober().Answer(request);
}

// A kind without its back end must not compile, whatever the build's flags.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"

const Executor& ExecutorOfBackend(Backend backend) {
  switch (backend) {
    case Backend::kCpu:
      return GetCpuExecutor();
    case Backend::kGpu:
      return GetGpuExecutor();
    case Backend::kNic:
      return GetNicExecutor();
    case Backend::kStorage:
      return GetStorageExecutor();
    case Backend::kCollectives:
      return GetCollectiveExecutor();
    case Backend::kShmem:
      return GetShmemExecutor();
  }
  throw Error("there is no such back end");
}

const Executor& ExecutorFor(DeviceKind kind) {
  return ExecutorOfBackend(BackendOf(kind));
}

const MemorySpace& SpaceOf(MemoryKind kind) {
  static const HostSpace host;
  const MemoryRow& row = RowOf(kind);
  switch (row.place) {
    case PlaceKind::kHost:
      return row.needs == nullptr ? host : GetRuntimeHostSpace();
    case PlaceKind::kGpu:
      return GetGpuSpace();
    case PlaceKind::kDisk:
      return GetFileSpace();
  }
  throw Error("there is no such kind of place");
}

#pragma GCC diagnostic pop

}  // namespace xbench
