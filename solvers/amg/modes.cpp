#include "solvers/amg/modes.hpp"

#include "solvers/sparse/product.hpp"

namespace karpos::solvers {
namespace {

/// The matrix with a one in each row, in the global column `column_of(row)` unless that is negative.
template <class Wide, class ColumnOf>
Matrix<Wide> membership(const Partition& rows, const Partition& columns, const ColumnOf& column_of) {
  const auto lengths = allocate<int>("amg::membership", rows.own() + 1);
  for_each_index(
      "amg::membership", rows.own(), KOKKOS_LAMBDA(int row) { lengths(row) = column_of(row) < 0 ? 0 : 1; });
  const auto members = LocalRows<Wide>::of_lengths("amg::membership", lengths);
  const auto to = members.rows();
  for_each_index(
      "amg::membership", rows.own(), KOKKOS_LAMBDA(int row) {
        if (to[row].length == 0) return;
        *to[row].columns = column_of(row);
        *to[row].values = 1;
      });
  return Matrix<Wide>::of_global(members, rows, columns);
}

struct NodeOf {
  int first_row, block_size;
  KARPOS_INLINE int operator()(int row) const { return (first_row + row) / block_size; }
};

/// R of one aggregate, by Cholesky's factorisation of B^H B = R^H R.
template <class Wide>
struct FactorModes {
  Rows<Wide> members;
  const Wide* modes;
  Wide* factors;
  int count;

  KARPOS_INLINE void operator()(int aggregate) const {
    Wide* const r = factors + std::int64_t{aggregate} * count * count;
    const Row<Wide> rows = members[aggregate];
    for (int upper = 0; upper < count; ++upper) {
      double pivot = 0;
      for (int other = 0; other < count; ++other) {
        Wide product = 0;
        for (int member = 0; member < rows.length && other >= upper; ++member) {
          const Wide* const row = modes + std::int64_t{rows.columns[member]} * count;
          product += conjugate(row[upper]) * row[other];
        }
        const double square = real_part(product);
        for (int above = 0; above < upper && other >= upper; ++above) {
          product -= conjugate(r[above * count + upper]) * r[above * count + other];
        }
        if (other == upper && real_part(product) > 1e-13 * square) pivot = sqrt(real_part(product));
        r[upper * count + other] = pivot > 0 ? product / pivot : Wide(0);
      }
    }
  }
};

}  // namespace

template <class Wide>
Modes<Wide> modes_of(const AmgOptions& options, int rows) {
  if (options.block_size == 1 && options.modes == 0) return {};
  const int count = options.modes > 0 ? options.modes : options.block_size;
  std::vector<Wide> values;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t mode = 0; mode < count; ++mode) {
      values.push_back(options.modes > 0     ? options.near_null[mode * rows + row]
                       : row % count == mode ? 1
                                             : 0);
    }
  }
  return {options.block_size, count, copy_of("amg::modes", values.data(), values.size()), false};
}

template <class Wide>
Aggregates aggregate_nodes(const Matrix<Wide>& matrix, int block_size, double threshold, bool is_hermitian) {
  Partition nodes = matrix.row_partition;
  for (int& start : nodes.starts) start /= block_size;
  const auto in_node =
      membership<Wide>(matrix.row_partition, nodes, NodeOf{matrix.row_partition.first(), block_size});
  Matrix<Wide> sizes = matrix;
  sizes.values = allocate<Wide>("amg::sizes", matrix.entries());
  const auto from = matrix.rows(), to = sizes.rows();
  for_each_index(
      "amg::sizes", matrix.entries(),
      KOKKOS_LAMBDA(int entry) { to.values[entry] = magnitude(from.values[entry]); });
  const Matrix<Wide> graph = triple_product(adjoint(in_node), sizes, in_node);
  const Aggregates of_nodes =
      aggregate(graph, strengths_of(graph, scaling_of(graph), threshold, is_hermitian));
  const auto of_row = allocate<int>("amg::aggregates", matrix.local_columns());
  const int* const of_node = of_nodes.of_row.data();
  for_each_index(
      "amg::spread", matrix.count(), KOKKOS_LAMBDA(int row) { of_row(row) = of_node[row / block_size]; });
  return {of_nodes.partition, of_row};
}

template <class Wide>
Buffer<Wide> orthonormalise(const Matrix<Wide>& matrix, const Aggregates& aggregates, Modes<Wide>& modes) {
  const int count = modes.count, square = count * count;
  const auto in_aggregate = membership<Wide>(matrix.row_partition, aggregates.partition, aggregates.of_row);
  const Matrix<Wide> members = adjoint(in_aggregate);
  const auto b = allocate<Wide>("amg::modes", std::size_t{1} * members.local_columns() * count);
  copy_bytes(b.data(), modes.values.data(), std::size_t{1} * matrix.count() * count * sizeof(Wide));
  members.ghosts.fill(b, count);

  const auto factors = allocate<Wide>("amg::factors", std::size_t{1} * in_aggregate.local_columns() * square);
  for_each_index("amg::factor_modes", members.count(),
                 FactorModes<Wide>{members.rows(), b.data(), factors.data(), count});
  in_aggregate.ghosts.fill(factors, square);

  auto q = allocate<Wide>("amg::tentative", std::size_t{1} * matrix.local_columns() * count);
  const auto rows = in_aggregate.rows();
  for_each_index(
      "amg::tentative", rows.count, KOKKOS_LAMBDA(std::int64_t row) {
        if (rows[row].length == 0) return;
        const Wide* const r = &factors(std::int64_t{*rows[row].columns} * square);
        for (int mode = 0; mode < count; ++mode) {
          Wide rest = b(row * count + mode);
          for (int before = 0; before < mode; ++before)
            rest -= q(row * count + before) * r[before * count + mode];
          const double pivot = real_part(r[mode * count + mode]);
          q(row * count + mode) = pivot > 0 ? rest / pivot : Wide(0);
        }
      });
  matrix.ghosts.fill(q, count);
  modes = {count, count, factors, false};
  return q;
}

#define KARPOS_INSTANTIATE(Wide)                                               \
  template Modes<Wide> modes_of(const AmgOptions&, int);                       \
  template Aggregates aggregate_nodes(const Matrix<Wide>&, int, double, bool); \
  template Buffer<Wide> orthonormalise(const Matrix<Wide>&, const Aggregates&, Modes<Wide>&);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
