#include "solvers/amg/scaling.hpp"

#include "solvers/krylov/vectors.hpp"

namespace karpos::solvers {

template <class Wide>
Scaling<Wide> scaling_of(const Matrix<Wide>& matrix, const Buffer<double>& floors) {
  const auto rows = matrix.rows();
  const auto diagonal = allocate<Wide>("amg::diagonal", padded(rows.count)),
             inverse = allocate<Wide>("amg::inverse", padded(rows.count));
  std::array bound{0.0};
  Kokkos::parallel_reduce(
      "amg::scaling", Indices(0, padded(rows.count)),
      KOKKOS_LAMBDA(int row, double& largest) {
        const Row<Wide> own = row < rows.count ? rows[row] : Row<Wide>{};
        Wide value = 0;
        double norm = 0;
        for (int entry = 0; entry < own.length; ++entry) {
          value = own.columns[entry] == row ? own.values[entry] : value;
          norm += magnitude(own.values[entry]);
        }
        const bool takes_part = row < rows.count && (floors.size() == 0 || magnitude(value) > floors(row));
        diagonal(row) = !takes_part ? Wide(0) : value == Wide(0) ? Wide(1) : value;
        inverse(row) = takes_part ? 1.0 / diagonal(row) : Wide(0);
        largest = max(largest, norm * magnitude(inverse(row)));
      },
      Kokkos::Max<double>(bound[0]));
  matrix.ranks().maximum(bound);
  return {diagonal, inverse, std::max(bound[0], 1.0)};
}

template <class Wide>
Buffer<double> scale_columns(const Matrix<Wide>& r, const Scaling<Wide>& fine) {
  const auto ghosts = allocate<Wide>("amg::ghost_diagonal", r.ghosts.count());
  auto floors = allocate<double>("amg::floors", r.count());
  const Wide* const diagonal = fine.diagonal.data();
  r.ghosts.fill(diagonal, ghosts.data());
  const auto rows = r.rows();
  const int own = r.column_partition.own();
  for_each_index(
      "amg::scale_columns", rows.count, KOKKOS_LAMBDA(int row) {
        const Row<Wide> weights = rows[row];
        double terms = 0;
        for (int entry = 0; entry < weights.length; ++entry) {
          const int column = weights.columns[entry];
          const Wide weight = weights.values[entry];
          weights.values[entry] = weight * (column < own ? diagonal[column] : ghosts(column - own));
          terms += magnitude(weight * weights.values[entry]);
        }
        floors(row) = 1e-14 * terms;
      });
  return floors;
}

#define KARPOS_INSTANTIATE(Wide)                                                 \
  template Scaling<Wide> scaling_of(const Matrix<Wide>&, const Buffer<double>&); \
  template Buffer<double> scale_columns(const Matrix<Wide>&, const Scaling<Wide>&);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
