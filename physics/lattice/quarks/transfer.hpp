#pragma once

#include "lattice/quarks/stencil.hpp"

namespace karpos::lattice {

using Narrow = Complex<float>;

/// The prolongator P between a level and the lattice of its blocks. The first half of a site's components, on
/// either level, has one chirality and the second half the other, and P keeps them apart.
class Transfer {
 public:
  Transfer(const Sites& fine, int fine_components, const Coordinates& block, int vectors);

  const Sites& coarse() const { return coarse_; }
  int vectors() const { return vectors_; }

  /// Takes the sources of a field as the vectors from `first` on.
  void set_vectors(int first, const Narrow* field);

  /// Within each block and chirality, in order.
  void orthonormalise();

  /// fine = P coarse, on so many sites from the first.
  void prolong(const Narrow* coarse, Narrow* fine, int sites) const;

  /// Which fine sites `project` reads: those below `sites`, and of those the ones that lie, or do not lie, on
  /// the faces of their block whose bits are set.
  struct Filter {
    int sites;
    unsigned faces = 0;
    bool is_on_face = false;
  };

  /// coarse = P^dagger fine, or that is added to it.
  void project(const Narrow* fine, Narrow* coarse, const Filter& filter, bool adds) const;

  struct Member {
    int site;
    unsigned faces;  ///< The directions that lead out of its block.
  };

 private:
  const Sites& fine_;
  Sites coarse_;
  int components_, vectors_, stride_, block_sites_;
  Buffer<Narrow> columns_;  ///< By fine site, component and vector.
  Buffer<Member> members_;  ///< Block by block, in rising order.
  Buffer<int> block_of_;
};

}  // namespace karpos::lattice
