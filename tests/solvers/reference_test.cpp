// Real matrices, and PETSc's iteration counts on them.
#include "solvers/market/read.hpp"
#include "solvers/systems.hpp"

namespace karpos::test {
namespace {

using Complex = std::complex<double>;

Path case_file(const std::string& name) {
  return reference_file(text("solvers/cases/", name, name == "pts5ldd03_dups" ? ".mtx" : ".mtx.gz"));
}

template <class Value>
Csr<Value> read_case(const std::string& name) {
  const Path file = case_file(name);
  return solvers::market::read_matrix<Value>(file,
                                             Partition::even({}, solvers::market::read_header(file).rows));
}

template <class Value>
Solved<Value> solve_for_ones(const Csr<Value>& matrix, const Options& options) {
  return solve(matrix, options, times(matrix, std::vector<Value>(matrix.rows(), 1)));
}

struct Facts {
  std::string name;
  int stored;
  double norm_on_ones, norm_on_ramp;
};

const std::vector<Facts> facts{{"1138_bus", 4054, 1.4600312082e+03, 3.3386571065e+04},
                               {"ani4", 20971, 6.5931086553e+00, 3.8135749247e+00},
                               {"orsirr_1", 6858, 4.9316713877e+02, 6.1022428264e+04},
                               {"e05r0000", 5856, 2.1987465992e+01, 1.6329296211e+01},
                               {"west0479", 1910, 7.0557475753e+05, 3.5059978152e+05},
                               {"young1c", 4089, 1.4796639212e+03, 8.4268036383e+02},
                               {"494_bus_fortran", 1666, 2.1986652560e+03, 3.9605710783e+03},
                               {"pts5ldd03_dups", 745, 5.3546241698e+02, 3.4551486248e+02}};

TEST(ReferenceSystems, AreReadEntryForEntry) {
  KARPOS_REQUIRE_REFERENCE(case_file("ani4"));
  for (const auto& [name, stored, on_ones, on_ramp] : facts) {
    const auto matrix = read_case<Complex>(name);
    std::vector<Complex> ramp;
    for (int row = 1; row <= matrix.rows(); ++row) ramp.emplace_back(1.0 * row / matrix.rows());
    EXPECT_EQ(matrix.offsets.back(), stored) << name;
    EXPECT_NEAR(norm(times(matrix, std::vector<Complex>(matrix.rows(), 1))), on_ones, 1e-9 * on_ones) << name;
    EXPECT_NEAR(norm(times(matrix, ramp)), on_ramp, 1e-9 * on_ramp) << name;
  }
}

TEST(ReferenceSystemsParallel, AreSolvedWithNoOptions) {
  KARPOS_REQUIRE_REFERENCE(case_file("ani4"));
  const auto check = [](const auto& matrix) {
    EXPECT_THAT(solve(matrix), ConvergesWithin(Backend::is_gpu() ? 3000 : 1000));
    EXPECT_THAT(solve_for_ones(matrix, {}), ConvergesWithin(Backend::is_gpu() ? 3000 : 1000));
    EXPECT_THAT(solve_for_ones(matrix, {.single_precision = true}),
                ConvergesWithin(Backend::is_gpu() ? 3000 : 1000));
  };
  for (const Facts& each : facts) {
    SCOPED_TRACE(each.name);
    each.name == "young1c" ? check(read_case<Complex>(each.name)) : check(read_case<double>(each.name));
  }
  const auto b = solvers::market::read_columns<double>(case_file("e05r0000_rhs1"), Partition::even({}, 236));
  EXPECT_NEAR(norm(solve(read_case<double>("e05r0000"), {}, b).x), 874.19350850, 1e-3);
}

TEST(ReferenceSystemsParallel, NamedMethodsNeedNoMoreIterationsThanPetscs) {
  KARPOS_REQUIRE_REFERENCE(case_file("ani4"));
  struct Counts {
    Method method;
    Preconditioner preconditioner;
    int levels;
    std::map<std::string, int> iterations;
  };
  constexpr auto jacobi = Preconditioner::jacobi, ilu = Preconditioner::ilu;
  const std::vector<Counts> table{
      {Method::cg, Preconditioner::none, 0, {{"1138_bus", 2204}, {"ani4", 340}}},
      {Method::cg,
       jacobi,
       0,
       {{"1138_bus", 936}, {"ani4", 340}, {"494_bus_fortran", 393}, {"pts5ldd03_dups", 36}}},
      {Method::cg, ilu, 0, {{"1138_bus", 126}, {"ani4", 72}}},
      {Method::cg, Preconditioner::amg, 0, {{"1138_bus", 43}, {"ani4", 49}}},
      {Method::bicgstab,
       jacobi,
       0,
       {{"1138_bus", 2117}, {"ani4", 207}, {"orsirr_1", 402}, {"e05r0000", 354}}},
      {Method::bicgstab, ilu, 0, {{"1138_bus", 93}, {"ani4", 45}, {"orsirr_1", 31}}},
      {Method::gmres, jacobi, 0, {{"ani4", 486}, {"orsirr_1", 442}, {"e05r0000", 1118}}},
      {Method::gmres, ilu, 0, {{"ani4", 78}, {"orsirr_1", 56}, {"e05r0000", 55}}},
      {Method::gmres, ilu, 1, {{"1138_bus", 122}, {"ani4", 51}, {"orsirr_1", 19}}},
      {Method::gmres, ilu, 2, {{"1138_bus", 39}, {"ani4", 28}, {"orsirr_1", 17}, {"west0479", 21}}}};
  for (const auto& [method, preconditioner, levels, counts] : table) {
    for (const auto& [name, count] : counts) {
      const bool is_steady = method == Method::cg || (method == Method::gmres && count < 100);
      const double allowed = preconditioner == Preconditioner::amg ? count
                             : is_steady                           ? 1.1 * count + 2
                                                                   : 1.5 * count;
      const Options options{.method = method, .preconditioner = preconditioner, .ilu = {levels}};
      EXPECT_THAT(solve_for_ones(read_case<double>(name), options), ConvergesWithin(allowed)) << name;
    }
  }
  // These two counts are SciPy's.
  const auto young = read_case<Complex>("young1c");
  EXPECT_THAT(solve_for_ones(young, {Method::bicgstab, Preconditioner::none}), ConvergesWithin(1.5 * 432));
  EXPECT_THAT(solve_for_ones(young, {Method::gmres, Preconditioner::none}), ConvergesWithin(1.5 * 3622));
}

}  // namespace
}  // namespace karpos::test
