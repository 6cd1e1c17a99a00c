#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iomanip>

namespace karpos {
namespace {

template <class Number>
std::optional<Number> parse_whole_word(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return value;
}

/// Insertions, deletions, substitutions and swaps of neighbours that turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        table[i][j] = i + j;
        continue;
      }
      const std::size_t substitution = table[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      table[i][j] = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, substitution});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

}  // namespace

std::vector<std::string> split(std::string_view whole, char separator) {
  std::vector<std::string> parts;
  for (auto end = whole.find(separator); end != std::string_view::npos; end = whole.find(separator)) {
    parts.emplace_back(whole.substr(0, end));
    whole.remove_prefix(end + 1);
  }
  parts.emplace_back(whole);
  return parts;
}

std::string_view trim(std::string_view padded) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = padded.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return padded.substr(first, padded.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  });
}

std::string counted(std::int64_t count, std::string_view noun) {
  return text(count, ' ', noun, count == 1 ? "" : "s");
}

std::string exact_digits(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

std::string rounded_digits(double value, int significant) {
  return text(std::setprecision(significant), value);
}

std::string readable_bytes(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return text(rounded_digits(bytes, 3), ' ', units[unit]);
}

std::string readable_duration(double seconds) {
  if (seconds < 120) return rounded_digits(seconds, 3) + " s";
  if (seconds < 7200) return rounded_digits(seconds / 60, 3) + " min";
  if (seconds < 172800) return rounded_digits(seconds / 3600, 3) + " h";
  return rounded_digits(seconds / 86400, 3) + " days";
}

std::string percent(double share) {
  return share > 0 ? (share < 0.01 ? rounded_digits(100 * share, 1) : text(std::lround(100 * share))) + '%'
                   : "";
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string lines;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column)
      line += row[column] + std::string(widths[column] + 2 - row[column].size(), ' ');
    lines += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return lines;
}

std::optional<double> parse_real(std::string_view word) {
  auto value = parse_whole_word<double>(word);
  if (const auto exponent = value ? std::string_view::npos : word.find_first_of("dD");
      exponent != std::string_view::npos) {
    value = parse_whole_word<double>(std::string(word).replace(exponent, 1, 1, 'e'));
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<double> parse_printed_real(std::string_view word) {
  if (const auto value = parse_real(word)) return value;
  const auto sign = word.find_last_of("+-");
  if (sign == std::string_view::npos || sign == 0) return std::nullopt;
  const bool has_letter = std::string_view("eEdD").find(word[sign - 1]) != std::string_view::npos;
  const std::string_view digits = word.substr(0, sign - (has_letter ? 1 : 0)), exponent = word.substr(sign);
  const bool is_plain = digits.find_first_of("eEdD") == std::string_view::npos && parse_real(digits) &&
                        parse_whole_word<int>(exponent);
  if (!is_plain || (!has_letter && (exponent.size() != 4 || digits.find('.') == std::string_view::npos)))
    return std::nullopt;
  const auto value = parse_real(std::string(digits) + 'e' + std::string(exponent));
  return value || word[sign] == '+' ? value : 0.0;
}

std::optional<std::int64_t> parse_integer(std::string_view word) {
  if (const auto value = parse_whole_word<std::int64_t>(word)) return value;
  const auto real = parse_real(word);
  if (!real || *real != std::floor(*real) || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::optional<std::string> closest_word(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 64;
  if (word.size() > longest_word) return std::nullopt;
  const std::string typed = lower_case(word);
  std::optional<std::string> closest;
  std::size_t least = 1 + (word.size() + 1) / 3;
  for (const std::string& candidate : candidates) {
    const std::string known = lower_case(candidate);
    std::size_t distance = edit_distance(typed, known);
    if (typed.size() >= 3 && known.starts_with(typed)) distance = std::min<std::size_t>(distance, 1);
    if (distance < least) {
      least = distance;
      closest = candidate;
    }
  }
  return closest;
}

}  // namespace karpos
