#include "io/joint_file.hpp"

#include <array>

namespace karpos {
namespace {

/// The disk takes a large piece while the next is made.
void append_piece(const Path& path, std::string_view content) {
  append_to_file(path, content);
  if (content.size() >= 1 << 20) start_writing_back(path);
}

}  // namespace

std::uintmax_t append_in_turn(const Path& path, std::int64_t pieces,
                              const std::function<std::string(std::int64_t)>& make,
                              const Communicator& ranks) {
  std::vector<std::int64_t> counts(ranks.size());
  counts[ranks.rank()] = pieces;
  ranks.sum(counts);
  std::string content = make(0);
  std::uintmax_t bytes = 0;
  for (int turn = 0; turn < ranks.size(); ++turn) {
    const bool is_own = turn == ranks.rank();
    for (std::int64_t piece = 0; piece < counts[turn]; ++piece) {
      if (is_own && piece > 0) content = make(piece);
      std::array<std::uint64_t, 1> size{is_own ? content.size() : 0};
      ranks.sum(size);
      bytes += size[0];
      if (turn > 0 && ranks.is_root()) {
        content.resize(size[0]);
        ranks.exchange({}, std::array{Communicator::Message{turn, content.data(), content.size()}});
      } else if (turn > 0 && is_own) {
        ranks.exchange(std::array{Communicator::Message{0, content.data(), content.size()}}, {});
      }
      ranks.on_root([&] { append_piece(path, content); });
    }
  }
  return bytes;
}

JointFile::JointFile(Path path, std::string_view head, Communicator ranks)
    : path_(std::move(path)), unfinished_(unfinished_name(path_), ranks.is_root()), ranks_(std::move(ranks)) {
  ranks_.on_root([&] {
    if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path());
    std::filesystem::remove(unfinished_.path());
    append_to_file(unfinished_.path(), head);
  });
}

void JointFile::append(std::string_view content) const {
  ranks_.on_root([&] { append_piece(unfinished_.path(), content); });
}

void JointFile::append_in_turn(std::int64_t pieces,
                               const std::function<std::string(std::int64_t)>& make) const {
  karpos::append_in_turn(unfinished_.path(), pieces, make, ranks_);
}

void JointFile::finish(std::string_view tail, bool durable) const {
  ranks_.on_root([&] {
    append_to_file(unfinished_.path(), tail);
    if (durable) sync_to_disk(unfinished_.path());
    std::filesystem::rename(unfinished_.path(), path_);
  });
}

}  // namespace karpos
