// What NVSHMEM's transport plugins tell that its interface does not.

#ifndef XBENCH_EXECUTORS_SHMEM_MODULE_PLUGINS_H_
#define XBENCH_EXECUTORS_SHMEM_MODULE_PLUGINS_H_

#include "executors/options.h"

namespace xbench {

// The library unloads a plugin that does not start. So if one is left, it
// carries all that peer access does not. Otherwise this gives kAuto.
ShmemTransport OnlyLoadedTransport();

// Whether the plugins beside the library know NVSHMEM_IB_FORCE_GRH. Those of
// 3.4 and 3.5 do not, and would ignore it in silence.
bool PluginsKnowForcedGrh();

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_SHMEM_MODULE_PLUGINS_H_
