#include "executors/buffer.h"

#include <algorithm>

namespace xbench {

Share ShareOf(uint64_t words, uint64_t unit, uint64_t part, uint64_t parts) {
  const uint64_t units = (words + unit - 1) / unit;
  const auto start = [&](uint64_t index) {
    const uint64_t before =
        index * (units / parts) + std::min(index, units % parts);
    return std::min(words, before * unit);
  };
  return {start(part), start(part + 1) - start(part)};
}

}  // namespace xbench
