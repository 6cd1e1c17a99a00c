#pragma once

#include "md/motion/baths.hpp"
#include "md/motion/matter.hpp"
#include "parallel/number.hpp"
#include "parallel/random.hpp"

namespace karpos::md {

/// The lines of the random numbers, which keep their uses apart.
enum RandomLine : std::uint32_t { langevin_line, velocity_line, push_line };

/// Velocity Verlet, with the baths around it and Langevin's friction and noise in its middle (BAOAB).
class Dynamics {
 public:
  Dynamics(Matter& matter, const Model& model, std::uint64_t seed, Communicator ranks);

  /// Takes up a `run` stage, and finds the forces.
  void begin(const Node& stage, const Clock& clock);

  void step(const Clock& clock);

  /// Throws `numerical_error` if an atom's velocity or force is not finite.
  void require_finite(std::int64_t step) const;

  double dt() const { return dt_; }
  Baths& baths() { return baths_; }

  /// Twice the kinetic energy, as a tensor, and the momentum, at their places in a `Tally`.
  std::vector<double> measure_motion();

 private:
  Wanted wanted() const { return baths_.has_barostat() ? Wanted::pressure : Wanted::forces; }
  void draw_velocities(double temperature, std::int64_t step);
  bool drift(const Triple& factors, std::int64_t step);
  void take_virial(const std::vector<double>& sums);
  Triple kinetic_of(const std::vector<double>& sums, const Vec& removed) const;
  Vec mean_velocity(const std::vector<double>& sums) const;

  /// Names the first atom whose step is longer than this, if there is one.
  void require_slower_than(double limit, std::int64_t step) const;

  Matter& matter_;
  const Model& model_;
  Philox random_;
  Communicator ranks_;
  Baths baths_;
  Tally measuring_tally_;
  double dt_ = 0;
  bool zeroes_momentum_ = false;
  Triple virial_{};
};

}  // namespace karpos::md
