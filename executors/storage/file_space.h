// Buffers in files: where they lie, and how their data is generated and
// compared.

#ifndef XBENCH_EXECUTORS_STORAGE_FILE_SPACE_H_
#define XBENCH_EXECUTORS_STORAGE_FILE_SPACE_H_

#include <cstdint>
#include <map>
#include <memory>

#include "executors/memory/space.h"
#include "executors/storage/file.h"

namespace xbench {

const MemorySpace& GetFileSpace();

// Gives each buffer of one workload a part of its disk to itself.
class FileRegions {
 public:
  // `block` has its place and its size, as BlockBytes gives it.
  void Allocate(const Topology& machine, Block& block);

  // How much of `disk` such a block takes up.
  static uint64_t BytesFor(const Disk& disk, uint64_t block_bytes);

 private:
  struct Shared {
    std::shared_ptr<File> file;
    uint64_t used_bytes = 0;
  };
  std::map<int, Shared> by_disk_;
};

// Of a buffer on a disk: its file, and the offset in that of its first word.
const File& FileOf(const Buffer& buffer);
uint64_t FileOffsetOf(const Buffer& buffer);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_FILE_SPACE_H_
