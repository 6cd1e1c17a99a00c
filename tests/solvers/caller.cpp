// Another program that uses Karpos::solvers: -u'' = 2 on a line, with u = 0 at both ends.
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdio>

#include "solvers/solver.hpp"

namespace {

bool solve(MPI_Comm communicator) {
  const auto ranks = karpos::Communicator::from_mpi(MPI_Comm_c2f(communicator));
  const int own = 500, first = own * ranks.rank(), total = own * ranks.size();
  karpos::solvers::Csr<double> rows;
  for (int row = first; row < first + own; ++row) {
    if (row > 0) rows.add(row - 1, -1);
    rows.add(row, 2);
    if (row + 1 < total) rows.add(row + 1, -1);
    rows.end_row();
  }
  karpos::solvers::Solver<double> solver(ranks, rows.view());
  std::vector<double> b(own, 2), x(own, 0);
  const karpos::solvers::Result result = solver.solve(b, x);
  if (!result.converged()) std::puts(result.reason.c_str());
  return result.converged() && std::abs(x[0] / (first + 1) / (total - first) - 1) < 1e-6;
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&count, &arguments);
  Kokkos::initialize();
  const bool is_right = solve(MPI_COMM_WORLD) && solve(MPI_COMM_SELF);
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
