#pragma once

// A task takes the y-z plane of one pack of x waves through y, z, the product and both ways back.
//
// The outer passes, along y, spread the plane into the team's slow area. That is then cut into parts that fit
// the fast area, where the inner passes and the product happen. In a box the inner passes are those along z,
// and a part is some columns. In a film they are the rest of those along y, and a part is some blocks; a
// small film needs no outer passes.
//
// Where that would leave processors idle, the three phases are launched in turn, each with its planes in
// slices.
#include "convolution/passes.hpp"

namespace karpos::convolution {

template <class Real>
struct Planes {
  using T = Pack<Real>;
  static constexpr int width = pack_width<Real>;

  Passes<Real> outer, inner;
  Wave<T>* spectrum;
  const Real* tensor;  ///< [pack of x waves][part][component][z][y in the part][lane]
  int y_points, y_length, y_halves, z_points, z_length;
  int parts, inner_halves, inner_pitch;

  /// A GPU takes the outer passes of a box in the fast area, some lines at a time, and spreads them part by
  /// part.
  int staged_lines = 0;
  Shares<3> staging;  ///< Places in a part, lines, and parts of both halves.

  enum Phase : int { spreading = 1, multiplying = 2, gathering = 4, all_phases = 7 };
  int phases = all_phases, slices = 1;
  Wave<T>* all_spread = nullptr;  ///< Takes the place of the slow areas if the phases are apart.

  /// Chooses the cut for a fast area of this size. The pointers are left unset.
  static Planes of(const Plans& plans, const Buffer<Wave<Real>>& y_twiddles,
                   const Buffer<Wave<Real>>& z_twiddles, std::size_t fast_bytes) {
    const Plan &y = plans.y, &z = plans.z;
    const auto fits = [&](std::int64_t values) { return Area<T>::bytes(3 * values) <= fast_bytes; };
    Planes planes{.y_points = y.points,
                  .y_length = y.length,
                  .y_halves = y.halves(),
                  .z_points = z.points,
                  .z_length = z.length,
                  .parts = 1,
                  .inner_halves = plans.is_film() ? y.halves() : z.halves()};
    int outer_passes = plans.is_film() ? 0 : y.pass_count();
    if (plans.is_film() && y.pass_count() > 2 && !fits(y.halves() * y.length)) {
      planes.inner_halves = 1;
      for (outer_passes = 1;
           outer_passes + 2 < y.pass_count() && !fits(y.length / y.blocks_after(outer_passes));)
        ++outer_passes;
    }
    const int blocks = y.blocks_after(outer_passes);
    const auto part_size = [&] { return std::int64_t{y.length / planes.parts} * z.length; };
    while (planes.parts < blocks && (blocks % planes.parts != 0 || !fits(planes.inner_halves * part_size())))
      ++planes.parts;
    planes.inner_pitch = static_cast<int>(part_size());
    planes.outer = y.passes({0, outer_passes}, y_twiddles);
    planes.inner = plans.is_film() ? y.passes({outer_passes, y.pass_count()}, y_twiddles, planes.parts)
                                   : z.passes({0, z.pass_count()}, z_twiddles, 1, y.length / planes.parts);
    const auto lines_that_fit = static_cast<int>(fast_bytes / Area<T>::bytes(y.halves() * y.length + 16));
    if (on_gpu && !plans.is_film() && lines_that_fit > 0) {
      planes.staged_lines = divide_up(3 * z.points, divide_up(3 * z.points, lines_that_fit));
      planes.staging = Shares<3>({y.length / planes.parts, planes.staged_lines});
    }
    return planes;
  }

  /// A gap keeps the lines of the slow area from meeting in the same sets of a CPU's caches.
  KARPOS_INLINE int outer_pitch() const { return y_length + (on_gpu ? 0 : 3); }

  std::size_t fast_bytes(int own_phases) const {
    const std::size_t inner_values = std::size_t{3} * inner_halves * inner_pitch,
                      outer_values = std::size_t{1} * staged_lines * y_halves * y_length;
    return Area<T>::bytes(std::max((own_phases & multiplying) != 0 ? inner_values : 0,
                                   own_phases != multiplying ? outer_values : 0));
  }

  KARPOS_INLINE int spread_size() const {
    return outer.count == 0 ? 0 : 3 * z_points * y_halves * outer_pitch();
  }

  KARPOS_INLINE void operator()(const Team& team, int task, std::byte* fast, std::byte* slow) const {
    const bool is_film = z_points == 1, has_outer = outer.count > 0;
    const std::int64_t number = task / slices;
    const Interval lines = Interval::share(3 * z_points, slices, task % slices),
                   own_parts = Interval::share(parts, slices, task % slices);
    Wave<T>* const plane = spectrum + number * 3 * z_points * y_points;
    Wave<T>* const spread =
        phases == all_phases ? reinterpret_cast<Wave<T>*>(slow) : all_spread + number * spread_size();
    const int part_tensor = (is_film ? 4 : 6) * inner_pitch * width;
    const Real* const own_tensor = tensor + number * parts * part_tensor;
    const Area<T> area{reinterpret_cast<Wave<T>*>(fast), inner_pitch};
    const int row = y_halves * outer_pitch(), part_length = y_length / parts;
    const Interval middle{1, inner.count - 1};

    if (is_film && phases == all_phases) prefetch_together(team, own_tensor, sizeof(T) * 4 * y_length);
    if (has_outer && (phases & spreading) != 0)
      take_outer_passes<true>(team, plane, spread, area.data, lines);
    for (int part = own_parts.begin; part < own_parts.end && (phases & multiplying) != 0; ++part) {
      const Real* const entries = own_tensor + std::int64_t{part} * part_tensor;
      if (!is_film) prefetch_together(team, entries, sizeof(Real) * part_tensor);
      for (int y_half = 0; y_half < (has_outer ? y_halves : 1); ++y_half) {
        Source<T> source{plane, y_points, 1, y_points};
        if (on_gpu && staged_lines > 0) {
          source = {spread + (y_half * parts + part) * 3 * z_points * part_length, z_points * part_length,
                    part_length, z_points};
        } else if (has_outer) {
          source = {spread + y_half * outer_pitch() + part * part_length, z_points * row, is_film ? 1 : row,
                    is_film ? part_length : z_points, part_length};
        }
        const int line_part = is_film ? part : 0;
        take_first_pass<true>(team, inner, source, area, 3, inner_halves, line_part);
        take_passes<true>(team, inner, middle, area, 3 * inner_halves, line_part);
        multiply(team, area, entries, y_half, line_part);
        take_passes<false>(team, inner, middle, area, 3 * inner_halves, line_part);
        take_first_pass<false>(team, inner, source, area, 3, inner_halves, line_part);
      }
    }
    if (has_outer && (phases & gathering) != 0)
      take_outer_passes<false>(team, plane, spread, area.data, lines);
  }

  template <bool is_forward>
  KARPOS_INLINE void take_outer_passes(const Team& team, Wave<T>* plane, Wave<T>* spread, Wave<T>* fast,
                                       const Interval lines) const {
    if (on_gpu && staged_lines > 0)
      return stage_outer_passes<is_forward>(team, plane, spread, {fast, y_length}, lines);
    const int together = on_gpu ? lines.size() : 1;
    for (int line = lines.begin; line < lines.end; line += together) {
      const Source<T> source{plane + line * y_points, y_points, 1, y_points};
      const Area<T> area{spread + line * y_halves * outer_pitch(), outer_pitch(), false};
      if constexpr (is_forward) take_first_pass<true>(team, outer, source, area, together, y_halves);
      take_passes<is_forward>(team, outer, {1, outer.count}, area, together * y_halves);
      if constexpr (!is_forward) take_first_pass<false>(team, outer, source, area, together, y_halves);
    }
  }

  template <bool is_forward>
  KARPOS_INLINE void stage_outer_passes(const Team& team, Wave<T>* plane, Wave<T>* spread, const Area<T> area,
                                        const Interval lines) const {
    using Index = Shares<3>::Index;
    const int part_length = staging.count(0);
    for (int first = lines.begin; first < lines.end; first += staged_lines) {
      const int count = min(staged_lines, lines.end - first);
      const Source<T> source{plane + first * y_points, y_points, 1, y_points};
      const auto in_area = [&](const Index& at) -> Wave<T>& {
        return area[at[1] * y_halves * y_length + at[2] * part_length + at[0]];
      };
      const auto in_spread = [&](const Index& at) -> Wave<T>& {
        return spread[(at[2] * 3 * z_points + first + min(at[1], count - 1)) * part_length + at[0]];
      };
      if constexpr (is_forward) {
        take_first_pass<true>(team, outer, source, area, count, y_halves);
        take_passes<true>(team, outer, {1, outer.count}, area, count * y_halves);
        staging.for_each(team, y_halves * parts, [&](const Index& at) {
          if (at[1] < count) in_spread(at) = in_area(at);
        });
      } else {
        staging.copy(
            team, y_halves * parts, [&](const Index& at) { return in_spread(at); },
            [&](const Index& at, const Wave<T>& value) { in_area(at) = value; });
        take_passes<false>(team, outer, {1, outer.count}, area, count * y_halves);
        take_first_pass<false>(team, outer, source, area, count, y_halves);
      }
    }
  }

  /// The last pass, the product and the first pass back, in registers. Each conjugation reverses the waves of
  /// the axes still to come, which turns the sign of the components that are odd along them.
  KARPOS_INLINE void multiply(const Team& team, const Area<T> area, const Real* own_tensor, int y_half,
                              int line_part) const {
    const Pass pass = inner.each[inner.count - 1];
    const auto* const table = inner.twiddles;
    const bool is_film = z_points == 1;
    const int halves = inner_halves, step = pass.columns * width, apart = inner_pitch * width;
    with_radix<4, 2, 1>(pass.radix, [&](auto tag) KARPOS_INLINED {
      constexpr int radix = decltype(tag)::value;
      pass.shares.for_each(team, halves, [&](const Shares<4>::Index& at) KARPOS_INLINED {
        const Legs<T> legs(pass, radix, table, line_part, at);
        const int half = at[3];
        const T y_sign(static_cast<Real>(1 - 2 * (is_film ? y_half + half : y_half))),
            z_sign(static_cast<Real>(1 - 2 * (half ^ y_half)));
        Wave<T> v[3][radix];
        KARPOS_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          legs.get(area, axis * halves + half, v[axis]);
          butterfly<true>(v[axis], legs.twiddles, pass.all_blocks);
        }
        KARPOS_UNROLL
        for (int r = 0; r < radix; ++r) {
          const Real* const entry = own_tensor + ((legs.position + r) * step + legs.column * width);
          if (!is_film) {
            KARPOS_UNROLL
            for (int component = 0; component < 6; ++component)
              prefetch_in_passing(reinterpret_cast<const T*>(entry + (6 + component) * apart));
          }
          const Wave<T> x = v[0][r], y = v[1][r], z = v[2][r];
          const T xy = y_sign * load<T>(entry + 3 * apart);
          v[0][r] = load<T>(entry) * x + xy * y;
          v[1][r] = load<T>(entry + apart) * y + xy * x;
          v[2][r] = load<T>(entry + 2 * apart) * z;
          if (is_film) continue;
          const T xz = z_sign * load<T>(entry + 4 * apart), yz = y_sign * z_sign * load<T>(entry + 5 * apart);
          v[0][r] = v[0][r] + xz * z;
          v[1][r] = v[1][r] + yz * z;
          v[2][r] = v[2][r] + xz * x + yz * y;
        }
        KARPOS_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          butterfly<false>(v[axis], legs.twiddles, pass.all_blocks);
          legs.put(area, axis * halves + half, v[axis]);
        }
      });
    });
  }
};

}  // namespace karpos::convolution
