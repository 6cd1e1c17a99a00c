#pragma once

#include <memory>
#include <vector>

#include "grid/mesh.hpp"
#include "hydro/limit.hpp"
#include "hydro/problem.hpp"
#include "run/simulation.hpp"

namespace karpos::hydro {

/// Sums over the whole domain.
struct GasTotals {
  double mass = 0, internal_energy = 0, kinetic_energy = 0;
  std::vector<double> momentum, tracers;  ///< Empty where the scheme does not keep them.
};

/// A step that was taken. The cell is -1 where none set it.
struct StepTaken {
  double time = 0;  ///< At its end.
  double dt = 0;    ///< The length allowed; a step that lands on an output time is shorter.
  Cause cause = Cause::none;
  std::int64_t cell = -1;
};

/// A way to advance the gas. The simulation around it does all that the two schemes share.
class Scheme {
 public:
  Scheme() = default;
  Scheme(const Scheme&) = delete;
  Scheme& operator=(const Scheme&) = delete;
  virtual ~Scheme() = default;

  /// Where the cells' centres are.
  virtual const Mesh& cells() const = 0;

  virtual void initialise() = 0;
  virtual std::vector<Array> state() = 0;

  /// Fills the ghosts of a state that was set from outside, and returns its limit.
  virtual Limit examine() = 0;

  /// Takes step number `number`, from 1, and returns the limit of the new state.
  virtual Limit step(std::int64_t number, double dt) = 0;

  virtual GasTotals totals() = 0;

  /// A field whose components are the density, `velocity_components()` velocities, the pressure and the
  /// tracers, set in the given cells. It is the scheme's spare memory, and lasts until the next call.
  virtual const Field<double>& primitives(const Region& region) = 0;
  virtual int velocity_components() const = 0;

  /// The velocity on the nodes, where the scheme keeps it there.
  virtual std::optional<Array> node_velocity() { return std::nullopt; }
};

/// A layout with room for a pack that starts at the last stored point of a row.
inline Layout padded_layout(const Block& block, int components, const Extent& ghosts) {
  return Layout::of<double>({block.x.count + (on_gpu ? 0 : pack_width<double>), block.y.count, block.z.count},
                            components, ghosts);
}

/// The local indices of the whole domain.
inline Region domain_of(const Block& block) {
  Region domain{};
  for (int axis = 0; axis < 3; ++axis)
    domain[axis] = {-block[axis].begin, block[axis].points - block[axis].begin};
  return domain;
}

/// The local indices that a field holds.
inline Region stored_region(const Block& block, const Layout& layout) {
  Region stored = Region::of(block);
  if (volume(block.extent()) == 0) return stored;
  for (int axis = 0; axis < 3; ++axis) stored = stored.grown(axis, layout.ghosts(axis), layout.ghosts(axis));
  return stored;
}

}  // namespace karpos::hydro
