#pragma once

// Rows of numbers as text, fast enough for millions.
#include <array>
#include <charconv>
#include <span>
#include <string>

#include "parallel/backend.hpp"

namespace karpos::md {

/// In the shortest digits that read back exactly, and followed by a space.
template <class... Numbers>
void put(std::string& line, Numbers... numbers) {
  std::array<char, 32 * sizeof...(numbers)> digits;
  char* end = digits.data();
  ((end = std::to_chars(end, digits.data() + digits.size() - 1, numbers).ptr, *end++ = ' '), ...);
  line.append(digits.data(), end);
}

/// The lines that `write(line, row)` makes for each row, on all threads.
template <class Write>
std::string lines_of(std::int64_t rows, const Write& write) {
  std::vector<std::string> parts(Backend::threads());
  const auto count = static_cast<int>(parts.size());
  for_each_task(count, [&](int part) {
    std::string lines;
    for (std::int64_t row = rows * part / count; row < rows * (part + 1) / count; ++row) {
      write(lines, row);
      lines.back() = '\n';
    }
    parts[part] = std::move(lines);
  });
  for (const std::string& part : std::span(parts).subspan(1)) parts.front() += part;
  return std::move(parts.front());
}

}  // namespace karpos::md
