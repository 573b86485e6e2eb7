#include "bench/suite/options/manual.h"

#include <fmt/format.h>

#include "fixtures/presets/preset.h"
#include "fixtures/settings/table.h"

namespace xbench {
namespace {

constexpr const char* kLanguage = R"text(The transfer language

A transfer is (SOURCES->EXECUTOR->DESTINATIONS): the executor adds its sources
as floats, and stores the sum in each destination. The transfers of a line run
at once, and the lines of a file one after another.

  COUNT SUBEXECS (transfer)...           one size, from the command line
  -COUNT (transfer SUBEXECS BYTES)...    a count and a size for each
  (N->G0->G1)+LAPS(N->G1->G0)            a ping-pong, in place of a transfer

Memory, with a NUMA node's id           Memory, with a GPU's index
  C  pinned                               G  device
  H  pageable                             F  fine-grained (AMD)
  B  coherent (AMD)                       U  uncached (AMD)
  D  non-coherent (AMD)                   M  managed
  K  uncached (AMD)                       P  pinned, on the node nearest to it
  N  none: a fill, or a read              S  a disk, by its place in --storage

Executor                                SUBEXECS are     .SUB is
  C  CPU threads of a node              threads
  G  GPU kernel                         blocks           an XCC (AMD)
  D  GPU copy engine                                     an engine (AMD)
  B  batched copies                     pieces
  T  bulk-copy kernel                   blocks
  F  between a disk and a GPU           requests
  I  a NIC                              queue pairs      the other NIC
  N  the NIC nearest to a GPU           queue pairs      the other GPU
  L  a GPU in NCCL's or RCCL's collective                its communicator
  V  a GPU kernel's put, by NVSHMEM     blocks

After an executor
  @memcpy     C: the C library's memcpy   @overlap     timed while all are busy
  @chase      C, G: one load's latency    @roundtrip   the host waits for each
  @read       I, N: an RDMA read          @background  a load on the others
  @empty      G: an empty kernel          @clock       G: a read of its clock
  @compute    G: arithmetic alone         @timedchase  C, G: with percentiles
  @file       C: a disk and the host      @scatter=4K  G, D, B: random pieces
  @library    F: by cuFile or hipFile     @pipeline    F: through pinned memory
  @get        V: a get                    @messages    V: puts of 8 bytes
  @allreduce, @allgather, @reducescatter, @alltoall, @broadcast, @sendrecv: L

An index is a number, * or a list such as [0,2..5]; every one of them multiplies
the transfers. R1G0 is on rank 1. A size is 4096, 4K, 1.5G or 64MB, all binary;
0 on the command line sweeps the sizes. 0 SUBEXECS searches for the best count.
# starts a comment, and a line that starts with ## is echoed.

Examples
  xbench_suite cmdline 64M "1 4 (G0->G0->G1)"     a kernel of 4 blocks
  xbench_suite cmdline 1G "1 1 (C0->D0->G0)"      host to device by DMA
  xbench_suite cmdline 0 "1 4 (C0->C0->N)"        4 threads read, at each size
  xbench_suite cmdline "-2 (G0->G0->G1 4 1M) (G1->G1->G0 8 2M)"
  xbench_suite dryrun 1M "1 8 (G0->G0->G*)"       what a wildcard stands for

See also: xbench_suite presets, xbench_suite envvars, xbench_suite --help
)text";

constexpr const char* kSettingsIntroduction = R"(# Settings

`xbench_suite envvars markdown` writes this page from the table in `fixtures/`.

Each setting is a flag, and most are also an environment variable. The flag
wins, and an empty variable counts as unset. Junk or a value out of range is an
error. A setting that changes nothing in the selected benchmarks gets a warning.
Whole numbers take the suffixes K, M and G, as powers of 1024. A choice is also
taken as TransferBench's number for it. A switch is `--flag`, `--flag=off`, or
1 or 0 in its variable. `xbench_suite help all` adds the flags that are no settings, such as
Google Benchmark's, `--topology` and `--require`.
)";

// Breaks `text` at spaces, into lines that each start with `indent` spaces.
std::string Wrap(std::string_view text, size_t indent) {
  constexpr size_t kWidth = 80;
  std::string lines;
  while (!text.empty()) {
    size_t end = text.size();
    if (indent + end > kWidth) {
      end = std::min(text.rfind(' ', kWidth - indent), end);
    }
    lines += fmt::format("{:{}}{}\n", "", indent, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string PresetsPage() {
  std::string text =
      "xbench_suite PRESET [SIZE]\n\nBelow each preset are its variables and "
      "their defaults; `xbench_suite PRESET --help`\nexplains them. auto "
      "depends on "
      "the machine or on other settings.\n";
  for (const Preset& preset : Presets()) {
    std::vector<std::string> defaults;
    for (const auto& [variable, value] : preset.variables) {
      defaults.push_back(fmt::format("{}={}", variable->name, value));
    }
    for (const auto& [variable, value] : preset.setting_defaults) {
      defaults.push_back(fmt::format("{}={}", variable, value));
    }
    text += fmt::format("\n{:<16} {}\n{}", preset.name, preset.summary,
                        Wrap(fmt::format("{}", fmt::join(defaults, " ")), 4));
    text += RulesOf(preset);
  }
  return text;
}

std::string VariablesPage(const Settings& settings) {
  std::string text =
      "Each variable, its value now, its flag and what it takes. The flag "
      "wins.\n";
  for (const SettingGroup& group : SettingsTable()) {
    std::string rows;
    for (const Setting& setting : group.settings) {
      if (setting.variable.empty()) continue;
      const std::string value = setting.binding.show(settings);
      const std::string_view old = OldName(setting.variable);
      rows += fmt::format("  {} = {}   (--{}={}){}{}\n{}", setting.variable,
                          value.empty() ? "unset" : value, setting.flag,
                          setting.binding.values, old.empty() ? "" : ", once ",
                          old, Wrap(setting.help, 6));
    }
    if (!rows.empty()) text += fmt::format("\n{}\n{}", group.title, rows);
  }
  return text;
}

std::string Code(std::string_view text) {
  std::string cell;
  for (const char c : text) cell += c == '|' ? "\\|" : std::string(1, c);
  return text.empty() ? "" : "`" + cell + "`";
}

std::string SettingsAsMarkdown() {
  std::string text = kSettingsIntroduction;
  for (const SettingGroup& group : SettingsTable()) {
    text += fmt::format(
        "\n## {}\n\n| Flag | Variable | Values | Default | Meaning |\n"
        "|---|---|---|---|---|\n",
        group.title);
    for (const Setting& setting : group.settings) {
      const std::string_view old = OldName(setting.variable);
      text += fmt::format("| `--{}` | {}{}{} | {} | {} | {} |\n", setting.flag,
                          Code(setting.variable), old.empty() ? "" : " or ",
                          Code(old), Code(setting.binding.values),
                          Code(setting.binding.show(Settings())), setting.help);
    }
  }
  return text;
}

}  // namespace

std::string RulesOf(const Preset& preset) {
  std::string text;
  if (preset.on_ranks != OnRanks::kRefuses)
    text += Wrap("Also runs on several ranks.", 4);
  if (preset.overrides.empty()) return text;
  return text +
         Wrap(fmt::format("Sets itself: {}", fmt::join(preset.overrides, " ")),
              4);
}

std::optional<std::string> ManualPage(const CommandLine& command) {
  const std::vector<std::string>& words = command.words;
  if (words.empty()) return std::nullopt;
  if (words == std::vector<std::string>{"envvars", "markdown"}) {
    return SettingsAsMarkdown();
  }
  std::optional<std::string> page;
  if (words[0] == "help") page = kLanguage;
  if (words[0] == "presets") page = PresetsPage();
  if (words[0] == "envvars") page = VariablesPage(command.settings);
  if (page && words.size() > 1) {
    throw InputError(fmt::format("unknown argument \"{}\": `{}` takes none",
                                 words[1], words[0]));
  }
  return page;
}

}  // namespace xbench
