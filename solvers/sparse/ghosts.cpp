#include "solvers/sparse/ghosts.hpp"

namespace karpos::solvers {
namespace {

struct PackWords {
  const std::uint32_t* own;
  const int* taken;
  std::uint32_t* packed;
  int words;

  KARPOS_INLINE void operator()(int index) const {
    for (int word = 0; word < words; ++word) {
      packed[std::int64_t{index} * words + word] = own[std::int64_t{taken[index]} * words + word];
    }
  }
};

}  // namespace

Ghosts::Ghosts(const Partition& partition, std::vector<int> indices)
    : ranks_(partition.ranks), indices_(std::move(indices)) {
  std::vector<std::vector<int>> wanted(ranks_.size());
  for (const int index : indices_) {
    const int owner = partition.owner(index);
    wanted[owner].push_back(index - partition.starts[owner]);
  }
  for (const auto& each : wanted) counts_by_owner_.push_back(static_cast<int>(each.size()));
  taken_ = ranks_.all_to_all(std::move(wanted));
  std::vector<int> all;
  for (const auto& each : taken_) all.insert(all.end(), each.begin(), each.end());
  all_taken_ = copy_of("ghosts::taken", all.data(), all.size());
}

void Ghosts::fill_words(const void* own, void* ghosts, int words) const {
  const std::size_t packed_words = all_taken_.size() * words, ghost_words = indices_.size() * words;
  if (packed_.size() < packed_words) packed_ = allocate<Word>("ghosts::packed", packed_words);
  for_each_index("ghosts::pack", all_taken_.extent_int(0),
                 PackWords{static_cast<const Word*>(own), all_taken_.data(), packed_.data(), words});
  Word *outgoing = packed_.data(), *incoming = static_cast<Word*>(ghosts);
  if (on_gpu) {
    host_packed_.resize(packed_words);
    host_ghosts_.resize(ghost_words);
    outgoing = host_packed_.data();
    incoming = host_ghosts_.data();
    copy_bytes(outgoing, packed_.data(), packed_words * sizeof(Word));
  }
  std::vector<Communicator::Message> sends, receives;
  const auto add = [&](auto& messages, int rank, Word*& place, std::size_t count) {
    if (count > 0) messages.push_back({rank, place, count * words * sizeof(Word)});
    place += count * words;
  };
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    add(sends, rank, outgoing, taken_[rank].size());
    add(receives, rank, incoming, counts_by_owner_[rank]);
  }
  ranks_.exchange(sends, receives);
  if (on_gpu) copy_bytes(ghosts, host_ghosts_.data(), ghost_words * sizeof(Word));
}

void sort_and_drop_repeats(std::vector<int>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

Ghosts make_local(const Buffer<int>& indices, const Partition& partition) {
  if (partition.ranks.size() == 1) return {partition, {}};
  const int first = partition.first(), own = partition.own(), count = indices.extent_int(0);
  const auto foreign = indices_where(
      "ghosts::find", count, KOKKOS_LAMBDA(int place) {
        return indices(place) >= 0 && (indices(place) < first || indices(place) - first >= own);
      });
  for_each_index(
      "ghosts::list", foreign.extent_int(0),
      KOKKOS_LAMBDA(int item) { foreign(item) = indices(foreign(item)); });
  auto ghosts = to_host(foreign);
  sort_and_drop_repeats(ghosts);
  const auto sorted = copy_of("ghosts::sorted", ghosts.data(), ghosts.size());
  for_each_index(
      "ghosts::renumber", count, KOKKOS_LAMBDA(int place) {
        int& index = indices(place);
        if (index >= first && index - first < own) {
          index -= first;
        } else if (index >= 0) {
          index = own + lower_bound(sorted.data(), 0, sorted.extent_int(0), index);
        }
      });
  return {partition, ghosts};
}

}  // namespace karpos::solvers
