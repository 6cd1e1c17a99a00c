// Usage: sparse_kernels MATRIX.mtx [product]
// Times each operation that Karpos writes itself although Kokkos Kernels has it. A line holds Karpos's
// seconds, the library's, and the name. With `product`, it stops after the product with a vector.
#include <Kokkos_Core.hpp>
// In Kokkos Kernels 3.4, this header compiles only after the core's,
#include <KokkosSparse_spgemm.hpp>
// and before those for graphs.
#include <KokkosGraph_MIS2.hpp>
#include <KokkosGraph_RCM.hpp>
#include <KokkosSparse_spiluk.hpp>
#include <KokkosSparse_spmv.hpp>
#include <KokkosSparse_sptrsv.hpp>
#include <cstdio>

#include "base/stopwatch.hpp"
#include "parallel/kokkos_kernels.hpp"
#include "solvers/amg/prolongator.hpp"
#include "solvers/market/read.hpp"
#include "solvers/preconditioners/ilu.hpp"
#include "solvers/sparse/ordering.hpp"
#include "solvers/sparse/product.hpp"
#include "solvers/sparse/sliced_matrix.hpp"

namespace karpos::solvers {
namespace {

#if KOKKOS_VERSION >= 40600
namespace sparse = KokkosSparse;
namespace graph = KokkosGraph;
#else
namespace sparse = KokkosSparse::Experimental;
namespace graph = KokkosGraph::Experimental;
#endif

/// The best of three rounds.
double seconds_of(int repeats, const std::function<void()>& work) {
  double best = HUGE_VAL;
  for (int round = 0; round < 3; ++round) {
    const Stopwatch watch;
    for (int repeat = 0; repeat < repeats; ++repeat) work();
    Kokkos::fence();
    best = std::min(best, watch.seconds() / repeats);
  }
  return best;
}

void compare(const char* name, int repeats, const std::function<void()>& own,
             const std::function<void()>& library) {
  std::printf("%g %g %s\n", seconds_of(repeats, own), seconds_of(repeats, library), name);
}

void require_agreement(const double* own, const Buffer<double>& library) {
  const auto ours = to_host(own, library.size()), theirs = to_host(library);
  if (!std::ranges::equal(ours, theirs, [](double one, double other) {
        return std::abs(one - other) < 1e-9 * (1 + std::abs(one));
      }))
    throw numerical_error("Karpos and Kokkos Kernels disagree");
}

kernels::CrsMatrix<double> wrapped(const Matrix<double>& a) {
  return {"wrapped", a.count(), a.local_columns(), a.entries(), a.values, a.offsets, a.columns};
}

kernels::CrsMatrix<double> library_product(const kernels::CrsMatrix<double>& a,
                                           const kernels::CrsMatrix<double>& b) {
  kernels::CrsMatrix<double> product;
  kernels::Handle<double> handle;
  handle.create_spgemm_handle();
  KokkosSparse::spgemm_symbolic(handle, a, false, b, false, product);
  KokkosSparse::spgemm_numeric(handle, a, false, b, false, product);
  return product;
}

class LibraryIlu {
 public:
  explicit LibraryIlu(const LocalRows<double>& a)
      : lower_(room_for(a)), upper_(room_for(a)), middle_("middle", a.count()) {
    using KokkosSparse::Experimental::SPILUKAlgorithm, KokkosSparse::Experimental::SPTRSVAlgorithm;
    kernels::Handle<double> factoring;
    factoring.create_spiluk_handle(SPILUKAlgorithm::SEQLVLSCHD_TP1, a.count(), a.entries(), a.entries());
    sparse::spiluk_symbolic(&factoring, 0, a.offsets, a.columns, lower_.offsets, lower_.columns,
                            upper_.offsets, upper_.columns);
    sparse::spiluk_numeric(&factoring, 0, a.offsets, a.columns, a.values, lower_.offsets, lower_.columns,
                           lower_.values, upper_.offsets, upper_.columns, upper_.values);
    const auto algorithm = on_gpu ? SPTRSVAlgorithm::SEQLVLSCHD_TP1 : SPTRSVAlgorithm::SEQLVLSCHD_RP;
    forward_.create_sptrsv_handle(algorithm, a.count(), true);
    backward_.create_sptrsv_handle(algorithm, a.count(), false);
    sparse::sptrsv_symbolic(&forward_, lower_.offsets, lower_.columns);
    sparse::sptrsv_symbolic(&backward_, upper_.offsets, upper_.columns);
  }

  void apply(const Buffer<double>& x, const Buffer<double>& y) {
    sparse::sptrsv_solve(&forward_, lower_.offsets, lower_.columns, lower_.values, x, middle_);
    sparse::sptrsv_solve(&backward_, upper_.offsets, upper_.columns, upper_.values, middle_, y);
  }

 private:
  static LocalRows<double> room_for(const LocalRows<double>& a) {
    return {Buffer<int>("factor", a.count() + 1), allocate<int>("factor", a.entries()),
            allocate<double>("factor", a.entries())};
  }

  LocalRows<double> lower_, upper_;
  Buffer<double> middle_;
  kernels::Handle<double> forward_, backward_;
};

void compare_iterating(const Matrix<double>& a, bool product_only) {
  const int rows = a.count();
  SlicedMatrix<double> sliced(a);
  const Space space({}, rows, sliced.spare());
  const auto x = space.vectors<double>("x", 1), y = space.vectors<double>("y", 1);
  space.randomise(x, 1);
  const auto library_x = copy_of("x", x.data, rows), library_y = allocate<double>("y", rows);
  const auto library_a = wrapped(a);
  compare(
      "product", on_gpu ? 200 : 20, [&] { sliced.apply(x, y); },
      [&] { KokkosSparse::spmv("N", 1.0, library_a, library_x, 0.0, library_y); });
  require_agreement(y.data, library_y);
  if (product_only) return;

  Remarks remarks;
  std::unique_ptr<Operator<double>> own;
  std::optional<LibraryIlu> library;
  try {
    library.emplace(a);
  } catch (const std::runtime_error& error) {
    // Its work space is the rows times the widest level, which is 30 GB for a million rows of a cube.
    std::fprintf(stderr, "ILU is left out: %s\n", error.what());
    return;
  }
  compare(
      "ILU(0) set-up", 1, [&] { own = make_ilu<double>(a, {}, remarks); }, [&] { library.emplace(a); });
  compare(
      "ILU(0) substitution", 5, [&] { own->apply(x, y); }, [&] { library->apply(library_x, library_y); });
  require_agreement(y.data, library_y);
}

void compare_coarsening(const Matrix<double>& a) {
  const auto scaling = scaling_of(a);
  const auto strengths = strengths_of(a, scaling, 0, true);
  Aggregates aggregates;
  int count = 0;
  compare(
      "aggregation", 1, [&] { aggregates = aggregate(a, strengths); },
      [&] { graph::graph_mis2_coarsen<Device::device_type>(a.offsets, a.columns, count); });
  const auto p = prolongator(a, scaling, strengths, {aggregates}, 0), r = adjoint(p);
  compare(
      "Galerkin product", 1, [&] { triple_product(r, a, p); },
      [&] { library_product(wrapped(r), library_product(wrapped(a), wrapped(p))); });
#if !KARPOS_GPU
  compare(
      "ordering", 1,
      [&] {
        breadth_first_order({a.offsets.data(), a.offsets.size()}, {a.columns.data(), a.columns.size()});
      },
      [&] { KokkosGraph::Experimental::graph_rcm<Device::device_type>(a.offsets, a.columns); });
#endif
}

}  // namespace
}  // namespace karpos::solvers

int main(int count, char** words) {
  using namespace karpos::solvers;
  try {
    if (count < 2 || count > 3) throw karpos::input_error("usage: sparse_kernels MATRIX.mtx [product]");
    const karpos::Backend backend({});
    const auto rows = Partition::even({}, market::read_header(words[1]).rows);
    const auto read = market::read_matrix<double>(words[1], rows);
    const auto matrix = Matrix<double>::of_global(LocalRows<double>::copied("a", read.view()), rows, rows);
    compare_iterating(matrix, count == 3);
    if (count == 2) compare_coarsening(matrix);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
