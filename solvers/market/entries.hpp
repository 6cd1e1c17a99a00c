#pragma once

// The data lines of a Matrix Market file.
#include <charconv>
#include <cmath>
#include <complex>

#include "base/text.hpp"
#include "config/source.hpp"
#include "solvers/csr.hpp"
#include "solvers/market/header.hpp"
#include "solvers/market/words.hpp"

namespace karpos::solvers::market {
namespace detail {

/// Counts from 0.
inline int take_index(Words& words, int size, const char* kind) {
  std::int64_t index = 0;
  const auto plain = [&](const char* start, const char* /*end*/) {
    const char* place = start;
    for (; *place >= '0' && *place <= '9' && place - start < 18; ++place) index = 10 * index + (*place - '0');
    return place;
  };
  if (!words.take(plain)) {
    const std::string word(words.word());
    const auto parsed = parse_integer(word);
    if (!parsed)
      throw std::invalid_argument(word.empty() ? text("the ", kind, " is missing")
                                               : text("expected a ", kind, " index; found ", quote(word)));
    index = *parsed;
  }
  if (index < 1 || index > size) {
    throw std::invalid_argument(text(kind, ' ', index, " is out of range; indices run from 1 to ", size));
  }
  return static_cast<int>(index - 1);
}

inline double take_real(Words& words) {
  double value = 0;
  const auto plain = [&](const char* start, const char* end) {
    const auto [stop, error] = std::from_chars(start, end, value);
    return error == std::errc() && std::isfinite(value) ? stop : start;
  };
  if (words.take(plain)) return value;
  const std::string_view word = words.word();
  if (const auto parsed = parse_printed_real(word)) return *parsed;
  throw std::invalid_argument(word.empty()
                                  ? "a value is missing"
                                  : text("expected a finite number; found ", quote(std::string(word))));
}

}  // namespace detail

/// Calls `use(entry, line)` for each data line. The entries of an array come without their indices.
template <class Value, class Use>
void for_each_entry(const LineReader& reader, const LineReader::Block& block, const Header& header,
                    const Use& use) {
  std::int64_t line = block.first_line;
  try {
    for (Words words(block.text); words.has_lines(); words.next_line(), ++line) {
      if (words.line_is_over()) continue;
      Entry<Value> entry{0, 0, 1};
      if (!header.is_array) entry.row = detail::take_index(words, header.rows, "row");
      if (!header.is_array && !header.is_vector)
        entry.column = detail::take_index(words, header.columns, "column");
      if (header.field != Field::pattern) entry.value = detail::take_real(words);
      if constexpr (!std::is_same_v<Value, double>) {
        if (header.field == Field::complex) entry.value.imag(detail::take_real(words));
      }
      if (!words.line_is_over())
        throw std::invalid_argument(text("an extra value, ", quote(std::string(words.word()))));
      if (header.symmetry == Symmetry::skew_symmetric && !header.is_array && entry.row == entry.column &&
          entry.value != 0.0) {
        throw std::invalid_argument("a skew-symmetric matrix must be zero on the diagonal");
      }
      use(entry, line);
    }
  } catch (const std::invalid_argument& fault) {
    throw reader.error_at(line, fault.what());
  }
}

}  // namespace karpos::solvers::market
