#pragma once

#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace karpos {

/// Joins its arguments as a stream prints them. Device compilers take this where they refuse fmt.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class Range>
std::string join(const Range& items, std::string_view separator) {
  std::ostringstream stream;
  std::string_view before;
  for (const auto& item : items) {
    stream << before << item;
    before = separator;
  }
  return stream.str();
}

std::vector<std::string> split(std::string_view whole, char separator);
std::string_view trim(std::string_view padded);
std::string lower_case(std::string_view word);

/// Whether a name that a user chose is made of letters, digits and '_', and so fit for a column or an array.
bool is_plain_name(std::string_view name);

/// "1 error", "2 errors".
std::string counted(std::int64_t count, std::string_view noun);

/// The shortest digits that read back as the same number.
std::string exact_digits(double value);
std::string rounded_digits(double value, int significant = 4);
std::string readable_bytes(double bytes);
std::string readable_duration(double seconds);

/// "42%", or nothing for a share of 0.
std::string percent(double share);

/// Lines of columns, each as wide as its longest cell.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

/// A finite decimal number as people type it: `+2`, `2.`, `.5`, `1E-9`, or Fortran's `1d-9`.
std::optional<double> parse_real(std::string_view word);

/// The same, as programs print it: also `1.0-100`, where Fortran drops the letter before a long exponent.
/// One that is too small for a double is zero.
std::optional<double> parse_printed_real(std::string_view word);

/// A whole number, always decimal: `010` is ten, and `1e6` is a million.
std::optional<std::int64_t> parse_integer(std::string_view word);

/// The candidate that `word` most likely misspells, if any is near.
std::optional<std::string> closest_word(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace karpos
