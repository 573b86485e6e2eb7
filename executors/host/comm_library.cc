#include "executors/host/comm_library.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <map>

namespace xbench {

std::string VersionText(int number) {
  return fmt::format("{}.{}.{}", number / 10'000, number / 100 % 100,
                     number % 100);
}

int VersionNumber(std::string_view text) {
  int number = 0;
  for (int part = 0; part < 3; ++part) {
    uint8_t value = 0;
    const auto [stop, error] =
        std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc()) return 0;
    number = 100 * number + value;
    text.remove_prefix(std::min<size_t>(text.size(), stop - text.data() + 1));
  }
  return number;
}

const std::vector<std::string_view>& ShmemTransportNames() {
  static const std::vector<std::string_view> names = {
      "auto", "peer", "ibrc", "ibdevx", "ibgda", "ucx", "libfabric"};
  return names;
}

const CommLibrary* FindLibrary(const Topology& machine, std::string_view name) {
  const auto found =
      std::ranges::find(machine.libraries, name, &CommLibrary::name);
  return found == machine.libraries.end() ? nullptr : &*found;
}

Refusal WhyNoLibrary(const Topology& topology, int rank,
                     std::string_view name) {
  const Topology& machine = topology.Rank(rank);
  const CommLibrary* library = FindLibrary(machine, name);
  if (library == nullptr || library->missing.empty()) return std::nullopt;
  return fmt::format("{} is missing{}: {}", name,
                     rank == kNoRank ? ""
                                     : fmt::format(" on rank {} ({})", rank,
                                                   machine.host_name),
                     library->missing);
}

std::vector<std::string> VariablesInForce(
    const std::vector<std::string_view>& prefixes,
    const std::vector<std::string>& files) {
  std::map<std::string, std::string> by_name;
  const auto add = [&](const std::string& line) {
    const size_t equals = line.find('=');
    if (equals != std::string::npos &&
        std::ranges::any_of(prefixes, [&](std::string_view prefix) {
          return line.starts_with(prefix);
        })) {
      by_name.try_emplace(line.substr(0, equals), line);
    }
  };
  for (char** entry = environ; *entry != nullptr; ++entry) add(*entry);
  for (const std::string& path : files) {
    std::error_code error;
    // Reading a pipe or a device might never end.
    if (!std::filesystem::is_regular_file(path, error)) continue;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      if (line.ends_with('\r')) line.pop_back();
      add(line);
    }
  }
  std::vector<std::string> lines;
  lines.reserve(by_name.size());
  for (auto& [name, line] : by_name) lines.push_back(std::move(line));
  return lines;
}

std::string GpuIdentity(const Topology& topology, Place gpu) {
  const Topology& machine = topology.Rank(gpu.rank);
  const int index = machine.PhysicalGpu(gpu.index);
  const Gpu& device = machine.gpus.at(index);
  // NVIDIA's are unique, so they also tell when two hosts are containers on one
  // machine. The ranks of a plan are copies of one host, and repeat them.
  const bool unique = device.vendor == Vendor::kNvidia &&
                      device.uuid.starts_with("GPU-") && !machine.planned &&
                      !topology.planned;
  if (unique) return device.uuid;
  return fmt::format("{} {} {} {}", machine.host_name, device.uuid,
                     device.pci_address,
                     device.uuid.empty() ? index : device.partition);
}

}  // namespace xbench
