#pragma once

#include "lattice/quarks/stencil.hpp"

namespace karpos::lattice {

/// The prolongator P between a level and the lattice of its blocks. The first half of a site's components, on
/// either level, has one chirality and the second half the other, and P keeps them apart.
class Transfer {
 public:
  /// It serves fields like those of `fine`, whose sites it refers to.
  Transfer(const Stencil<float>& fine, const Coordinates& block, int vectors);

  const Sites& coarse() const { return coarse_; }
  int vectors() const { return vectors_; }

  /// Takes the sources of a field as the vectors from `first` on.
  void set_vectors(int first, const Narrow* field);

  /// Within each block and chirality, in order.
  void orthonormalise();

  /// fine = P coarse, on so many sites from the first.
  void prolong(const Narrow* coarse, Narrow* fine, int sites) const;

  /// coarse = P^dagger fine, from so many sites from the first; and if a direction is given, only from those
  /// where it leads out of their block.
  void project(const Narrow* fine, Narrow* coarse, int sites, int direction = directions) const;

  /// P as kernels see it.
  struct Columns {
    Narrow* values;      ///< By fine site, component and vector.
    const int* members;  ///< The fine sites of each block, x fastest.
    int block_sites, half, vectors, stride;

    /// The rows of one chirality of a block count as one matrix. This is the first of those at a member.
    KARPOS_INLINE std::int64_t first_row(std::int64_t matrix, int member) const {
      return (std::int64_t{members[matrix / 2 * block_sites + member]} * 2 + matrix % 2) * half;
    }
  };

 private:
  const Sites& fine_;
  Sites coarse_;
  int components_, vectors_, width_;
  Buffer<Narrow> values_;
  Buffer<int> members_, block_of_;
  std::array<Buffer<int>, directions + 1> faces_;  ///< The members on each face of a block, and then all.
  Columns columns_{};
};

}  // namespace karpos::lattice
