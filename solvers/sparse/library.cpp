#include "solvers/sparse/library.hpp"

#include "parallel/kokkos_kernels.hpp"

namespace karpos::solvers {
namespace {

template <class Wide>
kernels::CrsMatrix<Wide> wrapped(const LocalRows<Wide>& rows, int columns) {
  return {"sparse::wrapped", rows.count(), columns, rows.entries(), rows.values, rows.offsets, rows.columns};
}

template <class Wide>
LocalRows<Wide> unwrapped(const kernels::CrsMatrix<Wide>& matrix) {
  return {copy_of("sparse::offsets", matrix.graph.row_map.data(), matrix.numRows() + 1), matrix.graph.entries,
          matrix.values};
}

}  // namespace

template <class Wide>
LocalRows<Wide> sorted_and_merged(const LocalRows<Wide>& rows, int columns) {
  // The library sorts in place.
  const LocalRows<Wide> copy{rows.offsets, copy_of("sparse::sorted", rows.columns.data(), rows.entries()),
                             copy_of("sparse::sorted", rows.values.data(), rows.entries())};
  return copy.entries() == 0 ? copy : unwrapped(kernels::sort_and_merge_matrix(wrapped(copy, columns)));
}

#define KARPOS_INSTANTIATE(Wide) template LocalRows<Wide> sorted_and_merged(const LocalRows<Wide>&, int);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
