#include "executors/module.h"

#include <fmt/core.h>

#include <filesystem>

namespace xbench {

SharedLibrary OpenModule(const std::string& name, const std::string& sdk) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path path =
      fs::read_symlink("/proc/self/exe", error).parent_path().parent_path() /
      "lib/xbench" / fmt::format("libxbench_{}.so", name);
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
