#pragma once

#include "lattice/quarks/sites.hpp"
#include "lattice/quarks/tile.hpp"
#include "solvers/krylov/operator.hpp"

namespace karpos::lattice {

/// A field with its ghosts, as a hop reads it.
template <class Real>
struct Neighbourhood {
  const Sites::Neighbours* table;
  const Complex<Real>*own, *ghosts;
  int count, site_values;

  /// The values at a place that the table gives.
  KARPOS_INLINE const Complex<Real>* at(int place) const {
    return (place < count ? own : ghosts) + std::int64_t{place < count ? place : place - count} * site_values;
  }
};

/// out = base + sign Hhat in, along the directions whose bits are set. `base` may be null, or `out`.
template <class Real>
struct Hop {
  int part;
  const Complex<Real>*in, *base;
  Real sign;
  Complex<Real>* out;
  unsigned chosen = (1U << directions) - 1;
};

/// The operator of one level, M = A (1 + Hhat), where A acts within a site and Hhat joins neighbours. As an
/// `Operator` it is the Schur form S = 1 - Hhat Hhat on the even sites, or 1 + Hhat if there is a single
/// part.
///
/// A Krylov method sees the sources of a batch as one long vector. They have much the same spectrum, so they
/// lose nothing by sharing its scalars.
template <class Real>
class Stencil : public solvers::Operator<Complex<Real>> {
 public:
  using Number = Complex<Real>;

  const Sites& sites() const { return sites_; }
  int components() const { return components_; }
  int width() const { return width_; }
  int site_values() const { return components_ * width_; }

  /// Of the vectors that S acts on.
  solvers::Space space() const { return {sites_.layout.ranks, sites_.count(0) * site_values(), 0}; }

  /// A field on all sites, not initialised, and where one of its parts starts.
  Buffer<Number> allocate_field() const {
    return allocate<Number>("lattice::field", std::size_t{1} * sites_.total() * site_values());
  }
  std::int64_t start(int part) const { return std::int64_t{sites_.first(part)} * site_values(); }

  virtual void hop(const Hop<Real>& task) = 0;

  /// out = A in, or its inverse, on `count` sites from the first.
  void multiply(const Number* in, Number* out, int count, bool is_inverse) const;

  void apply(const solvers::Vectors<Number>& x, const solvers::Vectors<Number>& y) override;

  /// With c = b / A, M x = b becomes S x_even = `reduced`.
  void reduce(const Number* c, Number* reduced);

  /// Sets the odd part of x from its even part. `c` may be null for 0.
  void expand(const Number* c, Number* x);

  /// out = M in on all sites, by way of `spare`.
  void apply_whole(const Number* in, Number* spare, Number* out);

  /// For each site, A or its inverse, as square blocks, column by column.
  Number* blocks(bool is_inverse) const { return (is_inverse ? inverses_ : blocks_).data(); }

 protected:
  /// It leaves the blocks to be filled.
  Stencil(const Sites& sites, int components, int block_size, int width);

  /// What a hop reads, once `bring_ghosts` has returned.
  Neighbourhood<Real> around(const Hop<Real>& task) const;
  void bring_ghosts(const Hop<Real>& task, const std::function<void()>& meanwhile = {});

  /// For each site and direction the hop has these operations for each source, and bytes of matrices.
  void note_hop(std::string_view label, const Hop<Real>& task, double flops, double bytes) const;

 private:
  const Sites& sites_;
  int components_, block_size_, width_;
  Buffer<Number> blocks_, inverses_, ghosts_, odd_;
};

/// Calls `body(place)` for each place of an array whose length may pass the range of `int`.
template <class Body>
void for_each_value(const std::string& label, std::int64_t count, const Body& body) {
  Kokkos::parallel_for(label, light_launch(Range(0, count)), body);
}

/// to = from, in either precision.
template <class To, class From>
void convert(const From* from, To* to, std::int64_t count) {
  for_each_value(
      "lattice::convert", count,
      KOKKOS_LAMBDA(std::int64_t at) { to[at] = To(from[at].real(), from[at].imag()); });
}

}  // namespace karpos::lattice
