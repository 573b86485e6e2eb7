#include "bench/suite/tables/sheet.h"

#include <fmt/core.h>

#include <algorithm>

namespace xbench {
namespace {

std::string CsvCell(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  text.erase(0, text.find_first_not_of(' '));
  // A spreadsheet would read the advanced form's "-2 (...)" as a formula.
  const bool formula = text.find_first_of("=+-@") == 0 &&
                       text.find_first_not_of("-.0123456789") != text.npos;
  if (!formula && text.find_first_of(",\"\r\n") == text.npos) return text;
  std::string quoted = formula ? "\" " : "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

void Sheet::AddCsvRow(const Cells& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    text_ += (i > 0 ? "," : "") + CsvCell(cells[i]);
  }
  text_ += '\n';
}

void Sheet::Line(const std::string& text) {
  if (csv_) return AddCsvRow({text});
  text_ += text + '\n';
}

void Sheet::Figure(const std::string& label, const std::string& figure,
                   const std::string& unit) {
  if (csv_) return AddCsvRow({label, figure, unit});
  Line(fmt::format("{} {:>9} {}", label, figure, unit));
}

void Sheet::Add(const Table& table) {
  if (csv_) {
    for (const Cells& row : table.rows) AddCsvRow(row);
    return;
  }
  std::vector<size_t> widths;
  for (const Cells& row : table.rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  const auto has_bar = [&](size_t column) {
    return borders_ && table.bars.contains(column);
  };
  std::string rule;
  for (size_t i = 0; i < widths.size(); ++i) {
    rule += (has_bar(i) ? "-┼-" : "--") + std::string(widths[i], '-');
  }
  for (size_t number = 0; number < table.rows.size(); ++number) {
    if (borders_ && table.rules.contains(number)) text_ += rule + '\n';
    const Cells& row = table.rows[number];
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text_ += has_bar(i) ? " │ " : "  ";
      text_ += table.left.contains(i) ? row[i] + padding : padding + row[i];
    }
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_ += '\n';
  }
}

}  // namespace xbench
