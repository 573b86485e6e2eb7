// What a benchmark's traffic crosses.

#ifndef XBENCH_BENCH_REPORT_JUDGE_PATH_H_
#define XBENCH_BENCH_REPORT_JUDGE_PATH_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fixtures/axes.h"

namespace xbench::report {

// The part of a machine that limits a transfer, and that a fault lies in.
enum class Resource : uint8_t {
  kUnknown,
  kGpuMemory,
  kHostLink,  // Between a GPU and host memory.
  kNvlink,
  kXgmi,
  kPeerPcie,  // PCIe between two GPUs.
  kHostMemory,
  kNodeLink,  // Between two NUMA nodes.
  kNetwork,
  kDevice,      // One of a further kind, which is its own limit.
  kCollective,  // A library, and whichever links it chose.
};

// A resource, with the distinctions that decide how fast it should be.
enum class Link : uint8_t {
  kUnknown,
  kGpuMemory,
  kHostPcie,      // To a NUMA node of the GPU's own socket.
  kHostDirect,    // The same over NVLink or xGMI, or within one package.
  kHostFar,       // To another socket, or to a node that may be on one.
  kHostUnplaced,  // The file does not say which node is near the GPU.
  kNvlink,
  kXgmi,
  kPeerSwitch,  // PCIe, turning round in a switch.
  kPeerPcie,    // PCIe, within a socket.
  kPeerFar,     // PCIe across sockets, or between unknown ones.
  kStaged,      // Through host memory, for lack of peer access.
  kHostMemory,
  kBetweenNodes,
  kNetwork,
  kDevice,
};

enum class Operation : uint8_t {
  kCopy,
  kRead,
  kWrite,
  kSum,
  kTwoWay,
  kAllAtOnce,
  kAllAtOnceTwoWay,
  kCollective,
};

enum class Mover : uint8_t { kKernel, kDma, kCpu, kNic };
enum class Direction : uint8_t { kNone, kToGpu, kToHost };

// "host link".
std::string_view ToString(Resource resource);
// The spellings in reference and expectation files, in the enumerators' order.
const std::vector<std::string>& LinkNames();
const std::vector<std::string>& OperationNames();
const std::vector<std::string>& MoverNames();
const std::vector<std::string>& DirectionNames();
const std::string& ToString(Link link);

struct Path {
  Resource resource() const;
  bool AllAtOnce() const { return operation >= Operation::kAllAtOnce; }
  bool TwoWay() const {
    return operation == Operation::kTwoWay ||
           operation == Operation::kAllAtOnceTwoWay;
  }

  Link link = Link::kUnknown;
  Operation operation = Operation::kCopy;
  Mover mover = Mover::kKernel;
  Direction direction = Direction::kNone;  // Of one-way use of a host link.
  // Every device that takes part, ascending, and those whose resource it is.
  std::vector<DeviceId> devices, owners;
  // Equal for benchmarks whose traffic crosses the same kinds of things.
  std::string crossing;
  // False if equal `crossing`s may hide unequal wiring, as where a file has no
  // PCIe tree.
  bool wiring_known = true;
  bool uses_host = false;  // Its CPUs or memory, which other work shares.
  // One of its GPUs is a second name for another, here or on another rank.
  bool aliased = false;
};

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_JUDGE_PATH_H_
