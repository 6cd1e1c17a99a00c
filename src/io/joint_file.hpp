#pragma once

#include <functional>
#include <string>

#include "io/files.hpp"
#include "parallel/communicator.hpp"

namespace karpos {

/// Adds each rank's pieces to a file, in the order of the ranks, and returns the bytes of all. A rank has one
/// piece or more, which `make` gives by number. The root writes, and no rank holds more than a piece.
std::uintmax_t append_in_turn(const Path& path, std::int64_t pieces,
                              const std::function<std::string(std::int64_t)>& make,
                              const Communicator& ranks);

/// A file that all ranks write together, and that appears whole or not at all. Of `head`, `content` and
/// `tail`, the root's are written.
class JointFile {
 public:
  JointFile(Path path, std::string_view head, Communicator ranks);

  void append(std::string_view content) const;
  void append_in_turn(std::int64_t pieces, const std::function<std::string(std::int64_t)>& make) const;

  /// Gives the file its name; if it is to be `durable`, only once it is on the disk.
  void finish(std::string_view tail = {}, bool durable = true) const;

 private:
  Path path_;
  TemporaryFile unfinished_;
  Communicator ranks_;
};

}  // namespace karpos
