#include "lattice/ensemble.hpp"

#include <cmath>

#include "base/text.hpp"

namespace karpos::lattice {

Ensemble::Ensemble(const Node& input, int times)
    : times_(times),
      bin_(static_cast<int>(input["analysis.bin"].integer())),
      first_fitted_(input.has("analysis.fit") ? static_cast<int>(input["analysis.fit.0"].integer())
                                              : times / 3),
      last_fitted_(input.has("analysis.fit") ? static_cast<int>(input["analysis.fit.1"].integer())
                                             : times / 2) {
  for (std::size_t quark = 0; input.has("quark") && quark <= input["quark.heavier"].children.size();
       ++quark) {
    for (const Node& meson : input["measure.mesons"].children)
      channels_.push_back(meson.text + (quark > 0 ? text('_', quark) : ""));
  }
}

void Ensemble::add(std::int64_t configuration, const std::vector<Correlator>& correlators) {
  values_.push_back(static_cast<double>(configuration));
  for (const Correlator& each : correlators) values_.insert(values_.end(), each.begin(), each.end());
}

Table Ensemble::table() {
  std::vector<std::string> columns{"configuration", "t"};
  columns.insert(columns.end(), channels_.begin(), channels_.end());
  return {"correlators", columns, [this] {
            std::vector<double> rows;
            for (double& place = written_[0]; place < static_cast<double>(size()); ++place) {
              const double* const own = record(static_cast<std::int64_t>(place));
              for (int time = 0; time < times_ && !channels_.empty(); ++time) {
                rows.insert(rows.end(), {own[0], 1.0 * time});
                for (std::size_t channel = 0; channel < channels_.size(); ++channel)
                  rows.push_back(own[1 + channel * times_ + time]);
              }
            }
            return rows;
          }};
}

Masses Ensemble::masses_of(std::size_t channel) const {
  std::vector<Correlator> all;
  for (std::int64_t place = 0; place < size(); ++place)
    all.emplace_back(record(place) + 1 + channel * times_, record(place) + 1 + (channel + 1) * times_);
  return {all, bin_, channels_[channel].starts_with("axial")};
}

Results Ensemble::results() const {
  Results results{{"configurations", size()}};
  for (std::size_t channel = 0; channel < channels_.size() && size() > 0; ++channel) {
    const Masses masses = masses_of(channel);
    results.push_back({"correlators." + channels_[channel], masses.mean()});
    Result value{text("masses.", channels_[channel], ".value")},
        error{text("masses.", channels_[channel], ".error")};
    if (const auto mass = masses.fitted(first_fitted_, last_fitted_)) {
      value.value = mass->value;
      if (mass->error) error.value = *mass->error;
    }
    results.insert(results.end(), {value, error});
  }
  return results;
}

Figures Ensemble::figures() const {
  if (channels_.empty() || size() == 0) return {};
  Plot sizes{"Correlators", "t", "log10 |C|"}, plateaus{"Effective and fitted masses", "t", "mass"};
  for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
    const Masses masses = masses_of(channel);
    const auto colour = static_cast<int>(channel);
    Curve size{.name = channels_[channel]},
        effective{.name = channels_[channel], .as_points = true, .colour = colour};
    for (int time = 0; time < times_; ++time) {
      size.x.push_back(time);
      size.y.push_back(std::log10(std::abs(masses.mean()[time])));
      const auto mass = time < times_ / 2 ? masses.effective(time) : std::nullopt;
      if (!mass) continue;
      effective.x.push_back(time + 0.5);
      effective.y.push_back(mass->value);
      effective.errors.push_back(mass->error.value_or(0));
    }
    sizes.curves.push_back(size);
    plateaus.curves.push_back(effective);
    if (const auto mass = masses.fitted(first_fitted_, last_fitted_))
      plateaus.curves.push_back({.x = {1.0 * first_fitted_, 1.0 * last_fitted_},
                                 .y = {mass->value, mass->value},
                                 .colour = colour});
  }
  return {{sizes, plateaus}};
}

}  // namespace karpos::lattice
