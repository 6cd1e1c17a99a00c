#pragma once

#include "config/node.hpp"
#include "lattice/masses.hpp"
#include "run/simulation.hpp"

namespace karpos::lattice {

/// The correlators of the configurations so far, and what follows from them.
class Ensemble {
 public:
  Ensemble(const Node& input, int times);

  std::int64_t size() const { return std::ssize(values_) / (1 + times_ * std::ssize(channels_)); }

  void add(std::int64_t configuration, const std::vector<Correlator>& correlators);

  /// Its rows are those that it has not given before.
  Table table();
  Results results() const;
  Figures figures() const;
  std::vector<State::Numbers> numbers() {
    return {{"correlators", &values_}, {"configurations written", &written_}};
  }

 private:
  const double* record(std::int64_t place) const { return &values_[place * (1 + times_ * channels_.size())]; }
  Masses masses_of(std::size_t channel) const;

  int times_, bin_, first_fitted_, last_fitted_;
  std::vector<std::string> channels_;  ///< For each quark in turn, each meson.
  std::vector<double> values_;         ///< For each configuration its number, and then each channel.
  std::vector<double> written_{0};
};

}  // namespace karpos::lattice
