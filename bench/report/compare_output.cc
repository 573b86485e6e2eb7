#include "bench/report/compare_output.h"

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "bench/report/text.h"

namespace xbench::report {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr size_t kMarkdownBudget = 60000;

// In the order of Verdict.
constexpr std::array<const char*, 7> kVerdictWords = {
    "FAILED", "MISSING", "REGRESSION", "noisy", "same", "faster", "new"};
constexpr std::array<const char*, 7> kSummaryWords = {
    "failed",    "missing", "regressed", "too noisy to tell",
    "unchanged", "faster",  "new"};

const char* VerdictWord(const ComparedBenchmark& row) {
  return kVerdictWords.at(static_cast<size_t>(row.verdict));
}

// Bandwidth, unless one side has none.
std::string Figure(const ComparedBenchmark& row,
                   const std::optional<Benchmark>& side) {
  if (!side) return "-";
  const bool has_bandwidth = (!row.base || row.base->bandwidth) &&
                             (!row.current || row.current->bandwidth);
  return has_bandwidth ? FormatBandwidth(side->bandwidth->median)
                       : FormatTime(side->time.median);
}

std::string Change(const ComparedBenchmark& row) {
  return row.change ? FormatChange(*row.change) : "-";
}

std::string PValue(const ComparedBenchmark& row) {
  if (!row.p_value) return "-";
  return *row.p_value < 0.001 ? "<0.001" : fmt::format("{:.3f}", *row.p_value);
}

std::string Summary(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (size_t i = 0; i < kSummaryWords.size(); ++i) {
    const size_t count = comparison.CountOf(static_cast<Verdict>(i));
    if (count > 0) {
      counts.push_back(fmt::format("{} {}", count, kSummaryWords.at(i)));
    }
  }
  return fmt::format("{}: {}", comparison.Passed() ? "PASS" : "FAIL",
                     Join(counts, ", "));
}

// How the verdicts were reached, a sentence each.
std::vector<std::string> Method(const Comparison& comparison) {
  size_t tested = 0;
  size_t untested = 0;
  for (const ComparedBenchmark& row : comparison.rows) {
    if (row.change) ++(row.p_value ? tested : untested);
  }
  const double percent = 100 * comparison.threshold;
  std::vector<std::string> lines;
  if (tested > 0) {
    lines.push_back(fmt::format(
        "To count, a change must exceed {:g}% and be significant (p below {}, "
        "corrected for {}).",
        percent, kSignificance, Count(tested, "benchmark")));
  }
  if (untested > 0) {
    lines.push_back(fmt::format(
        "Too few repetitions to test {}, so the threshold alone ({:g}%) "
        "decides. Run both sides with --benchmark_repetitions={} or more.",
        Count(untested, "benchmark"), percent, kMinRepetitions));
  }
  if (tested + untested == 0) {
    lines.emplace_back("No benchmark has a figure on both sides.");
  }
  return lines;
}

// Text as code, where Markdown makes no link, mention or markup of it.
std::string Code(std::string_view raw) {
  const std::string text = Printable(raw);
  if (text.empty()) return "";
  if (text.find_first_of("`|<&\\") == std::string::npos) {
    return "`" + text + "`";
  }
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::ispunct(byte) != 0) {
      escaped += fmt::format("&#{};", byte);
    } else {
      escaped += c;
    }
  }
  return "<code>" + escaped + "</code>";
}

// Appends a table of the unchanged rows, or of all the others.
void AppendTable(const Comparison& comparison, bool unchanged,
                 std::string& out) {
  out +=
      "| Verdict | Benchmark | Base | New | Change | p | Note |\n"
      "|---|---|--:|--:|--:|--:|---|\n";
  size_t left_out = 0;
  for (const ComparedBenchmark& row : comparison.rows) {
    if ((row.verdict == Verdict::kSame) != unchanged) continue;
    const std::string line = fmt::format(
        "| {} | {} | {} | {} | {} | {} | {} |\n", VerdictWord(row),
        Code(row.name), Figure(row, row.base), Figure(row, row.current),
        Change(row), PValue(row), Code(row.note));
    if (left_out > 0 || out.size() + line.size() > kMarkdownBudget) {
      ++left_out;
    } else {
      out += line;
    }
  }
  if (left_out > 0) {
    out += fmt::format(
        "\n{} left out to fit a comment; `--format=text` shows all.\n",
        Count(left_out, "row"));
  }
}

}  // namespace

std::string ComparisonAsText(const Comparison& comparison) {
  std::string out =
      fmt::format("Base: {}\nNew:  {}\n\n", Printable(comparison.base_file),
                  Printable(comparison.current_file));
  constexpr std::string_view kRow = "{:<10} {:>11} {:>11} {:>14} {:>7}  {}\n";
  out +=
      fmt::format(kRow, "Verdict", "Base", "New", "Change", "p", "Benchmark");
  for (const ComparedBenchmark& row : comparison.rows) {
    const std::string note = row.note.empty() ? "" : "  (" + row.note + ")";
    out += fmt::format(kRow, VerdictWord(row), Figure(row, row.base),
                       Figure(row, row.current), Change(row), PValue(row),
                       Printable(row.name + note));
  }
  if (!comparison.context_changes.empty()) {
    out += "\nAlso changed:\n";
    for (const std::string& change : comparison.context_changes) {
      out += fmt::format("  {}\n", Printable(change));
    }
  }
  return fmt::format("{}\n{}\n{}\n", out, Join(Method(comparison), "\n"),
                     Summary(comparison));
}

std::string ComparisonAsMarkdown(const Comparison& comparison) {
  std::string out =
      fmt::format("### {}\n\n{} against {}. {}\n\n", Summary(comparison),
                  Code(comparison.current_file), Code(comparison.base_file),
                  Join(Method(comparison), " "));
  if (!comparison.context_changes.empty()) {
    out += "Also changed:\n\n";
    for (const std::string& change : comparison.context_changes) {
      out += fmt::format("- {}\n", Code(change));
    }
    out += "\n";
  }
  const size_t unchanged = comparison.CountOf(Verdict::kSame);
  if (unchanged < comparison.rows.size()) AppendTable(comparison, false, out);
  if (unchanged > 0) {
    out += fmt::format("\n<details><summary>{} unchanged</summary>\n\n",
                       unchanged);
    AppendTable(comparison, true, out);
    out += "\n</details>\n";
  }
  return out;
}

}  // namespace xbench::report
