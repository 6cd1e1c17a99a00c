#include "solvers/sparse/parallel_product.hpp"

#include <bit>

namespace karpos::solvers {
namespace {

constexpr int most_threads = 1 << 18, most_pieces = 32;

/// A row of the product is made in one or more pieces, each with the columns of one remainder, so that a few
/// long rows still fill the device. A thread finds a piece's columns in a hash table of its own.
template <class Wide>
struct MakePieces {
  static constexpr int empty = -1, too_long = -1;

  StackedRows<Wide> a, b;
  int piece_bits;
  const int* pieces;  ///< Null for all.
  int count, threads, table_bits;
  int* tables;
  int* lengths;
  Rows<Wide> result{};  ///< With a row for each piece; without offsets, the lengths are found.

  KARPOS_INLINE void operator()(int thread) const {
    for (int at = thread; at < count; at += threads) {
      const int piece = pieces == nullptr ? at : pieces[at];
      if (result.offsets == nullptr) {
        lengths[piece] = make(piece, tables + thread, {nullptr, nullptr, half_table()});
      } else if (result[piece].length <= half_table()) {
        make(piece, tables + thread, result[piece]);
      }
    }
  }

  KARPOS_INLINE int half_table() const { return 1 << (table_bits - 1); }

  /// The table holds columns while counting, and afterwards their places in `to`.
  KARPOS_INLINE int make(int piece, int* table, const Row<Wide>& to) const {
    const unsigned last_slot = (1U << table_bits) - 1, remainders = (1U << piece_bits) - 1;
    const auto held = [&](unsigned slot)
                          KARPOS_INLINED -> int& { return table[std::int64_t{slot} * threads]; };
    for (unsigned slot = 0; slot <= last_slot; ++slot) held(slot) = empty;
    const bool is_counting = to.columns == nullptr;
    const Row<Wide> weights = a[piece >> piece_bits];
    int length = 0;
    for (int term = 0; term < weights.length; ++term) {
      const Row<Wide> row = b[weights.columns[term]];
      for (int entry = 0;; ++entry) {
        while (entry < row.length && ((row.columns[entry] ^ piece) & remainders) != 0) ++entry;
        if (entry == row.length) break;
        const int column = row.columns[entry];
        unsigned slot = column * 0x9e3779b1U >> (32 - table_bits);
        int found = held(slot);
        for (; found != empty && (is_counting ? found : to.columns[found]) != column; found = held(slot))
          slot = (slot + 1) & last_slot;
        if (is_counting) {
          if (found == empty && ++length > to.length) return too_long;
          held(slot) = column;
          continue;
        }
        const Wide value = weights.values[term] * row.values[entry];
        if (found == empty) {
          to.columns[held(slot) = length] = column;
          to.values[length++] = value;
        } else {
          to.values[found] += value;
        }
      }
    }
    return length;
  }
};

Buffer<int> pieces_of_length(const int* lengths, int count, int length) {
  return indices_where(
      "sparse::long_pieces", count, KOKKOS_LAMBDA(int piece) { return lengths[piece] == length; });
}

Buffer<int> every(const Buffer<int>& values, int stride) {
  auto taken = allocate<int>("sparse::product", (values.size() - 1) / stride + 1);
  for_each_index(
      "sparse::join_pieces", taken.extent_int(0), KOKKOS_LAMBDA(int at) { taken(at) = values(at * stride); });
  return taken;
}

/// Runs one round, in tables of about `room` slots in all. Each round's are four times as large as the
/// last's.
template <class Wide>
void run_round(MakePieces<Wide> make, const std::vector<Buffer<int>>& rounds, std::size_t round,
               std::int64_t room) {
  if (round > 0) {
    make.pieces = rounds[round].data();
    make.count = rounds[round].extent_int(0);
  }
  make.table_bits = 4 + 2 * static_cast<int>(round);
  make.threads =
      static_cast<int>(std::min<std::int64_t>({(room >> make.table_bits) + 1, make.count, most_threads}));
  const auto tables =
      allocate<int>("sparse::tables", static_cast<std::size_t>(make.threads) << make.table_bits);
  make.tables = tables.data();
  for_each_index("sparse::product", make.threads, make);
}

}  // namespace

template <class Wide>
LocalRows<Wide> parallel_product(const Stack<Wide>& a, const Stack<Wide>& b) {
  const auto parts =
      std::bit_floor<unsigned>(std::clamp(most_threads / 2 / (a.rows().count() + 1), 1, most_pieces));
  const int count = a.rows().count() * static_cast<int>(parts);
  const auto lengths = allocate<int>("sparse::product", count + 1);
  MakePieces<Wide> make{.a = a.rows(),
                        .b = b.rows(),
                        .piece_bits = std::countr_zero(parts),
                        .count = count,
                        .lengths = lengths.data()};

  // The first round has all pieces. Each later one has those that overflowed.
  std::vector<Buffer<int>> rounds(1);
  const std::int64_t room = std::int64_t{a.own.entries()} + b.own.entries() + (1 << 16);
  do {
    run_round(make, rounds, rounds.size() - 1, room);
    rounds.push_back(pieces_of_length(lengths.data(), count, make.too_long));
  } while (rounds.back().size() > 0);
  auto product = LocalRows<Wide>::of_lengths("sparse::product", lengths);
  make.result = product.rows();
  for (std::size_t round = 0; round + 1 < rounds.size() && product.entries() > 0; ++round)
    run_round(make, rounds, round, room);
  if (parts > 1) product.offsets = every(product.offsets, static_cast<int>(parts));
  return product;
}

#define KARPOS_INSTANTIATE(Wide) \
  template LocalRows<Wide> parallel_product(const Stack<Wide>&, const Stack<Wide>&);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
