// The name in xbench 0.1 of executors/host/histogram.h.

#ifndef XBENCH_PACKAGING_COMPAT_EXECUTORS_RDMA_HISTOGRAM_H_
#define XBENCH_PACKAGING_COMPAT_EXECUTORS_RDMA_HISTOGRAM_H_

#include "executors/host/histogram.h"

#endif  // XBENCH_PACKAGING_COMPAT_EXECUTORS_RDMA_HISTOGRAM_H_
