#include "executors/shmem/module/plugins.h"

#include <link.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace xbench {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> LoadedLibraries() {
  std::vector<fs::path> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* list) {
        static_cast<std::vector<fs::path>*>(list)->emplace_back(
            info->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

bool IsPlugin(const fs::path& path, const std::string& name) {
  return path.filename().string().starts_with("nvshmem_transport_" + name +
                                              ".so");
}

}  // namespace

ShmemTransport OnlyLoadedTransport() {
  using enum ShmemTransport;
  const std::map<std::string, ShmemTransport> known = {
      {"ibrc", kIbrc},
      {"ibdevx", kIbDevx},
      {"ibgda", kIbgda},
      {"ucx", kUcx},
      {"libfabric", kLibfabric}};
  std::vector<ShmemTransport> loaded;
  for (const fs::path& path : LoadedLibraries()) {
    if (!path.filename().string().starts_with("nvshmem_transport_")) continue;
    loaded.push_back(kAuto);
    for (const auto& [name, transport] : known) {
      if (IsPlugin(path, name)) loaded.back() = transport;
    }
  }
  return loaded.size() == 1 ? loaded[0] : kAuto;
}

bool PluginsKnowForcedGrh() {
  for (const fs::path& library : LoadedLibraries()) {
    if (!library.filename().string().starts_with("libnvshmem_host.so"))
      continue;
    std::error_code error;
    for (const auto& entry :
         fs::directory_iterator(library.parent_path(), error)) {
      if (!IsPlugin(entry.path(), "ibrc")) continue;
      std::ostringstream bytes;
      bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
      return bytes.view().find("IB_FORCE_GRH") != std::string_view::npos;
    }
  }
  return false;
}

}  // namespace xbench
