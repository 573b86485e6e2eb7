// Which build this is.

#ifndef XBENCH_BENCH_VERSION_H_
#define XBENCH_BENCH_VERSION_H_

namespace xbench {

extern const char* const kVersion;
extern const char* const kCommit;  // "unknown" outside a git checkout.

}  // namespace xbench

#endif  // XBENCH_BENCH_VERSION_H_
