#include "solvers/market/header.hpp"

#include <cmath>
#include <regex>

#include "config/source.hpp"
#include "solvers/market/words.hpp"
#include "solvers/partition.hpp"

namespace karpos::solvers::market {
namespace {

constexpr std::size_t header_bytes = 1 << 16;

std::string why_no_banner(std::string_view start) {
  const std::string head(start.substr(0, 400));
  if (head.starts_with("BZh")) return "this is a bzip2 file; unpack it with bunzip2";
  if (head.starts_with("PK\3\4") || head.starts_with("\3757zXZ"))
    return "this is a zip or xz file; unpack it";
  if (head.size() > 262 && head.compare(257, 5, "ustar") == 0)
    return "this is a tar archive; unpack it, and give the .mtx file inside";
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
    return "this is UTF-16 text; save it as UTF-8";
  static const std::regex harwell_boeing(R"(^[^\n]*\n[ \d]+\r?\n[RCPIQ][SUHZR][AE] )", std::regex::icase);
  if (std::regex_search(head, harwell_boeing))
    return "this is a Harwell-Boeing file; convert it to Matrix Market";
  return "expected a banner such as '%%MatrixMarket matrix coordinate real general'";
}

/// The word's position among the names, in any case.
int keyword(std::string_view word, const std::string& kind, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, lower_case(word));
  if (found != names.end()) return static_cast<int>(found - names.begin());
  throw std::invalid_argument(text(
      word.empty() ? "the banner lacks the " + kind : text("unknown ", kind, ' ', quote(std::string(word))),
      "; expected one of ", join(names, ", ")));
}

void read_banner(Words& words, Header& header) {
  header.is_vector = keyword(words.word(), "object", {"matrix", "vector"}) == 1;
  header.is_array = keyword(words.word(), "format", {"coordinate", "array"}) == 1;
  header.field = static_cast<Field>(
      keyword(words.word(), "field", {"real", "integer", "complex", "pattern", "double"}) % 4);
  if (!header.is_vector || !words.line_is_over()) {
    header.symmetry = static_cast<Symmetry>(
        keyword(words.word(), "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
  }
  if (!words.line_is_over()) {
    throw std::invalid_argument(text("unexpected ", quote(std::string(words.word())), " after the banner"));
  }
  if (header.is_array && header.field == Field::pattern)
    throw std::invalid_argument("an array cannot be a pattern");
}

void read_sizes(Words& words, Header& header, double most_bytes) {
  const std::string form =
      text("rows", header.is_vector ? "" : " columns", header.is_array ? "" : " entries");
  const auto number = [&](std::int64_t most) {
    const std::string word(words.word());
    const auto value = parse_real(word);
    if (!value || *value < 0 || *value != std::floor(*value)) {
      throw std::invalid_argument(text("expected the size line, '", form, "'; found ",
                                       word.empty() ? "too few numbers" : quote(word)));
    }
    if (*value > static_cast<double>(most))
      throw std::invalid_argument(text("the size ", quote(word), " is past the limit of ", most));
    return static_cast<std::int64_t>(*value);
  };
  const std::int64_t rows = number(Partition::most_rows),
                     columns = header.is_vector ? 1 : number(Partition::most_rows);
  header.rows = static_cast<int>(rows);
  header.columns = static_cast<int>(columns);
  header.entries = !header.is_array                              ? number(std::int64_t{1} << 53)
                   : header.symmetry == Symmetry::general        ? rows * columns
                   : header.symmetry == Symmetry::skew_symmetric ? rows * (rows - 1) / 2
                                                                 : rows * (rows + 1) / 2;
  if (!words.line_is_over())
    throw std::invalid_argument(text("expected the size line, '", form, "'; found more"));
  if (header.symmetry != Symmetry::general && rows != columns) {
    throw std::invalid_argument(
        text("a matrix with a symmetry must be square, but this is ", rows, " x ", columns));
  }
  if (2 * static_cast<double>(header.entries) > most_bytes) {
    throw std::invalid_argument(
        text("too few entries: the file is too short for the ", header.entries, " that this line promises"));
  }
}

}  // namespace

Header read_header(LineReader& reader) {
  Header header;
  bool has_banner = false;
  for (auto block = reader.next(header_bytes); !block.text.empty(); block = reader.next(header_bytes)) {
    std::int64_t line = block.first_line;
    try {
      for (Words words(block.text); words.has_lines(); words.next_line(), ++line) {
        if (!has_banner) {
          const std::string word = lower_case(words.word());
          if (word.empty()) continue;
          if (word != "%%matrixmarket" && word != "%matrixmarket")
            throw std::invalid_argument(why_no_banner(block.text));
          if (const auto end = block.text.find('\r');
              end + 2 < block.text.find('\n') && end != std::string::npos)
            throw std::invalid_argument("lines end with CR alone; save the file with LF or CRLF");
          read_banner(words, header);
          has_banner = true;
        } else if (!words.line_is_over()) {
          read_sizes(words, header, reader.most_bytes());
          header.size_line = line;
          words.next_line();
          reader.put_back(words.bytes_left());
          return header;
        }
      }
    } catch (const std::invalid_argument& fault) {
      throw reader.error_at(line, fault.what());
    }
  }
  throw reader.error_at(std::max<std::int64_t>(1, reader.lines_read()),
                        has_banner ? "the file ends before the size line" : "the file is empty");
}

Header read_header(const Path& file) {
  LineReader reader(file);
  return read_header(reader);
}

}  // namespace karpos::solvers::market
