// The chain from fixed vectors to the preconditioned coarse links, against an independent calculation.
#include "lattice/quarks/coarse.hpp"

#include <complex>

#include "base/hash.hpp"
#include "lattice/fixture.hpp"
#include "lattice/gauge/files.hpp"
#include "lattice/quarks/wilson.hpp"

namespace karpos::lattice {
namespace {

using test::lattice_case;
using test::ranks;

struct CoarseCase {
  const char* file;
  double kappa;
  int vectors;
  double raw_image, x, x_inverse, largest;  ///< |M v|^2, and the sums of squares of X and of its inverse.
  std::array<double, directions> links;     ///< Their sums of squares.
  std::complex<double> forward, last_forward, last_backward;
};

const std::array coarse_cases{
    CoarseCase{"lat.sample.l8888",
               0.134,
               4,
               1.5097796043e+05,
               7.7635231135e+03,
               6.2068603695e+02,
               2.3849354039e-01,
               {3.5646565454e+01, 3.5528594188e+01, 3.5165975429e+01, 3.5493949189e+01, 3.5363371976e+01,
                3.5577134527e+01, 3.4908328643e+01, 3.5265968217e+01},
               {4.3714633947e-02, 4.4031416772e-03},
               {3.3494531889e-02, 4.2912447010e-02},
               {-3.2802862496e-02, -3.3352255409e-02}},
    CoarseCase{"lat.sample.l4444.ildg",
               0.125,
               6,
               1.0490022663e+04,
               1.0289603084e+03,
               4.0513390164e+01,
               1.4931960111e-01,
               {2.8674480663e+00, 2.7729271815e+00, 2.9052674726e+00, 3.4353988639e+00, 2.8858815710e+00,
                2.7639803345e+00, 2.8761024740e+00, 3.3641420788e+00},
               {7.3253969080e-03, -1.2008946301e-02},
               {-1.1192800421e-02, 1.3315614928e-02},
               {-3.0412240355e-04, -1.8716645292e-02}}};

template <class Number>
double squares_of(const Number* values, std::size_t count, std::size_t stride = 1) {
  std::array sum{0.0};
  const auto all = to_host(values, count);
  for (std::size_t place = 0; place < count; place += stride)
    sum[0] += squared_magnitude(Wide(all[place].real(), all[place].imag()));
  ranks().sum(sum);
  return sum[0];
}

struct Difference {
  Narrow* from;
  const Narrow* taken;
  KARPOS_INLINE void operator()(int at) const { from[at] -= taken[at]; }
};

Buffer<Wide> raw_vectors(const Sites& sites, int components) {
  std::vector<Wide> values;
  for (const Coordinates& site : sites.coordinates()) {
    for (int at = 0; at < components * sources; ++at) {
      const std::uint64_t place =
          2 *
          ((at % sources * volume_of(sites.layout.extents) + sites.layout.global_number(site)) * components +
           at / sources);
      const auto value = [](std::uint64_t which) {
        return static_cast<double>(hash_at(which, 0) >> 11) * 0x1p-53 - 0.5;
      };
      values.emplace_back(value(place), value(place + 1));
    }
  }
  return to_device("test::vectors", values);
}

void expect_coarse_case(const CoarseCase& given) {
  const GaugeHeader header = read_gauge_header(lattice_case(given.file), {});
  // Three ranks would cut the smaller lattice through its blocks.
  if (ranks().size() == 3 && header.extents[3] == 4) return;
  GaugeField field({ranks(), header.extents, {}});
  field.set_reals(read_links(lattice_case(given.file), header, field.layout()));
  const Sites sites(field.layout());
  const Quark quark{given.kappa, 1.769, {1, 1, 1, -1}};
  const auto exact = make_wilson<double>(sites, field, quark);
  const auto vectors = raw_vectors(sites, 12), spare = exact->allocate_field(),
             image = exact->allocate_field();
  for (int step = 0; step < 20; ++step) {
    exact->apply_whole(vectors.data(), spare.data(), image.data());
    if (step == 0) {
      EXPECT_NEAR(squares_of(image.data(), image.size(), sources) / given.raw_image, 1, 1e-9);
    }
    for_each_index(
        "test::relax", vectors.extent_int(0), KOKKOS_LAMBDA(int at) { vectors(at) -= 0.2 * image(at); });
  }

  const auto quick = make_wilson<float>(sites, field, quark);
  const auto fine = quick->allocate_field(), between = quick->allocate_field(),
             moved = quick->allocate_field();
  convert(vectors.data(), fine.data(), fine.extent_int(0));
  Transfer transfer(sites, 12, {2, 2, 2, 2}, given.vectors);
  transfer.set_vectors(0, fine.data());
  transfer.orthonormalise();
  Coarse coarse(*quick, transfer);
  const int size = coarse.components();
  EXPECT_NEAR(squares_of(coarse.blocks(false), coarse.sites().total() * size * size) / given.x, 1, 1e-4);
  EXPECT_NEAR(squares_of(coarse.blocks(true), coarse.sites().total() * size * size) / given.x_inverse, 1,
              1e-4);
  EXPECT_NEAR(coarse.largest() / given.largest, 1, 1e-4);

  const auto links = to_host(coarse.links());
  const double unit = coarse.largest() / 32767;
  std::array<double, directions> sums{};
  for (std::size_t at = 0; at < links.size(); ++at)
    sums[at / (2 * size * coarse.row_length()) % directions] += std::pow(unit * links[at], 2);
  ranks().sum(sums);
  for (int direction = 0; direction < directions; ++direction)
    EXPECT_NEAR(sums[direction] / given.links[direction], 1, 1e-4);
  const auto expect_element = [&](const Coordinates& site, int direction, int row, int column,
                                  std::complex<double> expected) {
    if (coarse.sites().layout.owner(site) != ranks().rank()) return;
    const auto* parts = &links[2 * (((coarse.sites().place_of(site) * directions + direction) * size + row) *
                                        coarse.row_length() +
                                    column)];
    EXPECT_LT(std::abs(unit * std::complex<double>(parts[0], parts[1]) - expected), 1e-4 * given.largest);
  };
  const int last = header.extents[0] / 2 - 1;
  expect_element({1, 0, 0, 0}, 4, 0, 1, given.forward);
  expect_element({last, last, last, last}, 7, 0, given.vectors, given.last_forward);
  expect_element({last, last, last, 0}, 3, given.vectors, 0, std::conj(given.last_backward));

  // P^dagger P = 1, and the coarse operator is P^dagger M P.
  const auto w = coarse.allocate_field(), one = coarse.allocate_field(), two = coarse.allocate_field();
  convert(raw_vectors(coarse.sites(), size).data(), w.data(), w.extent_int(0));
  const auto gap = [&](const Buffer<Narrow>& expected) {
    for_each_index("test::subtract", one.extent_int(0), Difference{one.data(), expected.data()});
    return std::sqrt(squares_of(one.data(), one.size()) / squares_of(expected.data(), one.size()));
  };
  transfer.prolong(w.data(), fine.data(), sites.total());
  transfer.project(fine.data(), one.data(), {sites.total()}, false);
  EXPECT_LT(gap(w), 1e-6);
  coarse.apply_whole(w.data(), one.data(), two.data());
  quick->apply_whole(fine.data(), between.data(), moved.data());
  transfer.project(moved.data(), one.data(), {sites.total()}, false);
  EXPECT_LT(gap(two), 1e-4);
}

TEST(CoarseParallel, TheLinksMatchThePublishedOnes) {
  KARPOS_REQUIRE_REFERENCE(lattice_case(""));
  for (const CoarseCase& given : coarse_cases) expect_coarse_case(given);
}

}  // namespace
}  // namespace karpos::lattice
