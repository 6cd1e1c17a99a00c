#include "solvers/amg/prolongator.hpp"

namespace karpos::solvers {
namespace {

template <class Wide>
struct SmoothRow {
  /// A row reaches no more aggregates than this, which bounds the work and the coarse matrix.
  static constexpr int most_aggregates = 32;

  Rows<Wide> rows;
  const Wide* diagonal;
  const std::uint8_t* strengths;
  const int* aggregates;  ///< Local numbers.
  const Wide* tentative;
  int modes;
  double weight;
  int* lengths;
  Rows<Wide> result{};

  KARPOS_INLINE void operator()(int row) const {
    const Row<Wide> own = rows[row];
    const int home = aggregates[row];
    const bool is_counting = result.offsets == nullptr;
    // A row outside every aggregate takes what its equation makes of its neighbours, if they are few.
    const bool is_smoothed =
        home >= 0 ? weight != 0 : own.length <= most_aggregates && diagonal[row] != Wide(0);
    const std::uint8_t* const strong =
        strengths == nullptr || home < 0 ? nullptr : strengths + rows.offsets[row];
    const Row<Wide> to = is_counting ? Row<Wide>{} : result[row];
    int reached[most_aggregates], count = 0;
    Wide lumped = diagonal[row];
    double spread = 0;
    const auto add = [&](int place, int source, Wide factor) KARPOS_INLINED {
      if (tentative == nullptr) to.values[place] += factor;
      for (int mode = 0; tentative != nullptr && mode < modes; ++mode) {
        to.values[place * modes + mode] += factor * tentative[std::int64_t{source} * modes + mode];
      }
    };
    for (int entry = 0; entry < to.length; ++entry) to.values[entry] = 0;
    if (home >= 0) reached[count++] = home;
    for (int entry = 0; entry < own.length && is_smoothed; ++entry) {
      const int column = own.columns[entry];
      if (column == row) continue;
      const bool is_kept = strong == nullptr || strong[entry] != 0;
      const int aggregate = is_kept ? aggregates[column] : -1;
      int place = 0;
      while (aggregate >= 0 && place < count && reached[place] != aggregate) ++place;
      if (aggregate < 0 || place == most_aggregates) {
        if (strong != nullptr) lumped += own.values[entry];
        continue;
      }
      reached[place] = aggregate;
      count = max(count, place + 1);
      if (is_counting) continue;
      add(place, column, own.values[entry]);
      spread += magnitude(own.values[entry]);
    }
    if (is_counting) {
      lengths[row] = count * modes;
      return;
    }
    if (home >= 0) add(0, row, lumped);
    // Lumping may leave too little of the diagonal to divide by.
    const double size = magnitude(diagonal[row]), divisor = max(magnitude(lumped), min(spread, size));
    const Wide factor =
        divisor * size > 0 ? -(home < 0 ? 1 : weight) / (divisor * size) * conjugate(diagonal[row]) : Wide(0);
    for (int place = 0; place < count; ++place) {
      for (int mode = 0; mode < modes; ++mode) {
        to.columns[place * modes + mode] = reached[place] * modes + mode;
        to.values[place * modes + mode] *= factor;
      }
    }
    if (home >= 0) add(0, row, 1);
  }
};

}  // namespace

template <class Wide>
Matrix<Wide> prolongator(const Matrix<Wide>& matrix, const Scaling<Wide>& scaling, const Strengths& strengths,
                         const Tentative<Wide>& tentative, double weight) {
  const auto aggregates = allocate<int>("amg::local_aggregates", matrix.local_columns());
  copy_bytes(aggregates.data(), tentative.aggregates.of_row.data(), matrix.count() * sizeof(int));
  matrix.ghosts.fill(aggregates);
  const Ghosts ghost_aggregates = make_local(aggregates, tentative.aggregates.partition);

  const auto lengths = allocate<int>("amg::prolongator", matrix.count() + 1);
  SmoothRow<Wide> smooth{matrix.rows(),
                         scaling.diagonal.data(),
                         strengths.size() == 0 ? nullptr : strengths.data(),
                         aggregates.data(),
                         tentative.values,
                         tentative.modes,
                         weight,
                         lengths.data()};
  for_each_index("amg::count_prolongator", matrix.count(), smooth);
  const auto rows = LocalRows<Wide>::of_lengths("amg::prolongator", lengths);
  smooth.result = rows.rows();
  for_each_index("amg::prolongator", matrix.count(), smooth);

  Partition columns = tentative.aggregates.partition;
  for (int& start : columns.starts) start *= tentative.modes;
  std::vector<int> ghosts;
  for (const int aggregate : ghost_aggregates.indices()) {
    for (int mode = 0; mode < tentative.modes; ++mode) ghosts.push_back(aggregate * tentative.modes + mode);
  }
  return {rows, matrix.row_partition, columns, Ghosts(columns, ghosts)};
}

#define KARPOS_INSTANTIATE(Wide)                                                                 \
  template Matrix<Wide> prolongator(const Matrix<Wide>&, const Scaling<Wide>&, const Strengths&, \
                                    const Tentative<Wide>&, double);
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
