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
  std::array<double, 4> plain_links;  ///< The sums of squares of Y, either way along each axis.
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
               {-3.2802862496e-02, -3.3352255409e-02},
               {1.1063661039e+02, 1.1069452160e+02, 1.0914769849e+02, 1.1008427086e+02}},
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
               {-3.0412240355e-04, -1.8716645292e-02},
               {1.3059505851e+01, 1.2654129075e+01, 1.3137670424e+01, 1.5620139549e+01}}};

template <class Number>
double squares_of(const Number* values, std::size_t count, std::size_t stride = 1) {
  std::array sum{0.0};
  const auto all = to_host(values, count);
  for (std::size_t place = 0; place < count; place += stride)
    sum[0] += squared_magnitude(Wide(all[place].real(), all[place].imag()));
  ranks().sum(sum);
  return sum[0];
}

/// So many of the cases' vectors, from `first` on.
Buffer<Wide> raw_vectors(const Sites& sites, int components, int width, int first = 0) {
  std::vector<Wide> values;
  for (const Coordinates& site : sites.coordinates()) {
    for (int at = 0; at < components * width; ++at) {
      const std::int64_t vector = first + at % width;
      const std::uint64_t place =
          2 * ((vector * volume_of(sites.layout.extents) + sites.layout.global_number(site)) * components +
               at / width);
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
  const auto exact = make_wilson<double>(sites, field, quark, all_sources);
  const auto vectors = raw_vectors(sites, 12, all_sources), spare = exact->allocate_field(),
             image = exact->allocate_field();
  for (int step = 0; step < 20; ++step) {
    exact->apply_whole(vectors.data(), spare.data(), image.data());
    if (step == 0) {
      EXPECT_NEAR(squares_of(image.data(), image.size(), all_sources) / given.raw_image, 1, 1e-9);
    }
    for_each_index(
        "test::relax", vectors.extent_int(0), KOKKOS_LAMBDA(int at) { vectors(at) -= 0.2 * image(at); });
  }

  const auto quick = make_wilson<float>(sites, field, quark, all_sources);
  const auto fine = quick->allocate_field();
  convert(vectors.data(), fine.data(), fine.extent_int(0));
  Transfer transfer(*quick, {2, 2, 2, 2}, given.vectors);
  transfer.set_vectors(0, fine.data());
  transfer.orthonormalise();
  const Galerkin matrices(*quick, transfer);
  const Coarse coarse(transfer.coarse(), matrices, all_sources);
  const int size = coarse.components();
  EXPECT_NEAR(squares_of(coarse.blocks(false), coarse.sites().total() * size * size) / given.x, 1, 1e-4);
  EXPECT_NEAR(squares_of(coarse.blocks(true), coarse.sites().total() * size * size) / given.x_inverse, 1,
              1e-4);
  EXPECT_NEAR(coarse.largest() / given.largest, 1, 1e-4);

  const auto links = to_host(coarse.links());
  std::array most{0.0};
  for (const int part : links) most[0] = std::max<double>(most[0], std::abs(part));
  ranks().maximum(most);
  EXPECT_EQ(most[0], 32767);
  const double unit = coarse.largest() / 32767;
  std::array<double, directions> sums{};
  auto plain_sums = sums;
  const auto plain = to_host(matrices.y);
  for (int link = 0; link < coarse.sites().total() * directions; ++link) {
    for (int at = 0; at < size * size; ++at) {
      const auto* parts = &links[coarse.order().place(link, at / size, at % size)];
      sums[link % directions] += std::norm(unit * std::complex<double>(parts[0], parts[1]));
      plain_sums[link % directions] +=
          std::pow(Kokkos::abs(plain[(link * size + at / size) * matrices.row_length + at % size]), 2);
    }
  }
  ranks().sum(sums);
  ranks().sum(plain_sums);
  for (int direction = 0; direction < directions; ++direction) {
    EXPECT_NEAR(sums[direction] / given.links[direction], 1, 1e-4);
    EXPECT_NEAR(plain_sums[direction] / given.plain_links[direction % 4], 1, 1e-4);
  }
  const auto expect_element = [&](const Coordinates& site, int direction, int row, int column,
                                  std::complex<double> expected) {
    if (coarse.sites().layout.owner(site) != ranks().rank()) return;
    const auto* parts =
        &links[coarse.order().place(coarse.sites().place_of(site) * directions + direction, row, column)];
    EXPECT_LT(std::abs(unit * std::complex<double>(parts[0], parts[1]) - expected), 1e-4 * given.largest);
  };
  const int last = header.extents[0] / 2 - 1;
  expect_element({1, 0, 0, 0}, 4, 0, 1, given.forward);
  expect_element({last, last, last, last}, 7, 0, given.vectors, given.last_forward);
  expect_element({last, last, last, 0}, 3, given.vectors, 0, std::conj(given.last_backward));
}

TEST(CoarseParallel, TheLinksMatchThePublishedOnes) {
  KARPOS_REQUIRE_REFERENCE(lattice_case(""));
  for (const CoarseCase& given : coarse_cases) expect_coarse_case(given);
}

Buffer<Narrow> random_field(const Stencil<float>& stencil, int first) {
  auto field = stencil.allocate_field();
  convert(raw_vectors(stencil.sites(), stencil.components(), stencil.width(), first).data(), field.data(),
          field.extent_int(0));
  return field;
}

Buffer<Narrow> image_of(Stencil<float>& stencil, const Buffer<Narrow>& field) {
  auto image = stencil.allocate_field();
  stencil.apply_whole(field.data(), stencil.allocate_field().data(), image.data());
  return image;
}

double relative_gap(const Buffer<Narrow>& found, const Buffer<Narrow>& expected) {
  const auto gap = allocate<Narrow>("test::gap", found.size());
  for_each_index(
      "test::subtract", gap.extent_int(0), KOKKOS_LAMBDA(int at) { gap(at) = found(at) - expected(at); });
  return std::sqrt(squares_of(gap.data(), gap.size()) / squares_of(expected.data(), gap.size()));
}

/// (u, gamma_5 M w) = (gamma_5 M u, w). On a coarse level that needs Yb = Gamma Yf Gamma and X^dagger = Gamma
/// X Gamma.
void expect_hermitian_with_gamma_5(Stencil<float>& stencil, double tolerance) {
  const auto u = random_field(stencil, 100), w = random_field(stencil, 200);
  const auto product = [&](const Buffer<Narrow>& left, const Buffer<Narrow>& right) {
    const auto a = to_host(left), b = to_host(right);
    Wide sum(0);
    for (std::size_t at = 0; at < a.size(); ++at)
      sum += Wide(conjugate(a[at]) * b[at]) * (at / (stencil.site_values() / 2) % 2 == 0 ? 1.0 : -1.0);
    std::array parts{sum.real(), sum.imag()};
    ranks().sum(parts);
    return Wide(parts[0], parts[1]);
  };
  const auto image = image_of(stencil, w);
  EXPECT_LT(magnitude(product(u, image) - product(image_of(stencil, u), w)),
            tolerance * std::sqrt(squares_of(image.data(), image.size())));
}

/// Checks the identities between a level and the next, and between those below.
void expect_identities(Stencil<float>& fine, std::span<const Coordinates> blocks, int vectors) {
  const int all = fine.sites().total();
  Transfer transfer(fine, blocks.front(), vectors);
  for (int first = 0; first < vectors; first += fine.width())
    transfer.set_vectors(first, random_field(fine, first).data());
  transfer.orthonormalise();
  Coarse coarse(transfer.coarse(), Galerkin(fine, transfer), fine.width());
  const auto prolonged = [&](const Buffer<Narrow>& field) {
    auto made = fine.allocate_field();
    transfer.prolong(field.data(), made.data(), all);
    return made;
  };
  const auto projected = [&](const Buffer<Narrow>& field) {
    auto made = coarse.allocate_field();
    transfer.project(field.data(), made.data(), all);
    return made;
  };
  const auto v = random_field(fine, vectors - fine.width()), w = random_field(coarse, 0),
             one = coarse.allocate_field(), two = coarse.allocate_field();
  EXPECT_LT(relative_gap(projected(prolonged(w)), w), 1e-6);
  EXPECT_LT(relative_gap(prolonged(projected(v)), v), 1e-6);
  EXPECT_LT(relative_gap(image_of(coarse, w), projected(image_of(fine, prolonged(w)))), 1e-4);
  coarse.multiply(w.data(), one.data(), coarse.sites().total(), true);
  coarse.multiply(one.data(), two.data(), coarse.sites().total(), false);
  EXPECT_LT(relative_gap(two, w), 1e-6);
  expect_hermitian_with_gamma_5(coarse, 1e-4);
  if (blocks.size() > 1) expect_identities(coarse, blocks.subspan(1), vectors);
}

void scale(const Buffer<Narrow>& field, float factor) {
  for_each_index(
      "test::scale", field.extent_int(0), KOKKOS_LAMBDA(int at) { field(at) *= factor; });
}

TEST(CoarseParallel, TheIdentitiesHoldOnOddAndUnequalLevelsInBatchesOfEveryWidth) {
  const GaugeField field(
      {ranks(),
       {8, 4, 4, 12},
       ranks().size() == 8 ? Coordinates{2, 2, 2, 1} : Coordinates{1, 1, 1, ranks().size()}});
  update(field, 5.7, 0, 1, 0);
  const Sites sites(field.layout());
  const std::array blocks{Coordinates{2, 2, 2, 2}, Coordinates{2, 1, 1, 2}};
  for (const int width : batch_widths) {
    SCOPED_TRACE(width);
    const auto fine = make_wilson<float>(sites, field, {0.12, 1.5, {1, Wide(0.6, 0.8), 1, -1}}, width);
    expect_hermitian_with_gamma_5(*fine, 1e-6);
    expect_identities(*fine, blocks, width + 1 + width % 2);
  }
}

TEST(CoarseParallel, DependentVectorsStillGiveAnOrthonormalBasis) {
  const GaugeField field({ranks(), {4, 4, 4, 12}, {}});
  const Sites sites(field.layout());
  const auto fine = make_wilson<float>(sites, field, {0.1, 0, {1, 1, 1, 1}}, 4);
  Transfer transfer(*fine, {2, 2, 2, 2}, 8);
  const auto vectors = random_field(*fine, 0);
  for (const int first : {0, 4}) {
    transfer.set_vectors(first, vectors.data());
    scale(vectors, 0.3F);
  }
  transfer.orthonormalise();
  const auto wide = raw_vectors(transfer.coarse(), 16, 4);
  const auto w = allocate<Narrow>("test::w", wide.size()), back = allocate<Narrow>("test::back", wide.size());
  convert(wide.data(), w.data(), w.extent_int(0));
  transfer.prolong(w.data(), vectors.data(), sites.total());
  transfer.project(vectors.data(), back.data(), sites.total());
  EXPECT_LT(relative_gap(back, w), 1e-6);
}

}  // namespace
}  // namespace karpos::lattice
