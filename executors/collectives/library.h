// What the NCCL and the RCCL module offer: a thin face on the library and on
// its vendor's streams. All decisions are made above it. Failures throw Error,
// naming the library's call.

#ifndef XBENCH_EXECUTORS_COLLECTIVES_LIBRARY_H_
#define XBENCH_EXECUTORS_COLLECTIVES_LIBRARY_H_

#include <cstdint>
#include <memory>
#include <string>

#include "executors/engine.h"

namespace xbench {

// One member's part in a collective on floats. The buffers are on its GPU.
struct CollectiveCall {
  Collective collective = Collective::kAllReduce;
  const uint32_t* from = nullptr;
  uint32_t* to = nullptr;
  // Of one piece; of the whole buffer, if the collective has no pieces.
  uint64_t words = 0;
};

// One GPU's handle on a communicator, with a stream of its own. Enqueue and
// Idle are for the thread that joined. They throw WaitedInVain if the library
// blames another member.
class CollectiveMember {
 public:
  virtual ~CollectiveMember() = default;

  // The first call of each kind waits for the other members.
  virtual void Enqueue(const CollectiveCall& call) = 0;
  virtual bool Idle() = 0;
  // From any thread, once, before the destructor: makes the calls under way
  // fail, and frees the communicator. Returns when the GPU has stopped.
  virtual void Abort() noexcept = 0;
};

class CollectiveLibrary {
 public:
  virtual ~CollectiveLibrary() = default;

  // As in VersionText.
  virtual int Version() = 0;
  // What the members of one new communicator find each other by.
  virtual std::string NewId() = 0;
  // Returns once all `size` members have joined, which may be never.
  virtual std::unique_ptr<CollectiveMember> Join(int ordinal,
                                                 const std::string& id,
                                                 int index, int size) = 0;
};

// A module's entry point. The number in its name changes with this file.
using OpenCollectiveLibrary = CollectiveLibrary*();
inline constexpr const char* kCollectivesEntryPoint =
    "XbenchOpenCollectiveLibrary1";

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_COLLECTIVES_LIBRARY_H_
