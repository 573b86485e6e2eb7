#ifndef XBENCH_BENCH_REPORT_INPUT_ERROR_H_
#define XBENCH_BENCH_REPORT_INPUT_ERROR_H_

#include <stdexcept>

namespace xbench::report {

// A file or an argument that cannot be used. The message gives the cause and
// the remedy; programs exit with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_INPUT_ERROR_H_
