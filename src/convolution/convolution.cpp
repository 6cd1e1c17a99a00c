#include "convolution/convolution.hpp"

#include "convolution/planes.hpp"
#include "convolution/rows.hpp"
#include "convolution/tensor.hpp"
#include "convolution/transposition.hpp"
#include "parallel/profile.hpp"

namespace karpos {
namespace convolution {
namespace {

/// Takes the tensor from the order [pack of waves][row][part][value] to [pack of waves][part][row][value].
template <class Real>
struct SortByPart {
  const double* from;
  Real* to;
  int values, parts, rows;

  KARPOS_INLINE void operator()(int in_row, int row, int pack) const {
    const std::int64_t first = std::int64_t{pack} * rows * parts, part = in_row / values;
    to[(first + part * rows + row) * values + in_row % values] =
        static_cast<Real>(from[(first + std::int64_t{row} * parts) * values + in_row]);
  }
};

Buffer<LineStart> line_starts(const Block& block, const Layout& vectors, const Layout& scalars) {
  std::vector<LineStart> starts;
  for (int component = 0; component < 3; ++component) {
    for (int k = 0; k < block.z.count; ++k) {
      for (int j = 0; j < block.y.count; ++j) {
        starts.push_back({k * vectors.plane_stride + j * vectors.row_stride +
                              std::int64_t{block.order[component]} * vectors.pitch,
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
  using Entry = Wave<T>;
  static constexpr int width = pack_width<Real>;

  // Doubles take twice the registers.
  static constexpr int most_row_threads = 256;
  using RowBounds = Kokkos::LaunchBounds<most_row_threads, std::is_same_v<Real, float> ? 4 : 2>;
  using PlaneBounds = Kokkos::LaunchBounds<TeamLimits().threads, std::is_same_v<Real, float> ? 2 : 1>;

  convolution::Plans plans;
  Buffer<double> wide_tensor;  ///< Only during the set-up.
  Buffer<Real> tensor;
  convolution::Transposition transposition;
  std::array<Buffer<Wave<Real>>, 3> twiddles;
  Buffer<convolution::LineStart> starts;
  Buffer<Real> row_spectrum, plane_spectrum;
  Buffer<Entry> between;
  std::vector<std::pair<convolution::Rows<Real>, Workforce>> row_launches;  ///< In the forward order.
  std::vector<std::pair<convolution::Planes<Real>, Workforce>> launches;
  Buffer<std::byte> all_spread;
  Cost row_cost, plane_cost;

  Parts(const Block& block, Buffer<double> octant, const Communicator& ranks)
      : plans(block),
        wide_tensor(transform_tensor(std::exchange(octant, {}), block, plans, width, ranks)),
        transposition(block, ranks, waves(), 3, sizeof(Entry)),
        twiddles{plans.x.device_twiddles<Real>(), plans.y.device_twiddles<Real>(),
                 plans.z.device_twiddles<Real>()} {}

  int waves() const { return divide_up(plans.x.length, width); }

  void plan_rows(const Layout& vectors, const TeamLimits& limits) {
    using Rows = convolution::Rows<Real>;
    const convolution::Plan& plan = plans.x;
    const int lines = starts.extent_int(0), outer_passes = Rows::outer_passes(plan, limits.fast_bytes);
    const int parts = plan.blocks_after(outer_passes), part_length = plan.length / parts;
    if (parts > 1)
      between =
          allocate<Entry>("convolution::between", std::size_t{1} * divide_up(lines, width) * plan.length);
    const auto add = [&](const convolution::Passes<Real>& passes, int length, int pieces, bool is_outer) {
      // Four lines fill a sector of a GPU's memory. Lines that are shorter take more to keep a team busy.
      int group = limits.threads == 1
                      ? 1
                      : std::max(is_outer ? 1 : 4, 1024 / static_cast<int>(std::bit_ceil<unsigned>(length)));
      while (group > 1 && convolution::Area<T>::bytes(group * length + 16) > limits.fast_bytes) group /= 2;
      const int pitch = length + (on_gpu ? 16 / group : 0);  // so that the lines start in different banks
      const Rows rows{.passes = passes,
                      .along = Shares<2>({length / width}),
                      .across = Shares<2>({group}),
                      .points = plan.points,
                      .lines = lines,
                      .pitch = pitch,
                      .tasks_each = divide_up(lines, 3 * group * width),
                      .next_task = group * width * vectors.row_stride,
                      .starts = starts.data(),
                      .spectrum = reinterpret_cast<Entry*>(row_spectrum.data()),
                      .cut = {between.data(), plan.length, part_length, is_outer}};
      row_launches.emplace_back(rows, Workforce(3 * rows.tasks_each * pieces,
                                                std::min(most_row_threads, divide_up(group * length, 4)),
                                                convolution::Area<T>::bytes(group * pitch), 0, limits));
    };
    if (parts > 1) {
      convolution::Plan outer = plan;
      outer.length = parts;
      add(outer.passes({0, outer_passes}, twiddles[0], 1, plan.run), parts * plan.run, part_length / plan.run,
          true);
    }
    add(plan.passes({outer_passes, plan.pass_count()}, twiddles[0], parts), round_up(part_length, width),
        parts, false);
  }

  template <template <class, bool> class Kernel, class Launch, class... Fields>
  void run_rows(const char* label, const Launch& launch, Fields... fields) const {
    const auto& [rows, teams] = launch;
    if (between.size() > 0) return teams.template run<RowBounds>(label, Kernel<Real, true>{rows, fields...});
    teams.template run<RowBounds>(label, Kernel<Real, false>{rows, fields...});
  }

  void sort_tensor(int components, int parts) {
    const int in_row = plans.y.length * width, rows = components * plans.z.length;
    tensor = allocate<Real>("convolution::tensor", wide_tensor.size());
    for_each_point(
        "convolution::sort", {in_row, rows, transposition.own_waves()},
        convolution::SortByPart<Real>{wide_tensor.data(), tensor.data(), in_row / parts, parts, rows});
    Kokkos::fence();
    wide_tensor = {};
  }

  using Planes = convolution::Planes<Real>;

  void plan_planes(Planes planes, const TeamLimits& limits) {
    planes.spectrum = reinterpret_cast<Entry*>(plane_spectrum.data());
    planes.tensor = tensor.data();
    // The passes of a box are short, and larger teams would idle at their barriers.
    const int most_threads = plans.is_film() ? limits.threads : 192;
    const int count = transposition.own_waves(),
              busy = std::min(most_threads, divide_up(3 * planes.inner_halves * planes.inner_pitch, 4));
    const std::size_t spread_bytes = planes.spread_size() * sizeof(Entry);
    // A GPU's caches hold the spread planes of a film or a thin box, and no larger ones.
    const bool are_few = count < (on_gpu ? 3 * processor_count() / 2 : processor_count());
    const bool are_large = on_gpu && !plans.is_film() && spread_bytes > 3 * limits.fast_bytes;
    if (spread_bytes <= limits.fast_bytes || !(are_few || are_large)) {
      launches.emplace_back(
          planes, Workforce(count, busy, planes.fast_bytes(Planes::all_phases), spread_bytes, limits));
      return;
    }
    all_spread = allocate<std::byte>("convolution::spread", count * spread_bytes);
    planes.all_spread = reinterpret_cast<Entry*>(all_spread.data());
    const auto line_slices = planes.staged_lines > 0
                                 ? divide_up(3 * planes.z_points, planes.staged_lines)
                                 : static_cast<int>(std::min<std::size_t>(
                                       3 * planes.z_points, divide_up(spread_bytes, limits.fast_bytes)));
    for (const auto phase : {Planes::spreading, Planes::multiplying, Planes::gathering}) {
      const bool is_inner = phase == Planes::multiplying;
      planes.phases = phase;
      planes.slices = is_inner ? planes.parts : line_slices;
      launches.emplace_back(planes, Workforce(count * planes.slices, is_inner ? busy : most_threads,
                                              planes.fast_bytes(phase), 0, limits));
    }
  }
};

template <class Real>
Convolution<Real>::Convolution(const Block& block, const Layout& vectors, const Layout& scalars,
                               Buffer<double> octant, const Communicator& ranks, const TeamLimits& limits)
    : parts_(std::make_unique<Parts>(block, std::exchange(octant, {}), ranks)) {
  Parts& parts = *parts_;
  const auto planes = Parts::Planes::of(parts.plans, parts.twiddles[1], parts.twiddles[2], limits.fast_bytes);
  parts.sort_tensor(tensor_components(block), planes.parts);
  parts.starts = convolution::line_starts(block, vectors, scalars);
  parts.row_spectrum =
      allocate<Real>("convolution::spectrum", parts.starts.size() * parts.waves() * 2 * Parts::width);
  parts.plane_spectrum = parts.transposition.planes_for(parts.row_spectrum);
  parts.plan_rows(vectors, limits);
  parts.plan_planes(planes, limits);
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
  const Parts& parts = *parts_;
  for (const auto& launch : parts.row_launches)
    parts.template run_rows<convolution::RowsForward>("convolution::rows", launch, field, weights);
  parts.transposition.to_planes(parts.row_spectrum.data(), parts.plane_spectrum.data());
  for (const auto& [planes, teams] : parts.launches)
    teams.template run<typename Parts::PlaneBounds>("convolution::planes", planes);
  parts.transposition.to_rows(parts.plane_spectrum.data(), parts.row_spectrum.data());
  for (std::size_t left = parts.row_launches.size(); left > 0; --left)
    parts.template run_rows<convolution::RowsBackward>("convolution::rows_back", parts.row_launches[left - 1],
                                                       result);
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
  const bool is_cut = convolution::Rows<Real>::outer_passes(x, TeamLimits().fast_bytes) > 0;
  const double between = is_cut ? 2 * (3.0 * y.points * z.points + pack_width<Real>) : 0;
  return sizeof(Real) * (waves * (6.0 * y.points * z.points + between +
                                  1.0 * tensor_components(whole) * y.length * z.length) +
                         spread * 6 * y.halves() * y.length * z.points);
}

template class Convolution<float>;
template class Convolution<double>;

}  // namespace karpos
