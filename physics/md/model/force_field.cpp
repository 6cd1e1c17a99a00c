#include "md/model/force_field.hpp"

#include <cmath>
#include <numbers>

namespace karpos::md {

double PairLaw::well() const { return sigma * std::pow(1.0 * n / m, 1.0 / (n - m)); }

std::array<double, PairLaw::powers.size()> PairLaw::coefficients() const {
  const double scale = epsilon * n / (n - m) * std::pow(1.0 * n / m, 1.0 * m / (n - m));
  std::array<double, powers.size()> values{};
  for (std::size_t place = 0; place < powers.size(); ++place) {
    const int power = powers[place];
    if (power == n || power == m) values[place] = (power == n ? n : -m) * scale * std::pow(sigma, power);
  }
  return values;
}

double PairLaw::energy_at(double distance) const {
  const auto values = coefficients();
  double energy = 0;
  for (std::size_t place = 0; place < powers.size(); ++place)
    energy += values[place] / powers[place] * std::pow(distance, -powers[place]);
  return energy;
}

std::optional<PairLaw> ForceField::pair(int type, int other) const {
  const auto given = [&](int row, int column) {
    const std::vector<int>& places = law_of_pair[std::min(row, column)];
    return std::abs(row - column) < std::ssize(places) ? places[std::abs(row - column)] : -1;
  };
  if (given(type, other) >= 0) return laws[given(type, other)];
  if (mixing == Mixing::none || given(type, type) < 0 || given(other, other) < 0) return std::nullopt;
  const PairLaw &one = laws[given(type, type)], &two = laws[given(other, other)];
  const auto mix = [&](double a, double b) {
    return mixing == Mixing::geometric    ? std::sqrt(a * b)
           : mixing == Mixing::arithmetic ? (a + b) / 2
                                          : std::pow((std::pow(a, 6) + std::pow(b, 6)) / 2, 1.0 / 6);
  };
  PairLaw mixed{.epsilon = std::sqrt(one.epsilon * two.epsilon),
                .sigma = mix(one.sigma, two.sigma),
                .cutoff = mix(one.cutoff, two.cutoff)};
  if (mixing == Mixing::sixthpower && mixed.sigma > 0)
    mixed.epsilon *= std::pow(one.sigma * two.sigma, 3) / std::pow(mixed.sigma, 6);
  return mixed;
}

Tail tail_of(const ForceField& field, const std::vector<std::int64_t>& atoms_of_each_type) {
  Tail tail;
  const auto types = field.has_tail ? static_cast<int>(atoms_of_each_type.size()) : 0;
  for (int type = 0; type < types; ++type) {
    for (int other = 0; other < types; ++other) {
      const auto pairs = static_cast<double>(atoms_of_each_type[type] * atoms_of_each_type[other]);
      if (pairs == 0) continue;
      const PairLaw law = *field.pair(type, other);
      const double sixth = std::pow(law.sigma / law.cutoff, 6);
      const double scale = 8 * std::numbers::pi * pairs * law.epsilon * std::pow(law.cutoff, 3) * sixth;
      tail.energy += scale * (sixth / 9 - 1.0 / 3);
      tail.virial += 2 * scale * (2 * sixth / 9 - 1.0 / 3);
    }
  }
  return tail;
}

}  // namespace karpos::md
