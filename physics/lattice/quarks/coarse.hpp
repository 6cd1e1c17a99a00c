#pragma once

#include "lattice/quarks/galerkin.hpp"

namespace karpos::lattice {

/// Where the 16-bit links lie: in the order in which a CPU thread, or a GPU's warp, reads them. A link is cut
/// into panels of rows, each stored column by column, and on a GPU the eight links of a site alternate. Rows
/// and columns are padded.
struct PanelOrder {
  static constexpr int thread_rows = has_many_registers ? 4 : 2, panel_rows = on_gpu ? 16 : thread_rows;
  static constexpr int column_group = on_gpu ? 2 : 8, alternating = on_gpu ? directions : 1;
  static constexpr int column_stride = 2 * panel_rows * alternating;
  int panels, columns;

  explicit PanelOrder(int size)
      : panels(divide_up(size, int{panel_rows})), columns(round_up(size, int{column_group})) {}

  /// Of an element's real part, which the imaginary one follows. Links count by site and direction.
  KARPOS_INLINE std::int64_t place(std::int64_t link, int row, int column) const {
    return ((link / alternating * panels + row / panel_rows) * columns + column) * column_stride +
           2 * (link % alternating * panel_rows + row % panel_rows);
  }
};

/// A coarse operator, as X (1 + Hhat). Each site keeps the preconditioned links Yhat = Y / X of its eight
/// directions as they act, so a link down is the conjugate transpose of the usual backward one, and links
/// need no ghosts. They are stored in 16 bits, on one scale that a first pass over the products finds.
class Coarse final : public Stencil<float> {
 public:
  /// It inverts `matrices.x` in place.
  Coarse(const Sites& sites, const Galerkin& matrices, int width);

  void hop(const Hop<float>& task) override;

  // The two passes that form Yhat.
  void find_largest(const Galerkin& matrices);
  void store_links(const Galerkin& matrices);

  /// The largest real or imaginary part in any link of any rank.
  double largest() const { return largest_; }

  /// In units of `largest` / 32767.
  const Buffer<std::int16_t>& links() const { return links_; }
  const PanelOrder& order() const { return order_; }

 private:
  PanelOrder order_;
  double largest_ = 0;
  Buffer<std::int16_t> links_;
};

}  // namespace karpos::lattice
