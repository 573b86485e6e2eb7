// Loads the storage back end's modules. Both throw Error with what is missing.

#ifndef XBENCH_EXECUTORS_STORAGE_MODULES_H_
#define XBENCH_EXECUTORS_STORAGE_MODULES_H_

#include <map>
#include <memory>

#include "executors/host/machine.h"
#include "executors/storage/file_library.h"
#include "executors/storage/io_queue.h"
#include "topology/topology.h"

namespace xbench {

std::unique_ptr<IoQueue> MakeUringQueue(int depth);

// Each is opened at its first use, and closed with the machine: cuFile may
// crash if it is still open when the process exits.
class FileLibraries : public Devices {
 public:
  FileLibrary& Open(Vendor vendor);

 private:
  std::map<Vendor, std::unique_ptr<FileLibrary>> libraries_;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_STORAGE_MODULES_H_
