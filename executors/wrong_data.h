// The failure that no second try can excuse.

#ifndef XBENCH_EXECUTORS_WRONG_DATA_H_
#define XBENCH_EXECUTORS_WRONG_DATA_H_

#include "topology/error.h"

namespace xbench {

// Validation found something other than what the transfers should have left.
class WrongData : public Error {
 public:
  using Error::Error;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_WRONG_DATA_H_
