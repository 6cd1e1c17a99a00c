// Usage: viennacl MATRIX.csr TOLERANCE SETTING...
// Solves A x = ones on ViennaCL's OpenMP back end with each setting, "METHOD PRECONDITIONER [reorder]".
// Prints a line for each: seconds, iterations, true relative residual and the norm of x.

#define VIENNACL_WITH_OPENMP

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/amg.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/gmres.hpp>
#include <viennacl/linalg/ichol.hpp>
#include <viennacl/linalg/ilu.hpp>
#include <viennacl/linalg/jacobi_precond.hpp>
#include <viennacl/linalg/mixed_precision_cg.hpp>
#include <viennacl/linalg/norm_2.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/vector.hpp>

#include "csr_file.hpp"

namespace {

namespace linalg = viennacl::linalg;
using Matrix = viennacl::compressed_matrix<double>;
using Vector = viennacl::vector<double>;

constexpr unsigned most_iterations = 5000;
constexpr int most_passes = 5;

void copy(const Arrays& arrays, Matrix& matrix) {
  matrix.set(arrays.starts.data(), arrays.columns.data(), arrays.values.data(), arrays.size(), arrays.size(),
             arrays.values.size());
}

// Reverse Cuthill-McKee from a row of least degree, for a connected matrix. ViennaCL's own takes a vector
// of maps, whose cost would be charged to the peer.
std::vector<unsigned> band_order(const Arrays& matrix) {
  const auto degree = [&](unsigned row) { return matrix.starts[row + 1] - matrix.starts[row]; };
  std::vector<unsigned> order{0};
  for (unsigned row = 1; row < matrix.size(); ++row) {
    if (degree(row) < degree(order[0])) order[0] = row;
  }
  std::vector<bool> seen(matrix.size());
  seen[order[0]] = true;
  for (std::size_t next = 0; next < order.size(); ++next) {
    const unsigned row = order[next];
    for (unsigned entry = matrix.starts[row]; entry < matrix.starts[row + 1]; ++entry) {
      const unsigned column = matrix.columns[entry];
      if (!seen[column]) order.push_back(column);
      seen[column] = true;
    }
  }
  if (order.size() != matrix.size()) throw std::runtime_error("the matrix is not connected");
  std::reverse(order.begin(), order.end());
  return order;
}

Arrays reordered(const Arrays& matrix) {
  const std::vector<unsigned> order = band_order(matrix);
  std::vector<unsigned> position(matrix.size());
  Arrays result = matrix;
  for (unsigned row = 0; row < matrix.size(); ++row) {
    position[order[row]] = row;
    result.starts[row + 1] = result.starts[row] + matrix.starts[order[row] + 1] - matrix.starts[order[row]];
  }
#pragma omp parallel
  {
    std::vector<std::pair<unsigned, double>> entries;
#pragma omp for
    for (unsigned row = 0; row < matrix.size(); ++row) {
      entries.clear();
      for (unsigned entry = matrix.starts[order[row]]; entry < matrix.starts[order[row] + 1]; ++entry) {
        entries.emplace_back(position[matrix.columns[entry]], matrix.values[entry]);
      }
      std::sort(entries.begin(), entries.end());
      unsigned entry = result.starts[row];
      for (const auto& [column, value] : entries) {
        result.columns[entry] = column;
        result.values[entry++] = value;
      }
    }
  }
  return result;
}

struct Outcome {
  double end_time = 0;
  std::size_t iterations = 0;
  double relative_residual = 1;
  double solution_norm = 0;
};

template <class Preconditioner>
Outcome iterate(const Matrix& matrix, double tolerance, const std::string& method,
                const Preconditioner& preconditioner) {
  const Vector ones = viennacl::scalar_vector<double>(matrix.size1(), 1);
  Vector residual = ones;
  Vector solution(matrix.size1());
  Outcome outcome;
  const auto correct = [&](const auto& tag, const auto&... extra) {
    solution += linalg::solve(matrix, residual, tag, extra...);
    outcome.iterations += tag.iters();
  };
  // A method's own estimate can stop it short of the true residual; it then solves for what is left.
  for (int pass = 0; pass < most_passes && outcome.relative_residual > tolerance; ++pass) {
    const double reduction = pass == 0 ? tolerance : 0.5 * tolerance / outcome.relative_residual;
    if (method == "cg") {
      correct(linalg::cg_tag(reduction, most_iterations), preconditioner);
    } else if (method == "mixed_cg") {
      correct(linalg::mixed_precision_cg_tag(reduction, most_iterations));
    } else if (method == "bicgstab") {
      correct(linalg::bicgstab_tag(reduction, most_iterations, most_iterations), preconditioner);
    } else if (method == "gmres") {
      correct(linalg::gmres_tag(reduction, most_iterations, 20), preconditioner);
    } else {
      throw std::runtime_error("unknown method " + method);
    }
    outcome.end_time = omp_get_wtime();
    residual = linalg::prod(matrix, solution);
    residual = ones - residual;
    outcome.relative_residual = linalg::norm_2(residual) / std::sqrt(matrix.size1());
  }
  outcome.solution_norm = linalg::norm_2(solution);
  return outcome;
}

Outcome solve(const Matrix& matrix, double tolerance, const std::string& method, const std::string& name) {
  const auto with = [&](const auto& preconditioner) {
    return iterate(matrix, tolerance, method, preconditioner);
  };
  if (name == "none") return with(linalg::no_precond());
  if (name == "jacobi") return with(linalg::jacobi_precond<Matrix>(matrix, linalg::jacobi_tag()));
  // The preconditioners may refer to their tags, so these outlive them.
  const linalg::ichol0_tag cholesky;
  const linalg::ilu0_tag no_fill;
  const linalg::chow_patel_tag sweeps(1, 2);
  if (name == "icc") return with(linalg::ichol0_precond<Matrix>(matrix, cholesky));
  if (name == "ilu") return with(linalg::ilu0_precond<Matrix>(matrix, no_fill));
  if (name == "block_ilu") {
    return with(linalg::block_ilu_precond<Matrix, linalg::ilu0_tag>(matrix, no_fill, omp_get_max_threads()));
  }
  if (name == "chow_patel_icc") return with(linalg::chow_patel_icc_precond<Matrix>(matrix, sweeps));
  if (name == "chow_patel_ilu") return with(linalg::chow_patel_ilu_precond<Matrix>(matrix, sweeps));
  if (name == "aggregation" || name == "smoothed_aggregation" || name == "classical") {
    linalg::amg_tag tag;
    if (name == "aggregation") tag.set_interpolation_method(linalg::AMG_INTERPOLATION_METHOD_AGGREGATION);
    if (name == "classical") {
      tag.set_coarsening_method(linalg::AMG_COARSENING_METHOD_ONEPASS);
      tag.set_interpolation_method(linalg::AMG_INTERPOLATION_METHOD_DIRECT);
      tag.set_strong_connection_threshold(0.25);
    }
    tag.set_jacobi_weight(0.67);
    tag.set_presmooth_steps(1);
    tag.set_postsmooth_steps(1);
    linalg::amg_precond<Matrix> multigrid(matrix, tag);
    multigrid.setup();
    return with(multigrid);
  }
  throw std::runtime_error("unknown preconditioner " + name);
}

void time_setting(const Arrays& arrays, double tolerance, const std::string& setting) {
  std::string method, preconditioner, ordering;
  std::istringstream(setting) >> method >> preconditioner >> ordering;
  const bool reorder = ordering == "reorder";
  Matrix matrix;
  if (!reorder) copy(arrays, matrix);
  const double start_time = omp_get_wtime();
  if (reorder) copy(reordered(arrays), matrix);
  const Outcome outcome = solve(matrix, tolerance, method, preconditioner);
  std::cout << std::setprecision(17) << outcome.end_time - start_time << ' ' << outcome.iterations << ' '
            << outcome.relative_residual << ' ' << outcome.solution_norm << std::endl;
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count < 4) throw std::runtime_error("usage: viennacl MATRIX.csr TOLERANCE SETTING...");
    const Arrays arrays = read_matrix(words[1]);
    for (int word = 3; word < count; ++word) time_setting(arrays, std::stod(words[2]), words[word]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
