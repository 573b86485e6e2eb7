#include "executors/storage/disk.h"

namespace xbench {

std::vector<int> DisksOn(const Topology& machine) {
  std::vector<int> indices;
  for (const OtherDevice& device : machine.others) {
    if (device.kind == ToString(DeviceKind::kDisk))
      indices.push_back(device.index);
  }
  return indices;
}

std::optional<Disk> FindDisk(const Topology& machine, int index) {
  for (const OtherDevice& device : machine.others) {
    if (device.kind == ToString(DeviceKind::kDisk) && device.index == index) {
      return Unpack<Disk>(device.details);
    }
  }
  return std::nullopt;
}

std::string_view FileLibraryOf(Vendor vendor) {
  return vendor == Vendor::kNvidia ? "cufile" : "hipfile";
}

bool UsesFileLibrary(const Topology& machine, const Transfer& transfer) {
  if (transfer.engine != Engine::kFileGpu)
    return transfer.engine == Engine::kFileLibrary;
  return MemoryEnd(transfer).kind != MemoryKind::kManaged &&
         FindDisk(machine, DiskEnd(transfer).index)
             .value()
             .NoLibrary(machine.gpus[transfer.device].vendor)
             .empty();
}

bool WritesDisk(const Transfer& transfer) {
  return transfer.destinations[0].kind == MemoryKind::kFile;
}

Place DiskEnd(const Transfer& transfer) {
  return WritesDisk(transfer) ? transfer.destinations[0] : transfer.sources[0];
}

Place MemoryEnd(const Transfer& transfer) {
  return WritesDisk(transfer) ? transfer.sources[0] : transfer.destinations[0];
}

}  // namespace xbench
