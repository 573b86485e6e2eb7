#include "executors/host/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "executors/host/comm_library.h"

namespace xbench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kModulePrefix = "libxbench_";

std::string& ChosenFolder() {
  std::error_code error;
  static std::string folder =
      fs::read_symlink("/proc/self/exe", error).parent_path().parent_path() /
      "lib/xbench";
  return folder;
}

}  // namespace

const std::string& ModuleFolder() { return ChosenFolder(); }

void SetModuleFolder(std::string folder) { ChosenFolder() = std::move(folder); }

std::vector<std::string> InstalledModules() {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(ModuleFolder(), error)) {
    const std::string stem = entry.path().stem();
    if (stem.starts_with(kModulePrefix) && entry.path().extension() == ".so") {
      names.push_back(stem.substr(kModulePrefix.size()));
    }
    if (stem == kShmemProgram) names.emplace_back("nvshmem");
  }
  std::ranges::sort(names);
  return names;
}

SharedLibrary OpenModule(const std::string& name, const std::string& sdk) {
  std::error_code error;
  const fs::path path =
      fmt::format("{}/{}{}.so", ModuleFolder(), kModulePrefix, name);
  if (!fs::exists(path, error)) {
    throw Error(fmt::format(
        "module not built ({} is missing); install {} and build again",
        path.string(), sdk));
  }
  try {
    return SharedLibrary(path);
  } catch (const Error& failure) {
    throw Error(fmt::format("the module does not load: {}", failure.what()));
  }
}

}  // namespace xbench
