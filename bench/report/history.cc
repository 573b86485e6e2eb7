#include "bench/report/history.h"

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <filesystem>
#include <future>
#include <thread>
#include <tuple>

#include "bench/report/files.h"
#include "bench/report/input_error.h"
#include "bench/report/text.h"

namespace xbench::report {
namespace {

namespace fs = std::filesystem;

// Each reader holds one parsed document, so this also bounds the memory.
constexpr unsigned kMaxReaders = 8;

// Two runs cannot tell their scatter from a change.
constexpr size_t kMinRunsForScatter = 3;

// A file of the folder, and what became of it.
struct Entry {
  fs::path path;
  std::optional<Run> run;
  std::string cause;  // Why it is skipped.
};

// Pages, logs and hidden files belong beside results and deserve no warning.
bool IsCompanion(const fs::path& path) {
  const std::string extension = Lower(path.extension().string());
  return path.filename().string().starts_with('.') || extension == ".html" ||
         extension == ".log" || extension == ".md";
}

void ListFiles(const fs::path& folder, const std::vector<std::string>& excluded,
               std::vector<Entry>& entries) {
  for (const fs::directory_entry& item : fs::directory_iterator(folder)) {
    const fs::path& path = item.path();
    std::error_code ignored;
    if (IsCompanion(path) ||
        std::ranges::any_of(excluded, [&](const std::string& other) {
          return fs::equivalent(path, other, ignored);
        })) {
      continue;
    }
    if (!item.is_directory(ignored)) {
      entries.push_back({path});
    } else if (item.is_symlink(ignored)) {
      entries.push_back({path, {}, "a link to a folder is not followed"});
    } else {
      try {
        ListFiles(path, excluded, entries);
      } catch (const fs::filesystem_error& error) {
        entries.push_back(
            {path, {}, "cannot list it: " + error.code().message()});
      }
    }
  }
}

void Load(Entry& entry) {
  if (!entry.cause.empty()) return;
  std::error_code ignored;
  if (Lower(entry.path.extension().string()) != ".json" ||
      fs::is_other(entry.path, ignored)) {
    entry.cause = "it is not a .json file";
    return;
  }
  try {
    Run run = ParseRun(ReadFile(entry.path));
    RequireDate(run);
    entry.run = std::move(run);
  } catch (const InputError& error) {
    entry.cause = error.what();
  }
}

void LoadAll(std::vector<Entry>& entries) {
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> readers(
      std::clamp(std::thread::hardware_concurrency(), 1U, kMaxReaders));
  for (std::future<void>& reader : readers) {
    reader = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < entries.size(); i = next++) Load(entries[i]);
    });
  }
  for (std::future<void>& reader : readers) reader.get();
}

bool IsSameRun(const Run& a, const Run& b) {
  return a.timestamp == b.timestamp &&
         std::ranges::equal(a.benchmarks, b.benchmarks,
                            [](const Benchmark& x, const Benchmark& y) {
                              return x.name == y.name &&
                                     x.time.mean == y.time.mean;
                            }) &&
         std::ranges::equal(a.failures, b.failures, {}, &Failure::name,
                            &Failure::name);
}

// All repetitions together, but with the median of the `typical` night.
Sample Pool(const std::vector<const Sample*>& nights, const Sample& typical) {
  if (nights.size() == 1) return typical;
  std::vector<double> values;
  for (const Sample* night : nights) {
    if (night->values.empty()) values.push_back(night->median);
    values.insert(values.end(), night->values.begin(), night->values.end());
  }
  Sample pooled = Sample::Of(std::move(values));
  pooled.median = typical.median;
  return pooled;
}

void AddPooled(std::vector<const Benchmark*> nights, Baseline& baseline) {
  std::vector<const Sample*> times, bandwidths;
  std::vector<double> levels;
  for (const Benchmark* night : nights) {
    times.push_back(&night->time);
    if (night->bandwidth) bandwidths.push_back(&*night->bandwidth);
    levels.push_back(std::log(night->time.median));
  }
  // The median night, never the mean of two: with a step in the middle of the
  // window, that would be a level which the machine never had.
  std::ranges::sort(nights, {},
                    [](const Benchmark* night) { return night->time.median; });
  Benchmark& pooled =
      baseline.run.benchmarks.emplace_back(*nights[(nights.size() - 1) / 2]);
  pooled.time = Pool(times, pooled.time);
  if (pooled.bandwidth) pooled.bandwidth = Pool(bandwidths, *pooled.bandwidth);
  if (nights.size() >= kMinRunsForScatter) {
    baseline.scatter[pooled.name] = {SeriesNoise(levels), levels.size()};
  }
}

}  // namespace

void RequireDate(const Run& run) {
  if (run.timestamp) return;
  throw InputError(fmt::format(
      "it cannot be put in order: its context.date is {}. Write it as "
      "2026-01-31T02:00:00+00:00",
      run.date.empty() ? "missing" : "'" + run.date + "'"));
}

History ReadHistory(const std::string& folder,
                    const std::vector<std::string>& excluded) {
  std::vector<Entry> entries;
  try {
    ListFiles(folder, excluded, entries);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("{}: cannot list it ({}); name a folder of result files",
                    folder, error.code().message()));
  }
  std::ranges::sort(entries, {}, &Entry::path);
  LoadAll(entries);

  History history;
  for (Entry& entry : entries) {
    const std::string file = entry.path.lexically_relative(folder).string();
    if (!entry.run) {
      history.skipped.push_back({file, entry.cause});
      continue;
    }
    // A copy, such as latest.json, would make one bad night look like two.
    std::vector<Run>& runs = history.hosts[entry.run->host];
    const auto twin = std::ranges::find_if(
        runs, [&](const Run& run) { return IsSameRun(run, *entry.run); });
    if (twin != runs.end()) {
      history.skipped.push_back({file, "it is a copy of " + twin->file});
      continue;
    }
    entry.run->file = file;
    runs.push_back(std::move(*entry.run));
  }
  for (auto& [host, runs] : history.hosts) {
    std::ranges::sort(runs, {}, [](const Run& run) {
      return std::tie(run.timestamp, run.file);
    });
  }
  return history;
}

std::optional<Baseline> RecentBaseline(const History& history,
                                       const Run& current, size_t count) {
  const auto host = history.hosts.find(current.host);
  if (host == history.hosts.end()) return std::nullopt;
  std::vector<const Run*> recent;
  for (const Run& run : host->second) {
    if (run.timestamp <= current.timestamp && !IsSameRun(run, current)) {
      recent.push_back(&run);
    }
  }
  if (recent.empty()) return std::nullopt;
  const auto window = std::span(recent).last(std::min(count, recent.size()));
  const Run& last = *window.back();

  struct Presence {
    std::vector<const Benchmark*> passed;
    size_t runs = 0;
    bool is_wanted = false;  // In the last run, or in the one being judged.
  };
  std::map<std::string, Presence> names;
  for (const Run* run : window) {
    const auto note = [&](const std::string& name) -> Presence& {
      Presence& presence = names[name];
      ++presence.runs;
      presence.is_wanted = run == &last;
      return presence;
    };
    for (const Benchmark& benchmark : run->benchmarks) {
      note(benchmark.name).passed.push_back(&benchmark);
    }
    for (const Failure& failure : run->failures) note(failure.name);
  }
  for (const Benchmark& benchmark : current.benchmarks) {
    if (names.contains(benchmark.name)) names[benchmark.name].is_wanted = true;
  }

  Baseline baseline;
  baseline.run.file = window.size() == 1
                          ? last.file
                          : fmt::format("{} runs, {} to {}", window.size(),
                                        window.front()->file, last.file);
  baseline.run.facts = last.facts;
  for (const auto& [name, presence] : names) {
    if (!presence.is_wanted && 2 * presence.runs < window.size()) continue;
    if (presence.passed.empty()) {
      baseline.run.failures.push_back({name, ""});
    } else {
      AddPooled(presence.passed, baseline);
    }
  }
  return baseline;
}

}  // namespace xbench::report
