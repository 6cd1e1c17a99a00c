#include <numeric>
#include <set>

#include "parallel/halo.hpp"
#include "parallel/sum.hpp"
#include "parallel/tiling.hpp"
#include "support/support.hpp"

namespace karpos::test {
namespace {

Extent random_extent(Dice& dice, int most) {
  return {dice.between(1, most), dice.between(1, most), dice.between(1, most)};
}

void for_each_in_box(const Extent& first, const Extent& end,
                     const std::function<void(int, int, int)>& visit) {
  for (int k = first[2]; k < end[2]; ++k) {
    for (int j = first[1]; j < end[1]; ++j) {
      for (int i = first[0]; i < end[0]; ++i) visit(i, j, k);
    }
  }
}

TEST(Block, AnyRankCountCoversTheGridOnce) {
  Dice dice(7);
  for (int ranks = 1; ranks <= 40; ++ranks) {
    const Extent points = random_extent(dice, 9);
    std::multiset<std::int64_t> covered;
    for (int rank = 0; rank < ranks; ++rank) {
      const Block block = Block::of(points, {}, rank, ranks);
      EXPECT_EQ(block.rank_at(1, block.y.part), rank);
      for_each_in_box({}, block.extent(), [&](int i, int j, int k) {
        covered.insert(block.global_index(i, j, k));
        EXPECT_EQ(block.x.owner(block.x.begin + i), block.x.part);
      });
    }
    EXPECT_EQ(std::ssize(covered), volume(points));
    EXPECT_EQ(std::ssize(std::set(covered.begin(), covered.end())), volume(points));
  }
}

TEST(Block, CutsAWireAcrossItsLength) { EXPECT_EQ(Block::of({300, 21, 21}, {}, 0, 7).x.parts, 7); }

TEST(Block, FoldsByItsEdge) {
  const Axis mirror{.points = 4, .edge = Edge::mirror}, ring{.points = 4, .edge = Edge::periodic};
  EXPECT_EQ((std::array{mirror.fold(-2), mirror.fold(4), mirror.fold(8), ring.fold(-1), ring.fold(9)}),
            (std::array{2, 2, 2, 3, 1}));
}

TEST(Patches, NumberEachPointOnce) {
  Dice dice(21);
  for (int trial = 0; trial < 60; ++trial) {
    const Extent extent{dice.between(1, dice.coin() ? 100 : 9000), dice.between(1, 10), dice.between(1, 4)};
    const Patches patches(extent);
    std::vector<int> visits(volume(extent));
    for (std::int64_t item = 0; item < patches.items(); ++item) {
      int i = 0, j = 0, k = 0;
      if (!patches.locate(item, i, j, k)) continue;
      for (const int end = patches.end_of(i); i < end; ++i) ++visits.at(i + extent[0] * (j + extent[1] * k));
    }
    EXPECT_THAT(visits, testing::Each(1));
  }
  std::int64_t large = (std::int64_t{1} << 36) * 1001 / 1000;
  const std::int64_t original = large;
  EXPECT_EQ(Divisor(99'999'989).split(large), original % 99'999'989);
  EXPECT_EQ(large, original / 99'999'989);
}

TEST(Tiling, CoversTheBoxWithinTheTeamSize) {
  Dice dice(8);
  for (int trial = 0; trial < 100; ++trial) {
    const Extent extent = random_extent(dice, 70);
    const int threads = dice.between(9, 512), rows = dice.between(1, 3);
    const Tiling tiling = Tiling::for_teams(extent, {1, 1, 1}, dice.between(1, 300), threads, rows);
    EXPECT_LE((tiling.width() + 2) * divide_up(tiling.height() + 2, rows), threads);
    std::int64_t covered = 0;
    for (int tile = 0; tile < tiling.count(); ++tile)
      covered += volume({tiling[tile].x.size(), tiling[tile].y.size(), tiling[tile].z.size()});
    EXPECT_EQ(covered, volume(extent));
  }
}

TEST(HaloParallel, FillsFacesEdgesAndCornersOfThinAndUnevenBlocks) {
  Dice dice(9);
  for (int trial = 0; trial < 60; ++trial) {
    const auto edge = [&] { return dice.coin() ? Edge::periodic : Edge::mirror; };
    const Block block = Block::of(random_extent(dice, trial % 2 == 0 ? 3 : 20), {edge(), edge(), edge()},
                                  ranks().rank(), ranks().size());
    const Extent ghosts = random_extent(dice, 3), own = block.extent();
    const Field<double> field("field", Layout::of<double>(own, 2, ghosts, dice.coin() ? 0 : -1));
    const auto host = Kokkos::create_mirror_view(field.storage);
    const auto stored = [&](int i, int j, int k) -> double& {
      return host(field.at(i, j, k, 1) - field.storage.data());
    };
    const auto label = [&](int i, int j, int k) {
      return 1.0 + block.x.global(i) + 100 * block.y.global(j) + 10000 * block.z.global(k);
    };
    for_each_in_box({}, own, [&](int i, int j, int k) { stored(i, j, k) = label(i, j, k); });
    Kokkos::deep_copy(field.storage, host);
    Halo<double>(block, field, ranks()).exchange(field);
    Kokkos::deep_copy(host, field.storage);
    if (volume(own) == 0) continue;
    int wrong = 0;
    for_each_in_box({-ghosts[0], -ghosts[1], -ghosts[2]},
                    {own[0] + ghosts[0], own[1] + ghosts[1], own[2] + ghosts[2]},
                    [&](int i, int j, int k) { wrong += stored(i, j, k) == label(i, j, k) ? 0 : 1; });
    EXPECT_EQ(wrong, 0) << "trial " << trial;
  }
}

struct AddTerms {
  Kokkos::View<double*> terms;
  Kokkos::View<std::int64_t*> totals;
  FixedPoint sums;

  KARPOS_INLINE void operator()(int /*i*/, int j, int /*k*/) const {
    sums.add(totals(0), terms(j));
    if (terms(j) > 0.999) keep_lowest(totals(1), j);
  }
};

TEST(ReduceParallel, SumsAreTheSameBitsInAnyOrder) {
  Dice dice(10);
  std::vector<double> terms(100000);
  for (double& term : terms) term = dice.real(-1, 1);
  const FixedPoint sums(1e5);
  const auto reduce = [&] {
    const auto totals = to_device("totals", std::array{std::int64_t{0}, no_index});
    for_each_point("test::sum", {1, static_cast<int>(terms.size()), 1},
                   AddTerms{to_device("terms", terms), totals, sums});
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), totals);
    EXPECT_EQ(host(1), std::find_if(terms.begin(), terms.end(), [](double term) { return term > 0.999; }) -
                           terms.begin());
    return sums.value(host(0));
  };
  const double total = reduce();
  EXPECT_NEAR(total, static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L)), 1e-11);
  std::sort(terms.begin(), terms.end());
  EXPECT_EQ(reduce(), total);
}

TEST(CommunicatorParallel, OneRanksFailureReachesAll) {
  const Error error = failure_of([] {
    ranks().together([] {
      if (ranks().rank() == ranks().size() - 1) throw numerical_error("here");
    });
  });
  EXPECT_EQ(error.status(), Exit::numerical_failure);
  EXPECT_EQ(error.cause(), "here");
}

}  // namespace
}  // namespace karpos::test
