#pragma once

#include "md/motion/baths.hpp"
#include "md/motion/matter.hpp"
#include "parallel/number.hpp"
#include "parallel/random.hpp"

namespace karpos::md {

/// The lines of the random numbers, which keep their uses apart.
enum RandomLine : std::uint32_t { langevin_line, velocity_line, push_line };

/// What the end of a step still owes the velocities: the second kick, or a shift and a scaling. The next
/// drift pays it on the way, which saves a pass.
struct Arrears {
  double kick = 0;
  Vec removed{}, factors{1, 1, 1};

  /// With nothing owed this returns the same bits, so it does not matter to a run who pays.
  KARPOS_INLINE Vec paid(const Vec& velocity, const Vec& force, double inverse_mass) const {
    const double push = kick * inverse_mass;
    const Vec kicked{fma(push, force.x, velocity.x), fma(push, force.y, velocity.y),
                     fma(push, force.z, velocity.z)};
    return factors * (kicked - removed);
  }
};

/// Velocity Verlet, with the baths around it and Langevin's friction and noise in its middle (BAOAB).
class Dynamics {
 public:
  Dynamics(Matter& matter, const Model& model, std::uint64_t seed, Communicator ranks);

  /// Takes up a `run` stage, and finds the forces.
  void begin(const Node& stage, const Clock& clock);

  /// The velocities are not final until `finish_step`, which another step may stand in for.
  void step(const Clock& clock);
  void finish_step(std::int64_t step);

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

  /// Throws `numerical_error` if an atom's velocity or force is not finite.
  void require_finite(std::int64_t step) const;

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
  Arrears arrears_;
};

}  // namespace karpos::md
