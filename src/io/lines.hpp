#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/files.hpp"

struct gzFile_s;

namespace karpos {

/// An input error that names the file and the line.
Error error_at(std::string_view file, std::int64_t line, const std::string& cause);

/// Reads a large text file, plain or gzipped, in blocks of whole lines. It skips a byte-order mark.
class LineReader {
 public:
  struct Block {
    std::string_view
        text;  ///< Ends with a newline; empty at the end of the file. It lasts until the next block.
    std::int64_t first_line;  ///< From 1.
  };

  static constexpr std::size_t longest_line = 64 << 20;

  explicit LineReader(const Path& file);

  /// About this many bytes, and at least one line.
  Block next(std::size_t bytes);

  /// Gives the end of the last block back, to be read again.
  void put_back(std::size_t bytes);

  /// The lines in the blocks so far.
  std::int64_t lines_read() const { return lines_read_; }

  /// The most text that the file can hold.
  double most_bytes() const { return most_bytes_; }

  Error error_at(std::int64_t line, const std::string& cause) const {
    return karpos::error_at(name_.string(), line, cause);
  }

 private:
  /// Returns false at the end of the file.
  bool read_more(std::size_t bytes);

  Path name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t handed_out_ = 0, filled_ = 0;
  std::int64_t lines_read_ = 0;
  double most_bytes_ = 0;
};

}  // namespace karpos
