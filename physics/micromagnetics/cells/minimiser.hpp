#pragma once

#include <limits>

#include "micromagnetics/cells/magnet.hpp"

namespace karpos::micromagnetics::cells {

/// Barzilai and Borwein's descent on the sphere. Its sums are formed in a fixed order, so it repeats.
template <class Real>
class Minimiser {
 public:
  static constexpr int spares = 3;

  /// `length` and `iterations` are all that one iteration leaves for the next; they are 0 at the start.
  Minimiser(const Node& stage, Magnet<Real>& magnet, double& length, double& iterations)
      : magnet_(magnet),
        length_(length),
        iterations_(iterations),
        most_iterations_(static_cast<double>(stage["max_iterations"].integer())),
        tolerance_(std::max(stage["torque"].real(), least_torque(magnet))) {}

  /// Below this, the rounding of m leaves no torque to aim for.
  static double least_torque(const Magnet<Real>& magnet) {
    return std::numeric_limits<Real>::epsilon() * magnet.stiffest_field();
  }

  /// For a new field.
  void restart() {
    length_ = iterations_ = 0;
    largest_.reset();
  }

  /// A symmetric state feels no torque towards a lower one that breaks the symmetry, and so would outlast its
  /// stability. This moves it off, once after a start, and counts as an iteration.
  void nudge() {
    if (iterations_ > 0) return;
    magnet_.nudge(std::is_same_v<Real, float> ? 1e-2 : 1e-3);
    largest_.reset();
    ++iterations_;
  }

  bool has_converged() { return largest_torque() <= tolerance_; }
  bool is_over() { return has_converged() || iterations_ >= most_iterations_; }

  std::string shortfall() {
    if (has_converged()) return {};
    return text("micromagnetics: the largest torque is still ", *largest_, " A/m after ",
                counted(std::llround(iterations_), "iteration"),
                "\n  raise 'max_iterations', or 'torque' (now ", tolerance_, " A/m)");
  }

  void iterate() {
    // A step turns no cell so far that it might leave its basin.
    const double largest = largest_torque();
    magnet_.descend(gradient(), length_ > 0 ? std::min(length_, 0.5 / largest) : 0.01 / largest,
                    magnet_.spare(0));
    magnet_.adopt(magnet_.spare(0), false);
    const auto [ss, sy, yy, new_largest] = find_gradient(magnet_.spare(0));
    length_ = sy <= 0 ? 0 : std::fmod(iterations_, 2) == 0 ? ss / sy : sy / yy;
    ++iterations_;
  }

 private:
  const Field<Real>& gradient() { return magnet_.spare(2); }

  Gradient find_gradient(const Field<Real>& last_m) {
    const Gradient found = magnet_.find_gradient(last_m, gradient());
    if (std::isnan(found.largest))
      throw numerical_error(text("micromagnetics: the torque is not finite in iteration ", iterations_));
    largest_ = found.largest;
    return found;
  }

  double largest_torque() {
    if (largest_) return *largest_;
    Kokkos::deep_copy(gradient().storage, 0);
    return find_gradient(magnet_.m()).largest;
  }

  Magnet<Real>& magnet_;
  double &length_, &iterations_;
  double most_iterations_, tolerance_;
  std::optional<double> largest_;
};

}  // namespace karpos::micromagnetics::cells
