#pragma once

#include "lattice/quarks/sites.hpp"
#include "lattice/quarks/tile.hpp"
#include "solvers/krylov/operator.hpp"

namespace karpos::lattice {

/// A field with its ghosts, as a hop reads it.
template <class Real>
struct Neighbourhood {
  const int* table;
  const Complex<Real>*own, *ghosts;
  int count, site_values;

  KARPOS_INLINE const Complex<Real>* at(std::int64_t site, int direction) const {
    const int place = table[site * directions + direction];
    return place < count ? own + std::int64_t{place} * site_values
                         : ghosts + std::int64_t{place - count} * site_values;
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

  KARPOS_INLINE void deliver(std::int64_t offset, const ComplexPack<Real>& sum) const {
    (base == nullptr ? sign * sum : ComplexPack<Real>::load(base + offset) + sign * sum).store(out + offset);
  }
};

/// The operator of one level, M = A (1 + Hhat), where A acts within a site and Hhat joins neighbours. As an
/// `Operator` it is the Schur form S = 1 - Hhat Hhat on the even sites, or 1 + Hhat if there is a single
/// part.
///
/// A Krylov method sees the 12 sources as one long vector. They have much the same spectrum, so they lose
/// nothing by sharing its scalars.
template <class Real>
class Stencil : public solvers::Operator<Complex<Real>> {
 public:
  using Number = Complex<Real>;

  const Sites& sites() const { return sites_; }
  int components() const { return components_; }
  int site_values() const { return components_ * sources; }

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

  /// For each site, A or its inverse, as square blocks of this size.
  const Number* blocks(bool is_inverse) const { return (is_inverse ? inverses_ : blocks_).data(); }

 protected:
  Stencil(const Sites& sites, int components, int block_size);

  /// Takes A, and inverts it.
  void set_blocks(const Buffer<Complex<double>>& blocks);

  /// Brings the ghosts that a hop needs.
  Neighbourhood<Real> around(const Hop<Real>& task);

 private:
  const Sites& sites_;
  int components_, block_size_;
  Buffer<Number> blocks_, inverses_, ghosts_, odd_;
};

/// to = from, in either precision.
template <class To, class From>
void convert(const From* from, To* to, std::int64_t count) {
  for_each_index(
      "lattice::convert", static_cast<int>(count / sources), KOKKOS_LAMBDA(int row) {
        for (std::int64_t at = std::int64_t{row} * sources; at < (row + std::int64_t{1}) * sources; ++at)
          to[at] = To(from[at].real(), from[at].imag());
      });
}

}  // namespace karpos::lattice
