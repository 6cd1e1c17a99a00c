#pragma once

#include <memory>

#include "parallel/field.hpp"
#include "parallel/teams.hpp"

namespace karpos {

/// Of xx, yy, zz, xy, xz and yz, in this order. The last two vanish in a single layer.
inline int tensor_components(const Block& block) { return block.z.points == 1 ? 4 : 6; }

/// result(r) = sum over s of N(r - s) weight(s) field(s), by Fourier transforms, for any number of points.
/// N is a symmetric tensor. Its diagonal is even along every axis, and N_ab is odd along a and b. The block
/// must not be cut along x. The components of N follow its axes in memory, and those of the fields the
/// input's.
template <class Real>
class Convolution {
 public:
  /// `octant` holds N at the offsets that are this rank's points, as [component][z][y][x]. Along a periodic
  /// axis that is the sum over all images. The layouts are those of the fields and of the weights.
  Convolution(const Block& block, const Layout& vectors, const Layout& scalars, Buffer<double> octant,
              const Communicator& ranks, const TeamLimits& limits = {});
  Convolution(const Convolution&) = delete;
  Convolution& operator=(const Convolution&) = delete;
  ~Convolution();

  /// Each pointer is to point (0, 0, 0). Without weights, each is 1. The padding of the result's rows gets
  /// rubbish.
  void apply(const Real* field, const Real* weights, Real* result) const;

  /// What it keeps for a whole mesh on one rank.
  static double bytes(const Block& whole);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

extern template class Convolution<float>;
extern template class Convolution<double>;

}  // namespace karpos
