#include "micromagnetics/ovf/reader.hpp"

#include <zlib.h>

#include <cctype>
#include <cstring>

#include "base/text.hpp"
#include "config/source.hpp"
#include "io/lines.hpp"
#include "micromagnetics/ovf/format.hpp"

namespace karpos::micromagnetics::ovf {
namespace {

constexpr std::size_t longest_line = 1 << 20, longest_number = 400, most_keys = 10'000;

/// Without spaces, and in lower case.
std::string squeezed(std::string_view words) {
  std::string result = lower_case(words);
  std::erase_if(result, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return result;
}

bool ends_data(const std::string& line) { return squeezed(line).starts_with("#end:data"); }

}  // namespace

Reader::Reader(const Path& file, const Counts& irregular_cells)
    : name_(file), file_(gzopen(file.c_str(), "rbe"), gzclose) {
  if (!file_) throw input_error(file_error("read", file).cause());
  gzbuffer(file_.get(), 1 << 17);
  read_header();
  read_mesh(irregular_cells);
}

Error Reader::error(const std::string& cause) const { return error_at(name_.string(), line_, cause); }

int Reader::next_letter() {
  const int letter = gzgetc(file_.get());
  if (letter >= 0 && has_line_ended_) ++line_;
  has_line_ended_ = letter == '\n' || letter == '\r';
  if (letter == '\r') {
    if (const int next = gzgetc(file_.get()); next >= 0 && next != '\n') gzungetc(next, file_.get());
  }
  return has_line_ended_ ? '\n' : letter;
}

std::optional<std::string> Reader::next_line() {
  std::string line;
  for (int letter = next_letter(); letter != '\n'; letter = next_letter()) {
    if (letter < 0) return line.empty() ? std::nullopt : std::optional(line);
    if (line.size() == longest_line)
      throw error(text("the line is longer than the limit of ", longest_line, " bytes"));
    line += static_cast<char>(letter);
  }
  return line;
}

void Reader::read_header() {
  std::string signature;
  for (std::optional<std::string> line; signature.empty() && (line = next_line());)
    signature = squeezed(line->substr(line->starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if (!signature.starts_with("#oommf") ||
      (signature.find("ovf2") == std::string::npos && signature.find("mesh") == std::string::npos))
    throw error(
        "this is not an OVF file, which starts '# OOMMF OVF 2.0' or '# OOMMF: rectangular mesh v1.0'");
  version_ = signature.find("ovf2") == std::string::npos ? 1 : 2;
  is_irregular_ = signature.find("irregular") != std::string::npos;
  while (const auto line = next_line()) {
    const std::string content = squeezed(line->substr(0, line->find("##")));
    if (!content.empty() && content.front() != '#')
      throw error("expected '# key: value' or '# Begin: Data ...'");
    const auto colon = content.find(':');
    if (colon == std::string::npos) continue;
    const std::string key = content.substr(1, colon - 1), value = content.substr(colon + 1);
    if (key == "begin" && value.starts_with("data")) {
      if (value != "datatext" && value != "databinary4" && value != "databinary8")
        throw error("the data must be 'Text', 'Binary 4' or 'Binary 8'");
      value_bytes_ = value == "datatext" ? 0 : value.back() - '0';
      return;
    }
    // A number keeps its spaces, so that two do not run together.
    const std::string typed(trim(line->substr(0, line->find("##")).substr(line->find(':') + 1)));
    const auto [entry, is_new] = header_.emplace(key, Entry{lower_case(typed), line_});
    if (!is_new && key.ends_with("nodes") && entry->second.value != typed)
      throw error(text("'", key, "' is given twice"));
    if (header_.size() > most_keys) throw error(text("the header has more than ", most_keys, " keys"));
  }
  throw error("the file ends before '# Begin: Data'");
}

double Reader::header_number(const std::string& key) const {
  const auto entry = header_.find(key);
  if (entry == header_.end()) throw error(text("the header has no '", key, "'"));
  if (const auto number = parse_printed_real(entry->second.value)) return *number;
  throw error_at(name_.string(), entry->second.line,
                 text("'", key, "' must be a number; found ", quote(entry->second.value)));
}

std::int64_t Reader::header_count(const std::string& key, std::int64_t most) const {
  const double number = header_number(key);
  if (number >= 1 && number <= static_cast<double>(most) && number == std::floor(number))
    return std::llround(number);
  throw error_at(name_.string(), header_.at(key).line,
                 text("'", key, "' must be a whole number from 1 to ", most));
}

void Reader::read_mesh(const Counts& irregular_cells) {
  for (const auto& [key, wanted] : {std::pair{"segmentcount", 1}, std::pair{"valuedim", 3}}) {
    if (header_.contains(key) && header_number(key) != wanted)
      throw error_at(name_.string(), header_.at(key).line,
                     text("'", key, "' must be ", wanted, " for a magnetisation"));
  }
  if (header_.contains("meshtype")) is_irregular_ = header_.at("meshtype").value == "irregular";
  constexpr std::int64_t most_points = 1e15, most_nodes = 1e9;
  cells_ = irregular_cells;
  points_ = is_irregular_ ? header_count("pointcount", most_points) : 1;
  for (int axis = 0; axis < 3 && is_irregular_; ++axis) {
    const auto number = [&](const char* key) { return header_number(text("xyz"[axis], key)); };
    if (!header_.contains(text("xyz"[axis], "stepsize"))) continue;
    if (const double count = std::round((number("max") - number("min")) / number("stepsize"));
        count >= 1 && count <= most_nodes)
      cells_[axis] = static_cast<int>(count);
  }
  for (int axis = 0; axis < 3 && !is_irregular_; ++axis) {
    cells_[axis] = static_cast<int>(
        header_count(text("xyz"[axis], "nodes"), std::min(most_nodes, most_points / points_)));
    points_ *= cells_[axis];
  }
}

std::optional<double> Reader::next_text_value() {
  std::string word;
  while (!has_met_end_) {
    const int letter = next_letter();
    // A number that the file's end cuts off may have lost digits.
    if (letter < 0) return std::nullopt;
    if (letter == '#') has_met_end_ = ends_data('#' + next_line().value_or(""));
    if (letter == '#' || std::isspace(letter) != 0) {
      if (word.empty()) continue;
      break;
    }
    word += static_cast<char>(letter);
    if (word.size() > longest_number) break;
  }
  if (word.empty()) return std::nullopt;
  const auto value = word.size() > longest_number ? std::nullopt : parse_printed_real(word);
  if (!value) throw error("expected a finite number; found " + quote(word));
  return value;
}

std::optional<double> Reader::next_binary_value() {
  std::array<char, 8> bytes{};
  for (char& byte : std::span(bytes).first(value_bytes_)) {
    const int next = gzgetc(file_.get());
    if (next < 0) return std::nullopt;
    byte = static_cast<char>(next);
  }
  reorder(std::span(bytes).first(value_bytes_), version_);
  if (value_bytes_ == 8) return std::bit_cast<double>(bytes);
  return std::bit_cast<std::array<float, 2>>(bytes)[0];
}

void Reader::require_end() {
  if (value_bytes_ == 0) {
    if (next_text_value()) throw error(text("there are more than the header's ", counted(points_, "vector")));
  } else {
    auto line = next_line();
    while (line && squeezed(*line).find_first_not_of('#') == std::string::npos) line = next_line();
    has_met_end_ = line && ends_data(*line);
  }
  if (!has_met_end_)
    throw error(text("'# End: Data' does not follow the header's ", counted(points_, "vector")));
  // A gzip stream's checksum is at its end.
  while (gzdirect(file_.get()) == 0 && gzgetc(file_.get()) >= 0) continue;
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status != Z_OK) throw error("the gzip stream is cut short or damaged");
}

void Reader::read(const std::function<void(const Counts&, const Triple&)>& take) {
  const double multiplier =
      version_ == 1 && header_.contains("valuemultiplier") ? header_number("valuemultiplier") : 1;
  Triple lowest{}, highest{};
  for (int axis = 0; axis < 3 && is_irregular_; ++axis) {
    lowest[axis] = header_number(text("xyz"[axis], "min"));
    highest[axis] = header_number(text("xyz"[axis], "max"));
  }
  if (value_bytes_ > 0 && next_binary_value() != check_value(value_bytes_)) {
    throw error(text("the data do not open with the check value ", exact_digits(check_value(value_bytes_)),
                     " in the byte order of OVF ", version_, ".0"));
  }
  for (std::int64_t point = 0; point < points_; ++point) {
    const auto next_vector = [&](double scale) {
      Triple vector{};
      for (double& part : vector) {
        const auto value = value_bytes_ == 0 ? next_text_value() : next_binary_value();
        if (!value) throw error(text("the data end after ", point, " of ", counted(points_, "vector")));
        part = scale * *value;
        if (!std::isfinite(part)) throw error(text("vector ", point + 1, " is not finite"));
      }
      return vector;
    };
    Counts cell{static_cast<int>(point % cells_[0]), static_cast<int>(point / cells_[0] % cells_[1]),
                static_cast<int>(point / cells_[0] / cells_[1])};
    const Triple position = is_irregular_ ? next_vector(1) : Triple{};
    for (int axis = 0; axis < 3 && is_irregular_; ++axis) {
      const double edge = highest[axis] - lowest[axis],
                   fraction = edge > 0 ? (position[axis] - lowest[axis]) / edge : 0;
      if (!(fraction > -1e-6 && fraction < 1 + 1e-6))
        throw error(text("point ", point + 1, " lies outside the header's box"));
      cell[axis] = std::clamp(static_cast<int>(fraction * cells_[axis]), 0, cells_[axis] - 1);
    }
    take(cell, next_vector(multiplier));
  }
  require_end();
}

}  // namespace karpos::micromagnetics::ovf
