#include "io/joint_file.hpp"

#include <numeric>

namespace karpos {

std::uintmax_t append_in_turn(const Path& path, std::string part, const Communicator& ranks) {
  std::vector<std::uint64_t> sizes(ranks.size());
  sizes[ranks.rank()] = part.size();
  ranks.sum(sizes);
  for (int turn = 0; turn < ranks.size(); ++turn) {
    if (turn > 0 && ranks.is_root()) {
      part.resize(sizes[turn]);
      ranks.exchange({}, std::array{Communicator::Message{turn, part.data(), part.size()}});
    } else if (turn > 0 && turn == ranks.rank()) {
      ranks.exchange(std::array{Communicator::Message{0, part.data(), part.size()}}, {});
    }
    ranks.on_root([&] { append_to_file(path, part); });
  }
  return std::reduce(sizes.begin(), sizes.end());
}

}  // namespace karpos
