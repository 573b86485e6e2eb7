#ifndef XBENCH_BENCH_REPORT_ENCODING_H_
#define XBENCH_BENCH_REPORT_ENCODING_H_

#include <string>
#include <string_view>

namespace xbench::report {

// Keeps valid UTF-8, and reads every other byte as Windows-1252.
std::string ValidUtf8(std::string_view bytes);

// A file's text as UTF-8 with no byte-order mark. Also takes the UTF-16 that
// PowerShell's `>` writes, and Windows-1252. Throws InputError.
std::string ToUtf8(std::string_view bytes);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_ENCODING_H_
