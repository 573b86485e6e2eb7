#include "bench/suite/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <filesystem>

#include "bench/suite/signals.h"
#include "executors/descriptor.h"
#include "topology/error.h"

namespace xbench {
namespace {

namespace fs = std::filesystem;

int stdout_errno = 0;

Descriptor Open(const fs::path& path, int flags) {
  return Descriptor(open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666));
}

bool Write(const Descriptor& file, std::string_view text) {
  return file.get() >= 0 && WriteAll(file.get(), text);
}

// Also /dev/stdout when that is redirected to a file, which must not be
// renamed.
bool IsStream(const std::string& path) {
  std::error_code error;
  return fs::is_other(fs::status(path, error)) || path == "/dev/stdout" ||
         path == "/dev/stderr" || path.starts_with("/dev/fd/");
}

// Through any symbolic links, so that they stay, even if they dangle.
fs::path TargetOf(const std::string& path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  fs::path target = path;
  for (int i = 0; i < kMaxLinks && fs::is_symlink(target, error); ++i) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  return target;
}

fs::path TemporaryFor(const fs::path& target) {
  return target.parent_path() / fmt::format(".xbench-{}.tmp", getpid());
}

// A reader may take its time, until a signal asks the run to stop.
bool WaitForRoom(int descriptor) {
  constexpr int kPatienceMilliseconds = 2000;
  for (pollfd output{.fd = descriptor, .events = POLLOUT};;) {
    const bool stopping = PendingSignal() != 0;
    const int ready = poll(&output, 1, kPatienceMilliseconds);
    if (ready > 0 || (ready < 0 && errno != EINTR)) return true;
    if (ready == 0 && stopping) {
      errno = ETIMEDOUT;
      return false;
    }
  }
}

// Why the kernel would refuse to rename a file onto `target`, which is
// writable; null if it would not.
const char* WhyNotReplaceable(const fs::path& target) {
  struct statx file{};
  struct stat folder{};
  if (statx(AT_FDCWD, target.c_str(), 0, STATX_UID, &file) != 0 ||
      stat(fs::absolute(target).parent_path().c_str(), &folder) != 0) {
    return nullptr;
  }
  if ((file.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
    return "it is a mount point, which cannot be replaced in one step";
  }
  const uid_t user = geteuid();
  if ((folder.st_mode & S_ISVTX) != 0 && user != 0 && user != file.stx_uid &&
      user != folder.st_uid) {
    return "it is another user's file in a shared folder";
  }
  return nullptr;
}

}  // namespace

bool WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    if (!WaitForRoom(descriptor)) return false;
    // A pipe that has room takes this much without blocking.
    const ssize_t written =
        write(descriptor, text.data(), std::min<size_t>(text.size(), PIPE_BUF));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return true;
}

void Print(std::string_view text) {
  if (stdout_errno == 0 && !WriteAll(STDOUT_FILENO, text)) stdout_errno = errno;
}

bool StdoutFailed() { return stdout_errno != 0; }

void CheckStdout() {
  if (StdoutFailed()) {
    throw Error(fmt::format("cannot write to standard output: {}",
                            std::strerror(stdout_errno)));
  }
}

void Complain(std::string_view message) {
  WriteAll(STDERR_FILENO, fmt::format("xbench_suite: {}\n", message));
}

void Warn(std::string_view message) {
  Complain(fmt::format("warning: {}", message));
}

void CheckWritable(const std::string& path) {
  std::error_code error;
  const fs::path temporary = TemporaryFor(TargetOf(path));
  const char* cause = nullptr;
  if (fs::is_directory(path, error)) {
    cause = std::strerror(EISDIR);
  } else if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) {
    cause = std::strerror(errno);
  } else if (!IsStream(path)) {
    // One byte shows a disk that is full already.
    cause = Write(Open(temporary, O_CREAT), "\n")
                ? WhyNotReplaceable(TargetOf(path))
                : std::strerror(errno);
    fs::remove(temporary, error);
  }
  if (cause != nullptr) {
    throw InputError(fmt::format(
        "cannot write {}: {}; name a file in a writable folder", path, cause));
  }
}

void ReplaceFile(const std::string& path, std::string_view content) {
  if (IsStream(path)) {
    if (Write(Open(path, O_APPEND), content)) return;
    throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  }
  const fs::path target = TargetOf(path);
  const fs::path temporary = TemporaryFor(target);
  const Descriptor file = Open(temporary, O_CREAT | O_TRUNC);
  if (struct stat old{}; stat(target.c_str(), &old) == 0) {
    fchmod(file.get(), old.st_mode & 07777);
  }
  if (!Write(file, content) || fsync(file.get()) != 0 ||
      rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    throw Error(fmt::format("cannot write {}: {}; an earlier file is untouched",
                            path, std::strerror(cause)));
  }
}

}  // namespace xbench
