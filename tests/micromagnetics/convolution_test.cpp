// The convolution against a direct sum, and the demagnetising tensor against reference values.
#include "convolution/convolution.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "grid/transfer.hpp"
#include "micromagnetics/cells/demag.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

constexpr std::array<std::array<int, 2>, 6> tensor_axes{{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

double scrambled(std::int64_t first, std::int64_t second) {
  return static_cast<double>(hash_at(first, second) >> 11) * 0x1p-52 - 1;
}

/// A tensor of random numbers with the parities that the convolution counts on.
double random_tensor(const Block& block, int component, const Extent& offset) {
  double sign = 1;
  std::int64_t place = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int points = block[axis].points;
    const bool is_periodic = block[axis].edge == Edge::periodic;
    const int nearest = is_periodic ? static_cast<int>(std::remainder(offset[axis], points)) : offset[axis];
    if (component >= 3 && std::ranges::count(tensor_axes[component], axis) > 0)
      sign *= nearest == 0 || (is_periodic && 2 * std::abs(nearest) == points) ? 0 : nearest > 0 ? 1 : -1;
    place = place * points + std::abs(nearest);
  }
  return sign * scrambled(place, component);
}

Extent index_in(const Extent& extent, std::int64_t place) {
  return {static_cast<int>(place % extent[0]), static_cast<int>(place / extent[0] % extent[1]),
          static_cast<int>(place / extent[0] / extent[1])};
}

template <class Real>
void compare_with_direct_sum(const Block& block, bool is_weighted, const TeamLimits& limits) {
  const Extent own = block.extent(), whole = block.global_extent();
  const auto global = [&](std::int64_t place) {
    const Extent local = index_in(own, place);
    return Extent{local[0], block.y.begin + local[1], block.z.begin + local[2]};
  };
  const auto value_at = [&](const Extent& at, int component) {
    return scrambled(at[0] + 1000 * (at[1] + 1000 * at[2]), 10 + component);
  };
  std::vector<double> octant, values, weights;
  for (int component = 0; component < tensor_components(block); ++component) {
    for (std::int64_t place = 0; place < volume(own); ++place)
      octant.push_back(random_tensor(block, component, global(place)));
  }
  for (std::int64_t place = 0; place < volume(own); ++place) {
    for (int component = 0; component < 3; ++component) values.push_back(value_at(global(place), component));
    weights.push_back(value_at(global(place), 3));
  }
  const Field<Real> field("field", Layout::of<Real>(own, 3, {1, 1, 0})), result("result", field);
  const Field<Real> weight("weight", Layout::of<Real>(own, 1, {1, 1, 0}));
  Kokkos::deep_copy(field.storage, 7);  // what lies past a row's end must not count
  const Array given = as_array("", field, block), scales = as_array("", weight, block),
              found = as_array("", result, block);
  if (!values.empty()) given.set(given.owned, values);
  if (!values.empty()) scales.set(scales.owned, weights);
  const Convolution<Real> convolution(block, field, weight, copy_of("octant", octant.data(), octant.size()),
                                      ranks(), limits);
  convolution.apply(field.at(0, 0, 0), is_weighted ? weight.at(0, 0, 0) : nullptr, result.at(0, 0, 0));
  if (!values.empty()) found.get(found.owned, values);

  // A dozen points stand for all, as each depends on every wave.
  for (std::int64_t place = volume(own) - 1; place >= 0; place -= volume(own) / 12 + 1) {
    const Extent to = global(place);
    std::array<long double, 3> sum{};  // a running sum in double would round more than the transforms do
    for (std::int64_t source = 0; source < volume(whole); ++source) {
      const Extent from = index_in(whole, source);
      for (int component = 0; component < 6; ++component) {
        const auto [a, b] = tensor_axes[component];
        const double entry =
            random_tensor(block, component, {to[0] - from[0], to[1] - from[1], to[2] - from[2]}) *
            (is_weighted ? value_at(from, 3) : 1);
        sum[a] += static_cast<long double>(entry * value_at(from, b));
        if (a != b) sum[b] += static_cast<long double>(entry * value_at(from, a));
      }
    }
    const double tolerance = 40 * std::numeric_limits<Real>::epsilon() * std::sqrt(volume(whole));
    EXPECT_THAT(
        std::span(values).subspan(3 * place, 3),
        testing::Pointwise(testing::DoubleNear(tolerance), std::vector<double>(sum.begin(), sum.end())));
  }
}

void compare_shape(Dice& dice, const Extent& points, const TeamLimits& limits) {
  const auto edge = [&] { return dice.between(0, 2) == 0 ? Edge::periodic : Edge::open; };
  const std::array edges{edge(), edge(), edge()};
  SCOPED_TRACE(text(join(points, " x "), ", edges ", static_cast<int>(edges[0]), static_cast<int>(edges[1]),
                    static_cast<int>(edges[2]), ", ", limits.fast_bytes, " bytes"));
  const Block block = Block::slab(points, edges, ranks().rank(), ranks().size());
  const bool is_weighted = dice.coin();
  compare_with_direct_sum<double>(block, is_weighted, limits);
  compare_with_direct_sum<float>(block, is_weighted, limits);
}

TEST(ConvolutionParallel, MatchesADirectSumOnAnyMesh) {
  Dice dice(70);
  for (int trial = 0; trial < 80; ++trial) {
    Extent points{};
    for (int& count : points) count = dice.between(1, dice.coin() ? 5 : 20);
    if (trial % 2 == 0) points = {dice.between(1, 70), dice.between(1, 100), 1};
    // A small fast area cuts even these meshes into parts.
    compare_shape(
        dice, points,
        dice.coin() ? TeamLimits{} : TeamLimits{.fast_bytes = std::size_t{64} << dice.between(0, 8)});
  }
}

TEST(ConvolutionParallel, TakesLinesTooLongForScratchAndLargePrimes) {
  Dice dice(71);
  for (const Extent& points : {Extent{6007, 2, 1},
                               {20011, 1, 1},
                               {9000, 3, 2},
                               {2, 2048, 1},
                               {1, 4099, 1},
                               {2, 1, 1031},
                               {127, 3, 13},
                               {3, 50, 45}})
    compare_shape(dice, points, {});
}

#if !KARPOS_GPU
TEST(TeamsOnCpu, ConvolutionMatchesADirectSum) {
  ASSERT_GE(processor_count(), 12);
  Dice dice(72);
  for (const Extent& points : {Extent{20, 6, 1}, {5, 120, 1}, {9, 7, 6}})
    compare_shape(dice, points, {.threads = dice.between(3, 4), .fast_bytes = 16 << 10});
}
#endif

TEST(DemagTensor, MatchesTheReferenceNearAndFar) {
  const Path file = reference_file("micromagnetics/cases/demag_tensor.csv");
  KARPOS_REQUIRE_REFERENCE(file)
  for (const auto& row : read_rows(file)) {
    const auto axis = [&](int which) {
      return Axis{100'000, static_cast<int>(row[which]), 1, 1, 0, Edge::open};
    };
    const auto found =
        to_host(micromagnetics::cells::demag_tensor({{axis(0), axis(1), axis(2)}, {}, {2, 2.5, 3}}, 1, {}));
    const std::vector expected(row.begin() + 3, row.end());
    const double largest =
        std::abs(std::ranges::max(expected, {}, [](double value) { return std::abs(value); }));
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-8 * largest), expected)) << join(row, ", ");
  }
}

}  // namespace
}  // namespace karpos::test
