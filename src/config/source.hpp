#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace karpos {

/// Text that a user wrote: an input file, or the argument of an option.
struct Source {
  std::string name;
  std::string content;
  std::filesystem::path folder;  ///< Relative paths in the text start here.
};

/// Reads a whole input file, less its byte-order mark. One larger than `most_bytes` is refused.
std::shared_ptr<const Source> read_source(const std::filesystem::path& file, std::size_t most_bytes);

struct Location {
  std::shared_ptr<const Source> source;
  int line = 0, column = 0;  ///< From 1; 0 when the whole source is meant.
  int width = 1;
};

/// Gathers every mistake of an input, so that users can mend them all at once.
class Diagnostics {
 public:
  void error(const Location& where, const std::string& message, const std::string& hint = {});
  void warning(const Location& where, const std::string& message);

  /// Counts repeats too, so that a rise shows that a check has failed.
  std::size_t error_count() const { return error_count_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Throws the errors as one message in the order of the text, closed by `advice`.
  void throw_errors(const std::string& advice = {}) const;

 private:
  struct Mistake {
    Location where;
    std::string message, hint;
  };
  std::vector<Mistake> mistakes_;
  std::vector<std::string> warnings_;
  std::size_t error_count_ = 0;
  bool cut_short_ = false;
};

/// Stops at a mistake that shows only after the input was checked, such as an expression that gives NaN.
[[noreturn]] void refuse(const Location& where, const std::string& message, const std::string& hint = {});

/// Users' text in quotes, cut short if long.
std::string quote(const std::string& typed);

}  // namespace karpos
