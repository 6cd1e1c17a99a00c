#include "parallel/random.hpp"

#include <Random123/philox.h>

#include <numbers>
#include <numeric>

#include "parallel/loops.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

struct Draw {
  Philox generator;
  Kokkos::View<std::int32_t*> indices;
  Kokkos::View<float*> deviates;
  std::uint32_t line;
  std::uint64_t step;

  KARPOS_INLINE void operator()(int i, int /*j*/, int /*k*/) const {
    const auto bits = generator.draw(load<Pack<std::int32_t>>(&indices(i)), line, step);
    store_vector(&deviates(i), indices.size(), normal_deviates(bits));
  }
};

/// The three deviates of the indices 0 to count - 1, one component after another, from the device.
HostView<float> draw(int count, std::uint64_t seed, std::uint32_t line, std::uint64_t step) {
  std::vector<std::int32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  const Kokkos::View<float*> deviates("deviates", 3 * indices.size());
  for_each_pack<float>("test::draw", {count, 1, 1},
                       Draw{Philox(seed), to_device("indices", indices), deviates, line, step});
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), deviates);
}

TEST(Random, BitsAreThoseOfRandom123) {
  std::mt19937_64 engine(6);
  for (int trial = 0; trial < 1000; ++trial) {
    const std::uint64_t seed = engine(), step = engine();
    const auto low = [](std::uint64_t wide) { return static_cast<std::uint32_t>(wide); };
    const std::uint32_t line = low(engine()), index = low(engine());
    const auto expected =
        r123::Philox4x32()({{line, low(step), low(step >> 32), index}}, {{low(seed), low(seed >> 32)}});
    const auto bits = Philox(seed).draw(static_cast<std::int32_t>(index), line, step);
    ASSERT_THAT((std::array{low(bits.first), low(bits.second), low(bits.third), low(bits.fourth)}),
                testing::ElementsAreArray(expected.v));
  }
}

TEST(Random, DeviceMatchesBoxMullerInDouble) {
  constexpr int count = 1 << 16;
  const auto deviates = draw(count, 77, 5, 1ULL << 40);
  const auto radius = [](std::int32_t bits) {
    return std::sqrt(-2 * std::log(static_cast<float>((bits & INT32_MAX) + 0.5) * 0x1p-31));
  };
  const auto angle = [](std::int32_t bits) { return bits * 0x1p-32 * std::numbers::pi; };
  for (int index = 0; index < count; ++index) {
    const auto bits = Philox(77).draw(index, 5, 1ULL << 40);
    const double first = (bits.first < 0 ? -1 : 1) * radius(bits.first);
    ASSERT_NEAR(deviates(index), first * std::cos(angle(bits.second)), 1e-5);
    ASSERT_NEAR(deviates(count + index), first * std::sin(angle(bits.second)), 1e-5);
    ASSERT_NEAR(deviates(2 * count + index), radius(bits.third) * std::sin(angle(bits.fourth)), 1e-5);
    if (!same_noise_everywhere) continue;
    const auto scalar = normal_deviates(bits);
    ASSERT_EQ((std::array{scalar.x, scalar.y, scalar.z}),
              (std::array{deviates(index), deviates(count + index), deviates(2 * count + index)}));
  }
}

TEST(Random, ExtremeBitsStayFinite) {
  for (const std::int32_t bits : {0, 1, -1, INT32_MAX, INT32_MIN}) {
    const auto deviates = normal_deviates(RandomBits<std::int32_t>{bits, bits, bits, bits});
    EXPECT_LT(dot(deviates, deviates), 2 * 6.7 * 6.7);
  }
}

TEST(Random, DeviatesAreStandardNormalAndIndependent) {
  constexpr int count = 1 << 20;
  const auto own = draw(count, 1, 0, 0);
  const std::array others{draw(count, 2, 0, 0), draw(count, 1, 1, 0), draw(count, 1, 0, 1)};
  const double five_sigma = 5 / std::sqrt(count);
  const auto mean = [&](auto term) {
    double sum = 0;
    for (int index = 0; index < count; ++index) sum += term(index);
    return sum / count;
  };
  for (std::size_t component = 0; component < 3; ++component) {
    const float *x = &own(component * count), *y = &own((component + 1) % 3 * count);
    EXPECT_NEAR(mean([&](int at) { return x[at]; }), 0, five_sigma);
    EXPECT_NEAR(mean([&](int at) { return x[at] * x[at]; }), 1, five_sigma * std::sqrt(2));
    EXPECT_NEAR(mean([&](int at) { return std::pow(x[at], 4); }), 3, five_sigma * std::sqrt(96));
    EXPECT_NEAR(mean([&](int at) { return x[at] > 3; }), 0.00135, five_sigma * std::sqrt(0.00135));
    EXPECT_NEAR(mean([&](int at) { return x[at] * y[at]; }), 0, five_sigma);
    EXPECT_NEAR(mean([&](int at) { return x[at] * x[at] * y[at] * y[at]; }), 1, five_sigma * std::sqrt(8));
    EXPECT_NEAR(mean([&](int at) { return x[at] * x[(at + 1) % count]; }), 0, five_sigma);
    for (const auto& other : others)
      EXPECT_NEAR(mean([&](int at) { return x[at] * other(component * count + at); }), 0, five_sigma);
  }
}

}  // namespace
}  // namespace karpos::test
