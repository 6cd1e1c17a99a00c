#include "md/files/record.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/source.hpp"

namespace karpos::md {
namespace {

bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

std::string quoted(std::string_view word) { return quote(std::string(word)); }

}  // namespace

void Record::assign(std::string_view file, std::int64_t number, std::string_view line) {
  file_ = file;
  number_ = number;
  line_ = trim(line);
  const std::size_t end = std::min(line_.find('#'), line_.size());
  comment_ = trim(line_.substr(std::min(end + 1, line_.size())));
  words_.clear();
  for (std::size_t at = 0; at < end; ++at) {
    const std::size_t start = at;
    while (at < end && !is_blank(line_[at])) ++at;
    if (at > start) words_.push_back(line_.substr(start, at - start));
  }
}

std::string Record::phrase(int first) const {
  return lower_case(join(std::span(words_).subspan(first), " "));
}

std::string Record::take(const char* what) {
  if (words_.empty()) fail(text("the line ends where ", what, " should follow"));
  std::string word = lower_case(words_.front());
  words_.erase(words_.begin());
  return word;
}

void Record::fail(const std::string& cause) const { throw error_at(file_, number_, cause); }

void Record::expect(int fewest, int most, const std::string& layout) const {
  if (size() < fewest || size() > most) fail(text("expected '", layout, "', but found ", quoted(line_)));
}

double Record::real(int place, const char* what) const {
  constexpr double largest = 1e15;
  const auto value = parse_printed_real(words_[place]);
  if (!value) fail(text(what, " must be a number, not ", quoted(words_[place])));
  if (std::abs(*value) > largest) fail(text(what, " is ", *value, ", past the limit of ", largest));
  return *value;
}

double Record::at_least_zero(int place, const char* what) const {
  const double value = real(place, what);
  if (value < 0) fail(text(what, " must be 0 or more, not ", value));
  return value;
}

double Record::positive(int place, const char* what) const {
  const double value = real(place, what);
  if (value <= 0) fail(text(what, " must be above 0, not ", value));
  return value;
}

std::int64_t Record::whole(int place, const char* what, std::int64_t lowest, std::int64_t highest) const {
  const auto value = parse_integer(words_[place]);
  if (!value || *value < lowest || *value > highest)
    fail(text(what, " must be a whole number from ", lowest, " to ", highest, ", not ",
              quoted(words_[place])));
  return *value;
}

int Record::type_of(std::string_view word, Kind kind, const System& system) const {
  const int count = system.type_counts[kind];
  if (const auto label = system.labels[kind].find(word); label != system.labels[kind].end())
    return label->second;
  const auto number = parse_integer(word);
  if (!number)
    fail(text(quoted(word), " is neither a number nor the label of a known ", kind_names[kind], " type"));
  if (*number < 1 || *number > count)
    fail(text("there is no ", kind_names[kind], " type ", *number, "; the system has ", count));
  return static_cast<int>(*number - 1);
}

int Record::type(int place, Kind kind, const System& system) const {
  return type_of(words_[place], kind, system);
}

std::pair<int, int> Record::types(int place, Kind kind, const System& system) const {
  const std::string_view word = words_[place];
  const auto star = word.find('*');
  if (star == std::string_view::npos || system.labels[kind].contains(word)) {
    const int only = type(place, kind, system);
    return {only, only + 1};
  }
  const int first = star == 0 ? 0 : type_of(word.substr(0, star), kind, system);
  const int end =
      star + 1 == word.size() ? system.type_counts[kind] : type_of(word.substr(star + 1), kind, system) + 1;
  if (first >= end && word != "*") fail(text("the range ", quoted(word), " is empty"));
  return {first, end};
}

bool Records::next_line() {
  if (rest_.empty()) rest_ = reader_.next(1 << 18).text;
  if (rest_.empty()) return false;
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(line.size() + 1);
  record_.assign(name_, record_.number() + 1, line);
  if (line.find('\0') != std::string_view::npos)
    record_.fail("this is not plain text; save it as ASCII or UTF-8");
  if (trim(line).find('\r') != std::string_view::npos)
    record_.fail("a line ends in a carriage return alone; save the file with Unix or Windows line ends");
  return true;
}

bool Records::next() {
  while (next_line()) {
    if (record_.size() > 0) return true;
  }
  return false;
}

std::string plain_style(std::string_view word) {
  std::string style = lower_case(word);
  for (const std::string_view suffix : {"/omp", "/opt", "/gpu", "/intel", "/kk"}) {
    if (style.ends_with(suffix)) style.resize(style.size() - suffix.size());
  }
  if (style == "sdk" || style == "cg/cmm") return "spica";
  for (const std::string_view older : {"lj/sdk", "cg/cmm"}) {
    if (style.starts_with(older)) style.replace(0, older.size(), "lj/spica");
  }
  return style;
}

}  // namespace karpos::md
