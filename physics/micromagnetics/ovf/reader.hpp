#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "io/files.hpp"
#include "micromagnetics/triple.hpp"

struct gzFile_s;

namespace karpos::micromagnetics::ovf {

/// Reads an OVF 1.0 or 2.0 file of vectors, plain or gzipped, without holding it.
class Reader {
 public:
  using Counts = std::array<int, 3>;

  /// Reads the header. The points of an irregular mesh are sorted into cells of its step sizes that fill its
  /// box, or without those into `irregular_cells`.
  Reader(const Path& file, const Counts& irregular_cells);

  const Counts& cells() const { return cells_; }

  /// Calls `take(cell, value)` for each vector, with the file's multiplier applied.
  void read(const std::function<void(const Counts&, const Triple&)>& take);

 private:
  struct Entry {
    std::string value;
    std::int64_t line;
  };

  Error error(const std::string& cause) const;

  /// Takes a byte; any line end is '\n'. Negative at the end of the file.
  int next_letter();
  std::optional<std::string> next_line();
  void read_header();
  void read_mesh(const Counts& irregular_cells);
  double header_number(const std::string& key) const;
  std::int64_t header_count(const std::string& key, std::int64_t most) const;

  /// Nothing if the data have ended.
  std::optional<double> next_text_value();
  std::optional<double> next_binary_value();
  void require_end();

  Path name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::int64_t line_ = 1;
  bool has_line_ended_ = false;
  std::map<std::string, Entry> header_;
  int version_ = 2;
  std::size_t value_bytes_ = 0;  ///< 0 for text.
  bool is_irregular_ = false, has_met_end_ = false;
  Counts cells_{};
  std::int64_t points_ = 0;
};

}  // namespace karpos::micromagnetics::ovf
