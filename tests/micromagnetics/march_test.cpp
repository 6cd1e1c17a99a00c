// Both ways of walking the grid against the plain model, node by node, on random shapes.
#include "base/text.hpp"
#include "micromagnetics/llg3d/default_march.hpp"
#include "micromagnetics/llg3d/forcing.hpp"
#include "micromagnetics/module.hpp"
#include "micromagnetics/plain_llg3d.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

using namespace micromagnetics::llg3d;

constexpr int steps = 3;

struct Case {
  PlainLlg3d plain;
  Node input;
  PlainLlg3d::Nodes start;
};

Case random_case(Dice& dice, const Extent& largest) {
  Case made;
  PlainLlg3d& plain = made.plain;
  for (int axis = 0; axis < 3; ++axis) {
    plain.nodes[axis] = dice.between(1, dice.between(0, 3) == 0 ? 3 : largest[axis]);
    plain.periodic[axis] = dice.coin();
  }
  const int in_space = dice.between(0, 2) == 0 ? 1 : 0, in_time = dice.between(0, 1);
  plain.field = [=](const std::array<int, 3>& node, double time) {
    return Triple{2e6, 1e6 * in_space * std::sin(node[0] + 2 * node[1] + 3 * node[2]), 1e20 * in_time * time};
  };
  plain.temperature = dice.between(0, 3) == 0 ? 0 : 900;
  plain.seed = dice.between(0, 1000);
  made.input = job_of(micromagnetics::module(),
                      text("{module: micromagnetics, model: llg3d, mesh: {nodes: [2, 2, 2], spacing: 1e-9}, "
                           "material: {preset: ",
                           dice.coin() ? "cobalt" : "iron", "}, temperature: ", plain.temperature,
                           ", field: {H: [2e6, ", in_space == 1 ? "1e6*sin(i + 2*j + 3*k)" : "0", ", ",
                           in_time == 1 ? "1e20*t" : "0", "]}, stages: [{run: {steps: 1}}]}"))
                   .resolved();
  plain.material = Material::of(made.input["material"]);
  made.start.resize(volume(plain.nodes));
  for (Triple& m : made.start) {
    const double height = dice.real(-1, 1), turn = dice.real(0, 7), radius = std::sqrt(1 - height * height);
    m = {radius * std::cos(turn), radius * std::sin(turn), height};
  }
  return made;
}

/// This rank's values of a whole field, in the order of `Array::owned`.
std::vector<double> own_values(const PlainLlg3d::Nodes& whole, const Block& block) {
  std::vector<double> values;
  for (std::int64_t point = 0; point < volume(block.extent()); ++point) {
    const auto place = static_cast<int>(point);
    const Triple& m = whole[block.global_index(place % block.x.count, place / block.x.count % block.y.count,
                                               place / block.x.count / block.y.count)];
    values.insert(values.end(), m.begin(), m.end());
  }
  return values;
}

template <class Real, class March>
void compare_with_plain(const Case& given, int tile_limit) {
  const PlainLlg3d& plain = given.plain;
  const auto edge = [&](int axis) { return plain.periodic[axis] ? Edge::periodic : Edge::mirror; };
  const Block block = Block::of(plain.nodes, {edge(0), edge(1), edge(2)}, ranks().rank(), ranks().size());
  const Mesh mesh{block, {}, {1e-9, 1e-9, 1e-9}};
  auto marcher = Marcher<Real>::template of<March>(tile_limit);
  marcher.overlaps_halo = true;
  Magnet<Real> magnet(mesh, plain.seed, ranks(), marcher);
  Forcing<Real> forcing(plain.material, Drive::of(given.input, given.input["stages.0.run"]), plain.dt, mesh,
                        magnet.m(), ranks());

  const Box owned = as_array("m", magnet.m(), block).owned;
  if (owned.size() > 0) as_array("m", magnet.m(), block).set(owned, own_values(given.start, block));
  PlainLlg3d::Nodes expected = given.start;
  for (int step = 0; step < steps; ++step) {
    forcing.prepare(step * plain.dt, (step + 1) * plain.dt);
    magnet.queue_step(step, forcing.rates(), forcing.local_field());
    expected = plain.step(expected, step);
  }

  // Without fused multiply-add the noise itself agrees to single precision only.
  const double tolerance = std::is_same_v<Real, float> || !same_noise_everywhere ? 3e-6 : 1e-13;
  const auto outcome = magnet.collect().back();
  EXPECT_EQ(outcome.first_bad, no_index);
  EXPECT_THAT(outcome.mean, testing::Pointwise(testing::DoubleNear(tolerance), plain.mean(expected)));
  std::vector<double> found(owned.size());
  if (owned.size() > 0) as_array("m", magnet.m(), block).get(owned, found);
  EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(tolerance), own_values(expected, block)));
}

template <template <class> class March>
void compare_random_cases(int trials, const Extent& largest, int least_limit, int most_limit) {
  Dice dice(14);
  for (int trial = 0; trial < trials; ++trial) {
    const Case given = random_case(dice, largest);
    SCOPED_TRACE(text("trial ", trial, ", nodes ", join(given.plain.nodes, " x ")));
    const int limit = dice.between(least_limit, most_limit);
    compare_with_plain<float, March<float>>(given, limit);
    compare_with_plain<double, March<double>>(given, limit);
  }
}

TEST(MarchParallel, TheDefaultMatchesThePlainModel) {
  // Small limits of cache or team size cut even these grids into many tiles.
  compare_random_cases<DefaultMarch>(60, {90, 12, 12}, on_gpu ? 32 : 20'000, on_gpu ? 192 : 200'000);
}

TEST(MarchParallel, SlabsThatOverlapTheHaloMatchThePlainModel) {
  compare_random_cases<DefaultMarch>(6, {6, 4, 300}, on_gpu ? 32 : 20'000, on_gpu ? 192 : 200'000);
}

#if !KARPOS_GPU
/// Given nine threads or more, a CPU runs the GPU's kernel too.
TEST(TeamsOnCpu, TilesMatchThePlainModel) {
  ASSERT_GE(processor_count(), 12);
  compare_random_cases<TileMarch>(10, {7, 7, 5}, 9, 12);
}
#endif

}  // namespace
}  // namespace karpos::test
