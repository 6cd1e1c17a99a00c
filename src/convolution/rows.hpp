#pragma once

// The transforms along x. A line is one component of a row, and lines are numbered [component][z][y]. The
// lanes of a pack hold different lines while they are transformed, and neighbouring waves in the spectrum,
// whose order is [pack of waves][line].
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

  struct Squares {
    Square<Real> real, imaginary;
  };

  KARPOS_INLINE int squares() const { return along.count(0); }
  KARPOS_INLINE int group() const { return across.count(0); }

  /// Neighbouring tasks take the components of the same rows, which a CPU's thread then has in its cache.
  KARPOS_INLINE int first_line(int task) const {
    return (task % 3 * tasks_each + task / 3) * group() * width;
  }

  KARPOS_INLINE void forward(const Team& team, int task, std::byte* fast, const Real* field,
                             const Real* weights) const {
    const Area<T> area{reinterpret_cast<Wave<T>*>(fast), pitch};
    const int first = first_line(task);
    if (first >= lines) return;
    const auto read = [&](const Index& at) KARPOS_INLINED {
      const int x = at[0] * width, stored_x = min(x, (points - 1) / width * width);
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
    take_passes<true>(team, passes, {0, passes.count}, area, group());
    across.for_each(team, squares(), [&](const Index& at) KARPOS_INLINED {
      const Squares waves =
          transposed([&](int row) KARPOS_INLINED { return &area[at[0] * pitch + at[1] * width + row]; });
      const int line = first + at[0] * width;
      Wave<T>* const to = spectrum + std::int64_t{at[1]} * lines + line;
      KARPOS_UNROLL
      for (int row = 0; row < width; ++row) {
        prefetch_in_passing(to + row + width);
        if (line + row < lines) to[row] = {waves.real.rows[row], waves.imaginary.rows[row]};
      }
    });
  }

  KARPOS_INLINE void backward(const Team& team, int task, std::byte* fast, Real* field) const {
    const Area<T> area{reinterpret_cast<Wave<T>*>(fast), pitch};
    const int first = first_line(task);
    if (first >= lines) return;
    const auto read = [&](const Index& at) KARPOS_INLINED {
      const Wave<T>* const from = spectrum + std::int64_t{at[1]} * lines;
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
    take_passes<false>(team, passes, {0, passes.count}, area, group());
    along.for_each(team, group(), [&](const Index& at) KARPOS_INLINED {
      const int x = at[0] * width, line = first + at[1] * width;
      if (x >= points) return;
      const Squares waves =
          transposed([&](int row) KARPOS_INLINED { return &area[at[1] * pitch + x + row]; });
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

template <class Real>
struct RowsForward {
  Rows<Real> rows;
  const Real *field, *weights;

  KARPOS_INLINE void operator()(const Team& team, int task, std::byte* fast, std::byte* /*slow*/) const {
    rows.forward(team, task, fast, field, weights);
  }
};

template <class Real>
struct RowsBackward {
  Rows<Real> rows;
  Real* field;

  KARPOS_INLINE void operator()(const Team& team, int task, std::byte* fast, std::byte* /*slow*/) const {
    rows.backward(team, task, fast, field);
  }
};

}  // namespace karpos::convolution
