#include "bench/report/files.h"

#include <fmt/core.h>

#include <cerrno>

#include "bench/io/replace.h"
#include "bench/io/streams.h"
#include "bench/report/input_error.h"

namespace xbench::report {

std::string ReadFile(const std::string& path) {
  std::optional<std::string> content = io::ReadAll(path);
  if (content) return std::move(*content);
  if (errno == EISDIR) throw InputError("it is a folder; name one file in it");
  throw InputError(
      fmt::format("cannot read it ({}); check the path and its permissions",
                  io::LastCause()));
}

void ReplaceFile(const std::string& path, std::string_view content) {
  if (io::Replace(path, content)) return;
  throw InputError(
      fmt::format("{}: cannot write it ({}); name a file in a folder that "
                  "exists, is writable and has room",
                  path, io::LastCause()));
}

}  // namespace xbench::report
