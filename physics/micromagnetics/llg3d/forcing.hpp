#pragma once

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "grid/moving_pattern.hpp"
#include "micromagnetics/llg3d/magnet.hpp"

namespace karpos::micromagnetics::llg3d {

/// Turns one stage's material, temperature and field into the numbers of each step.
template <class Real>
class Forcing {
 public:
  Forcing(const Material& material, Drive drive, double dt, const Mesh& mesh, const Layout& layout,
          const Communicator& ranks)
      : material_(material),
        drive_(std::move(drive)),
        dt_(dt),
        mesh_(mesh),
        ranks_(ranks),
        temperature_(drive_.temperature.expression()),
        moves_(drive_.field_varies_in_time()) {
    const double spacing = mesh.spacing[0];
    const auto strength = [&](double constant) { return dt * material.anisotropy_rate(constant); };
    rates_ = Rates<Real>{.exchange = static_cast<Real>(dt * material.exchange_rate() / (spacing * spacing)),
                         .damping = static_cast<Real>(material.damping),
                         .noise = 0,
                         .applied = {},
                         .uniaxial = UniaxialAnisotropy<Real>::of(strength(material.uniaxial),
                                                                  to_vector(material.uniaxial_axis)),
                         .cubic = CubicAnisotropy<Real>::of(
                             strength(material.cubic_first), strength(material.cubic_second),
                             to_vector(material.cubic_axes[0]), to_vector(material.cubic_axes[1]))};
    if (drive_.field_varies_in_space()) {
      halo_.emplace(mesh.block, layout, ranks);
      local_field_[0] = Field<Real>("llg3d::applied", layout);
      local_field_[1] = moves_ ? Field<Real>("llg3d::applied", layout) : local_field_[0];
      ranks.together([&] {
        for (int axis = 0; axis < 3; ++axis) {
          if (drive_.field[axis].expression().varies_in_time()) {
            moving_[axis].emplace(drive_.field[axis], mesh);
            continue;
          }
          for (int end = 0; end < (moves_ ? 2 : 1); ++end)
            sample(drive_.field[axis], 0, dt * drive_.field_rate, mesh, local_field_[end], axis);
        }
      });
    } else {
      for (const Node& component : drive_.field) uniform_field_.push_back(component.expression());
    }
  }

  /// Gets ready for the step from time `start` to time `end`.
  void prepare(double start, double end) {
    const double temperature = evaluate(temperature_, drive_.temperature, (start + end) / 2);
    if (temperature < 0) {
      refuse(drive_.temperature.location,
             text("the temperature falls to ", temperature, " K at t = ", end, " s"));
    }
    rates_.noise = static_cast<Real>(dt_ * material_.noise_rate(temperature, mesh_.spacing[0], dt_));
    if (field_time_ && !moves_) return;
    if (field_time_ != start) set_end_field(start);
    rates_.applied[0] = rates_.applied[1];
    std::swap(local_field_[0], local_field_[1]);
    if (moves_) set_end_field(end);
  }

  const Rates<Real>& rates() const { return rates_; }
  const std::array<Field<Real>, 2>& local_field() const { return local_field_; }

 private:
  double evaluate(const Expression& expression, const Node& source, double time) const {
    const double value = expression({.spacing = mesh_.spacing, .time = time});
    if (!std::isfinite(value))
      refuse(source.location, text(quote(source.text), " is not finite at t = ", time, " s"));
    return value;
  }

  void set_end_field(double time) {
    field_time_ = time;
    const double scale = dt_ * drive_.field_rate;
    if (halo_) {
      ranks_.together([&] {
        for (int axis = 0; axis < 3; ++axis) {
          if (moving_[axis]) moving_[axis]->sample(time, scale, local_field_[1], axis);
        }
      });
      halo_->exchange(local_field_[1]);
    }
    Triple uniform{};
    for (std::size_t axis = 0; axis < uniform_field_.size(); ++axis) {
      uniform[axis] = scale * evaluate(uniform_field_[axis], drive_.field[axis], time);
    }
    rates_.applied[1] = to_vector(uniform).as<Real>();
  }

  Material material_;
  Drive drive_;
  double dt_;
  Mesh mesh_;
  Communicator ranks_;
  Expression temperature_;
  bool moves_;
  std::vector<Expression> uniform_field_;
  std::array<Field<Real>, 2> local_field_;
  std::array<std::optional<MovingPattern>, 3> moving_;
  std::optional<Halo<Real>> halo_;
  std::optional<double> field_time_;  ///< When the field held for the step's end applies.
  Rates<Real> rates_;
};

}  // namespace karpos::micromagnetics::llg3d
