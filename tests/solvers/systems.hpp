#pragma once

// Every rank builds the whole of a test's matrix, hands its share to the solver, and checks the whole answer.
#include <complex>

#include "base/text.hpp"
#include "parallel/backend.hpp"
#include "solvers/partition.hpp"
#include "solvers/solver.hpp"
#include "support/support.hpp"

namespace karpos::test {

using solvers::Csr;
using solvers::Method;
using solvers::Options;
using solvers::Outcome;
using solvers::Partition;
using solvers::Preconditioner;

template <class Value = double>
Csr<Value> dense(const std::vector<std::vector<Value>>& rows) {
  Csr<Value> matrix;
  for (const auto& row : rows) {
    for (int column = 0; column < std::ssize(row); ++column) {
      if (row[column] != 0.0) matrix.add(column, row[column]);
    }
    matrix.end_row();
  }
  return matrix;
}

/// -div(k grad u) + v du/dx + shift u, upwind.
struct Grid {
  std::array<int, 3> points{1, 1, 1};
  std::function<double(int point, int axis)> coefficient = [](int, int) {
    return 1.0;
  };  ///< Of the upper face.
  double velocity = 0, shift = 0;
  bool is_insulated = false;

  Csr<double> matrix() const;
};

/// P A P^T for a random permutation. The rows are left unsorted.
Csr<double> shuffled(const Csr<double>& matrix, unsigned seed);

std::vector<double> random_vector(int size, unsigned seed);

template <class Value>
Csr<Value> share_of(const Csr<Value>& whole, const Partition& rows) {
  Csr<Value> own;
  for (int row = rows.first(); row < rows.first() + rows.own(); ++row) {
    for (int entry = whole.offsets[row]; entry < whole.offsets[row + 1]; ++entry)
      own.add(whole.columns[entry], whole.values[entry]);
    own.end_row();
  }
  return own;
}

/// Of vectors that follow each other.
template <class Value>
std::vector<Value> share_of(const std::vector<Value>& whole, const Partition& rows) {
  std::vector<Value> own;
  for (auto column = whole.begin(); column != whole.end(); column += rows.total())
    own.insert(own.end(), column + rows.first(), column + rows.first() + rows.own());
  return own;
}

template <class Value>
std::vector<Value> whole_of(const std::vector<Value>& own, const Partition& rows, int columns = 1) {
  std::vector<Value> whole(rows.total() * columns);
  for (int column = 0; column < columns; ++column)
    std::copy_n(own.begin() + column * rows.own(), rows.own(),
                whole.begin() + column * rows.total() + rows.first());
  rows.ranks.sum(
      {reinterpret_cast<double*>(whole.data()), whole.size() * (std::is_same_v<Value, double> ? 1 : 2)});
  return whole;
}

template <class Value>
std::vector<Value> times(const Csr<Value>& matrix, const std::vector<Value>& x, int first = 0) {
  std::vector<Value> product(matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry)
      product[row] += matrix.values[entry] * x[first + matrix.columns[entry]];
  }
  return product;
}

template <class Value>
double norm(const std::vector<Value>& values) {
  long double sum = 0;
  for (const Value& value : values) sum += std::pow(static_cast<long double>(std::abs(value)), 2);
  return static_cast<double>(std::sqrt(sum));
}

/// The largest |b - A x| / |b| of the columns.
template <class Value>
double residual_of(const Csr<Value>& matrix, const std::vector<Value>& b, const std::vector<Value>& x) {
  double worst = 0;
  for (int first = 0; first < std::ssize(b); first += matrix.rows()) {
    const std::vector<Value> own(b.begin() + first, b.begin() + first + matrix.rows());
    auto rest = times(matrix, x, first);
    for (int row = 0; row < matrix.rows(); ++row) rest[row] -= own[row];
    const double residual = norm(own) == 0 ? norm(rest) : norm(rest) / norm(own);
    if (!(residual <= worst)) worst = residual;
  }
  return worst;
}

template <class Value>
struct Solved : solvers::Result {
  std::vector<Value> x;

  std::string said() const {
    return join(remarks.notes, "\n") + '\n' + join(remarks.warnings, "\n") + '\n' + reason;
  }
};

/// b is all ones unless given. A claim to have converged is checked.
template <class Value>
Solved<Value> solve(const Csr<Value>& matrix, Options options = {}, std::vector<Value> b = {}) {
  if (b.empty()) b.assign(matrix.rows(), 1);
  const int columns = static_cast<int>(b.size()) / matrix.rows();
  const auto rows = Partition::even(ranks(), matrix.rows(), options.amg.block_size);
  options.amg.near_null = share_of(options.amg.near_null, rows);
  solvers::Solver<Value> solver(ranks(), share_of(matrix, rows).view(), options);
  std::vector<Value> x(rows.own() * columns);
  Solved<Value> solved{solver.solve(share_of(b, rows), x, columns), whole_of(x, rows, columns)};
  EXPECT_EQ(solved.converged(), solved.reason.empty());
  if (solved.converged() && options.limits.atol == 0) {
    // Another order of summation moves the residual a little.
    EXPECT_LE(residual_of(matrix, b, solved.x), 1.02 * options.limits.rtol) << solved.said();
    EXPECT_LE(solved.relative_residual, options.limits.rtol);
  }
  return solved;
}

MATCHER_P(ConvergesWithin, iterations, "") {
  *result_listener << arg.iterations << " iterations of " << arg.method << " with " << arg.preconditioner
                   << '\n'
                   << arg.said();
  return arg.converged() && arg.iterations <= iterations;
}

template <class Value>
std::ostream& operator<<(std::ostream& stream, const Solved<Value>& solved) {
  return stream << name_of(solved.outcome);
}

}  // namespace karpos::test
