// The module "uring": a queue of requests through liburing.

#include <liburing.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "executors/storage/io_queue.h"
#include "topology/error.h"

namespace xbench {
namespace {

class Ring {
 public:
  explicit Ring(int depth) {
    // Before Linux 5.11, a wait's timeout takes an entry too.
    const int status = io_uring_queue_init(depth + 1, &ring_, 0);
    if (status < 0) {
      throw Error(std::string("io_uring_setup: ") + std::strerror(-status) +
                  " (containers and kernel.io_uring_disabled deny it)");
    }
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { io_uring_queue_exit(&ring_); }

  io_uring* get() { return &ring_; }

 private:
  io_uring ring_{};
};

class UringQueue : public IoQueue {
 public:
  explicit UringQueue(int depth) : ring_(depth) {
    // It came with Linux 5.6, as did plain reads and writes.
    if ((ring_.get()->features & IORING_FEAT_RW_CUR_POS) == 0) {
      throw Error("this kernel's io_uring is too old; it takes Linux 5.6");
    }
  }

  void Add(const IoRequest& request) override {
    io_uring_sqe* entry = io_uring_get_sqe(ring_.get());
    if (entry == nullptr) throw Error("io_uring's queue is full");
    if (request.writes) {
      io_uring_prep_write(entry, request.descriptor, request.data,
                          request.bytes, request.offset);
    } else {
      io_uring_prep_read(entry, request.descriptor, request.data, request.bytes,
                         request.offset);
    }
    entry->user_data = request.slot;
  }

  std::vector<IoOutcome> Collect(std::chrono::milliseconds patience) override {
    Check(io_uring_submit(ring_.get()));
    io_uring_cqe* entry = nullptr;
    if (patience.count() > 0) {
      __kernel_timespec timeout{.tv_nsec =
                                    std::chrono::nanoseconds(patience).count()};
      Check(io_uring_wait_cqe_timeout(ring_.get(), &entry, &timeout));
    }
    std::vector<IoOutcome> outcomes;
    while (io_uring_peek_cqe(ring_.get(), &entry) == 0) {
      outcomes.push_back({static_cast<int>(entry->user_data), entry->res});
      io_uring_cqe_seen(ring_.get(), entry);
    }
    return outcomes;
  }

 private:
  // What was not submitted stays queued for the next call.
  static void Check(int status) {
    if (status >= 0 || status == -ETIME || status == -EINTR ||
        status == -EAGAIN)
      return;
    throw Error(std::string("io_uring_enter: ") + std::strerror(-status) +
                "; try --storage-io=threads");
  }

  Ring ring_;
};

}  // namespace
}  // namespace xbench

extern "C" __attribute__((visibility("default"))) xbench::IoQueue*
XbenchOpenUring1(int depth) {
  return new xbench::UringQueue(depth);
}
