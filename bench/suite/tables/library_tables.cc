// The tables of the presets for NCCL, RCCL and NVSHMEM.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "bench/report/judge/rules/collective_links.h"
#include "bench/suite/tables/outcome.h"
#include "bench/suite/tables/preset_tables.h"
#include "executors/collective.h"

namespace xbench {
namespace {

using ResultList = std::vector<const Result*>;

ResultList InTable(const Outcome& outcome, const std::string& title) {
  ResultList results = outcome.results();
  std::erase_if(results, [&](const Result* each) {
    return each->planned->cell.table != title;
  });
  return results;
}

double MetricOf(const Result& result, std::string_view key) {
  const Figures mean = result.Mean();
  const Metric* metric = mean.FindMetric(key);
  return metric == nullptr ? 0 : metric->value;
}

std::string ShortMicroseconds(const Speed& speed) {
  return fmt::format("{:.1f}", speed.nanoseconds / 1e3);
}

// The slowest first.
std::vector<size_t> MembersByTime(const Figures& mean) {
  std::vector<size_t> order(mean.transfers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t member) {
    return std::pair(-mean.transfers[member].nanoseconds, member);
  });
  return order;
}

Table CollectiveRows(const ResultList& results) {
  Table table{.rows = {{"Collective", "Bytes", "Time (us)", "Alg (GB/s)",
                        "Bus (GB/s)", "Fastest GPU (us)", "Slowest GPU"}},
              .bars = {2, 5},
              .rules = {1},
              .left = {0}};
  for (const Result* result : results) {
    const Cell& cell = result->planned->cell;
    Cells& row = table.rows.emplace_back(
        Cells{cell.column.empty() ? cell.row : cell.row + " " + cell.column,
              std::to_string(result->transfers[0].bytes)});
    if (result->Failed()) {
      row.emplace_back(kFailedFigure);
      continue;
    }
    const Figures mean = result->Mean();
    const std::vector<size_t> order = MembersByTime(mean);
    const double rate = RateOf(*result);
    const double factor = BusFactor(CollectiveOf(result->transfers).value(),
                                    static_cast<int>(order.size()));
    row.insert(row.end(), {ShortMicroseconds(mean), Gigabytes(rate),
                           Gigabytes(rate * factor),
                           ShortMicroseconds(mean.transfers[order.back()]),
                           DeviceName(result->transfers[order[0]])});
  }
  return table;
}

// Each GPU's own time, at each collective's largest size.
void AddMemberTimes(const ResultList& results, Sheet& sheet) {
  constexpr size_t kMostRows = 64;
  Labels collectives;
  std::map<std::pair<std::string, std::string>, const Result*> largest;
  for (const Result* result : results) {
    if (!result->Passed()) continue;
    const Cell& cell = result->planned->cell;
    if (std::ranges::count(collectives, cell.row) == 0) {
      collectives.push_back(cell.row);
    }
    const Result*& best = largest[{cell.row, cell.column}];
    if (best == nullptr || best->axes.bytes < result->axes.bytes) best = result;
  }
  std::map<DeviceId, std::map<std::string, Speed>> times;
  for (const auto& [key, result] : largest) {
    const Figures mean = result->Mean();
    for (size_t i = 0; i < mean.transfers.size(); ++i) {
      times[ExecutingDevice(result->transfers[i])][key.first] =
          mean.transfers[i];
    }
  }
  if (times.size() > kMostRows) {
    sheet.Line("Note: the result file has each GPU's own time");
  } else if (!times.empty()) {
    Table table{.rows = {collectives}, .bars = {1}, .rules = {1}, .left = {0}};
    table.rows[0].insert(table.rows[0].begin(), "GPU");
    for (const auto& [gpu, own] : times) {
      Cells& row = table.rows.emplace_back(1, ToString(gpu));
      for (const std::string& each : collectives) {
        row.push_back(own.contains(each) ? ShortMicroseconds(own.at(each))
                                         : kNoFigure);
      }
    }
    sheet.Line("Each GPU's own time at the largest size (us)");
    sheet.Add(table);
  }
  for (const auto& [key, result] : largest) {
    if (const auto straggler = report::FindStraggler(*result)) {
      sheet.Line(
          fmt::format("Straggler: in {}, {}", key.first, straggler->text));
    }
  }
}

void AddLinks(ResultList links, Sheet& sheet) {
  constexpr size_t kMostListed = 8;
  const auto rate = [](const Result* each) {
    return each->Passed() ? RateOf(*each) : 0;
  };
  std::ranges::sort(links, {}, [&](const Result* each) {
    return std::pair(rate(each), each->index);
  });
  sheet.Line(links.size() <= kMostListed
                 ? "The links, one at a time"
                 : fmt::format("The {} slowest of {} links, one at a time; the "
                               "fastest gives {} GB/s",
                               kMostListed, links.size(),
                               Gigabytes(rate(links.back()), 2)));
  links.resize(std::min(links.size(), kMostListed));
  Table table{
      .rows = {{"SRC", "DST", "By", "GB/s"}}, .bars = {3}, .rules = {1}};
  for (const Result* link : links) {
    const Cell& cell = link->planned->cell;
    table.rows.push_back(
        {cell.row, cell.column, DeviceName(link->transfers[0]),
         link->Failed() ? kFailedFigure : Gigabytes(rate(link), 2)});
  }
  sheet.Add(table);
}

std::string ShmemFigure(const Result& result) {
  if (IsLatency(result.transfers[0])) {
    return Microseconds(result.Mean().seconds());
  }
  const double messages = MetricOf(result, "messages_per_second");
  return messages > 0 ? fmt::format("{:.2f}", messages / 1e6)
                      : Gigabytes(RateOf(result), 2);
}

}  // namespace

void Draw(const CollectivesTable& /*spec*/, const Outcome& outcome,
          Sheet& sheet) {
  for (const std::string& title : outcome.Tables()) {
    const ResultList results = InTable(outcome, title);
    if (results.empty()) continue;
    if (IsCollective(results[0]->transfers[0])) {
      sheet.Line(title);
      sheet.Add(CollectiveRows(results));
      sheet.Line();
      AddMemberTimes(results, sheet);
    } else {
      AddLinks(results, sheet);
    }
    sheet.Line();
  }
}

void Draw(const ShmemTable& /*spec*/, const Outcome& outcome, Sheet& sheet) {
  for (const std::string& title : outcome.Tables()) {
    if (InTable(outcome, title).empty()) continue;
    const Labels columns = outcome.Columns(title);
    Table table{.rows = {{"SRC -> DST", "Transport"}},
                .bars = {2},
                .rules = {1},
                .left = {0}};
    table.rows[0].insert(table.rows[0].end(), columns.begin(), columns.end());
    for (const std::string& pair : outcome.Rows(title)) {
      Cells row = {pair, kNoFigure};
      bool ran = false;
      for (const std::string& column : columns) {
        row.push_back(outcome.Text({title, pair, column}, ShmemFigure));
        for (const Result* each : outcome.At({title, pair, column})) {
          ran = true;
          if (each->Passed()) row[1] = each->transport;
        }
      }
      if (ran) table.rows.push_back(std::move(row));
    }
    sheet.Line(title);
    sheet.Add(table);
    sheet.Line();
  }
}

}  // namespace xbench
