#pragma once

// The transforms along x. A line is one component of a row, and lines are numbered [component][z][y]. The
// lanes of a pack hold different lines while they are transformed, and neighbouring waves in the spectrum,
// whose order is [pack of waves][line].
//
// A line that is too long for the fast area is cut, and takes two launches. In the outer one a task takes the
// same run of every part through the passes that separate the parts. In the inner one it takes one part.
#include "convolution/passes.hpp"
#include "parallel/square.hpp"

namespace karpos::convolution {

/// Where a line starts in a field of vectors, and its row in a field of weights.
struct alignas(16) LineStart {
  std::int64_t vector, weight;
};

template <class Real>
struct Rows {
  using T = Pack<Real>;
  using Index = Shares<2>::Index;
  static constexpr int width = pack_width<Real>;

  Passes<Real> passes;
  Shares<2> along, across;  ///< The squares of a task, with x or with the lines going fastest.
  int points, lines, pitch, tasks_each;
  std::int64_t
      next_task;  ///< From a row to the one that takes its place when its component comes round again.
  const LineStart* starts;
  Wave<T>* spectrum;

  struct Cut {
    Wave<T>* between;  ///< [pack of lines][x]
    int length, part_length;
    bool is_outer;
  } cut;

  /// How many passes separate the parts of a line; 0 if it stays whole. A CPU's second cache holds 16 fast
  /// areas.
  static int outer_passes(const Plan& plan, std::size_t fast_bytes) {
    if (Area<T>::bytes(plan.length) <= (on_gpu ? 1 : 16) * fast_bytes) return 0;
    int best = 0, least = plan.length;
    for (int passes = 1; passes < plan.pass_count(); ++passes) {
      const int parts = plan.blocks_after(passes), values = std::max(parts * Plan::run, plan.length / parts);
      if (plan.length / parts % Plan::run != 0 || values >= least) continue;
      best = passes;
      least = values;
    }
    return best;
  }

  struct Squares {
    Square<Real> real, imaginary;
  };

  KARPOS_INLINE int squares() const { return along.count(0); }
  KARPOS_INLINE int group() const { return across.count(0); }

  /// The first of a task's lines, and which run or part of them it takes.
  template <bool is_cut>
  struct Task {
    Area<T> area;
    int piece, first;

    /// Neighbouring tasks take the components of the same rows, which a CPU's thread then has in its cache.
    KARPOS_INLINE Task(const Rows& rows, int number, std::byte* fast)
        : area{reinterpret_cast<Wave<T>*>(fast), rows.pitch},
          piece(is_cut ? number / (3 * rows.tasks_each) : 0),
          first((number % 3 * rows.tasks_each + number / 3 - piece * rows.tasks_each) * rows.group() *
                width) {}
  };

  /// The x of a square of the area.
  template <bool is_cut>
  KARPOS_INLINE int x_of(const Task<is_cut>& task, int square) const {
    const int place = square * width;
    if (!is_cut) return place;
    return cut.is_outer ? place / Plan::run * cut.part_length + task.piece * Plan::run + place % Plan::run
                        : task.piece * cut.part_length + place;
  }

  /// Where the spectrum holds a square of the area for line 0.
  template <bool is_cut>
  KARPOS_INLINE Wave<T>* waves_of(const Task<is_cut>& task, int square) const {
    return spectrum + std::int64_t{task.piece * squares() + square} * lines;
  }

  template <bool is_cut>
  KARPOS_INLINE void forward(const Team& team, const Task<is_cut>& task, const Real* field,
                             const Real* weights) const {
    if (task.first >= lines) return;
    const bool is_outer = is_cut && cut.is_outer, is_inner = is_cut && !cut.is_outer;
    is_inner ? trade<true>(team, task) : read_field(team, task, field, weights);
    // A GPU must read a sector before it can write a part of it.
    if (on_gpu && !is_outer && group() * sizeof(Wave<T>) < sector_bytes) {
      for (int square = team.team_rank(); square < squares(); square += team.team_size())
        prefetch(waves_of(task, square) + task.first);
    }
    take_passes<true>(team, passes, {0, passes.count}, task.area, group(), is_inner ? task.piece : 0);
    is_outer ? trade<false>(team, task) : write_spectrum(team, task);
  }

  template <bool is_cut>
  KARPOS_INLINE void backward(const Team& team, const Task<is_cut>& task, Real* field) const {
    if (task.first >= lines) return;
    const bool is_outer = is_cut && cut.is_outer, is_inner = is_cut && !cut.is_outer;
    is_outer ? trade<true>(team, task) : read_spectrum(team, task);
    take_passes<false>(team, passes, {0, passes.count}, task.area, group(), is_inner ? task.piece : 0);
    is_inner ? trade<false>(team, task) : write_field(team, task, field);
  }

  /// Fills the area from what the other launch left, or leaves it for that one.
  template <bool fills_area, bool is_cut>
  KARPOS_INLINE void trade(const Team& team, const Task<is_cut>& task) const {
    const int first = task.first / width, packs = min(group(), divide_up(lines, int{width}) - first);
    along.for_each(team, packs, [&](const Index& at) KARPOS_INLINED {
      Wave<T>* const kept = cut.between + std::int64_t{first + at[1]} * cut.length + x_of(task, at[0]);
      KARPOS_UNROLL
      for (int row = 0; row < width; ++row) {
        Wave<T>& own = task.area[at[1] * pitch + at[0] * width + row];
        (fills_area ? own : kept[row]) = fills_area ? kept[row] : own;
      }
    });
  }

  template <bool is_cut>
  KARPOS_INLINE void read_field(const Team& team, const Task<is_cut>& task, const Real* field,
                                const Real* weights) const {
    const Area<T> area = task.area;
    const int first = task.first;
    const auto read = [&](const Index& at) KARPOS_INLINED {
      const int x = x_of(task, at[0]), stored_x = min(x, (points - 1) / width * width);
      Square<Real> square;
      KARPOS_UNROLL
      for (int row = 0; row < width; ++row) {
        // Places past the end repeat the last, rather than branch around their loads.
        const LineStart start = starts[min(first + at[1] * width + row, lines - 1)];
        T values = load<T>(field + start.vector + stored_x);
        prefetch_in_passing(reinterpret_cast<const T*>(field + start.vector + stored_x + next_task));
        if (weights != nullptr) values *= load<T>(weights + start.weight + stored_x);
        square.rows[row] = x + width > points ? first_lanes(values, points - x) : values;
      }
      square.transpose();
      return square;
    };
    along.copy(team, group(), read, [&](const Index& at, const Square<Real>& square) KARPOS_INLINED {
      KARPOS_UNROLL
      for (int row = 0; row < width; ++row)
        area[at[1] * pitch + at[0] * width + row] = {square.rows[row], T(0)};
    });
  }

  template <bool is_cut>
  KARPOS_INLINE void write_spectrum(const Team& team, const Task<is_cut>& task) const {
    const Area<T> area = task.area;
    const int first = task.first;
    across.for_each(team, squares(), [&](const Index& at) KARPOS_INLINED {
      const Squares waves =
          transposed([&](int row) KARPOS_INLINED { return &area[at[0] * pitch + at[1] * width + row]; });
      const int line = first + at[0] * width;
      Wave<T>* const to = waves_of(task, at[1]) + line;
      KARPOS_UNROLL
      for (int row = 0; row < width; ++row) {
        prefetch_in_passing(to + row + width);
        if (line + row < lines) to[row] = {waves.real.rows[row], waves.imaginary.rows[row]};
      }
    });
  }

  template <bool is_cut>
  KARPOS_INLINE void read_spectrum(const Team& team, const Task<is_cut>& task) const {
    const Area<T> area = task.area;
    const int first = task.first;
    const auto read = [&](const Index& at) KARPOS_INLINED {
      const Wave<T>* const from = waves_of(task, at[1]);
      return transposed([&](int row) KARPOS_INLINED {
        const Wave<T>* const wave = from + min(first + at[0] * width + row, lines - 1);
        prefetch_in_passing(wave + width);
        return wave;
      });
    };
    across.copy(team, squares(), read, [&](const Index& at, const Squares& waves) KARPOS_INLINED {
      KARPOS_UNROLL
      for (int row = 0; row < width; ++row)
        area[at[0] * pitch + at[1] * width + row] = {waves.real.rows[row], waves.imaginary.rows[row]};
    });
  }

  template <bool is_cut>
  KARPOS_INLINE void write_field(const Team& team, const Task<is_cut>& task, Real* field) const {
    const Area<T> area = task.area;
    const int first = task.first;
    along.for_each(team, group(), [&](const Index& at) KARPOS_INLINED {
      const int x = x_of(task, at[0]), line = first + at[1] * width;
      if (x >= points) return;
      const Squares waves =
          transposed([&](int row) KARPOS_INLINED { return &area[at[1] * pitch + at[0] * width + row]; });
      KARPOS_UNROLL
      for (int row = 0; row < width; ++row) {
        if (line + row >= lines) continue;
        Real* const to = field + starts[line + row].vector + x;
        store(to, waves.real.rows[row]);
        prefetch_in_passing(reinterpret_cast<const T*>(to + next_task));
      }
    });
  }

  /// Of the waves that `row_at` points to.
  template <class RowAt>
  KARPOS_INLINE static Squares transposed(const RowAt& row_at) {
    Squares waves;
    KARPOS_UNROLL
    for (int row = 0; row < width; ++row) {
      const Wave<T>& wave = *row_at(row);
      waves.real.rows[row] = copied(wave.real);
      waves.imaginary.rows[row] = copied(wave.imaginary);
    }
    waves.real.transpose();
    waves.imaginary.transpose();
    return waves;
  }
};

template <class Real, bool is_cut>
struct RowsForward {
  Rows<Real> rows;
  const Real *field, *weights;

  KARPOS_INLINE void operator()(const Team& team, int task, std::byte* fast, std::byte* /*slow*/) const {
    rows.template forward<is_cut>(team, {rows, task, fast}, field, weights);
  }
};

template <class Real, bool is_cut>
struct RowsBackward {
  Rows<Real> rows;
  Real* field;

  KARPOS_INLINE void operator()(const Team& team, int task, std::byte* fast, std::byte* /*slow*/) const {
    rows.template backward<is_cut>(team, {rows, task, fast}, field);
  }
};

}  // namespace karpos::convolution
