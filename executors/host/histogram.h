// Percentiles of any number of durations, in fixed memory.

#ifndef XBENCH_EXECUTORS_HOST_HISTOGRAM_H_
#define XBENCH_EXECUTORS_HOST_HISTOGRAM_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace xbench {

// Exact below 1024, and within 0.1% above.
class Histogram {
 public:
  void Add(uint64_t value) {
    const int shift =
        std::max(0, static_cast<int>(std::bit_width(value)) - kBits - 1);
    ++counts_[(static_cast<uint64_t>(shift) << kBits) + (value >> shift)];
    ++total_;
  }

  void Clear() {
    std::ranges::fill(counts_, 0);
    total_ = 0;
  }
  bool empty() const { return total_ == 0; }

  // The least value that `percent` of all do not exceed. Not for an empty one.
  double Percentile(uint64_t percent) const {
    const uint64_t rank = (total_ * percent + 99) / 100;
    int bucket = 0;
    for (uint64_t seen = counts_[0]; seen < rank;) seen += counts_[++bucket];
    const int shift = std::max(0, (bucket >> kBits) - 1);
    const double width = std::ldexp(1, shift);
    return (bucket - (shift << kBits)) * width + (width - 1) / 2;
  }

  // Of durations in ns: adds the usual percentiles, if there are any, to a
  // job's `counters`, and starts anew.
  void MoveInto(std::map<std::string, double>& counters) {
    if (empty()) return;
    for (const uint64_t percent : {50, 99}) {
      double& worst = counters["p" + std::to_string(percent) + "_ns"];
      worst = std::max(worst, Percentile(percent));
    }
    Clear();
  }

 private:
  static constexpr int kBits = 9;  // 512 buckets for each power of two.

  std::vector<uint64_t> counts_ = std::vector<uint64_t>((65 - kBits) << kBits);
  uint64_t total_ = 0;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_HOST_HISTOGRAM_H_
