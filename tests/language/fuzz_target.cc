// For libFuzzer; see ci/fuzz. Any text is either refused with its place, or
// gives cases whose labels parse back to them.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fixtures/language/script_plan.h"
#include "tests/language/properties.h"
#include "topology/error.h"

namespace xbench {
namespace {

// Large expansions are legal, but would take all of the fuzzer's time.
constexpr size_t kMostTransfers = 64;

std::string Try(std::string_view text) {
  static const Topology topology = RichMachine(2);
  const Settings settings;
  try {
    const Script script = ParseScript("input", text);
    size_t transfers = 0;
    for (const Line& line : script.lines) {
      transfers += CountTransfers(line, topology, settings.lines);
    }
    if (transfers > kMostTransfers) return "";
    ListScript(script, topology, {.lines = {.ranks = 2}});
    return BrokenProperty(PlanScript(script, topology, settings).plan,
                          topology);
  } catch (const InputError& error) {
    const std::string message = error.what();
    return message.starts_with("input:") ? "" : "no place in: " + message;
  }
}

}  // namespace
}  // namespace xbench

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string broken =
      xbench::Try({reinterpret_cast<const char*>(data), size});
  if (broken.empty()) return 0;
  std::fprintf(stderr, "%s\n", broken.c_str());
  std::abort();
}
