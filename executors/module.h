// Back ends are modules, loaded at run time, so that one binary starts on any
// machine.

#ifndef XBENCH_EXECUTORS_MODULE_H_
#define XBENCH_EXECUTORS_MODULE_H_

#include <string>

#include "topology/shared_library.h"

namespace xbench {

// Opens libxbench_<name>.so, in ../lib/xbench from the running program. Throws
// Error if it was not built (for want of `sdk`), or needs a missing library.
SharedLibrary OpenModule(const std::string& name, const std::string& sdk);

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_MODULE_H_
