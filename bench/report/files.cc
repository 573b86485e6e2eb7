#include "bench/report/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "bench/report/input_error.h"

namespace xbench::report {
namespace {

namespace fs = std::filesystem;

std::error_code LastError() { return {errno, std::generic_category()}; }

std::error_code Write(const fs::path& path, std::string_view content) {
  std::ofstream out(path, std::ios::binary);
  out << content;
  out.close();
  return out ? std::error_code() : LastError();
}

std::error_code WriteAndRename(const fs::path& path, std::string_view content) {
  std::error_code error;
  // Renaming onto a symbolic link would replace the link, not its target.
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) return error;
  const fs::path temporary =
      target.parent_path() /
      fmt::format(".{}.{}.tmp", target.filename().string(), getpid());
  error = Write(temporary, content);
  if (!error) fs::rename(temporary, target, error);
  std::error_code ignored;
  fs::remove(temporary, ignored);
  return error;
}

}  // namespace

std::string ReadFile(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    throw InputError("it is a folder; name one file in it");
  }
  std::ifstream in(path, std::ios::binary);
  std::string content;
  std::array<char, 1 << 16> block;
  while (in) {
    in.read(block.data(), block.size());
    content.append(block.data(), in.gcount());
  }
  if (!in.eof()) {
    throw InputError(
        fmt::format("cannot read it ({}); check the path and its permissions",
                    LastError().message()));
  }
  return content;
}

void ReplaceFile(const std::string& path, std::string_view content) {
  std::error_code ignored;
  // A pipe or a device, such as /dev/stdout, must be written in place.
  const std::error_code error = fs::is_other(path, ignored)
                                    ? Write(path, content)
                                    : WriteAndRename(path, content);
  if (error) {
    throw InputError(fmt::format(
        "{}: cannot write it ({}); name a file in a folder that exists, is "
        "writable and has room",
        path, error.message()));
  }
}

}  // namespace xbench::report
