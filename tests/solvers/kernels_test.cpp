// The parts that lie below `Solver`.
#include <numbers>
#include <set>

#include "solvers/krylov/grid_cg.hpp"
#include "solvers/sparse/parallel_product.hpp"
#include "solvers/sparse/product.hpp"
#include "solvers/sparse/sliced_matrix.hpp"
#include "solvers/systems.hpp"

namespace karpos::test {
namespace {

using solvers::Matrix;
using solvers::Space;
using solvers::Vectors;

Matrix<double> on_device(const Csr<double>& whole, int columns) {
  const auto rows = Partition::even(ranks(), whole.rows());
  return Matrix<double>::of_global(solvers::LocalRows<double>::copied("test", share_of(whole, rows).view()),
                                   rows, Partition::even(ranks(), columns));
}

template <class Number = double>
std::vector<double> product(const Matrix<double>& matrix, const std::vector<double>& whole_x) {
  solvers::SlicedMatrix<Number> sliced(matrix);
  const auto x = Space(ranks(), matrix.column_partition.own(), sliced.spare()).vectors<Number>("x", 1),
             y = Space(ranks(), matrix.count(), 0).vectors<Number>("y", 1);
  const auto own = share_of(std::vector<Number>(whole_x.begin(), whole_x.end()), matrix.column_partition);
  copy_bytes(x.data, own.data(), own.size() * sizeof(Number));
  sliced.apply(x, y);
  const auto result = to_host(y.data, matrix.count());
  return whole_of(std::vector<double>(result.begin(), result.end()), matrix.row_partition);
}

/// Stretches of rows call for each form of slice in turn; a few rows are empty, and a few very long.
Csr<double> mixed_matrix(Dice& dice, int rows, int columns) {
  Csr<double> matrix;
  for (int row = 0, kind = 0; row < rows; ++row) {
    if (row % 70 == 0) kind = dice.between(0, 5);
    std::map<int, double> entries;
    const int odd = dice.between(0, 150), length = odd == 0   ? 0
                                                   : odd == 1 ? 6000
                                                   : kind < 3 ? 5
                                                              : dice.between(1, 12);
    for (int entry = 0; entry < length; ++entry) {
      const int column = kind < 3 ? row + entry * entry - 4 : dice.between(0, kind == 3 ? columns : 900);
      if (column >= 0 && column < columns)
        entries[column] = kind == 0 ? entry + 0.1 : kind % 2 == 0 ? dice.between(-9, 9) : dice.normal();
    }
    for (const auto& [column, value] : entries) matrix.add(column, value);
    matrix.end_row();
  }
  return matrix;
}

TEST(SparseParallel, ProductsAgreeWithPlainRowsInEveryStorage) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    const int rows = dice.between(1, 1500), columns = dice.coin() ? rows : dice.between(1, 200'000);
    const auto matrix = mixed_matrix(dice, rows, columns);
    const auto x = random_vector(columns, seed), expected = times(matrix, x);
    EXPECT_THAT(product(on_device(matrix, columns), x),
                testing::Pointwise(testing::DoubleNear(1e-11), expected))
        << seed;
    EXPECT_THAT(product<float>(on_device(matrix, columns), x),
                testing::Pointwise(testing::DoubleNear(2e-4), expected))
        << seed;
  }
}

TEST(SparseParallel, AnInfinityReachesOnlyTheRowsThatHoldItsColumn) {
  Dice dice(1);
  const auto matrix = mixed_matrix(dice, 1000, 1000);
  for (const int column : {0, 499, 999}) {
    auto x = random_vector(1000, 1);
    x[column] = INFINITY;
    const auto found = product(on_device(matrix, 1000), x), expected = times(matrix, x);
    for (int row = 0; row < 1000; ++row)
      EXPECT_TRUE(std::isfinite(found[row]) || !std::isfinite(expected[row])) << row;
  }
}

TEST(SparseParallel, TheGalerkinProductActsAsItsThreeFactors) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Dice dice(seed);
    const int fine = dice.between(1, 1200), coarse = dice.between(1, 700);
    const auto a = on_device(mixed_matrix(dice, fine, fine), fine),
               p = on_device(mixed_matrix(dice, fine, coarse), coarse);
    const auto x = random_vector(coarse, seed), y = random_vector(coarse, seed + 50);
    const auto left = product(p, y), right = product(a, product(p, x));
    const auto found = product(triple_product(adjoint(p), a, p), x);
    EXPECT_NEAR(std::inner_product(y.begin(), y.end(), found.begin(), 0.0),
                std::inner_product(left.begin(), left.end(), right.begin(), 0.0),
                1e-12 * norm(left) * norm(right));
  }
}

TEST(Sparse, TheParallelProductActsAsItsFactorsAndRepeats) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Dice dice(seed);
    // From 65,536 rows on, a row is made in one piece.
    const int rows = seed == 0 ? 70'000 : dice.between(1, 1200), inner = dice.between(1, 700),
              columns = dice.between(1, seed == 0 ? 40 : 3000);
    const auto a = mixed_matrix(dice, rows, inner), b = mixed_matrix(dice, inner, columns);
    const auto multiply = [&] {
      using Local = solvers::LocalRows<double>;
      const Local made =
          solvers::parallel_product<double>({Local::copied("a", a.view())}, {Local::copied("b", b.view())});
      return Csr<double>{to_host(made.offsets), to_host(made.columns), to_host(made.values)};
    };
    const auto made = multiply();
    const auto x = random_vector(columns, seed);
    EXPECT_THAT(times(made, x), testing::Pointwise(testing::DoubleNear(1e-9), times(a, times(b, x)))) << seed;
    EXPECT_EQ(made.values, multiply().values) << seed;
    for (int row = 0; row < rows; ++row) {
      const std::set<int> distinct(made.columns.begin() + made.offsets[row],
                                   made.columns.begin() + made.offsets[row + 1]);
      ASSERT_EQ(std::ssize(distinct), made.offsets[row + 1] - made.offsets[row]) << seed;
    }
  }
}

/// y_i = 3 x_i - x_(i-1) - x_(i+1), with no stored matrix.
struct Chain final : solvers::Operator<double> {
  static constexpr int length = 1000;

  struct AtRow {
    Vectors<double> x, y;
    KARPOS_INLINE void operator()(int index) const {
      const int row = index % length;
      const double* const own = x.column(index / length) + row;
      y.column(index / length)[row] = 3 * own[0] - (row > 0 ? own[-1] : 0) - (row + 1 < length ? own[1] : 0);
    }
  };

  void apply(const Vectors<double>& x, const Vectors<double>& y) override {
    for_each_index("test::chain", length * x.columns, AtRow{x, y});
  }
};

TEST(Krylov, SolvesWithAnOperatorThatHasNoMatrix) {
  Space space({}, Chain::length, 0);
  Chain chain;
  const solvers::System<double> system{&space, &chain, nullptr, 2};
  std::array methods{make_cg(system), make_bicgstab(system), make_gmres(system, 10, false)};
  const auto b = space.vectors<double>("b", 2), x = space.vectors<double>("x", 2);
  space.randomise(b, 1);
  for (auto& method : methods) {
    space.randomise(x, 2);
    solvers::Iteration<double> iteration(space, chain, std::move(method), 2);
    for (iteration.start(b, x, {}); iteration.is_running();) iteration.advance();
    EXPECT_LE(residual_of(Grid{.points = {Chain::length, 1, 1}, .shift = 1}.matrix(),
                          to_host(b.column(1), Chain::length), to_host(x.column(1), Chain::length)),
              1e-8);
  }
}

/// 3 x less the two neighbours along a diagonal, which lie in the corners of the halo.
struct Diagonal {
  KARPOS_INLINE double operator()(const Field<double>& x, int i, int j, int k) const {
    return 3 * *x.at(i, j, k) - *x.at(i - 1, j - 1, k - 1) - *x.at(i + 1, j + 1, k + 1);
  }
};

struct Wave {
  Block block;
  Field<double> field;

  KARPOS_INLINE double at(int i, int j, int k) const {
    return cos(2 * std::numbers::pi *
               ((block.x.begin + i) / 7.0 + (block.y.begin + j) / 5.0 + (block.z.begin + k) / 4.0));
  }
  KARPOS_INLINE void operator()(int i, int j, int k) const { *field.at(i, j, k) = 1 + at(i, j, k); }
};

struct WaveError {
  Wave wave;
  double amplitude;

  KARPOS_INLINE Kokkos::Array<double, 1> operator()(int i, int j, int k) const {
    return {karpos::abs(*wave.field.at(i, j, k) - 1 - amplitude * wave.at(i, j, k))};
  }
};

TEST(SparseParallel, CgOnAGridDividesEachWaveByItsEigenvalue) {
  const Block block =
      Block::of({7, 5, 4}, {Edge::periodic, Edge::periodic, Edge::periodic}, ranks().rank(), ranks().size());
  const Wave wave{block, {"x", Layout::of<double>(block.extent(), 1)}};
  for_each_point("test::wave", block.extent(), wave);
  solvers::GridCg<Diagonal> solver(block, ranks());
  EXPECT_LE(solver.solve({}, wave.field, wave.field, {.rtol = 1e-12}), 3);
  const double eigenvalue = 3 - 2 * std::cos(2 * std::numbers::pi * (1 / 7.0 + 1 / 5.0 + 1 / 4.0));
  EXPECT_LT(sum_over_box<1>("test::error", block.extent(), ranks(), WaveError{wave, 1 / eigenvalue})[0],
            1e-10);
  EXPECT_THROW(solver.solve({}, wave.field, wave.field, {.max_iterations = 0}), Error);
}

}  // namespace
}  // namespace karpos::test
