#pragma once

#include <functional>

#include "io/lines.hpp"
#include "md/model/system.hpp"

namespace karpos::md {

/// A line of a LAMMPS file, as words and a comment. It views the text, and its errors name the line.
class Record {
 public:
  Record() = default;
  explicit Record(const SourceLine& line) { assign(line.file, line.number, line.text); }
  void assign(std::string_view file, std::int64_t number, std::string_view line);

  int size() const { return static_cast<int>(words_.size()); }
  std::string_view operator[](int place) const { return words_[place]; }
  std::string_view comment() const { return comment_; }
  std::int64_t number() const { return number_; }
  SourceLine keep() const { return {std::string(file_), number_, std::string(line_)}; }

  /// The words from `first` on, in lower case, with single spaces.
  std::string phrase(int first = 0) const;

  /// Takes the first word away, and returns it in lower case.
  std::string take(const char* what);

  [[noreturn]] void fail(const std::string& cause) const;
  void expect(int fewest, int most, const std::string& layout) const;

  double real(int place, const char* what) const;
  double at_least_zero(int place, const char* what) const;
  double positive(int place, const char* what) const;
  std::int64_t whole(int place, const char* what, std::int64_t lowest, std::int64_t highest) const;

  /// A type, from 0, given by number or label.
  int type(int place, Kind kind, const System& system) const;

  /// The first type and one past the last of a word that may also be a range: `*`, `a*`, `*b`, `a*b`.
  std::pair<int, int> types(int place, Kind kind, const System& system) const;

 private:
  int type_of(std::string_view word, Kind kind, const System& system) const;

  std::string_view file_, line_, comment_;
  std::int64_t number_ = 0;
  std::vector<std::string_view> words_;
};

/// The lines of a text file, plain or gzipped, one at a time.
class Records {
 public:
  explicit Records(const Path& file) : name_(file.string()), reader_(file) {}

  /// Moves to the next line. Returns false at the end of the file.
  bool next_line();

  /// The same for the next line that holds words.
  bool next();

  /// It lasts until the next move.
  const Record& record() const { return record_; }

 private:
  std::string name_;
  LineReader reader_;
  std::string_view rest_;
  Record record_;
};

/// A style's name in lower case, less an accelerator's suffix, and with SPICA under its present name.
std::string plain_style(std::string_view word);

}  // namespace karpos::md
