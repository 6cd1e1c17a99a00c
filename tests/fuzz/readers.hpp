#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace karpos::test {

/// A format that Karpos reads. Its samples are in tests/fuzz/seeds/<name>.
struct Reader {
  std::string name;

  /// What a file of this content means, as text. It may pass over a valid file that would take long.
  std::function<std::string(const std::string& content)> meaning;
  bool is_text = false, may_be_gzipped = false;

  /// Returns whether the content was accepted. Throws std::logic_error if it was refused as anything but bad
  /// input, or if it means something else when saved on Windows or gzipped.
  bool try_out(const std::string& content) const;

  friend std::ostream& operator<<(std::ostream& stream, const Reader& reader) {
    return stream << reader.name;
  }
};

const std::vector<Reader>& all_readers();

/// The text with one of its numbers replaced by one at the edge of some range, which changes of bytes seldom
/// make.
std::string with_extreme_number(std::string content, unsigned seed);

}  // namespace karpos::test
