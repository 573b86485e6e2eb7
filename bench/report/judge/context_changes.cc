#include "bench/report/judge/context_changes.h"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "bench/report/text.h"

namespace xbench::report {
namespace {

using Facts = RunContext::Facts;
using Properties = Facts::mapped_type;

std::string ListSubjects(std::vector<std::string> subjects) {
  constexpr size_t kMostListed = 16;
  if (subjects.size() <= kMostListed) return Join(subjects, ", ");
  const size_t more = subjects.size() - kMostListed;
  subjects.resize(kMostListed);
  return fmt::format("{} and {} more", Join(subjects, ", "), more);
}

// The devices that only `facts` has. Their links go without saying.
std::vector<std::string> OnlyIn(const Facts& facts, const Facts& other) {
  std::vector<std::string> subjects;
  for (const auto& [subject, properties] : facts) {
    if (!other.contains(subject) && subject.find("->") == std::string::npos) {
      subjects.push_back(subject);
    }
  }
  return subjects;
}

std::string ValueOr(const Properties& properties, const std::string& key,
                    const char* absent) {
  const auto found = properties.find(key);
  return found == properties.end() ? absent : found->second;
}

bool IsLibraryVariable(const std::string& key) {
  return key.starts_with("NCCL_") || key.starts_with("RCCL_") ||
         key.starts_with("NVSHMEM_");
}

}  // namespace

std::vector<std::string> ContextChanges(const Facts& before,
                                        const Facts& after) {
  std::vector<std::string> lines;
  if (const auto gone = OnlyIn(before, after); !gone.empty()) {
    lines.push_back("devices gone: " + ListSubjects(gone));
  }
  if (const auto added = OnlyIn(after, before); !added.empty()) {
    lines.push_back("devices added: " + ListSubjects(added));
  }
  // One driver update on eight GPUs is one change.
  std::map<std::tuple<std::string, std::string, std::string>,
           std::vector<std::string>>
      device_changes;
  for (const auto& [subject, old_properties] : before) {
    const auto found = after.find(subject);
    if (found == after.end() || found->second == old_properties) continue;
    std::set<std::string> keys;
    for (const auto& property : old_properties) keys.insert(property.first);
    // Any other new fact is one that the earlier run could not record, as
    // after an upgrade of xbench.
    const bool is_setting = subject == RunContext::kSettingsSubject;
    for (const auto& property : found->second) {
      if (is_setting || IsLibraryVariable(property.first))
        keys.insert(property.first);
    }
    for (const std::string& key : keys) {
      const char* absent =
          is_setting || IsLibraryVariable(key) ? "(default)" : "(not recorded)";
      const std::string from = ValueOr(old_properties, key, absent);
      const std::string to = ValueOr(found->second, key, absent);
      if (from == to) continue;
      if (is_setting || subject.empty()) {
        lines.push_back(fmt::format(
            "{}{}: {} -> {}", is_setting ? "setting " : "", key, from, to));
      } else {
        device_changes[{key, from, to}].push_back(subject);
      }
    }
  }
  for (const auto& [change, subjects] : device_changes) {
    const auto& [key, from, to] = change;
    lines.push_back(fmt::format("{} of {}: {} -> {}", key,
                                ListSubjects(subjects), from, to));
  }
  return lines;
}

}  // namespace xbench::report
