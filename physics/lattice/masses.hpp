#pragma once

#include <optional>
#include <vector>

namespace karpos::lattice {

using Correlator = std::vector<double>;

/// The error is a jackknife's, and absent with fewer than two bins.
struct Estimate {
  double value;
  std::optional<double> error;
};

/// Masses from an ensemble of correlators that go as cosh(m (t - T/2)), or as sinh if they are odd.
class Masses {
 public:
  /// The configurations are dealt into bins of at least `bin` each.
  Masses(const std::vector<Correlator>& ensemble, int bin, bool is_odd);

  Correlator mean() const { return mean_; }

  /// From the times t and t + 1 of the folded correlator; nothing where there is no solution.
  std::optional<Estimate> effective(int time) const;

  /// By uncorrelated least squares over the times from `first` to `last`.
  std::optional<Estimate> fitted(int first, int last) const;

 private:
  template <class Statistic>
  std::optional<Estimate> jackknife(const Statistic& statistic) const;
  double folded(const Correlator& values, int time) const;
  double shape(double mass, int time) const;

  Correlator mean_;
  std::vector<Correlator> without_bin_;
  double sign_;
};

}  // namespace karpos::lattice
