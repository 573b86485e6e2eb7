#include "tests/support/helpers.h"

#include <cstdlib>
#include <fstream>

namespace xbench {

namespace fs = std::filesystem;

int HomeNode(const Topology& topology) {
  for (const NumaNode& node : topology.nodes) {
    if (node.CanExecute() && node.HasHostMemory()) return node.id;
  }
  throw Error("no node has both CPUs and memory");
}

RunOptions QuickOptions() { return {.warmups = 0, .sub_iterations = 1}; }

Sample RunOnce(Runner& runner, const Workload& workload) {
  runner.Prepare(workload);
  runner.Begin();
  Sample sample = runner.Measure();
  runner.End();
  return sample;
}

std::string FailureOf(Runner& runner, const Workload& workload) {
  try {
    RunOnce(runner, workload);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::optional<std::string> SharedFile(const std::string& relative_path) {
  const char* folder = std::getenv("XBENCH_SHARED_DIR");
  if (folder == nullptr || !fs::exists(fs::path(folder) / relative_path)) {
    return std::nullopt;
  }
  return fs::path(folder) / relative_path;
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "xbench-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot create " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code error;
  fs::remove_all(path_, error);
}

std::string ScratchFolder::Write(const std::string& relative_path,
                                 const std::string& content) const {
  const fs::path file = path_ / relative_path;
  fs::create_directories(file.parent_path());
  std::ofstream(file) << content;
  return file;
}

}  // namespace xbench
