#pragma once

#include <cstdint>
#include <string>

#include "parallel/block.hpp"
#include "parallel/indexed.hpp"
#include "parallel/vector.hpp"

namespace karpos {

/// Where a field's values lie. A row along x is contiguous and padded to whole packs; the rows of a
/// point's components follow each other; then come y and z.
struct Layout {
  int components = 1;
  int ghosts_x = 0, ghosts_y = 0, ghosts_z = 0;
  int pitch = 0;  ///< Values from one component's row to the next.
  std::int64_t row_stride = 0, plane_stride = 0;
  std::int64_t origin = 0, size = 0;  ///< The place of point (0, 0, 0), and the length of the storage.

  /// `aligned_at` is the x index at which packs are to start on a cache line.
  template <class Real>
  static Layout of(const Extent& extent, int components, const Extent& ghosts = {}, int aligned_at = 0) {
    constexpr int width = on_gpu ? sector_bytes / sizeof(Real) : pack_width<Real>;
    Layout layout{components, ghosts[0], ghosts[1], ghosts[2], round_up(extent[0] + 2 * ghosts[0], width)};
    layout.row_stride = std::int64_t{layout.pitch} * components;
    layout.plane_stride = layout.row_stride * (extent[1] + 2 * ghosts[1]);
    const int lead = round_up(ghosts[0] + 1, width) - aligned_at;
    layout.origin = lead + ghosts[1] * layout.row_stride + ghosts[2] * layout.plane_stride;
    layout.size = lead + layout.plane_stride * (extent[2] + 2 * ghosts[2]) + 2 * width;
    return layout;
  }

  int ghosts(int axis) const { return axis == 0 ? ghosts_x : axis == 1 ? ghosts_y : ghosts_z; }
};

/// Values on a rank's block, with ghost layers. Like a View, a copy shares the values.
template <class Real>
struct Field : Layout {
  Kokkos::View<Real*> storage;

  Field() = default;
  Field(const std::string& label, const Layout& layout)
      : Layout(layout), storage(zeros<Real>(label, layout.size)) {}

  bool is_allocated() const { return storage.is_allocated(); }

  KARPOS_INLINE Real* at(int i, int j, int k, int component = 0) const {
    return storage.data() + origin + k * plane_stride + j * row_stride + std::int64_t{component} * pitch + i;
  }

  /// The first three components, at one point or at a pack's worth.
  template <class T>
  KARPOS_INLINE Vector<T> vector(int i, int j, int k) const {
    return load_vector<T>(at(i, j, k), pitch);
  }

  template <class T>
  KARPOS_INLINE void set_vector(int i, int j, int k, const Vector<T>& value) const {
    store_vector(at(i, j, k), pitch, value);
  }
};

/// Where to read local index `index` of an axis. With no ghost layers the block spans the axis, and the
/// point that a ghost would copy is read in its place.
KARPOS_INLINE int stored_index(const Axis& axis, int ghosts, int index) {
  return ghosts > 0 ? index : axis.fold(index);
}

}  // namespace karpos
