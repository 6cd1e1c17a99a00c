#include "lattice/masses.hpp"

#include <cmath>
#include <numeric>

namespace karpos::lattice {
namespace {

/// The mass at which `excess` turns from negative to positive, if it does.
template <class Excess>
std::optional<double> find_mass(const Excess& excess) {
  double low = 1e-4, high = 1e-4;
  if (!(excess(low) < 0)) return std::nullopt;
  while (high < 20 && excess(high) < 0) high *= 1.5;
  if (!(excess(high) >= 0)) return std::nullopt;
  for (int halving = 0; halving < 60; ++halving)
    (excess((low + high) / 2) < 0 ? low : high) = (low + high) / 2;
  return low;
}

}  // namespace

Masses::Masses(const std::vector<Correlator>& ensemble, int bin, bool is_odd) : sign_(is_odd ? -1 : 1) {
  const std::size_t count = ensemble.size(), bins = count / bin, times = ensemble.front().size();
  mean_.resize(times);
  for (const Correlator& values : ensemble) {
    for (std::size_t time = 0; time < times; ++time) mean_[time] += values[time] / static_cast<double>(count);
  }
  for (std::size_t left_out = 0; left_out < bins && bins > 1; ++left_out) {
    const std::size_t first = count * left_out / bins, end = count * (left_out + 1) / bins;
    Correlator& rest = without_bin_.emplace_back(mean_);
    for (std::size_t place = first; place < end; ++place) {
      for (std::size_t time = 0; time < times; ++time)
        rest[time] += (mean_[time] - ensemble[place][time]) / static_cast<double>(count - (end - first));
    }
  }
}

double Masses::folded(const Correlator& values, int time) const {
  return (values[time] + sign_ * values[(values.size() - time) % values.size()]) / 2;
}

double Masses::shape(double mass, int time) const {
  return std::exp(-mass * time) + sign_ * std::exp(-mass * (static_cast<double>(mean_.size()) - time));
}

template <class Statistic>
std::optional<Estimate> Masses::jackknife(const Statistic& statistic) const {
  const std::optional<double> value = statistic(mean_);
  if (!value) return std::nullopt;
  std::vector<double> others;
  for (const Correlator& rest : without_bin_) others.push_back(statistic(rest).value_or(NAN));
  const auto bins = static_cast<double>(others.size());
  const double centre = std::reduce(others.begin(), others.end()) / bins;
  double squares = 0;
  for (const double other : others) squares += (other - centre) * (other - centre);
  return Estimate{
      *value, std::isfinite(centre) ? std::optional(std::sqrt(squares * (bins - 1) / bins)) : std::nullopt};
}

std::optional<Estimate> Masses::effective(int time) const {
  return jackknife([&](const Correlator& values) {
    return find_mass([&](double mass) {
      return shape(mass, time) / shape(mass, time + 1) - folded(values, time) / folded(values, time + 1);
    });
  });
}

std::optional<Estimate> Masses::fitted(int first, int last) const {
  // An odd correlator vanishes at both ends, where there is nothing to fit.
  if (sign_ < 0) first = std::max(first, 1), last = std::min(last, (static_cast<int>(mean_.size()) - 1) / 2);
  if (first >= last) return std::nullopt;
  std::vector<double> weights(last + 1);
  for (int time = first; time <= last; ++time) {
    const Estimate seen =
        *jackknife([&](const Correlator& values) { return std::optional(folded(values, time)); });
    weights[time] = std::pow(seen.error.value_or(0) > 0 ? *seen.error : seen.value, -2);
  }
  return jackknife([&](const Correlator& values) {
    const auto misfit = [&](double mass) {
      double overlap = 0, norm = 0, sum = 0;
      for (int time = first; time <= last; ++time) {
        overlap += weights[time] * shape(mass, time) * folded(values, time);
        norm += weights[time] * shape(mass, time) * shape(mass, time);
      }
      for (int time = first; time <= last; ++time)
        sum += weights[time] * std::pow(folded(values, time) - overlap / norm * shape(mass, time), 2);
      return sum;
    };
    return find_mass([&](double mass) { return misfit(mass + 1e-6) - misfit(mass - 1e-6); });
  });
}

}  // namespace karpos::lattice
