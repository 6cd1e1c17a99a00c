#pragma once

#include "md/motion/dynamics.hpp"

namespace karpos::md {

/// FIRE (Bitzek and others, 2006) on unit masses, at constant volume. It needs no energies, so a potential
/// that jumps at its cut-off does not stall it. Each atom's force and move are capped, so overlapping atoms
/// part gently.
class Minimiser {
 public:
  Minimiser(Matter& matter, const Model& model, std::uint64_t seed)
      : matter_(matter), model_(model), random_(seed) {}

  /// Takes up a `minimize` stage, and finds the forces.
  void begin(const Node& stage, const Clock& clock);

  /// Whether no atom's force is above the tolerance.
  bool has_converged() const { return sums_[unsettled] == 0; }

  void step(const Clock& clock);

  std::vector<double>& numbers() { return numbers_; }

 private:
  enum Number { step_length, mixing, steps_downhill };
  enum Total { power = spare_sum, squared_force, squared_descent, unsettled };

  void find_forces(bool any_leash_is_broken, std::int64_t step);
  double first_step_length() const;
  double largest_force() const;

  Matter& matter_;
  const Model& model_;
  Philox random_;
  double tolerance_ = 0;
  std::vector<double> numbers_{0, 0, 0}, sums_;
};

}  // namespace karpos::md
