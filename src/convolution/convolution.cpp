#include "convolution/convolution.hpp"

#include "convolution/planes.hpp"
#include "convolution/rows.hpp"
#include "convolution/tensor.hpp"
#include "convolution/transposition.hpp"
#include "parallel/profile.hpp"

namespace karpos {
namespace convolution {
namespace {

template <class Real>
struct Narrow {
  const double* from;
  Real* to;

  KARPOS_INLINE void operator()(std::int64_t index) const { to[index] = static_cast<Real>(from[index]); }
};

template <class Real>
Buffer<Real> narrowed(const Buffer<double>& values) {
  if constexpr (std::is_same_v<Real, double>) {
    return values;
  } else {
    auto result = allocate<Real>(values.label(), values.size());
    Kokkos::parallel_for("convolution::narrow", Range(0, values.size()),
                         Narrow<Real>{values.data(), result.data()});
    Kokkos::fence();
    return result;
  }
}

Buffer<LineStart> line_starts(const Block& block, const Layout& vectors, const Layout& scalars) {
  std::vector<LineStart> starts;
  for (std::int64_t component = 0; component < 3; ++component) {
    for (int k = 0; k < block.z.count; ++k) {
      for (int j = 0; j < block.y.count; ++j) {
        starts.push_back({k * vectors.plane_stride + j * vectors.row_stride + component * vectors.pitch,
                          k * scalars.plane_stride + j * scalars.row_stride});
      }
    }
  }
  return copy_of("convolution::starts", starts.data(), starts.size());
}

}  // namespace
}  // namespace convolution

template <class Real>
struct Convolution<Real>::Parts {
  using T = Pack<Real>;
  using Entry = convolution::Wave<T>;
  static constexpr int width = pack_width<Real>;

  // Doubles take twice the registers.
  static constexpr int most_row_threads = 256;
  using RowBounds = Kokkos::LaunchBounds<most_row_threads, std::is_same_v<Real, float> ? 4 : 2>;
  using PlaneBounds = Kokkos::LaunchBounds<TeamLimits().threads, std::is_same_v<Real, float> ? 2 : 1>;

  convolution::Plans plans;
  Buffer<Real> tensor;
  convolution::Transposition transposition;
  std::array<Buffer<convolution::Wave<Real>>, 3> twiddles;
  Buffer<convolution::LineStart> starts;
  Buffer<Real> row_spectrum, plane_spectrum;
  convolution::Rows<Real> rows;
  Workforce row_teams;
  std::vector<std::pair<convolution::Planes<Real>, Workforce>> launches;
  Buffer<std::byte> all_spread;
  Cost row_cost, plane_cost;

  Parts(const Block& block, Buffer<double> octant, const Communicator& ranks)
      : plans(block),
        tensor(convolution::narrowed<Real>(
            transform_tensor(std::exchange(octant, {}), block, plans, width, ranks))),
        transposition(block, ranks, waves(), 3, sizeof(Entry)),
        twiddles{plans.x.device_twiddles<Real>(), plans.y.device_twiddles<Real>(),
                 plans.z.device_twiddles<Real>()} {}

  int waves() const { return divide_up(plans.x.length, width); }

  void plan_rows(const Layout& vectors, const TeamLimits& limits) {
    // Four lines fill a sector of a GPU's memory. Lines that are shorter take more to keep a team busy.
    const int lines = starts.extent_int(0), length = waves() * width;
    int group =
        limits.threads == 1 ? 1 : std::max(4, 1024 / static_cast<int>(std::bit_ceil<unsigned>(length)));
    while (group > 1 && convolution::Area<T>::bytes(group * length + 16) > limits.fast_bytes) group /= 2;
    const int pitch = length + (on_gpu ? 16 / group : 0);  // so that the lines start in different banks
    rows = {.passes = plans.x.passes({0, plans.x.pass_count()}, twiddles[0]),
            .along = Shares<2>({waves()}),
            .across = Shares<2>({group}),
            .points = plans.x.points,
            .lines = lines,
            .pitch = pitch,
            .tasks_each = divide_up(lines, 3 * group * width),
            .next_task = group * width * vectors.row_stride,
            .starts = starts.data(),
            .spectrum = reinterpret_cast<Entry*>(row_spectrum.data())};
    row_teams = Workforce(3 * rows.tasks_each, std::min(most_row_threads, divide_up(group * length, 4)),
                          convolution::Area<T>::bytes(group * pitch), 0, limits);
  }

  void plan_planes(const TeamLimits& limits) {
    using Planes = convolution::Planes<Real>;
    Planes planes = Planes::of(plans, twiddles[1], twiddles[2], limits.fast_bytes);
    planes.spectrum = reinterpret_cast<Entry*>(plane_spectrum.data());
    planes.tensor = tensor.data();
    const int count = transposition.own_waves(),
              busy = divide_up(3 * planes.inner_halves * planes.inner_pitch, 4);
    const std::size_t spread_bytes = planes.spread_size() * sizeof(Entry);
    // A GPU's caches hold the spread planes of a film or a thin box, and no larger ones.
    const bool are_few = count < (on_gpu ? 3 * processor_count() / 2 : processor_count());
    const bool are_large = on_gpu && !plans.is_film() && spread_bytes > 3 * limits.fast_bytes;
    if (spread_bytes <= limits.fast_bytes || !(are_few || are_large)) {
      launches.emplace_back(planes, Workforce(count, busy, planes.fast_bytes(), spread_bytes, limits));
      return;
    }
    all_spread = allocate<std::byte>("convolution::spread", count * spread_bytes);
    planes.all_spread = reinterpret_cast<Entry*>(all_spread.data());
    const auto line_slices = static_cast<int>(
        std::min<std::size_t>(3 * planes.z_points, divide_up(spread_bytes, limits.fast_bytes)));
    for (const auto phase : {Planes::spreading, Planes::multiplying, Planes::gathering}) {
      const bool is_inner = phase == Planes::multiplying;
      planes.phases = phase;
      planes.slices = is_inner ? planes.parts : line_slices;
      launches.emplace_back(planes, Workforce(count * planes.slices, is_inner ? busy : limits.threads,
                                              is_inner ? planes.fast_bytes() : 0, 0, limits));
    }
  }
};

template <class Real>
Convolution<Real>::Convolution(const Block& block, const Layout& vectors, const Layout& scalars,
                               Buffer<double> octant, const Communicator& ranks, const TeamLimits& limits)
    : parts_(std::make_unique<Parts>(block, std::exchange(octant, {}), ranks)) {
  Parts& parts = *parts_;
  parts.starts = convolution::line_starts(block, vectors, scalars);
  parts.row_spectrum =
      allocate<Real>("convolution::spectrum", parts.starts.size() * parts.waves() * 2 * Parts::width);
  parts.plane_spectrum = parts.transposition.planes_for(parts.row_spectrum);
  parts.plan_rows(vectors, limits);
  parts.plan_planes(limits);
  // For each cell the spectrum has 6 reals. A transform and its inverse take 4.5 log2(n) operations a real.
  const auto cells = static_cast<double>(volume(block.extent()));
  const auto& [x, y, z] = parts.plans;
  const bool is_film = parts.plans.is_film();
  parts.row_cost = Cost::of<Real>(3 + 6, 2.25 * 6 * std::log2(x.length)) * cells;
  parts.plane_cost =
      Cost::of<Real>(2 * 6 + tensor_components(block),
                     4.5 * (12 * std::log2(y.length) + 24 * std::log2(z.length)) + (is_film ? 30 : 130)) *
      cells;
}

template <class Real>
Convolution<Real>::~Convolution() = default;

template <class Real>
void Convolution<Real>::apply(const Real* field, const Real* weights, Real* result) const {
  using RowBounds = typename Parts::RowBounds;
  const Parts& parts = *parts_;
  parts.row_teams.template run<RowBounds>("convolution::rows",
                                          convolution::RowsForward<Real>{parts.rows, field, weights});
  parts.transposition.to_planes(parts.row_spectrum.data(), parts.plane_spectrum.data());
  for (const auto& [planes, teams] : parts.launches)
    teams.template run<typename Parts::PlaneBounds>("convolution::planes", planes);
  parts.transposition.to_rows(parts.plane_spectrum.data(), parts.row_spectrum.data());
  parts.row_teams.template run<RowBounds>("convolution::rows_back",
                                          convolution::RowsBackward<Real>{parts.rows, result});
  note_cost("convolution::rows", parts.row_cost);
  note_cost("convolution::planes", parts.plane_cost);
  note_cost("convolution::rows_back", parts.row_cost);
}

template <class Real>
double Convolution<Real>::bytes(const Block& whole) {
  const auto [x, y, z] = convolution::Plans(whole);
  const double waves = round_up(x.length, pack_width<Real>);
  // A GPU may spread every plane at once, and a CPU spreads one for each thread.
  const double spread = std::min(waves, !on_gpu ? 16.0 * pack_width<Real> : z.points == 1 ? 300 : waves);
  return sizeof(Real) *
         (waves * (6.0 * y.points * z.points + 1.0 * tensor_components(whole) * y.length * z.length) +
          spread * 6 * y.halves() * y.length * z.points);
}

template class Convolution<float>;
template class Convolution<double>;

}  // namespace karpos
