#include "executors/collectives/devices.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <set>
#include <utility>

#include "executors/host/comm_library.h"
#include "executors/host/module.h"

namespace xbench {
namespace {

std::string ModuleOf(Vendor vendor) {
  return vendor == Vendor::kAmd ? "rccl" : "nccl";
}

// The files from which the library takes the variables that are not set.
std::vector<std::string> SettingsFiles(Vendor vendor) {
  const std::string name = ModuleOf(vendor) + ".conf";
  const char* chosen = std::getenv("NCCL_CONF_FILE");
  const char* home = std::getenv("HOME");
  std::vector<std::string> files;
  if (chosen != nullptr && *chosen != '\0') {
    files.emplace_back(chosen);
  } else if (home != nullptr) {
    files.push_back(fmt::format("{}/.{}", home, name));
  }
  files.push_back("/etc/" + name);
  return files;
}

// The library logs to what `stdout` is as it loads. With NCCL_DEBUG set, that
// would spoil a table or the JSON.
class LogToStderr {
 public:
  LogToStderr() : usual_(std::exchange(stdout, stderr)) {}
  LogToStderr(const LogToStderr&) = delete;
  LogToStderr& operator=(const LogToStderr&) = delete;
  ~LogToStderr() { stdout = usual_; }

 private:
  std::FILE* usual_;
};

}  // namespace

void CollectiveDevices::Discover(bool survey, Topology& topology) {
  std::set<Vendor> vendors;
  for (const Gpu& gpu : topology.gpus) vendors.insert(gpu.vendor);
  for (const Vendor vendor : vendors) {
    std::vector<std::string_view> prefixes = {"NCCL_"};
    if (vendor == Vendor::kAmd) prefixes.emplace_back("RCCL_");
    CommLibrary& library = topology.libraries.emplace_back(CommLibrary{
        .name = std::string(CollectiveLibraryOf(vendor)),
        .variables = VariablesInForce(prefixes, SettingsFiles(vendor))});
    if (!survey) continue;
    try {
      library.version = VersionText(LibraryFor(vendor)->Version());
    } catch (const Error& error) {
      library.missing = error.what();
      topology.omissions.push_back(
          {fmt::format("collectives ({})", library.name), library.missing});
    }
  }
}

std::shared_ptr<CollectiveLibrary> CollectiveDevices::LibraryFor(
    Vendor vendor) {
  std::shared_ptr<CollectiveLibrary>& library = libraries_[vendor];
  if (!library) {
    const LogToStderr redirect;
    library.reset(EnterModule<OpenCollectiveLibrary>(
        ModuleOf(vendor), std::string(CollectiveLibraryOf(vendor)),
        kCollectivesEntryPoint));
  }
  return library;
}

std::shared_ptr<Team>& CollectiveDevices::Claim(uint64_t communicator,
                                                int64_t serial) {
  if (const auto why = given_up_.find(communicator); why != given_up_.end()) {
    throw LostEarlier(fmt::format("not run: its communicator {}: {}",
                                  kLostEarlier, why->second));
  }
  Open& open = open_[communicator];
  if (open.team && (open.serial != serial - 1 || !open.team->Ready())) {
    open.team.reset();
  }
  open.serial = serial;
  return open.team;
}

void CollectiveDevices::NoteFailure(uint64_t communicator,
                                    const std::string& why, bool final) {
  if (++failures_[communicator] > 1 || final) given_up_[communicator] = why;
}

void CollectiveDevices::CloseUnclaimed(int64_t serial) {
  std::erase_if(open_,
                [&](const auto& each) { return each.second.serial != serial; });
}

}  // namespace xbench
