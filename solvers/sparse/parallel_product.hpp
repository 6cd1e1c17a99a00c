#pragma once

#include "solvers/sparse/matrix.hpp"

namespace karpos::solvers {

/// A B, by as many threads as a GPU has. Its sums have a fixed order, and its work space is a fraction of the
/// factors. The entries of a row come in no particular order.
template <class Wide>
LocalRows<Wide> parallel_product(const Stack<Wide>& a, const Stack<Wide>& b);

}  // namespace karpos::solvers
