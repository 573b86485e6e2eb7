#include "bench/suite/line_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "bench/suite/output.h"
#include "fixtures/label.h"
#include "topology/error.h"

namespace xbench {

LineFile::LineFile(const std::string& path, const std::string& setting,
                   bool follow_links)
    : path_(path) {
  if (path.empty()) return;
  file_ = Descriptor(open(path.c_str(),
                          O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC |
                              (follow_links ? 0 : O_NOFOLLOW),
                          0666));
  if (file_.get() < 0) {
    throw InputError(
        fmt::format("cannot write {}: {}; name another file with {}", path,
                    std::strerror(errno), setting));
  }
}

void LineFile::Append(const std::vector<Transfer>& transfers, bool ranked) {
  if (file_.get() >= 0 &&
      !WriteAll(file_.get(), FullLine(transfers, ranked) + "\n")) {
    throw Error(
        fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
  }
}

}  // namespace xbench
