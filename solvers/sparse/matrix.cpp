// Moving rows between ranks, and transposing.
#include "solvers/sparse/matrix.hpp"

#include <unordered_map>

#include "solvers/sparse/library.hpp"

namespace karpos::solvers {
namespace {

/// Copies the rows that `pick(i)` names, for each i below `count`.
template <class Number, class Source>
LocalRows<Number> copy_rows(const Source& source, const Buffer<int>& pick) {
  const int count = pick.extent_int(0);
  const auto lengths = allocate<int>("sparse::copy", count + 1);
  for_each_index(
      "sparse::lengths", count, KOKKOS_LAMBDA(int row) { lengths(row) = source[pick(row)].length; });
  auto copy = LocalRows<Number>::of_lengths("sparse::copy", lengths);
  const auto rows = copy.rows();
  for_each_index(
      "sparse::copy", count, KOKKOS_LAMBDA(int row) {
        prefetch_row(source[pick(min(row + 12, count - 1))]);
        const Row<Number> from = source[pick(row)], to = rows[row];
        for (int entry = 0; entry < from.length; ++entry) {
          to.columns[entry] = from.columns[entry];
          to.values[entry] = from.values[entry];
        }
      });
  return copy;
}

template <class Number>
int global_column(const Matrix<Number>& matrix, int local) {
  const Partition& columns = matrix.column_partition;
  return local < columns.own() ? columns.first() + local : matrix.ghosts.indices()[local - columns.own()];
}

/// Sends entries to ranks, and returns those that arrive. They keep their order, by rank.
template <class Number>
std::vector<Entry<Number>> deliver(const Communicator& ranks,
                                   std::vector<std::vector<Entry<Number>>> outgoing) {
  std::vector<Entry<Number>> arrived;
  for (const auto& each : ranks.all_to_all(std::move(outgoing)))
    arrived.insert(arrived.end(), each.begin(), each.end());
  return arrived;
}

/// Puts the rows of these global indices under a matrix. `entries` are theirs, by rising row.
template <class Number>
Stack<Number> stack(const Matrix<Number>& matrix, const std::vector<int>& rows,
                    const std::vector<Entry<Number>>& entries) {
  const Partition& columns = matrix.column_partition;
  std::vector<int> ghosts = matrix.ghosts.indices();
  std::unordered_map<int, int> places;
  for (const int ghost : ghosts) places.emplace(ghost, places.size());
  Csr<Number> borrowed;
  for (const int row : rows) {
    auto entry = std::ranges::lower_bound(entries, row, {}, &Entry<Number>::row);
    for (; entry != entries.end() && entry->row == row; ++entry) {
      const auto [same_row, column, value] = *entry;
      if (columns.owns(column)) {
        borrowed.add(column - columns.first(), value);
        continue;
      }
      const auto [place, is_new] = places.emplace(column, ghosts.size());
      if (is_new) ghosts.push_back(column);
      borrowed.add(columns.own() + place->second, value);
    }
    borrowed.end_row();
  }
  return {matrix, LocalRows<Number>::copied("sparse::borrowed", borrowed.view()), columns.own(), ghosts};
}

/// The conjugate transpose of the first `columns` columns. CPU threads count apart, and so need no atomics.
template <class Number>
LocalRows<Number> transpose(const StackedRows<Number>& rows, int columns) {
  const int parts = on_gpu ? 1 : std::min(processor_count(), 16), items = on_gpu ? rows.count() : parts;
  const Kokkos::View<int**, Kokkos::LayoutRight> places("sparse::places", parts, columns);
  const auto lengths = allocate<int>("sparse::transpose", columns + 1);
  LocalRows<Number> result;
  for (const bool is_counting : {true, false}) {
    const auto to = result.rows();
    for_each_index(
        "sparse::transpose", columns == 0 ? 0 : items, KOKKOS_LAMBDA(int item) {
          int* const counters = &places(on_gpu ? 0 : item, 0);
          const int first = on_gpu ? item : part_start(rows.count(), item, items),
                    end = on_gpu ? item + 1 : part_start(rows.count(), item + 1, items);
          for (int row = first; row < end; ++row) {
            const Row<Number> from = rows[row];
            for (int entry = 0; entry < from.length; ++entry) {
              const int column = from.columns[entry];
              if (column >= columns) continue;
              const int place = on_gpu ? Kokkos::atomic_fetch_add(counters + column, 1) : counters[column]++;
              if (is_counting) continue;
              to.columns[to.offsets[column] + place] = row;
              to.values[to.offsets[column] + place] = conjugate(from.values[entry]);
            }
          }
        });
    if (!is_counting) break;
    for_each_index(
        "sparse::share_out", columns, KOKKOS_LAMBDA(int column) {
          int length = 0;
          for (int part = 0; part < parts; ++part) {
            const int own = places(part, column);
            places(part, column) = length;
            length += own;
          }
          lengths(column) = length;
        });
    result = LocalRows<Number>::of_lengths("sparse::transpose", lengths);
  }
  // A GPU's threads fill a row in any order, on which later sums would depend.
  return on_gpu ? sorted_and_merged(result, rows.count()) : result;
}

}  // namespace

template <class Number>
LocalRows<Number> Stack<Number>::picked(const Buffer<int>& numbers) const {
  return copy_rows<Number>(rows(), numbers);
}

template <class Number>
std::vector<Entry<Number>> entries_of(const Matrix<Number>& matrix, const Buffer<int>& rows) {
  const auto copy = copy_rows<Number>(matrix.rows(), rows);
  const auto numbers = on_host(rows), offsets = on_host(copy.offsets), columns = on_host(copy.columns);
  const auto values = on_host(copy.values);
  std::vector<Entry<Number>> entries;
  entries.reserve(copy.entries());
  for (int row = 0; row < copy.count(); ++row) {
    for (int entry = offsets(row); entry < offsets(row + 1); ++entry) {
      entries.push_back({matrix.row_partition.first() + numbers(row), global_column(matrix, columns(entry)),
                         values(entry)});
    }
  }
  return entries;
}

template <class Number>
Stack<Number> borrow_rows(const Matrix<Number>& matrix, const std::vector<int>& rows) {
  const Communicator& ranks = matrix.ranks();
  if (ranks.size() == 1) return {matrix, {}, matrix.column_partition.own(), {}};
  auto sorted = rows;
  std::sort(sorted.begin(), sorted.end());
  const Ghosts plan(matrix.row_partition, sorted);
  std::vector<std::vector<Entry<Number>>> outgoing;
  for (const auto& taken : plan.taken()) {
    outgoing.emplace_back();
    if (!taken.empty())
      outgoing.back() = entries_of(matrix, copy_of("sparse::lent", taken.data(), taken.size()));
  }
  return stack(matrix, rows, deliver(ranks, std::move(outgoing)));
}

template <class Number>
Matrix<Number> adjoint(const Matrix<Number>& matrix) {
  const Communicator& ranks = matrix.ranks();
  const Partition& columns = matrix.column_partition;
  std::vector<std::vector<Entry<Number>>> outgoing(ranks.size());
  if (matrix.ghosts.count() > 0) {
    const auto rows = matrix.rows();
    const int own = columns.own();
    const auto on_border = indices_where(
        "sparse::border", rows.count, KOKKOS_LAMBDA(int row) {
          bool has_ghost = false;
          for (int entry = 0; entry < rows[row].length; ++entry) has_ghost |= rows[row].columns[entry] >= own;
          return has_ghost;
        });
    for (const auto& entry : entries_of(matrix, on_border)) {
      if (!columns.owns(entry.column)) outgoing[columns.owner(entry.column)].push_back(entry);
    }
  }
  const auto arrived = deliver(ranks, std::move(outgoing));
  std::vector<int> ghosts(arrived.size());
  std::ranges::transform(arrived, ghosts.begin(), &Entry<Number>::row);
  sort_and_drop_repeats(ghosts);
  return {transpose(stack(matrix, ghosts, arrived).rows(), columns.own()), columns, matrix.row_partition,
          Ghosts(matrix.row_partition, ghosts)};
}

template <class Number>
Csr<Number> whole_on_root(const Matrix<Number>& matrix) {
  Csr<Number> own{to_host(matrix.offsets), to_host(matrix.columns), to_host(matrix.values)};
  for (int& column : own.columns) column = global_column(matrix, column);
  const auto gathered = [&](auto mine) {
    std::vector<decltype(mine)> outgoing(matrix.ranks().size());
    outgoing.front() = std::move(mine);
    return matrix.ranks().all_to_all(std::move(outgoing));
  };
  const auto offsets = gathered(std::move(own.offsets)), columns = gathered(std::move(own.columns));
  const auto values = gathered(std::move(own.values));
  Csr<Number> whole;
  for (std::size_t rank = 0; rank < offsets.size(); ++rank) {
    const int before = whole.offsets.back();
    for (std::size_t row = 1; row < offsets[rank].size(); ++row)
      whole.offsets.push_back(before + offsets[rank][row]);
    whole.columns.insert(whole.columns.end(), columns[rank].begin(), columns[rank].end());
    whole.values.insert(whole.values.end(), values[rank].begin(), values[rank].end());
  }
  return whole;
}

Partition all_on_root(const Partition& partition) {
  Partition gathered{partition.ranks, std::vector(partition.starts.size(), partition.total())};
  gathered.starts.front() = 0;
  return gathered;
}

#define KARPOS_INSTANTIATE(Wide)                                                         \
  template struct Stack<Wide>;                                                           \
  template std::vector<Entry<Wide>> entries_of(const Matrix<Wide>&, const Buffer<int>&); \
  template Stack<Wide> borrow_rows(const Matrix<Wide>&, const std::vector<int>&);        \
  template Matrix<Wide> adjoint(const Matrix<Wide>&);                                    \
  template Csr<Wide> whole_on_root(const Matrix<Wide>&);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
