// The limit of a GPU's memory, from what its runtime says of it.

#ifndef XBENCH_EXECUTORS_GPU_PIN_RATE_H_
#define XBENCH_EXECUTORS_GPU_PIN_RATE_H_

#include <optional>

namespace xbench {

// Bytes per second. Some GPUs report a clock or a width of 0, and then have no
// known rate.
inline std::optional<double> PinRate(int kilohertz, int bits_per_cycle,
                                     int pins) {
  if (kilohertz <= 0 || pins <= 0) return std::nullopt;
  return kilohertz * 1e3 * bits_per_cycle * pins / 8;
}

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_GPU_PIN_RATE_H_
