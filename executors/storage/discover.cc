#include "executors/storage/discover.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <utility>

#include "executors/storage/file.h"
#include "executors/storage/modules.h"
#include "executors/storage/mount.h"

namespace xbench {
namespace {

namespace fs = std::filesystem;

// The message with which `step` fails; empty if it does not.
template <typename Step>
std::string FailureOf(Step step) {
  try {
    step();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

// Some file systems take O_DIRECT and go through the page cache all the same,
// as ext4 does with data=journal. `file` is an unnamed one.
bool LeavesPagesInCache(const File& file) {
  const AlignedBytes sector = AllocateAligned(kSectorBytes);
  std::memset(sector.get(), 1, kSectorBytes);
  file.Write(sector.get(), kSectorBytes, 0);
  file.Read(sector.get(), kSectorBytes, 0);
  void* page =
      mmap(nullptr, kSectorBytes, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (page == MAP_FAILED) return false;
  unsigned char resident = 0;
  mincore(page, kSectorBytes, &resident);
  munmap(page, kSectorBytes);
  return (resident & 1) != 0;
}

class DiskSurvey {
 public:
  DiskSurvey(const StorageOptions& options, bool may_move_data,
             FileLibraries& libraries, const Topology& topology)
      : options_(options),
        may_move_data_(may_move_data),
        libraries_(libraries),
        topology_(topology) {}

  OtherDevice Describe(int index) {
    OtherDevice device{std::string(ToString(DeviceKind::kDisk)), index};
    name_ = fmt::format("{}{}", device.kind, index);
    Disk disk{.path = options_.paths[index]};
    Mount mount;
    disk.fault = FailureOf([&] {
      const bool stands_in = Classify(disk);
      std::error_code error;
      mount = MountOf(fs::canonical(disk.path, error));
      disk.cached = mount.in_memory;
      if (stands_in) {
        device.warning = fmt::format(
            "{} does not exist, so {} is a temporary file in {}, on {}",
            options_.paths[index], name_, disk.path, mount.device);
      }
      if (may_move_data_) Try(disk);
    });
    device.name =
        fmt::format("{} {}", mount.model.empty() ? mount.device : mount.model,
                    mount.file_system);
    device.name.erase(device.name.find_last_not_of(' ') + 1);
    if (mount.numa_node && topology_.FindNode(*mount.numa_node) != nullptr) {
      device.numa_node = mount.numa_node;
    } else if (topology_.nodes.size() == 1) {
      device.numa_node = topology_.nodes[0].id;
    }
    device.facts = {
        {"path", options_.paths[index]},
        {"device", mount.device},
        {"model", mount.model},
        {"file_system",
         disk.kind == Disk::Kind::kBlockDevice ? "none" : mount.file_system},
        {"use", UseOf(disk)}};
    device.details = Pack(disk);
    return device;
  }

 private:
  static std::string UseOf(const Disk& disk) {
    if (!disk.fault.empty()) return "none";
    return fmt::format("{}{}",
                       disk.kind == Disk::Kind::kFolder ? "a temporary file"
                       : disk.writable                  ? "OVERWRITTEN"
                                                        : "only read",
                       disk.cached ? ", through a cache" : "");
  }

  [[noreturn]] void Fail(const Disk& disk, std::string_view what) const {
    throw Error(fmt::format("{} ({}): {}", name_, disk.path, what));
  }

  // TransferBench would create a missing file. Returns whether its folder now
  // stands in for it.
  bool TakeFolderOfMissing(Disk& disk) const {
    if (errno != ENOENT)
      Fail(disk, fmt::format("{}; check the path and its permissions",
                             std::strerror(errno)));
    std::error_code error;
    const fs::path path =
        fs::weakly_canonical(fs::absolute(disk.path, error), error);
    const std::string& text = path.native();
    // A mistyped device would otherwise be a file in memory.
    const bool is_device =
        text.starts_with("/dev/") && !text.starts_with("/dev/shm/");
    if (!options_.transferbench_paths || is_device ||
        !fs::is_directory(path.parent_path(), error)) {
      Fail(disk, "it does not exist; name a folder on the disk to measure");
    }
    disk.path = path.parent_path();
    return true;
  }

  bool Classify(Disk& disk) {
    struct stat status{};
    const bool missing =
        stat(disk.path.c_str(), &status) != 0 && TakeFolderOfMissing(disk);
    if (missing || S_ISDIR(status.st_mode)) {
      disk.writable = true;
      disk.room_bytes = SpareBytes(disk.path);
      return missing;
    }
    const bool is_device = S_ISBLK(status.st_mode);
    if (!is_device && !S_ISREG(status.st_mode)) {
      Fail(disk, "it is no folder, file or block device; name one of those");
    }
    disk.kind = is_device ? Disk::Kind::kBlockDevice : Disk::Kind::kFile;
    disk.writable =
        is_device ? options_.allow_block_write : options_.allow_overwrite;
    const auto [known, is_new] =
        names_.try_emplace(is_device ? std::pair(status.st_rdev, ino_t{0})
                                     : std::pair(status.st_dev, status.st_ino),
                           name_);
    if (!is_new)
      Fail(disk,
           fmt::format("it is the same as {}; name each once", known->second));
    return false;
  }

  void Try(Disk& disk) const {
    const File file(disk, name_);
    disk.direct = file.disk().direct;
    disk.cached = disk.cached || !disk.direct;
    if (disk.kind == Disk::Kind::kFolder) {
      if (disk.room_bytes > 0 && !disk.cached)
        disk.cached = LeavesPagesInCache(file);
    } else {
      disk.room_bytes = lseek(file.descriptor(), 0, SEEK_END);
      if (disk.kind == Disk::Kind::kFile) {
        if (disk.writable) disk.room_bytes += SpareBytes(disk.path);
        disk.cached = disk.cached || FolderIsCached(disk);
      }
    }
    disk.no_uring = FailureOf([] { MakeUringQueue(1); });
    for (const Vendor vendor : {Vendor::kNvidia, Vendor::kAmd}) {
      if (std::ranges::count(topology_.gpus, vendor, &Gpu::vendor) == 0)
        continue;
      (vendor == Vendor::kNvidia ? disk.no_cufile : disk.no_hipfile) =
          FailureOf([&] { file.RegisterWith(libraries_.Open(vendor)); });
    }
  }

  // A file of the user's takes no trial, but an unnamed one beside it may.
  bool FolderIsCached(const Disk& disk) const {
    std::error_code error;
    const Disk folder{.path = fs::canonical(disk.path, error).parent_path(),
                      .writable = true};
    bool cached = false;
    FailureOf([&] { cached = LeavesPagesInCache(File(folder, name_)); });
    return cached;
  }

  const StorageOptions& options_;
  bool may_move_data_;
  FileLibraries& libraries_;
  const Topology& topology_;
  std::string name_;  // Of the disk being described.
  std::map<std::pair<dev_t, ino_t>, std::string> names_;
};

}  // namespace

void DiscoverDisks(const StorageOptions& options, bool may_move_data,
                   FileLibraries& libraries, Topology& topology) {
  DiskSurvey survey(options, may_move_data, libraries, topology);
  for (int index = 0; index < std::ssize(options.paths); ++index) {
    const OtherDevice& device =
        topology.others.emplace_back(survey.Describe(index));
    if (const auto disk = Unpack<Disk>(device.details); !disk.fault.empty()) {
      topology.omissions.push_back(
          {fmt::format("{}{}", device.kind, index), disk.fault});
    }
  }
}

}  // namespace xbench
