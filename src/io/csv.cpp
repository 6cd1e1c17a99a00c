#include "io/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fstream>
#include <set>

#include "base/text.hpp"

namespace karpos {
namespace {

using Row = std::vector<double>;

std::string csv_cell(std::string cell) {
  if (cell.find_first_of("=+-@\t\r") == 0 && !parse_real(cell)) cell.insert(0, "'");
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  return text('"', join(split(cell, '"'), "\"\""), '"');
}

void parse_row(const std::string& line, Row& row) {
  const char* const end = line.data() + line.size();
  const char* next = line.data();
  for (double& value : row) {
    value = NAN;
    next = std::min(std::from_chars(next, end, value).ptr + 1, end);
  }
}

/// Of a run of rows, keeps those that hold a column's least or greatest value.
class Extremes {
 public:
  explicit Extremes(std::size_t columns) : kept_(2 * columns) {}

  void add(const Row& row, std::size_t number) {
    for (std::size_t slot = 0; slot < kept_.size(); ++slot) {
      auto& [kept_number, kept] = kept_[slot];
      const std::size_t column = slot / 2;
      if (kept.empty() || (slot % 2 == 0 ? row[column] < kept[column] : row[column] > kept[column])) {
        kept_number = number;
        kept = row;
      }
    }
  }

  void move_to(std::vector<std::vector<double>>& columns) {
    for (const auto& [number, row] : std::set(kept_.begin(), kept_.end())) {
      for (std::size_t column = 0; column < row.size(); ++column) columns[column].push_back(row[column]);
    }
    for (auto& [number, row] : kept_) row.clear();
  }

 private:
  std::vector<std::pair<std::size_t, Row>> kept_;
};

}  // namespace

std::string csv_line(const std::vector<std::string>& cells) {
  std::vector<std::string> safe(cells.size());
  std::transform(cells.begin(), cells.end(), safe.begin(), csv_cell);
  return join(safe, ",") + '\n';
}

std::string csv_lines(std::span<const double> values, std::size_t columns) {
  std::string lines;
  std::array<char, 32> digits{};
  for (std::size_t at = 0; at < values.size(); ++at) {
    // The shortest form of 100000 is 1e+05, which is no way to write a step.
    const bool is_whole = values[at] == std::trunc(values[at]) && std::abs(values[at]) < 0x1p53;
    const auto written =
        is_whole ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(values[at]))
                 : std::to_chars(digits.begin(), digits.end(), values[at]);
    lines.append(digits.begin(), written.ptr);
    lines += (at + 1) % columns == 0 ? '\n' : ',';
  }
  return lines;
}

std::vector<std::vector<double>> read_csv_columns(const Path& path, std::size_t most_rows) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw file_error("read", path);
  Row row(split(line, ',').size());
  std::vector<std::vector<double>> columns(row.size());
  Extremes extremes(row.size());
  // A run of rows leaves up to two for each column.
  const std::size_t run_bytes = std::filesystem::file_size(path) * 2 * row.size() / most_rows;
  std::size_t bytes = 0;
  for (std::size_t number = 0; std::getline(file, line); ++number) {
    parse_row(line, row);
    extremes.add(row, number);
    bytes += line.size();
    if (bytes < run_bytes && run_bytes > 2 * row.size() * line.size()) continue;
    extremes.move_to(columns);
    bytes = 0;
  }
  extremes.move_to(columns);
  return columns;
}

}  // namespace karpos
