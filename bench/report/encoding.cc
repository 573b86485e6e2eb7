#include "bench/report/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

#include "bench/report/input_error.h"

namespace xbench::report {
namespace {

class Converter {
 public:
  Converter(const char* from, const char* to) : handle_(iconv_open(to, from)) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() {
    if (IsOpen()) iconv_close(handle_);
  }

  // Converts up to the first invalid byte, and drops that much from `in`.
  std::string Consume(std::string_view& in) {
    if (!IsOpen()) return {};
    std::string out(4 * in.size(), '\0');
    char* source = const_cast<char*>(in.data());
    char* target = out.data();
    size_t left = in.size();
    size_t room = out.size();
    iconv(handle_, &source, &left, &target, &room);
    in.remove_prefix(in.size() - left);
    out.resize(out.size() - room);
    return out;
  }

 private:
  bool IsOpen() const { return reinterpret_cast<intptr_t>(handle_) != -1; }

  iconv_t handle_;
};

bool IsAscii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char c : bytes) all |= static_cast<unsigned char>(c);
  return all < 0x80;
}

}  // namespace

std::string ValidUtf8(std::string_view bytes) {
  if (IsAscii(bytes)) return std::string(bytes);
  // Converting to UTF-16 is what makes iconv refuse surrogates and overlarge
  // code points. Windows of a few bytes keep the work linear.
  Converter validator("UTF-8", "UTF-16LE");
  Converter legacy("WINDOWS-1252", "UTF-8");
  std::string out;
  while (!bytes.empty()) {
    std::string_view window = bytes.substr(0, 256);
    const size_t size = window.size();
    validator.Consume(window);
    const size_t valid = size - window.size();
    if (valid > 0) {
      out.append(bytes.substr(0, valid));
    } else {
      std::string_view byte = bytes.substr(0, 1);
      const std::string converted = legacy.Consume(byte);
      out += converted.empty() ? "\uFFFD" : converted;
    }
    bytes.remove_prefix(std::max<size_t>(valid, 1));
  }
  return out;
}

std::string ToUtf8(std::string_view bytes) {
  const char* wide = nullptr;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    wide = "UTF-16";
  } else if (bytes.starts_with(std::string_view("{\0", 2))) {
    wide = "UTF-16LE";
  }
  if (wide == nullptr) {
    while (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
    return ValidUtf8(bytes);
  }
  std::string text = Converter(wide, "UTF-8").Consume(bytes);
  if (!bytes.empty()) {
    throw InputError("it is truncated or damaged UTF-16; save it as UTF-8");
  }
  return text;
}

}  // namespace xbench::report
