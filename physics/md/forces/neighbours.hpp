#pragma once

#include "md/forces/row.hpp"
#include "md/forces/term.hpp"
#include "md/space/cells.hpp"
#include "parallel/masks.hpp"
#include "parallel/profile.hpp"

namespace karpos::md {

/// An atom, or one of its periodic images.
struct Image {
  int atom;  ///< Its place among the `Atoms`; -1 for padding.
  Vector<std::int8_t> shift;
};

/// The images near a rank's block lie in slots, and those next to each other in a column form a cluster, as
/// many as T has lanes. Each of the rank's own atoms has a row that lists its neighbours, cluster by cluster.
///
/// With packs, a pair of the rank's own atoms is in one of their two rows, and a kernel acts on both atoms.
/// With scalars, as on a GPU, it is in both, and a kernel writes to no atom but the row's.
template <class T>
struct ListView {
  using Real = LaneOf<T>;
  static constexpr int width = width_of<T>;
  static constexpr bool is_half = width > 1;
  using Bundle = typename Row<width>::Bundle;
  static constexpr int bundled = Row<width>::bundled;

  /// For each cluster a pack of x, y, z and a tag: a charge, or the bits of a class.
  Real* packs;
  Image* images;
  int* indices;              ///< Of each slot's atom.
  std::uint32_t* own_lanes;  ///< Of each cluster.
  int* first_rows;           ///< Of each cluster.
  int *slots, *lengths;      ///< Of each row. Lengths and the capacity count bundles.
  int *starts, *ends;        ///< The cluster that each row steps from, and its last.
  Bundle* bundles;
  int clusters, rows, capacity;

  KARPOS_INLINE Real* cluster(std::int64_t number) const {
    return static_cast<Real*>(__builtin_assume_aligned(packs + number * 4 * width, 16));
  }

  /// Its x; the others follow `width` apart.
  KARPOS_INLINE Real* slot(unsigned number) const { return cluster(number / width) + number % width; }

  KARPOS_INLINE Row<width> row(int number) const {
    return {bundles + std::int64_t{number / warp_size} * warp_size * capacity + number % warp_size,
            starts[number]};
  }
};

template <class T>
class NeighbourList {
 public:
  using Real = LaneOf<T>;

  /// `tags` are by index. With `skips_zeros`, an atom whose tag is 0 is left out.
  NeighbourList(double cutoff, const std::vector<Real>& tags, bool skips_zeros, const Lists& exclusions);

  void build(const Atoms& atoms, const Surroundings& around);

  /// Brings the packs up to date.
  void update(const Atoms& atoms) const;

  const ListView<T>& view() const { return view_; }

  /// Of a pass that does so many operations for each pair within the cut-off, taken once and at the mean
  /// density.
  Cost cost(double flops) const {
    return (Cost::of<Real>(4, flops * pairs_each_) + Cost{.bytes = sizeof(Vec) + 2 * pairs_each_}) *
           view_.rows;
  }

 private:
  int place_images(const Atoms& atoms, const Region& region, const Cells& cells);
  void fill_slots(const Atoms& atoms, int slots);
  void find_neighbours(const Cells& cells, const Region& block, double radius, double density);

  double cutoff_, fraction_ = 1, pairs_each_ = 0;
  bool skips_zeros_;
  Vec origin_{};  ///< The middle of the block, from which packs count, so that floats keep the most digits.
  Buffer<Real> tags_, packs_, rough_indices_;
  Buffer<int> exclusion_offsets_, exclusions_;
  Buffer<int> image_offsets_, indices_, first_rows_, slots_, starts_, ends_, lengths_, longest_;
  Buffer<Image> found_, images_;
  Buffer<std::uint32_t> own_lanes_;
  Buffer<typename ListView<T>::Bundle> bundles_;
  CellSort sorter_;
  ListView<T> view_{};
};

}  // namespace karpos::md
