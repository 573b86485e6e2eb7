// The exceptions that every layer throws. A message names the cause and, where
// there is one, the remedy.

#ifndef XBENCH_TOPOLOGY_ERROR_H_
#define XBENCH_TOPOLOGY_ERROR_H_

#include <stdexcept>

namespace xbench {

// A transfer, a validation or the machine failed.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The user's arguments, variables or files are wrong.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace xbench

#endif  // XBENCH_TOPOLOGY_ERROR_H_
