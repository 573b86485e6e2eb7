// One of the user's storage paths, as plain data for planning.

#ifndef XBENCH_EXECUTORS_STORAGE_DISK_H_
#define XBENCH_EXECUTORS_STORAGE_DISK_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "executors/transfer.h"
#include "executors/wire.h"
#include "topology/topology.h"

namespace xbench {

// O_DIRECT takes sizes and offsets in multiples of this.
inline constexpr uint64_t kSectorBytes = 4096;

struct Disk {
  enum class Kind {
    kFolder,  // Transfers use an unnamed temporary file in it.
    kFile,
    kBlockDevice,
  };

  std::string path;
  Kind kind = Kind::kFolder;
  std::string fault;  // Why it cannot be used at all, with the remedy.
  // Otherwise it holds the user's data, which is only read.
  bool writable = false;
  uint64_t room_bytes = 0;  // The most that transfers can use together.
  bool direct = true;       // It takes O_DIRECT.
  bool cached = false;  // The host's memory may serve it, whatever is asked.
  // Why these do not work; empty if they do.
  std::string no_uring;
  std::string no_cufile;
  std::string no_hipfile;

  const std::string& NoLibrary(Vendor vendor) const {
    return vendor == Vendor::kNvidia ? no_cufile : no_hipfile;
  }
};

XBENCH_FIELDS(Disk, path, kind, fault, writable, room_bytes, direct, cached,
              no_uring, no_cufile, no_hipfile)

// The indices of one machine's disks.
std::vector<int> DisksOn(const Topology& machine);
// Nothing if it has no such disk.
std::optional<Disk> FindDisk(const Topology& machine, int index);

// "cufile" or "hipfile", for names and metrics.
std::string_view FileLibraryOf(Vendor vendor);

// Whether cuFile or hipFile runs it. The transfer's disk and GPU exist.
bool UsesFileLibrary(const Topology& machine, const Transfer& transfer);

// The next three are for a transfer between a disk and memory.
bool WritesDisk(const Transfer& transfer);
Place DiskEnd(const Transfer& transfer);
Place MemoryEnd(const Transfer& transfer);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_DISK_H_
