#include "bench/suite/tables/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace xbench {
namespace {

const char* ExecutorKind(Engine engine) {
  if (engine == Engine::kDma) return "DMA";
  if (engine == Engine::kDmaBatch) return "BMA";
  if (engine == Engine::kGfxBulk) return "TDM";
  const DeviceKind kind = KindOf(engine);
  return kind == DeviceKind::kCpu   ? "CPU"
         : kind == DeviceKind::kGpu ? "GPU"
                                    : "NIC";
}

bool TookTurns(const CaseResult& result) {
  return MarksOf(result).contains(Mark::kNotOverlapped);
}

// Transfers that took turns each had the path alone, so their own rates would
// add up to more than it carried.
void ChargeWholeTime(Sample& sample) {
  std::ranges::fill(sample.transfer_seconds, sample.seconds);
}

}  // namespace

Figures::Figures(const CaseResult& result)
    : transfers_(result.what->workload.transfers), mean_(MeanOf(result)) {
  if (TookTurns(result)) ChargeWholeTime(mean_);
}

double Figures::Seconds(size_t position) const {
  return mean_.transfer_seconds[position];
}

double Figures::Rate(size_t position) const {
  return static_cast<double>(PayloadBytes(transfers_[position])) /
         Seconds(position);
}

double Figures::DeviceRate() const {
  return static_cast<double>(PayloadBytes(transfers_)) / mean_.seconds;
}

double Figures::HostRate() const {
  return static_cast<double>(PayloadBytes(transfers_)) / mean_.host_seconds;
}

std::vector<ExecutorFigures> Figures::Executors() const {
  std::map<std::tuple<int, std::string, int>, ExecutorFigures> by_device;
  for (size_t i = 0; i < transfers_.size(); ++i) {
    const Transfer& transfer = transfers_[i];
    if (transfer.engine == Engine::kGfxPong)
      continue;  // Its ping stands for it.
    ExecutorFigures& executor = by_device[{
        transfer.rank, ExecutorKind(transfer.engine), transfer.device}];
    executor.positions.push_back(i);
    if (IsLatency(transfer)) continue;
    executor.bytes += transfer.bytes;
    executor.seconds = std::max(executor.seconds, Seconds(i));
  }
  std::vector<ExecutorFigures> executors;
  for (auto& [device, executor] : by_device) {
    const auto& [rank, kind, index] = device;
    executor.title = fmt::format(
        "{}{} {:02}", rank == kNoRank ? "" : fmt::format("Rank {} ", rank),
        kind, index);
    executors.push_back(std::move(executor));
  }
  return executors;
}

std::vector<double> Figures::ExecutorRates() const {
  std::vector<double> rates;
  for (const ExecutorFigures& executor : Executors()) {
    if (executor.bytes > 0) rates.push_back(executor.rate());
  }
  return rates;
}

std::vector<Sample> SamplesOf(const CaseResult& result) {
  std::vector<Sample> samples;
  for (const Measurement& each : result.repetitions) {
    samples.insert(samples.end(), each.samples.begin(), each.samples.end());
  }
  if (TookTurns(result)) std::ranges::for_each(samples, ChargeWholeTime);
  return samples;
}

double MeanCounter(const CaseResult& result, const std::string& key) {
  double sum = 0;
  for (const Measurement& each : result.repetitions)
    sum += each.counters.at(key);
  return sum / static_cast<double>(result.repetitions.size());
}

Spread SpreadOf(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return {least, sum / static_cast<double>(values.size()), most, sum};
}

std::string Gigabytes(double rate, int decimals) {
  return fmt::format("{:.{}f}", rate / 1e9, decimals);
}

std::string Microseconds(double seconds) {
  return fmt::format("{:.3f}", seconds * 1e6);
}

}  // namespace xbench
