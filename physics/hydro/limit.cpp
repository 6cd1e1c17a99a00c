#include "hydro/limit.hpp"

namespace karpos::hydro {
namespace {

struct JoinLimits {
  const Limit* limits;

  KARPOS_INLINE void operator()(std::int64_t index, Limit& found) const { found += limits[index]; }
};

}  // namespace

Limit LimitSearch::fastest_of(const Limit* limits, std::int64_t count) {
  Limit found;
  Kokkos::parallel_reduce("hydro::fastest", light_launch(Range(0, count)), JoinLimits{limits}, found);
  return found;
}

Limit LimitSearch::of_all_ranks(Limit found) const {
  // Kernels name the axes in memory.
  if (const int axis = static_cast<int>(found.cause()) - static_cast<int>(Cause::flow_x);
      axis >= 0 && axis < 3)
    found.key += cells_.order[axis] - axis;
  if (ranks_.size() == 1) return found;
  std::array rate{found.rate};
  ranks_.maximum(rate);
  std::array key{found.rate == rate[0] ? found.key : std::numeric_limits<double>::max()};
  ranks_.minimum(key);
  return {rate[0], key[0]};
}

}  // namespace karpos::hydro
