#pragma once

#include <deque>
#include <optional>

#include "convolution/convolution.hpp"
#include "grid/mesh.hpp"
#include "micromagnetics/cells/body.hpp"
#include "micromagnetics/cells/terms.hpp"
#include "parallel/halo.hpp"
#include "parallel/totals.hpp"

namespace karpos::micromagnetics::cells {

/// result = base + sum of weights times earlier fields + own_weight dm/dt. A null result or slope is not
/// stored.
template <class Real>
struct Combination {
  static constexpr int most_earlier = 5;
  const Real* base = nullptr;
  Real *result = nullptr, *slope = nullptr;
  Real own_weight = 0;
  bool evaluates = true, normalises = false, finds_largest = false;
  int count = 0;
  const Real* earlier[most_earlier]{};
  Real weights[most_earlier]{};

  void add(double weight, const Real* field) {
    earlier[count] = field;
    weights[count++] = static_cast<Real>(weight);
  }
};

/// Means are weighted by Ms.
struct Measurements {
  Triple m, applied;  ///< The second is B, in T.
  std::array<double, total + 1> energies;
  double largest_torque, largest_angle, skyrmion_number;
};

/// Sums over all cells of the changes s of m and y of G = m x (m x H), and the largest |G|.
struct Gradient {
  double ss, sy, yy, largest;
};

/// The state on the device, and the passes over it. Every rank makes each call.
template <class Real>
class Magnet {
 public:
  Magnet(const Node& input, const Communicator& ranks);

  /// What a whole run keeps, given its spare fields and its drives' fields of one component.
  static double bytes(const Node& input, int spares, int scalars);

  const std::vector<std::string>& warnings() const { return warnings_; }
  const Grid& grid() const { return grid_; }
  const Mesh& mesh() const { return mesh_; }
  const Storage& storage() const { return terms_; }
  double largest_saturation() const { return largest_saturation_; }

  /// The largest field that a cell's own terms can give. Rounding leaves a torque in proportion to it.
  double stiffest_field() const { return stiffest_field_; }

  const Field<Real>& m() const { return m_; }
  const Field<Real>& regions() const { return regions_; }

  /// Fields like m, made on first use.
  Field<Real>& spare(std::size_t number);
  static Real* start(const Field<Real>& field) { return field.at(0, 0, 0); }

  Forces<Real>& forces() { return terms_.forces; }

  /// Nothing restores the material's.
  void set_damping(std::optional<double> damping);

  /// Clears m in vacuum, once m is set. Returns whether any cell is left.
  bool settle();

  /// Works out the ghosts and the demagnetising field of a state, for the passes that follow.
  void look_at(const Field<Real>& state);

  /// The same for m, unless that is known.
  void look_at_m();

  /// Swaps m with a spare field. If that was looked at last, it need not be again.
  void adopt(Field<Real>& state, bool was_looked_at);

  /// Returns the largest size of result - base if it is asked for, or NaN if that is not finite.
  double combine(const Combination<Real>& combination);

  Gradient find_gradient(const Field<Real>& last_m, const Field<Real>& gradient);
  void descend(const Field<Real>& gradient, double length, const Field<Real>& result);
  void nudge(double angle);

  Measurements measure();

  /// For each region from 1 on. Zero for an empty one.
  std::vector<Triple> region_means();

  /// Stores H of a term, or without one M.
  void store_field(std::optional<Term> term, const Field<Real>& result);

  /// How often the effective field has been worked out for a step or a descent.
  std::int64_t evaluations() const { return evaluations_; }

 private:
  Field<Real> uploaded(const CellValues& values) const;
  Coefficient<Real> coefficient(const CellValues& values, double scale = 1);
  VectorCoefficient<Real> coefficients(const std::array<CellValues, 3>& values);
  void set_medium(const Node& input, const Body& body);

  Communicator ranks_;
  Grid grid_;
  Mesh mesh_;
  Terms<Real> terms_;
  Halo<Real> halo_;
  Totals totals_;
  std::vector<Field<Real>> material_fields_;
  Field<Real> regions_, m_, demag_field_;
  std::deque<Field<Real>> spares_;
  std::optional<Convolution<Real>> convolution_;
  Coefficient<Real> material_damping_;
  Buffer<std::int64_t> region_sums_;
  double largest_saturation_ = 0, stiffest_field_ = 0, magnetic_layers_ = 1;
  std::vector<std::string> warnings_;
  bool knows_m_ = false;
  std::int64_t evaluations_ = 0;
};

extern template class Magnet<float>;
extern template class Magnet<double>;

}  // namespace karpos::micromagnetics::cells
