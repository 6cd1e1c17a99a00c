#pragma once

#include "config/node.hpp"
#include "solvers/csr.hpp"
#include "solvers/partition.hpp"

namespace karpos::linear_system {

/// This rank's rows of the matrix that `matrix.poisson` and its companions describe. x changes fastest.
solvers::Csr<double> poisson(const Node& matrix, std::uint64_t seed, const solvers::Partition& rows);

}  // namespace karpos::linear_system
