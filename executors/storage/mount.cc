#include "executors/storage/mount.h"

#include <fmt/core.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

namespace xbench {
namespace {

namespace fs = std::filesystem;

std::string FirstLine(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line.erase(line.find_last_not_of(' ') + 1);
}

// The last mount wins, of those nearest to `path`.
void ReadMountTable(const fs::path& path, Mount& mount) {
  const auto close = [](FILE* file) { endmntent(file); };
  const std::unique_ptr<FILE, decltype(close)> table(
      setmntent("/proc/self/mounts", "r"), close);
  if (!table) return;
  std::vector<char> text(1 << 16);
  size_t longest = 0;
  for (mntent entry{}; getmntent_r(table.get(), &entry, text.data(),
                                   static_cast<int>(text.size())) != nullptr;) {
    const fs::path folder = entry.mnt_dir;
    if (folder.native().size() < longest ||
        std::ranges::mismatch(folder, path).in1 != folder.end()) {
      continue;
    }
    longest = folder.native().size();
    mount.device = entry.mnt_fsname;
    mount.file_system = entry.mnt_type;
  }
}

std::vector<fs::path> Children(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> children;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    children.push_back(fs::canonical(entry, error));
  }
  return children;
}

// In sysfs: the whole disks beneath a partition, an array or a mapped device.
std::vector<fs::path> DisksBeneath(dev_t number) {
  std::error_code error;
  std::vector<fs::path> open = {fs::canonical(
      fmt::format("/sys/dev/block/{}:{}", major(number), minor(number)),
      error)};
  std::vector<fs::path> disks;
  while (!open.empty()) {
    fs::path next = open.back();
    open.pop_back();
    if (next.empty()) continue;
    if (fs::exists(next / "partition", error)) next = next.parent_path();
    const std::vector<fs::path> members = Children(next / "slaves");
    if (members.empty()) disks.push_back(next);
    open.insert(open.end(), members.begin(), members.end());
  }
  return disks;
}

// That of the PCI device above it; negative if unknown.
int NodeAbove(fs::path device) {
  for (; device.has_relative_path(); device = device.parent_path()) {
    if (int node = 0; std::ifstream(device / "numa_node") >> node) return node;
  }
  return -1;
}

void AddNodes(const fs::path& disk, std::set<int>& nodes) {
  if (disk.native().find("/nvme-subsystem/") == std::string::npos) {
    nodes.insert(NodeAbove(disk));
    return;
  }
  // With multipath, a namespace hangs beside the links to its controllers.
  for (const fs::path& sibling : Children(disk.parent_path())) {
    if (!FirstLine(sibling / "cntlid").empty())
      nodes.insert(NodeAbove(sibling));
  }
}

bool IsInMemory(const fs::path& disk) {
  const std::string name = disk.filename();
  return name.starts_with("ram") || name.starts_with("zram") ||
         FirstLine(disk / "loop/dio") == "0";
}

// These take O_DIRECT, and may still answer from a cache of their own.
bool KeepsItsOwnCache(std::string_view type) {
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"tmpfs", "devtmpfs", "ramfs", "rootfs", "zfs", "9p", "virtiofs"});
  return type.starts_with("fuse") || std::ranges::count(kTypes, type) > 0;
}

}  // namespace

Mount MountOf(const fs::path& path) {
  Mount mount;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return mount;
  dev_t number = status.st_dev;
  if (S_ISBLK(status.st_mode)) {
    mount.device = path;
    number = status.st_rdev;
  } else {
    ReadMountTable(path, mount);
    mount.in_memory = KeepsItsOwnCache(mount.file_system);
    // Btrfs gives its files a number that is no device's.
    if (major(number) == 0 && stat(mount.device.c_str(), &status) == 0 &&
        S_ISBLK(status.st_mode)) {
      number = status.st_rdev;
    }
  }
  const std::vector<fs::path> disks = DisksBeneath(number);
  std::set<int> nodes;
  for (const fs::path& disk : disks) {
    AddNodes(disk, nodes);
    mount.in_memory = mount.in_memory || IsInMemory(disk);
    mount.model = FirstLine(disk / "device/model");
  }
  if (disks.size() > 1 && !mount.model.empty()) {
    mount.model = fmt::format("{} x {}", disks.size(), mount.model);
  }
  if (nodes.size() == 1 && *nodes.begin() >= 0)
    mount.numa_node = *nodes.begin();
  return mount;
}

}  // namespace xbench
