#include "config/source.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <tuple>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace karpos {
namespace {

constexpr std::size_t most_mistakes = 100;
constexpr int widest_excerpt = 200;

std::string printable(std::string typed) {
  std::replace_if(
      typed.begin(), typed.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  return typed;
}

std::string with_unix_line_ends(const std::string& typed) {
  std::string plain;
  char before = 0;
  for (const char letter : typed) {
    if (std::exchange(before, letter) != '\r' || letter != '\n') plain += letter == '\r' ? '\n' : letter;
  }
  return plain;
}

std::string place(const Location& where) {
  if (!where.source) return {};
  if (where.line == 0) return where.source->name + ": ";
  return text(where.source->name, ':', where.line, ':', where.column, ": ");
}

/// The line of text with the offending word underlined.
std::string excerpt(const Location& where) {
  if (!where.source || where.line == 0 || where.column > widest_excerpt) return {};
  std::istringstream lines(where.source->content);
  std::string line;
  for (int number = 0; number < where.line; ++number) {
    if (!std::getline(lines, line)) return {};
  }
  line = printable(line.substr(0, widest_excerpt));
  const int room = static_cast<int>(line.size()) - where.column;
  const std::string underline(std::max(0, std::min(where.width - 1, room)), '~');
  return text(std::setw(5), where.line, " | ", line, "\n      | ", std::setw(where.column), '^', underline,
              '\n');
}

}  // namespace

std::shared_ptr<const Source> read_source(const std::filesystem::path& file, std::size_t most_bytes) {
  std::ifstream stream(file, std::ios::binary);
  std::string content(most_bytes + 1, '\0');
  stream.read(content.data(), static_cast<std::streamsize>(content.size()));
  if (!stream.is_open() || stream.bad()) {
    throw input_error(text("cannot read '", file.string(), "': ", std::strerror(errno)));
  }
  content.resize(stream.gcount());
  if (content.size() > most_bytes) {
    throw input_error(text("'", file.string(), "' is larger than the limit of ", most_bytes, " bytes"));
  }
  if (content.starts_with("\xEF\xBB\xBF")) content.erase(0, 3);
  // Text with zeros is UTF-16, which the YAML parser decodes.
  if (content.find('\0') == std::string::npos) content = with_unix_line_ends(content);
  return std::make_shared<Source>(
      Source{file.string(), content, std::filesystem::absolute(file).parent_path()});
}

void Diagnostics::error(const Location& where, const std::string& message, const std::string& hint) {
  ++error_count_;
  const bool repeated = std::any_of(mistakes_.begin(), mistakes_.end(), [&](const Mistake& known) {
    return known.where.line == where.line && known.where.column == where.column && known.message == message;
  });
  if (repeated) return;
  if (mistakes_.size() < most_mistakes) {
    mistakes_.push_back({where, message, hint});
  } else {
    cut_short_ = true;
  }
}

void Diagnostics::warning(const Location& where, const std::string& message) {
  const std::string line = place(where) + message;
  if (warnings_.size() < most_mistakes && std::count(warnings_.begin(), warnings_.end(), line) == 0) {
    warnings_.push_back(line);
  }
}

void Diagnostics::throw_errors(const std::string& advice) const {
  if (mistakes_.empty()) return;
  auto sorted = mistakes_;
  const auto order = [](const Location& where) {
    return std::tuple(where.source ? where.source->name : "", where.line, where.column);
  };
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](const Mistake& a, const Mistake& b) { return order(a.where) < order(b.where); });
  std::string report;
  for (const auto& [where, message, hint] : sorted) {
    report += text(place(where), "error: ", printable(message), '\n', excerpt(where));
    if (!hint.empty()) report += text("  ", hint, '\n');
  }
  report += text(cut_short_ ? "More than " : "", counted(std::ssize(sorted), "error"), "; nothing was run.");
  throw Error(Exit::bad_input, advice.empty() ? report : text(report, ' ', advice));
}

void refuse(const Location& where, const std::string& message, const std::string& hint) {
  const std::string report = text(place(where), "error: ", message, '\n', excerpt(where), "  ", hint);
  throw Error(Exit::bad_input, std::string(trim(report)));
}

std::string quote(const std::string& typed) {
  constexpr std::size_t longest = 80;
  std::string shown = typed.substr(0, longest);
  std::replace(shown.begin(), shown.end(), '\0', '?');  // which would end the message
  for (auto at = shown.find("\xC2\xA0"); at != std::string::npos; at = shown.find("\xC2\xA0", at))
    shown.replace(at, 2, "<no-break space>");
  return text('\'', shown, typed.size() > longest ? "...'" : "'");
}

}  // namespace karpos
