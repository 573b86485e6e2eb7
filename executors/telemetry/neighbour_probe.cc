// The other processes on a GPU. Drivers list them by the host's process ids,
// which in a container are not those that /proc and getpid know.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "executors/host/comm_library.h"
#include "executors/telemetry/probe.h"
#include "topology/sysfs/kfd.h"
#include "topology/sysfs/system_file.h"

namespace xbench {
namespace {

namespace fs = std::filesystem;

using Ids = std::vector<std::string>;

// A folder of /proc may vanish while it is being listed.
std::vector<fs::path> Entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    entries.push_back(at->path());
  }
  return entries;
}

Ids NvmlProcesses(const Nvml& nvml, Nvml::Device device) {
  struct Process {  // nvmlProcessInfo_t.
    unsigned id;
    uint64_t memory;
    unsigned gpu_instance, compute_instance;
  };
  constexpr unsigned kMostProcesses = 256;
  std::vector<Process> processes(kMostProcesses);
  unsigned count = kMostProcesses;
  Ids ids;
  if (nvml.Call("nvmlDeviceGetComputeRunningProcesses_v3", device, &count,
                processes.data())) {
    processes.resize(std::min(count, kMostProcesses));
    for (const Process& each : processes)
      ids.push_back(std::to_string(each.id));
  }
  return ids;
}

// Those with a queue on one of these partitions.
Ids KfdProcesses(const std::string& sysfs, const Ids& partitions) {
  Ids ids;
  for (const fs::path& process : Entries(sysfs + "/class/kfd/kfd/proc")) {
    if (std::ranges::any_of(
            Entries(process / "queues"), [&](const fs::path& queue) {
              return std::ranges::count(partitions, ReadText(queue / "gpuid")) >
                     0;
            })) {
      ids.push_back(process.filename());
    }
  }
  return ids;
}

class NeighbourProbe : public Probe {
 public:
  // `driver_file` is open in every process that computes on such a GPU.
  NeighbourProbe(fs::path proc, std::function<Ids()> list,
                 std::string driver_file, bool ranked)
      : proc_(std::move(proc)),
        list_(std::move(list)),
        driver_file_(std::move(driver_file)),
        ranked_(ranked) {}

  std::vector<ProbeValue> Read() override {
    Ids ids = list_();
    std::ranges::sort(ids);
    if (ids != last_ids_) {
      last_ids_ = ids;
      last_ = {Signal::kOtherProcesses};
      // A list without even this process is hidden, and not empty.
      if (const auto own = std::ranges::find(ids, own_id_); own != ids.end()) {
        ids.erase(own);
        NameById(std::move(ids));
      } else if (!ids.empty()) {
        NameFromWithin(ids);
      }
    }
    return {last_};
  }

 private:
  // Another rank, or the process that runs NVSHMEM for one.
  bool IsRank(const std::string& id) const {
    std::error_code error;
    if (fs::read_symlink(proc_ / id / "exe", error).filename() == kShmemProgram)
      return true;
    return ranked_ &&
           fs::equivalent(proc_ / id / "exe", proc_ / own_id_ / "exe", error);
  }

  // "python (pid 77), pid 78".
  std::string Titles(const Ids& ids) const {
    constexpr size_t kMostNamed = 4;
    Ids titles;
    for (size_t i = 0; i < std::min(ids.size(), kMostNamed); ++i) {
      // Another user chose this name, and it may reach a terminal.
      std::string name = ReadText(proc_ / ids[i] / "comm");
      std::ranges::replace_if(
          name, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
      titles.push_back(name.empty() ? "pid " + ids[i]
                                    : fmt::format("{} (pid {})", name, ids[i]));
    }
    return fmt::format("{}{}", fmt::join(titles, ", "),
                       ids.size() > kMostNamed ? " and more" : "");
  }

  // The driver's ids are this process's own.
  void NameById(Ids others) {
    // A sandbox may show all of its processes under one id.
    if (std::ranges::count(others, own_id_) > 0)
      return NameFromWithin(last_ids_);
    std::erase_if(others, [&](const std::string& id) { return IsRank(id); });
    last_.value = others.size();
    last_.detail = Titles(others);
  }

  // The ids are of another namespace, and one of them is this process's.
  void NameFromWithin(const Ids& ids) {
    const size_t others = ids.size() - 1;
    Ids users = others == 0 ? Ids() : OtherDriverUsers();
    const size_t ranks =
        std::erase_if(users, [&](const std::string& id) { return IsRank(id); });
    // Nothing says which of the ranks are on this GPU.
    if (ranks > 0 && others <= ranks) return;
    last_.value = others - ranks;
    if (others == 0) return;
    last_.detail = fmt::format(
        "{}; with xbench itself, the driver lists the host's pids {}",
        users.empty() ? "not visible from here" : "probably " + Titles(users),
        fmt::join(ids, ", "));
  }

  Ids OtherDriverUsers() const {
    Ids users;
    for (const fs::path& process : Entries(proc_)) {
      const std::string id = process.filename();
      if (id == own_id_ || !LeadingNumber(id)) continue;
      if (std::ranges::any_of(Entries(process / "fd"), [&](const fs::path& fd) {
            std::error_code error;
            return fs::read_symlink(fd, error) == driver_file_;
          })) {
        users.push_back(id);
      }
    }
    return users;
  }

  const std::string own_id_ = std::to_string(getpid());
  fs::path proc_;
  std::function<Ids()> list_;
  fs::path driver_file_;
  bool ranked_;
  Ids last_ids_;
  ProbeValue last_{Signal::kOtherProcesses};  // What those ids came to.
};

}  // namespace

std::unique_ptr<Probe> MakeNeighbourProbe(const SystemView& system,
                                          const Gpu& gpu, bool ranked) {
  const std::string proc = system.root() + "/proc";
  if (gpu.vendor == Vendor::kAmd) {
    return std::make_unique<NeighbourProbe>(
        proc,
        [sysfs = system.sysfs(),
         partitions = KfdGpuIds(system.sysfs(), gpu.pci_address)] {
          return KfdProcesses(sysfs, partitions);
        },
        "/dev/kfd", ranked);
  }
  return std::make_unique<NeighbourProbe>(
      proc,
      [nvml = system.nvml(), device = system.NvmlDevice(gpu)] {
        return device == nullptr ? Ids() : NvmlProcesses(*nvml, device);
      },
      "/dev/nvidia-uvm", ranked);
}

}  // namespace xbench
