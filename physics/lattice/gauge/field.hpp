#pragma once

#include "lattice/gauge/colour.hpp"
#include "lattice/layout.hpp"
#include "parallel/shipment.hpp"
#include "parallel/tally.hpp"

namespace karpos::lattice {

/// A site as kernels see it, counted from the corner of the rank's box; or one in each lane of a vector.
template <class Whole>
struct SiteLanes {
  Whole at[4];

  KARPOS_INLINE SiteLanes moved(int axis, int steps) const {
    SiteLanes other = *this;
    KARPOS_UNROLL
    for (int each = 0; each < 4; ++each) other.at[each] += each == axis ? steps : 0;
    return other;
  }
};

using Site = SiteLanes<int>;

/// The path that closes a plaquette on the link `u(site, axis)`, on the upper or the lower side along
/// `other`.
template <class LinkAt, class Whole>
KARPOS_INLINE auto staple_of(const LinkAt& u, const SiteLanes<Whole>& site, int axis, int other,
                             bool is_upper) {
  const auto below = site.moved(other, -1);
  return is_upper ? u(site.moved(axis, 1), other) * (u(site, other) * u(site.moved(other, 1), axis)).dagger()
                  : (u(below, axis) * u(below.moved(axis, 1), other)).dagger() * u(below, other);
}

/// A rank's box with a halo one site deep, edges included, along each axis that is split.
struct HaloBox {
  int low[4], size[4], extents[4], halo[4];

  KARPOS_INLINE Site site(int local_number) const {
    Site found{};
    KARPOS_UNROLL
    for (int axis = 0; axis < 4; local_number /= size[axis++]) found.at[axis] = local_number % size[axis];
    return found;
  }

  template <class Whole>
  KARPOS_INLINE Whole place(const SiteLanes<Whole>& site) const {
    Whole place{};
    KARPOS_UNROLL
    for (int axis = 3; axis >= 0; --axis) {
      const Whole along = site.at[axis], wrapped = along < 0             ? along + size[axis]
                                                   : along == size[axis] ? Whole{}
                                                                         : along;
      place = place * (size[axis] + 2 * halo[axis]) + (halo[axis] > 0 ? along + 1 : wrapped);
    }
    return place;
  }

  KARPOS_INLINE int global(const Site& site, int axis) const { return low[axis] + site.at[axis]; }
  KARPOS_INLINE int parity(const Site& site) const {
    return (global(site, 0) + global(site, 1) + global(site, 2) + global(site, 3)) % 2;
  }
  KARPOS_INLINE int global_number(const Site& site) const {
    return global(site, 0) +
           extents[0] * (global(site, 1) + extents[1] * (global(site, 2) + extents[2] * global(site, 3)));
  }
};

struct Links {
  HaloBox box;
  ColourMatrix* values;

  /// The link from a site up along an axis.
  KARPOS_INLINE ColourMatrix& operator()(const Site& site, int axis) const {
    return values[4 * std::int64_t{box.place(site)} + axis];
  }

  /// The sum of a field over the six neighbours within a time slice, each carried here by its link.
  KARPOS_INLINE ColourMatrix spatial_sum(const Site& site, const ColourMatrix* field) const {
    const Links& u = *this;
    ColourMatrix sum = ColourMatrix::diagonal(0);
    for (int axis = 0; axis < 3; ++axis) {
      const Site below = site.moved(axis, -1);
      sum = sum + u(site, axis) * field[box.place(site.moved(axis, 1))] +
            u(below, axis).dagger() * field[box.place(below)];
    }
    return sum;
  }
};

/// An SU(3) gauge field, which starts as unit links.
class GaugeField {
 public:
  explicit GaugeField(Layout layout);

  const Layout& layout() const { return layout_; }
  int sites() const { return static_cast<int>(volume_of(layout_.size)); }
  int places() const { return links_.extent_int(0) / 4; }
  Links links() const { return {box_, links_.data()}; }

  /// For any field with `width` matrices at each place.
  void fill_halo(ColourMatrix* values, int width) const;

  /// The rank's own links, by local number, as 72 reals a site in the order of files.
  std::vector<double> reals() const;
  void set_reals(const std::vector<double>& reals);

  /// Another field on the same lattice. If only two `rows` of each link are given, they fix the third.
  GaugeField with_reals(const std::vector<double>& reals, int rows) const;

  struct Traces {
    double plaquette, link;
    bool is_unitary;
  };
  Traces traces() const;

 private:
  Layout layout_;
  HaloBox box_{};
  Buffer<ColourMatrix> links_, arrived_;
  Buffer<int> halo_places_;
  Shipment halo_;
};

/// One step of a Markov chain with Wilson's action: a heat-bath sweep, and then some of over-relaxation.
void update(const GaugeField& field, double beta, int overrelaxations, std::uint64_t seed,
            std::uint64_t step);

}  // namespace karpos::lattice
