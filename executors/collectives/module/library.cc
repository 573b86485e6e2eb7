// CollectiveLibrary over NCCL or RCCL: the source of both modules.

#include "executors/collectives/library.h"

#include <cstring>
#include <mutex>
#include <type_traits>
#include <utility>

#include "executors/collectives/module/vendor.h"
#include "executors/deadline.h"

namespace xbench {
namespace {

using Stream = XBENCH_GPU(Stream_t);

void Check(XBENCH_GPU(Error_t) status, const char* what) {
  if (status == XBENCH_GPU(Success)) return;
  throw Error(std::string(what) + ": " + XBENCH_GPU(GetErrorString)(status));
}

void Check(ncclResult_t status, const char* call) {
  if (status == ncclSuccess) return;
  std::string text = std::string(call) + ": " + ncclGetErrorString(status);
  const char* last = ncclGetLastError(nullptr);
  const std::string detail = last == nullptr ? "" : last;
  if (!detail.empty()) text += ": " + detail;
  if (detail.find("Duplicate GPU") != std::string::npos) {
    text +=
        ". Give each rank a GPU of its own, or to try the library on one GPU, "
        "an NCCL_HOSTID of its own";
  }
  if (status == ncclRemoteError) throw WaitedInVain(text);
  throw Error(text);
}

struct DestroyStream {
  void operator()(Stream stream) const {
    static_cast<void>(XBENCH_GPU(StreamDestroy)(stream));
  }
};

class Member : public CollectiveMember {
 public:
  Member(int ordinal, const ncclUniqueId& id, int index, int size)
      : ordinal_(ordinal), index_(index), size_(size) {
    Check(XBENCH_GPU(SetDevice)(ordinal), "choosing the GPU");
    Stream stream = nullptr;
    Check(XBENCH_GPU(StreamCreateWithFlags)(&stream,
                                            XBENCH_GPU(StreamNonBlocking)),
          "making a stream");
    stream_.reset(stream);
    Check(ncclCommInitRank(&communicator_, size, id, index),
          "ncclCommInitRank");
  }

  void Enqueue(const CollectiveCall& call) override {
    std::unique_lock lock(mutex_);
    ncclComm_t comm = Communicator();
    lock.unlock();  // Abort must be able to end a call that blocks.
    const auto& [collective, from, to, words] = call;
    Stream stream = stream_.get();
    switch (collective) {
      case Collective::kAllReduce:
        return Check(
            ncclAllReduce(from, to, words, ncclFloat, ncclSum, comm, stream),
            "ncclAllReduce");
      case Collective::kAllGather:
        return Check(ncclAllGather(from, to, words, ncclFloat, comm, stream),
                     "ncclAllGather");
      case Collective::kReduceScatter:
        return Check(ncclReduceScatter(from, to, words, ncclFloat, ncclSum,
                                       comm, stream),
                     "ncclReduceScatter");
      case Collective::kBroadcast:
        return Check(
            ncclBroadcast(from, to, words, ncclFloat, /*root=*/0, comm, stream),
            "ncclBroadcast");
      case Collective::kAllToAll:
      case Collective::kSendReceive:
        return Exchange(call, comm);
    }
  }

  bool Idle() override {
    const auto status = XBENCH_GPU(StreamQuery)(stream_.get());
    if (status != XBENCH_GPU(ErrorNotReady)) Check(status, "the stream");
    const std::scoped_lock lock(mutex_);
    ncclResult_t failure = ncclSuccess;
    Check(ncclCommGetAsyncError(Communicator(), &failure),
          "ncclCommGetAsyncError");
    Check(failure, "the communicator");
    return status == XBENCH_GPU(Success);
  }

  void Abort() noexcept override {
    std::unique_lock lock(mutex_);
    ncclComm_t comm = std::exchange(communicator_, nullptr);
    lock.unlock();
    // After a fault each of these may fail, and the GPU has stopped anyway.
    static_cast<void>(XBENCH_GPU(SetDevice)(ordinal_));
    ncclCommAbort(comm);
    static_cast<void>(XBENCH_GPU(StreamSynchronize)(stream_.get()));
  }

 private:
  // Under `mutex_`.
  ncclComm_t Communicator() const {
    if (communicator_ == nullptr) throw Error("the communicator was aborted");
    return communicator_;
  }

  // Sends and receives in one group, which every release of both libraries has.
  void Exchange(const CollectiveCall& call, ncclComm_t comm) {
    ncclResult_t status = ncclSuccess;
    const auto pair = [&](uint64_t offset, int to, int from) {
      if (status != ncclSuccess) return;
      status = ncclSend(call.from + offset, call.words, ncclFloat, to, comm,
                        stream_.get());
      if (status != ncclSuccess) return;
      status = ncclRecv(call.to + offset, call.words, ncclFloat, from, comm,
                        stream_.get());
    };
    Check(ncclGroupStart(), "ncclGroupStart");
    if (call.collective == Collective::kSendReceive) {
      pair(0, (index_ + 1) % size_, (index_ + size_ - 1) % size_);
    } else {
      for (int peer = 0; peer < size_; ++peer) {
        pair(peer * call.words, peer, peer);
      }
    }
    const ncclResult_t ended = ncclGroupEnd();
    Check(status, "ncclSend or ncclRecv");
    Check(ended, "ncclGroupEnd");
  }

  const int ordinal_;
  const int index_;
  const int size_;
  std::unique_ptr<std::remove_pointer_t<Stream>, DestroyStream> stream_;
  std::mutex mutex_;
  ncclComm_t communicator_ = nullptr;  // Freed by Abort, which may block.
};

class Library : public CollectiveLibrary {
 public:
  int Version() override {
    int version = 0;
    Check(ncclGetVersion(&version), "ncclGetVersion");
    return version;
  }

  std::string NewId() override {
    ncclUniqueId id{};
    Check(ncclGetUniqueId(&id), "ncclGetUniqueId");
    return {id.internal, sizeof id.internal};
  }

  std::unique_ptr<CollectiveMember> Join(int ordinal, const std::string& id,
                                         int index, int size) override {
    ncclUniqueId unique{};
    if (id.size() != sizeof unique.internal) {
      throw Error("the first member sent no id for the communicator");
    }
    std::memcpy(unique.internal, id.data(), id.size());
    return std::make_unique<Member>(ordinal, unique, index, size);
  }
};

}  // namespace
}  // namespace xbench

extern "C" __attribute__((visibility("default"))) xbench::CollectiveLibrary*
XbenchOpenCollectiveLibrary1() {
  return new xbench::Library();
}
