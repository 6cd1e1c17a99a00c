#pragma once

#include <algorithm>
#include <vector>

#include "micromagnetics/llg3d/step.hpp"
#include "parallel/tiling.hpp"

namespace karpos::micromagnetics::llg3d {

/// The step on a CPU, in one pass over memory. A thread marches along z through its tiles, and keeps three
/// planes of the prediction and two of the noise in cache. Rows go in packs that start at x = -1, so that
/// the prediction is found for the ghost at each end by the same instructions as for any node.
template <class Real>
class RowMarch {
 public:
  static Layout layout(const Block& block) {
    return Layout::of<Real>(block.extent(), 3, {2, block.y.parts > 1 ? 2 : 0, block.z.parts > 1 ? 2 : 0}, -1);
  }

  /// `cache_bytes` bounds what a thread keeps; the default suits a core's own cache.
  explicit RowMarch(const Block& block, int cache_bytes = 600'000)
      : packs_(block.x.count == 0 ? 0 : divide_up(block.x.count + 2, width)),
        threads_(processor_count()),
        tiling_(Tiling::for_threads({packs_, block.y.count, block.z.count}, {1, 1, 1}, threads_,
                                    cache_bytes / bytes_kept)),
        pitch_(round_up((tiling_.width() + 3) * width, pack_width<float>)),
        plane_size_(std::int64_t{3} * pitch_ * (tiling_.height() + 2)),
        predictions_("llg3d::predictions", 3 * plane_size_ * threads_ + 2 * width),
        deviates_("llg3d::deviates", 2 * plane_size_ * threads_) {
    std::vector<std::int32_t> global_i(packs_ * width + pack_width<float>);
    std::vector<Real> weights(global_i.size());
    for (int i = -1; i <= block.x.count; ++i) {
      global_i[i + 1] = block.x.global(i);
      if (i >= 0 && i < block.x.count) weights[i + 1] = trapezoid_weight(block.x, global_i[i + 1]);
    }
    global_i_ = to_device("llg3d::global_i", global_i);
    weights_ = to_device("llg3d::weights", weights);
  }

  template <bool general>
  void launch(const Step<Real>& step) const {
    Kokkos::parallel_for("llg3d::step", Range(0, threads_), [&](std::int64_t thread) {
      [[maybe_unused]] const FlushSubnormals flushing;
      const auto tiles = Interval::share(tiling_.count(), threads_, static_cast<int>(thread));
      for (int tile = tiles.begin; tile < tiles.end; ++tile)
        Walker<general>(*this, step, thread, tiling_[tile]).march();
    });
  }

 private:
  using T = Pack<Real>;
  static constexpr int width = pack_width<Real>;

  /// For each pack of a plane: three planes of m and of the prediction, and two of the noise.
  static constexpr int bytes_kept = width * (18 * sizeof(Real) + 6 * sizeof(float));

  /// The neighbour of local index `index` on one side (-1 or 1). At a mirror it is the one on the other
  /// side, whose prediction is needed anyway.
  static int neighbour(const Axis& axis, int index, int side) {
    const int global = axis.begin + index + side;
    const bool is_mirrored =
        (global < 0 || global >= axis.points) && (axis.edge == Edge::mirror || axis.points == 1);
    return is_mirrored ? axis.fold(global) - axis.begin : index + side;
  }

  static Interval with_neighbours(const Axis& axis, const Interval& own) {
    return {std::min(own.begin, neighbour(axis, own.begin, -1)),
            std::max(own.end, neighbour(axis, own.end - 1, 1) + 1)};
  }

  /// One thread's work on one tile.
  template <bool general>
  class Walker {
   public:
    Walker(const RowMarch& owner, const Step<Real>& step, std::int64_t thread, const Tiling::Tile& tile)
        : owner_(owner),
          step_(step),
          own_(tile),
          predicted_{{std::max(tile.x.begin - 1, 0), std::min(tile.x.end + 1, owner.packs_)},
                     with_neighbours(step.block.y, tile.y),
                     with_neighbours(step.block.z, tile.z)},
          predictions_(owner.predictions_.data() + width + 3 * owner.plane_size_ * thread),
          deviates_(owner.deviates_.data() + 2 * owner.plane_size_ * thread) {}

    void march() {
      for (int k = predicted_.z.begin; k <= own_.z.end; ++k) {
        for (int j = predicted_.y.begin; j < predicted_.y.end; ++j) {
          if (predicted_.z.contains(k)) {
            if (step_.rates.noise != 0) draw_row(j, k);
            predict_row(j, k);
          }
          if (own_.z.contains(k - 1) && own_.y.contains(j)) correct_row(j, k - 1);
        }
      }
      step_.sums.add(step_.tally->sum[0], lane_sum(sum_.x));
      step_.sums.add(step_.tally->sum[1], lane_sum(sum_.y));
      step_.sums.add(step_.tally->sum[2], lane_sum(sum_.z));
    }

   private:
    /// Where a ring of `planes` planes holds a row, from its first predicted pack.
    std::int64_t ring_row(int j, int k, int planes) const {
      return (k - predicted_.z.begin) % planes * owner_.plane_size_ +
             std::int64_t{3} * owner_.pitch_ * (j - predicted_.y.begin);
    }

    /// Two short loops overlap their iterations better than one long one. This is pure arithmetic, so the
    /// rows that come from memory next are fetched meanwhile.
    void draw_row(int j, int k) const {
      using Word = Pack<std::int32_t>;
      constexpr int lanes = pack_width<float>, batch = 16;
      const int global_j = step_.block.y.global(j), global_k = step_.block.z.global(k);
      const int first = predicted_.x.begin * width, length = predicted_.x.size() * width,
                pitch = step_.layout.pitch;
      const Real* read_next = step_.before + step_.plane(k + 1) + step_.row(j) + first - 1;
      const Real* written_next = step_.after + step_.plane(std::max(k - 1, own_.z.begin)) +
                                 step_.row(std::clamp(j, own_.y.begin, own_.y.end - 1)) + first - 1;
      const Real* const fields[]{step_.local_field(0, step_.plane(k) + step_.row(j) + first - 1),
                                 step_.local_field(1, written_next - step_.after)};
      float* row = deviates_ + ring_row(j, k, 2);
      std::array<RandomBits<Word>, batch> bits;
      for (int start = 0; start < length; start += batch * lanes) {
        const int count = std::min(batch, divide_up(length - start, lanes));
        for (int pack = 0, at = start; pack < count; ++pack, at += lanes) {
          bits[pack] = step_.random_bits(load<Word>(&owner_.global_i_(first + at)), global_j, global_k);
          prefetch_vector<lanes>(read_next + at, pitch);
          if (general && fields[0] != nullptr) prefetch_vector<lanes>(fields[0] + at, pitch);
        }
        for (int pack = 0, at = start; pack < count; ++pack, at += lanes) {
          store_vector(row + at, owner_.pitch_, normal_deviates(bits[pack]));
          prefetch_vector<lanes>(written_next + at, pitch);
          if (general && fields[1] != nullptr) prefetch_vector<lanes>(fields[1] + at, pitch);
        }
      }
    }

    /// The rows around one, each from the same x.
    struct Rows {
      const Real *centre, *south, *north, *below, *above;
      std::int64_t pitch;

      KARPOS_INLINE Stencil<T> operator[](std::int64_t at) const {
        const auto from = [&](const Real* row) { return load_vector<T>(row + at, pitch); };
        return {from(centre), from(centre - 1), from(centre + 1), from(south),
                from(north),  from(below),      from(above)};
      }
    };

    void predict_row(int j, int k) const {
      const Rates<Real> rates = step_.rates;
      const int first = predicted_.x.begin * width - 1;
      const auto m = [&](int row, int plane) {
        return step_.before + step_.plane(plane) + step_.row(row) + first;
      };
      const Rows rows{m(j, k), m(j - 1, k), m(j + 1, k), m(j, k - 1), m(j, k + 1), step_.layout.pitch};
      const Real* field = step_.local_field(0, rows.centre - step_.before);
      const float* deviates = deviates_ + ring_row(j, k, 2);
      Real* predicted = predictions_ + ring_row(j, k, 3);
      const std::int64_t pitch = owner_.pitch_, length = predicted_.x.size() * width;
      for (std::int64_t at = 0; at < length; at += width) {
        const Stencil<T> here = rows[at];
        const auto change =
            rates.template change<general>(0, here, load_vector<T>(deviates + at, pitch),
                                           field == nullptr ? nullptr : field + at, rows.pitch);
        store_vector(predicted + at, pitch, here.centre + change);
      }
    }

    void correct_row(int j, int k) {
      const Rates<Real> rates = step_.rates;
      const Block& block = step_.block;
      const int first = own_.x.begin * width - 1, skipped = (own_.x.begin - predicted_.x.begin) * width;
      const auto predicted = [&](int row, int plane) {
        return predictions_ + ring_row(row, plane, 3) + skipped;
      };
      const Rows rows{predicted(j, k),
                      predicted(neighbour(block.y, j, -1), k),
                      predicted(neighbour(block.y, j, 1), k),
                      predicted(j, neighbour(block.z, k, -1)),
                      predicted(j, neighbour(block.z, k, 1)),
                      owner_.pitch_};
      const std::int64_t offset = step_.plane(k) + step_.row(j) + first;
      const Real *before = step_.before + offset, *field = step_.local_field(1, offset),
                 *weights = &owner_.weights_(first + 1);
      Real* after = step_.after + offset;
      const float* deviates = deviates_ + ring_row(j, k, 2) + skipped;
      const T row_weight(trapezoid_weight(block.y, block.y.begin + j) *
                         trapezoid_weight(block.z, block.z.begin + k));
      const std::int64_t pitch = step_.layout.pitch, length = own_.x.size() * width;
      auto sum = sum_;
      for (std::int64_t at = 0; at < length; at += width) {
        const Stencil<T> here = rows[at];
        const auto change = rates.template change<general>(1, here, load_vector<T>(deviates + at, rows.pitch),
                                                           field == nullptr ? nullptr : field + at, pitch);
        const auto [unit, is_valid] =
            heun_result<Real>(load_vector<T>(before + at, pitch), here.centre, change);
        // Lanes past the row's ends have no weight, and are stored as zeros.
        const T weight = row_weight * load<T>(weights + at), zero(0);
        const auto is_node = weight > zero;
        const Vector<T> m{select(is_node, unit.x, zero), select(is_node, unit.y, zero),
                          select(is_node, unit.z, zero)};
        store_vector(after + at, pitch, m);
        accumulate(sum.x, weight * m.x);
        accumulate(sum.y, weight * m.y);
        accumulate(sum.z, weight * m.z);
        if (any(is_node && !is_valid)) [[unlikely]] {
          note_bad_node(select(is_valid, zero, weight), first + static_cast<int>(at), j, k);
        }
      }
      sum_ = sum;
    }

    void note_bad_node(T is_bad, int first, int j, int k) const {
      int offset = 0;
      while (lane(is_bad, offset) == 0) ++offset;
      keep_lowest(step_.tally->first_bad, step_.block.global_index(first + offset, j, k));
    }

    const RowMarch& owner_;
    const Step<Real>& step_;
    Tiling::Tile own_, predicted_;  ///< In packs along x.
    Real* predictions_;
    float* deviates_;
    Vector<Pack<double>> sum_{0.0, 0.0, 0.0};
  };

  int packs_, threads_;
  Tiling tiling_;
  int pitch_;
  std::int64_t plane_size_;
  Kokkos::View<Real*> predictions_;
  Kokkos::View<float*> deviates_;
  Kokkos::View<std::int32_t*> global_i_;  ///< These two start at x = -1.
  Kokkos::View<Real*> weights_;
};

}  // namespace karpos::micromagnetics::llg3d
