#pragma once

#include "parallel/profile.hpp"
#include "solvers/krylov/vectors.hpp"

namespace karpos::solvers {
namespace detail {

/// A group is a block of a GPU, which strides through all the rows, or a CPU thread, which walks one span.
inline constexpr int group_threads = on_gpu ? 256 : 1, group_warps = group_threads / warp_size;
inline constexpr int group_span = on_gpu ? group_threads : 2048;

template <class Number, int sums, class Body>
struct Sweep {
  Body body;
  int rows, groups, columns, warps;
  double* partial;  ///< By column, sum, part and warp.

  KARPOS_INLINE void operator()(int item) const {
    constexpr int parts = is_complex<Number> ? 2 : 1, lanes = Lanes<Number>::count;
    // Columns change fastest, so that what they share stays in the cache.
    const int thread = item % group_threads, column = item / group_threads % columns,
              group = item / group_threads / columns;
    const Body own = body;  // which no store can change, so its members stay in registers
    LaneSum<Number> totals[sums + 1];
    const int first = group * group_span, end = on_gpu ? rows : min(rows, first + group_span),
              stride = on_gpu ? groups * group_span : lanes;
    for (int row = first + thread; row < end; row += stride) {
      own(Cursor<Number>{row, column, row + stride < end ? row + stride : row}, totals);
    }
    KARPOS_UNROLL
    for (int index = 0; index < sums * parts; ++index) {
      const double total = totals[index / parts].part(index % parts);
      if (thread % warp_size != 0) continue;
      partial[(column * sums * parts + index) * warps + group * group_warps + thread / warp_size] = total;
    }
  }
};

template <class Wide, int sums, class Use>
struct Conclude {
  static constexpr int reals = sums * sizeof(Wide) / sizeof(double), team_size = 512, batch = 8;
  Use use;
  const double* partial;
  int warps;

  KARPOS_INLINE void add(int column, int warp, double* parts) const {
    for (int index = 0; index < reals; ++index)
      parts[index] += warp < warps ? partial[(column * reals + index) * warps + warp] : 0;
  }

  KARPOS_INLINE void hand_over(int column, const double* parts) const {
    Wide totals[sums];
    __builtin_memcpy(static_cast<void*>(totals), parts, sizeof totals);
    use(column, totals);
  }

  void on_cpu(int column) const {
    double parts[reals] = {};
    for (int warp = 0; warp < warps; ++warp) add(column, warp, parts);
    hand_over(column, parts);
  }

  KARPOS_INLINE void operator()(const Team& team) const {
    const int column = team.league_rank();
    double parts[reals] = {};
    for (int first = team.team_rank(); first < warps; first += batch * team_size) {
      KARPOS_UNROLL
      for (int step = 0; step < batch; ++step) add(column, first + step * team_size, parts);
    }
    for (double& part : parts) team.team_reduce(Kokkos::Sum<double>(part));
    if (team.team_rank() == 0) hand_over(column, parts);
  }
};

template <class Kernel>
void launch_conclusion(const std::string& label, int columns, const Kernel& kernel) {
  if constexpr (on_gpu) {
    using Teams = Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<Kernel::team_size>>;
    Kokkos::parallel_for(label, light_launch(Teams(columns, Kernel::team_size)), kernel);
  } else {
    for (int column = 0; column < columns; ++column) kernel.on_cpu(column);
  }
}

}  // namespace detail

/// The vectors of one length, spread over ranks, with their inner product (u, v) = sum conj(u) v.
/// Sums are formed in a fixed order, and stay on the device unless they must cross ranks.
class Space {
 public:
  /// Operators may use `spare` entries past a vector's padding, as for ghosts. No sum counts them.
  Space(Communicator ranks, int rows, int spare);

  const Communicator& ranks() const { return ranks_; }
  int rows() const { return rows_; }

  /// Only their padding is initialised.
  template <class Number>
  OwnedVectors<Number> vectors(const std::string& label, int columns) const;

  /// Calls `body(Cursor<Number>, LaneSum<Number>* sums)` everywhere, padding included. For the profile,
  /// `passes` counts the vectors that it reads and those that it writes.
  template <class Number, int sums = 0, class Body>
  void sweep(const std::string& label, int columns, const Body& body, int passes = 0) {
    const int groups = prepare(columns, sums * (is_complex<Number> ? 2 : 1));
    for_each_index(
        label, groups * columns * detail::group_threads,
        detail::Sweep<Number, sums, Body>{body, padded(rows_), groups, columns, warps_, partial_.data()});
    note_cost(label, {.bytes = 1.0 * passes * columns * rows_ * sizeof(Number)});
  }

  /// Calls `use(column, const Wide* totals)` on the device with the sums of the last sweep that formed any.
  template <class Wide, int sums, class Use>
  void conclude(const std::string& label, const Use& use) {
    if (ranks_.size() > 1) sum_over_ranks();
    launch_conclusion(label, columns_, detail::Conclude<Wide, sums, Use>{use, partial_.data(), warps_});
  }

  /// The same sums on the host, column after column.
  template <class Wide>
  std::vector<Wide> totals() {
    const std::vector<double>& parts = sum_over_ranks();
    std::vector<Wide> numbers(parts.size() * sizeof(double) / sizeof(Wide));
    std::copy(parts.begin(), parts.end(), reinterpret_cast<double*>(numbers.data()));
    return numbers;
  }

  /// Forms the sums (with, y) and (y, y).
  template <class Number>
  void dot(const Vectors<Number>& with, const Vectors<Number>& y);

  /// Fills with numbers between -1 and 1 that depend only on the seed, the rank and the row.
  template <class Number>
  void randomise(const Vectors<Number>& vectors, int seed) const;

 private:
  /// Returns the number of groups.
  int prepare(int columns, int reals);

  /// Also leaves each total as the only partial sum, if there are several ranks.
  const std::vector<double>& sum_over_ranks();

  Communicator ranks_;
  int rows_, spare_;
  int columns_ = 0, reals_ = 0, warps_ = 0;  ///< Of the last sums.
  Buffer<double> partial_, totals_;
  std::vector<double> host_totals_;
};

}  // namespace karpos::solvers
