#include "convolution/tensor.hpp"

#include "convolution/convolution.hpp"
#include "convolution/passes.hpp"
#include "convolution/transposition.hpp"

namespace karpos::convolution {
namespace {

/// Where the values of numbered lines lie: `inner` lines side by side, each in runs of `run` values.
struct Places {
  std::int64_t inner, outer_stride, run_stride;
  int run = 1;

  KARPOS_INLINE std::int64_t operator()(std::int64_t line, int at) const {
    return line / inner * outer_stride + line % inner + at / run * run_stride + at % run;
  }
};

/// A sum over offsets of both signs is twice the real part of that over one sign, or for an odd component
/// twice i times the imaginary part. Offset 0 then counts half.
struct TransformLines {
  const double* from;
  double* to;
  Places from_places, to_places;
  std::int64_t lines, lines_each;  ///< In all, and in a run of one component.
  int components, axis;
  Passes<double> passes;
  Shares<2> shares;
  int points, group;
  double first_weight, scale;

  KARPOS_INLINE void operator()(const Team& team, int task, std::byte* fast, std::byte* /*slow*/) const {
    const Area<double> area{reinterpret_cast<Wave<double>*>(fast), shares.count(0)};
    const std::int64_t first = std::int64_t{task} * group;
    const auto count = static_cast<int>(min<std::int64_t>(group, lines - first));
    shares.for_each(team, count, [&](const Shares<2>::Index& at) KARPOS_INLINED {
      const double value = at[0] < points ? from[from_places(first + at[1], at[0])] : 0;
      area[at[1] * area.pitch + at[0]] = {at[0] == 0 ? first_weight * value : value, 0};
    });
    take_passes<true>(team, passes, {0, passes.count}, area, count);
    shares.for_each(team, count, [&](const Shares<2>::Index& at) KARPOS_INLINED {
      const auto component = static_cast<int>((first + at[1]) / lines_each % components);
      const Wave<double> sum = area[at[1] * area.pitch + at[0]];
      // xy, xz and yz are odd along all but z, y and x. The first of their two odd axes takes the i^2.
      const bool is_odd = component >= 3 && component != 5 - axis,
                 is_first = axis == (component == 5 ? 1 : 0);
      to[to_places(first + at[1], at[0])] = scale * (!is_odd    ? sum.real
                                                     : is_first ? -sum.imaginary
                                                                : sum.imaginary);
    });
  }
};

/// Fills in what follows from the plan, and runs.
void transform_lines(const Plan& plan, TransformLines kernel) {
  constexpr int values_each = 1024;
  const auto twiddles = plan.device_twiddles<double>();
  kernel.passes = plan.passes({0, plan.pass_count()}, twiddles);
  kernel.shares = Shares<2>({plan.length});
  kernel.points = plan.points;
  kernel.group = divide_up(values_each, plan.length);
  kernel.first_weight = plan.wraps ? 1 : 0.5;
  // Along y and z the two halves add up to the factor of 2.
  kernel.scale = (kernel.axis == 0 ? 2.0 : 1.0) / plan.length;
  const auto tasks = static_cast<int>(divide_up<std::int64_t>(kernel.lines, kernel.group));
  const Workforce teams(tasks, 128, Area<double>::bytes(kernel.group * plan.length), 0, {});
  teams.run<Kokkos::LaunchBounds<128>>("convolution::tensor", kernel);
  Kokkos::fence();
}

}  // namespace

Buffer<double> transform_tensor(Buffer<double> octant, const Block& block, const Plans& plans, int lanes,
                                const Communicator& ranks) {
  const int components = tensor_components(block), waves = divide_up(plans.x.length, lanes);
  const std::int64_t rows = std::int64_t{block.y.count} * block.z.count, own_lines = components * rows;
  Buffer<double> values("convolution::tensor", own_lines * waves * lanes);
  transform_lines(plans.x, {octant.data(),
                            values.data(),
                            {1, block.x.points, 1},
                            {1, lanes, own_lines * lanes, lanes},
                            own_lines,
                            rows,
                            components,
                            0});
  octant = {};

  std::int64_t planes = components;
  {
    const Transposition transposition(block, ranks, waves, components, lanes * sizeof(double));
    const auto arrived = transposition.planes_for(values);
    transposition.to_planes(values.data(), arrived.data());
    Kokkos::fence();
    values = arrived;
    planes *= transposition.own_waves();
  }
  const auto along = [&](int axis, const Plan& plan, std::int64_t outer, std::int64_t inner) {
    const auto result = allocate<double>("convolution::tensor", planes * outer * plan.length * inner);
    transform_lines(plan, {values.data(),
                           result.data(),
                           {inner, plan.points * inner, inner},
                           {inner, plan.length * inner, inner},
                           planes * outer * inner,
                           outer * inner,
                           components,
                           axis});
    values = result;
  };
  along(1, plans.y, block.z.points, lanes);
  if (!plans.is_film()) along(2, plans.z, 1, std::int64_t{plans.y.length} * lanes);
  return values;
}

}  // namespace karpos::convolution
