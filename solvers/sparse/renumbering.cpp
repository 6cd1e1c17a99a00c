#include "solvers/sparse/renumbering.hpp"

#include "solvers/sparse/ordering.hpp"

namespace karpos::solvers {
namespace {

template <class Wide>
std::vector<int> order_of(const Matrix<Wide>& matrix) {
  if (matrix.ranks().size() == 1) {
    const auto offsets = on_host(matrix.offsets), columns = on_host(matrix.columns);
    return breadth_first_order({offsets.data(), offsets.size()}, {columns.data(), columns.size()});
  }
  Matrix<Wide> pattern = matrix;
  pattern.values = {};
  const auto whole = whole_on_root(pattern);
  const std::size_t copies = matrix.ranks().is_root() ? matrix.ranks().size() : 0;
  std::vector outgoing(copies, breadth_first_order(whole.offsets, whole.columns));
  outgoing.resize(matrix.ranks().size());
  return std::move(matrix.ranks().all_to_all(std::move(outgoing)).front());
}

struct NewColumn {
  GlobalIndex global;
  const int* new_of_old;
  int* columns;
  KARPOS_INLINE void operator()(int entry) const { columns[entry] = new_of_old[global(columns[entry])]; }
};

}  // namespace

template <class Wide>
Renumbering<Wide>::Origins::Origins(const std::vector<int>& global, const Partition& rows)
    : local(copy_of("renumbering::origins", global.data() + rows.first(), rows.own())),
      ghosts(make_local(local, rows)) {}

template <class Wide>
void Renumbering<Wide>::Origins::gather(Wide* values) const {
  const auto before = allocate<Wide>("renumbering::vector", local.size() + ghosts.count());
  copy_bytes(before.data(), values, local.size() * sizeof(Wide));
  ghosts.fill(before);
  karpos::gather(before.data(), local, values);
}

template <class Wide>
Renumbering<Wide>::Renumbering(const Matrix<Wide>& matrix) {
  const std::vector<int> order = order_of(matrix);
  std::vector<int> places(order.size());
  for (int place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  new_of_old_ = copy_of("renumbering::places", places.data(), places.size());
  sources_ = {order, matrix.row_partition};
  places_ = {places, matrix.row_partition};
}

template <class Wide>
Matrix<Wide> Renumbering<Wide>::applied_to(const Matrix<Wide>& matrix) const {
  const Partition& rows = matrix.row_partition;
  const Stack<Wide> stack = borrow_rows(matrix, sources_.ghosts.indices());
  const LocalRows<Wide> moved = stack.picked(sources_.local);
  for_each_index("renumbering::columns", moved.entries(),
                 NewColumn{{rows, stack.ghosts}, new_of_old_.data(), moved.columns.data()});
  return Matrix<Wide>::of_global(moved, rows, rows);
}

#define KARPOS_INSTANTIATE(Wide) template class Renumbering<Wide>;
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
