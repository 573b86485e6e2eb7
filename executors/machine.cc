#include "executors/machine.h"

#include <algorithm>

#include "executors/gpu/context.h"
#include "executors/module.h"
#include "executors/worker.h"
#include "topology/discover.h"
#include "topology/nic_selection.h"

namespace xbench {
namespace {

void LoadGpuRuntime(const std::string& module, const std::string& title,
                    const std::string& sdk, Backends& backends) {
  try {
    auto* open = OpenModule(module, sdk).Find<OpenGpuRuntime>(kGpuEntryPoint);
    if (open == nullptr) {
      throw Error("the module is from another version of xbench; rebuild it");
    }
    backends.gpu_runtimes.emplace_back(open());
  } catch (const Error& error) {
    backends.missing.push_back({title, error.what()});
  }
}

}  // namespace

Backends LoadBackends() {
  Backends backends;
  LoadGpuRuntime("cuda", "NVIDIA GPUs (CUDA)", "the CUDA toolkit", backends);
  LoadGpuRuntime("hip", "AMD GPUs (HIP)", "ROCm's hipcc", backends);
  return backends;
}

Machine::Machine(Backends backends, int alias_gpus, const NicSelection& nics)
    : backends_(std::move(backends)) {
  std::vector<GpuInventory> inventories;
  inventories.reserve(backends_.gpu_runtimes.size());
  for (const auto& runtime : backends_.gpu_runtimes) {
    inventories.push_back(runtime->inventory());
  }
  topology_ = DiscoverTopology(inventories);
  topology_.omissions.insert(topology_.omissions.begin(),
                             backends_.missing.begin(),
                             backends_.missing.end());
  if (alias_gpus > 0) AliasGpus(topology_, alias_gpus);
  for (Nic& nic : topology_.nics) nic.fault = "this build has no verbs module";
  SelectNics(nics, topology_);
}

Machine::~Machine() = default;

GpuContext& Machine::gpu(int index) {
  const int physical = topology_.PhysicalGpu(index);
  std::unique_ptr<GpuContext>& context = contexts_[physical];
  if (!context) {
    const Gpu& device = topology_.gpus[physical];
    const auto runtime = std::ranges::find_if(
        backends_.gpu_runtimes,
        [&](const auto& each) { return each->vendor() == device.vendor; });
    context = std::make_unique<GpuContext>(*this, **runtime, physical);
  }
  return *context;
}

std::vector<Worker*> Machine::Team(int node, int first, int count) {
  const std::vector<int>& cpus = topology_.FindNode(node)->cpus;
  std::vector<std::unique_ptr<Worker>>& workers = workers_[node];
  while (std::ssize(workers) < first + count) {
    workers.push_back(std::make_unique<Worker>(
        std::vector<int>{cpus[workers.size() % cpus.size()]}));
  }
  std::vector<Worker*> team(count);
  for (int i = 0; i < count; ++i) team[i] = workers[first + i].get();
  return team;
}

}  // namespace xbench
