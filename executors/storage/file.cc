#include "executors/storage/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <new>
#include <span>
#include <thread>
#include <utility>
#include <vector>

namespace xbench {
namespace {

// Calls `move(done, left)` until all has moved. Returns how far it came, and
// leaves the reason in errno.
template <typename Move>
uint64_t MoveAll(uint64_t bytes, Move move) {
  uint64_t done = 0;
  while (done < bytes) {
    errno = 0;
    const ssize_t moved = move(done, bytes - done);
    if (moved > 0) {
      done += moved;
    } else if (errno != EINTR) {
      break;
    }
  }
  return done;
}

// Whether a part of the range has space and no data, so that it reads as zeros
// without the device. False if the file system does not tell.
bool HasUnwrittenExtent(int descriptor, uint64_t first, uint64_t end) {
  constexpr uint32_t kExtents = 256;
  std::vector<uint64_t> room(
      (sizeof(fiemap) + kExtents * sizeof(fiemap_extent)) / sizeof(uint64_t));
  auto* map = reinterpret_cast<fiemap*>(room.data());
  while (first < end) {
    map->fm_start = first;
    map->fm_length = end - first;
    map->fm_flags = FIEMAP_FLAG_SYNC;
    map->fm_extent_count = kExtents;
    if (ioctl(descriptor, FS_IOC_FIEMAP, map) != 0 ||
        map->fm_mapped_extents == 0)
      break;
    for (const fiemap_extent& extent :
         std::span(&map->fm_extents[0], map->fm_mapped_extents)) {
      if ((extent.fe_flags & FIEMAP_EXTENT_UNWRITTEN) != 0) return true;
      first = extent.fe_logical + extent.fe_length;
    }
  }
  return false;
}

// Puts off the signals that can be, in this thread, while it lives.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

struct RemoveLink {
  void operator()(const char* path) const { unlink(path); }
};

std::string PathInProc(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

// False if another process holds a lock that excludes this one.
bool Lock(int descriptor, bool writing) {
  // Linux has two kinds of lock, which do not see each other.
  struct flock range{.l_type = static_cast<short>(writing ? F_WRLCK : F_RDLCK),
                     .l_whence = SEEK_SET};
  if (fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK) {
    return false;
  }
  return flock(descriptor, (writing ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 ||
         errno != EWOULDBLOCK;
}

}  // namespace

File::File(Disk disk, std::string name)
    : disk_(std::move(disk)), name_(std::move(name)) {
  if (disk_.kind == Disk::Kind::kFolder) {
    OpenUnnamed(O_RDWR | O_CLOEXEC);
  } else {
    OpenNamed((disk_.writable ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  }
  // Set afterwards, so that a refusal is not taken for one of the file.
  disk_.direct =
      disk_.direct && fcntl(descriptor(), F_SETFL,
                            fcntl(descriptor(), F_GETFL) | O_DIRECT) == 0;
}

void File::OpenUnnamed(int flags) {
  // With O_EXCL, it can never be given a name.
  descriptor_ =
      Descriptor(open(disk_.path.c_str(), flags | O_TMPFILE | O_EXCL, 0600));
  if (descriptor() >= 0) {
    // cuFile refuses a descriptor that has O_TMPFILE among its flags.
    Descriptor plain(open(PathInProc(descriptor()).c_str(), flags));
    if (plain.get() >= 0) descriptor_ = std::move(plain);
  } else if (errno == EOPNOTSUPP) {
    // NFS and others have no such files. This one has a name for a moment, in
    // which it is empty, and the signals that can be put off are.
    std::string path = disk_.path + "/.xbench-XXXXXX";
    const HeldSignals held;
    descriptor_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (descriptor() >= 0) unlink(path.c_str());
  }
  if (descriptor() >= 0) return;
  Fail(
      fmt::format("cannot make a temporary file there: {}; name a folder that "
                  "you may write to, or a file to read",
                  std::strerror(errno)));
}

void File::OpenNamed(int flags) {
  const bool is_device = disk_.kind == Disk::Kind::kBlockDevice;
  // O_EXCL refuses a device that is mounted, or part of an array.
  descriptor_ = Descriptor(open(
      disk_.path.c_str(), flags | (is_device && disk_.writable ? O_EXCL : 0)));
  if (descriptor() < 0) {
    Fail(errno == EBUSY
             ? "it is mounted or otherwise in use; name a folder on it, or "
               "unset TB_STORAGE_ALLOW_BLOCK_WRITE to read it"
             : fmt::format("cannot open it: {}; check its permissions",
                           std::strerror(errno)));
  }
  // Leave to overwrite a file is none to overwrite a device.
  struct stat status{};
  if (fstat(descriptor(), &status) != 0 ||
      !(is_device ? S_ISBLK(status.st_mode) : S_ISREG(status.st_mode))) {
    Fail("it was replaced during the run; run again");
  }
  // Each time that a writer closes a device, udev locks it to look at it.
  constexpr auto kPause = std::chrono::milliseconds(50);
  int tries_left = is_device ? 40 : 1;
  while (!Lock(descriptor(), disk_.writable)) {
    if (--tries_left == 0) {
      Fail(
          "another process has locked it; wait for that, or name another path");
    }
    std::this_thread::sleep_for(kPause);
  }
}

void File::Claim(uint64_t first, uint64_t end) const {
  const auto size = static_cast<uint64_t>(lseek(descriptor(), 0, SEEK_END));
  if (!disk_.writable || disk_.kind == Disk::Kind::kBlockDevice) {
    if (end > size) {
      Fail(fmt::format(
          "it has {} bytes, and these transfers need {}; use a smaller size",
          size, end));
    }
    if (disk_.kind == Disk::Kind::kFile) CheckWritten(first, end);
    return;
  }
  const uint64_t spare = SpareBytes(disk_.path);
  if (end > size + spare) {
    Fail(
        fmt::format("this needs {} MiB more, and {} MiB can be spared; free "
                    "some space, or use a smaller size",
                    (end - size) >> 20, spare >> 20));
  }
  if (rlimit limit{};
      getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur) {
    Fail(
        "the file would pass this process's limit; raise ulimit -f, or use a "
        "smaller size");
  }
  if (fallocate(descriptor(), 0, static_cast<off_t>(first),
                static_cast<off_t>(end - first)) == 0)
    return;
  if (errno == EOPNOTSUPP &&
      (end <= size || ftruncate(descriptor(), static_cast<off_t>(end)) == 0))
    return;
  FailAt(/*writing=*/true, first, errno);
}

void File::CheckWritten(uint64_t first, uint64_t end) const {
  const off_t hole = lseek(descriptor(), static_cast<off_t>(first), SEEK_HOLE);
  if ((hole >= 0 && std::cmp_less(hole, end)) ||
      HasUnwrittenExtent(descriptor(), first, end)) {
    Fail(
        "parts of it were never written, and would be read without touching "
        "the disk; name a file full of data, or a folder");
  }
}

void File::Read(std::byte* to, uint64_t bytes, uint64_t offset) const {
  const uint64_t moved = MoveAll(bytes, [&](uint64_t done, uint64_t left) {
    return pread(descriptor(), to + done, left,
                 static_cast<off_t>(offset + done));
  });
  if (moved < bytes) FailAt(/*writing=*/false, offset + moved, errno);
}

void File::Write(const std::byte* from, uint64_t bytes, uint64_t offset) const {
  const uint64_t moved = MoveAll(bytes, [&](uint64_t done, uint64_t left) {
    return pwrite(descriptor(), from + done, left,
                  static_cast<off_t>(offset + done));
  });
  if (moved < bytes) FailAt(/*writing=*/true, offset + moved, errno);
}

void File::Flush() const {
  if (fdatasync(descriptor()) == 0) return;
  Fail(fmt::format("a flush failed: {}; look for a fault of the disk in dmesg",
                   std::strerror(errno)));
}

std::unique_ptr<LibraryHold> File::RegisterWith(FileLibrary& library) const {
  const std::string own = PathInProc(descriptor());
  std::error_code error;
  const std::string path = std::filesystem::read_symlink(own, error);
  if (!library.ReopensByName() || !path.ends_with(" (deleted)")) {
    return library.RegisterFile(descriptor());
  }
  // For this one call, a link stands at that path. The file stays unnamed.
  const HeldSignals held;
  if (symlink(own.c_str(), path.c_str()) != 0) {
    Fail(
        fmt::format("cannot make the link \"{}\" for the library: {}; remove "
                    "it, or name another folder",
                    path, std::strerror(errno)));
  }
  const std::unique_ptr<const char, RemoveLink> link(path.c_str());
  return library.RegisterFile(descriptor());
}

void File::FailAt(bool writing, uint64_t offset, int error) const {
  const char* remedy =
      error == ENOSPC || error == EDQUOT
          ? "free some space, or use a smaller size"
      : error == 0 ? "another process may have shortened it"
      : error == EINVAL || error == EFAULT
          ? "O_DIRECT may not take this memory, or need larger sectors; try "
            "other memory or another file system"
          : "look for a fault of the disk in dmesg";
  Fail(fmt::format("a {} at byte {} failed: {}; {}", writing ? "write" : "read",
                   offset, error == 0 ? "nothing moved" : std::strerror(error),
                   remedy));
}

void File::Fail(const std::string& what) const {
  throw Error(fmt::format("{} ({}): {}", name_, disk_.path, what));
}

uint64_t SpareBytes(const std::string& path) {
  constexpr uint64_t kReserveBytes = 64 << 20;
  struct statvfs status{};
  if (statvfs(path.c_str(), &status) != 0) return 0;
  return std::max<uint64_t>(status.f_bavail * status.f_frsize, kReserveBytes) -
         kReserveBytes;
}

AlignedBytes AllocateAligned(uint64_t bytes) {
  AlignedBytes memory(
      static_cast<std::byte*>(std::aligned_alloc(kSectorBytes, bytes)));
  if (!memory) throw std::bad_alloc();
  return memory;
}

}  // namespace xbench
