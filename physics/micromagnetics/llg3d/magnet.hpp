#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "grid/mesh.hpp"
#include "micromagnetics/llg3d/model.hpp"
#include "micromagnetics/llg3d/step.hpp"
#include "parallel/halo.hpp"

namespace karpos::micromagnetics::llg3d {

/// A way to carry the step over a block, and the layout that it wants.
template <class Real>
struct Marcher {
  Layout (*layout)(const Block&);
  using Launch = std::function<void(const Step<Real>&)>;
  std::function<Launch(const Block&)> plan;

  /// A CPU's own cores move the halo within a machine, so there the extra rims only cost time.
  bool overlaps_halo = on_gpu;

  /// The options follow the block in the march's constructor.
  template <class March, class... Options>
  static Marcher of(Options... options) {
    return {&March::layout, [=](const Block& block) -> Launch {
              return [march = March(block, options...)](const Step<Real>& step) {
                step.is_general() ? march.template launch<true>(step) : march.template launch<false>(step);
              };
            }};
  }
};

/// The magnetisation on the device, and the kernels that move and measure it.
template <class Real>
class Magnet {
 public:
  /// The mean of m after a step, and the first node that lost its direction, if any.
  struct Outcome {
    Triple mean;
    std::int64_t first_bad;
  };

  /// Steps that may wait on the device before their outcomes are collected.
  static constexpr int longest_queue = 1024;

  /// In a thinner block, the rims that three slabs repeat would cost more than their overlap saves.
  static constexpr int least_overlapped_depth = 32;

  /// With the march that suits this back end, or with another.
  Magnet(const Mesh& mesh, std::uint64_t seed, const Communicator& ranks);
  Magnet(const Mesh& mesh, std::uint64_t seed, const Communicator& ranks, const Marcher<Real>& marcher);

  /// Bytes of one field with its padding; a magnet holds two.
  static double field_bytes(const Block& block);

  const Field<Real>& m() const { return m_; }

  /// Makes m a unit vector at each node. Returns the first where it cannot be, or `no_index`.
  std::int64_t normalise();

  /// `applied` holds a field that varies in space at the step's start and end, or unallocated fields.
  void queue_step(std::int64_t number, const Rates<Real>& rates, const std::array<Field<Real>, 2>& applied);

  /// Waits for the queued steps.
  std::vector<Outcome> collect();

  /// The trapezoid mean over the input's y and z, at each x.
  std::vector<Triple> profile() const;

 private:
  /// Some planes of the block.
  struct Slab {
    Block block;
    typename Marcher<Real>::Launch launch;
  };

  Block block_;
  Communicator ranks_;
  Field<Real> m_, spare_;
  Halo<Real> halo_;
  std::vector<Slab> early_, late_;  ///< Stepped while the halo along z travels, and after it.
  Philox generator_;
  double total_weight_;
  FixedPoint sums_;
  Kokkos::View<StepTally*> tallies_;
  int queued_ = 0;
};

extern template class Magnet<float>;
extern template class Magnet<double>;

}  // namespace karpos::micromagnetics::llg3d
