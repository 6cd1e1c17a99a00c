#pragma once

#include <cstring>
#include <string_view>

namespace karpos::solvers::market {

/// Steps through the words of text that ends with a newline, a line at a time.
class Words {
 public:
  explicit Words(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\f' || letter == '\v';
  }

  bool has_lines() const { return at_ < end_; }
  std::size_t bytes_left() const { return end_ - at_; }

  /// Whether the rest of the line is blank or a comment.
  bool line_is_over() {
    while (is_blank(*at_)) ++at_;
    return *at_ == '\n' || *at_ == '%';
  }

  void next_line() {
    at_ = (*at_ == '\n' ? at_ : static_cast<const char*>(std::memchr(at_, '\n', end_ - at_))) + 1;
  }

  /// Empty at the end of the line.
  std::string_view word() {
    while (is_blank(*at_)) ++at_;
    const char* const start = at_;
    while (!ends_word(at_)) ++at_;
    return {start, at_};
  }

  /// Takes the next word if `parse(start, end)` stops at its end. This spares plain numbers a second pass.
  template <class Parse>
  bool take(const Parse& parse) {
    while (is_blank(*at_)) ++at_;
    const char* const stop = parse(at_, end_);
    if (stop == at_ || !ends_word(stop)) return false;
    at_ = stop;
    return true;
  }

 private:
  static bool ends_word(const char* place) { return *place == '\n' || is_blank(*place); }

  const char *at_, *end_;
};

}  // namespace karpos::solvers::market
