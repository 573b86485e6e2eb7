// The file system and the hardware beneath a path, from the mount table and
// sysfs.

#ifndef XBENCH_EXECUTORS_STORAGE_MOUNT_H_
#define XBENCH_EXECUTORS_STORAGE_MOUNT_H_

#include <filesystem>
#include <optional>
#include <string>

namespace xbench {

// Each is empty where it is unknown.
struct Mount {
  std::string device;  // "/dev/nvme0n1p1", "server:/export".
  std::string file_system;
  std::string model;
  std::optional<int> numa_node;
  // It is memory, or has a cache in memory that O_DIRECT does not bypass.
  bool in_memory = false;
};

// `path` exists, and has no symbolic links.
Mount MountOf(const std::filesystem::path& path);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_MOUNT_H_
