#ifndef XBENCH_BENCH_REPORT_JSON_INPUT_H_
#define XBENCH_BENCH_REPORT_JSON_INPUT_H_

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

namespace xbench::report {

// Who wrote a JSON text. A key that stands twice in an object is a mistake from
// a person, and routine from Google Benchmark (a counter named `threads`).
enum class Author { kProgram, kPerson };

// Parses JSON as programs and people really write it: in any encoding that
// ToUtf8 takes, with comments or trailing commas, and with NaN or Infinity,
// which become null. Throws InputError with the cause.
nlohmann::json ParseJson(std::string_view bytes, Author author);

// A finite number, whether it is written bare or in quotes.
std::optional<double> AsNumber(const nlohmann::json& value);

}  // namespace xbench::report

#endif  // XBENCH_BENCH_REPORT_JSON_INPUT_H_
