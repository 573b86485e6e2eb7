// The queue for machines without io_uring: a blocking call in each of many
// threads.

#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>
#include <system_error>
#include <thread>
#include <utility>

#include "executors/storage/io_queue.h"
#include "topology/error.h"

namespace xbench {
namespace {

class ThreadQueue : public IoQueue {
 public:
  explicit ThreadQueue(int depth) {
    for (int i = 0; i < depth; ++i) {
      threads_.emplace_back(
          [this](const std::stop_token& stop) { Serve(stop); });
    }
  }

  void Add(const IoRequest& request) override {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(request);
    added_.notify_one();
  }

  std::vector<IoOutcome> Collect(std::chrono::milliseconds patience) override {
    std::unique_lock lock(mutex_);
    if (patience.count() > 0)
      ended_.wait_for(lock, patience, [&] { return !outcomes_.empty(); });
    return std::exchange(outcomes_, {});
  }

 private:
  void Serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (added_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
      const auto [slot, descriptor, writes, data, bytes, offset] =
          waiting_.front();
      waiting_.pop_front();
      lock.unlock();
      const ssize_t moved =
          writes ? pwrite(descriptor, data, bytes, static_cast<off_t>(offset))
                 : pread(descriptor, data, bytes, static_cast<off_t>(offset));
      const int64_t result = moved < 0 ? -errno : moved;
      lock.lock();
      outcomes_.push_back({slot, result});
      ended_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::condition_variable ended_;
  std::deque<IoRequest> waiting_;
  std::vector<IoOutcome> outcomes_;
  std::vector<std::jthread> threads_;  // Last, so that they stop first.
};

}  // namespace

std::unique_ptr<IoQueue> MakeThreadQueue(int depth) {
  try {
    return std::make_unique<ThreadQueue>(depth);
  } catch (const std::system_error& error) {
    throw Error("cannot start a thread for each request in flight: " +
                error.code().message() + "; use fewer sub-executors");
  }
}

}  // namespace xbench
