#pragma once

#include "micromagnetics/cells/drive.hpp"
#include "run/clock.hpp"

namespace karpos::micromagnetics::cells {

/// Takes the steps of one `run` stage. Each is shortened to land on outputs and on jumps of the drive.
template <class Real>
class Integrator {
 public:
  /// Spare fields: one state, or two for Dormand and Prince, with six slopes.
  static int spares(const Node& stage) { return stage.has("dt") ? 1 : 8; }

  /// `next_dt` is all that one step leaves for the next; it is 0 at the start.
  Integrator(const Node& stage, Magnet<Real>& magnet, Drive<Real>& drive, double& next_dt)
      : magnet_(magnet),
        drive_(drive),
        next_dt_(next_dt),
        fixed_dt_(stage.has("dt") ? stage["dt"].real() : 0),
        tolerance_(stage["tolerance"].real()),
        longest_dt_(stage.has("max_dt")      ? stage["max_dt"].real()
                    : drive.varies_in_time() ? 1e-12
                                             : 1e-10) {
    if (next_dt_ == 0) next_dt_ = 1e-14;
    magnet.spare(spares(stage) - 1);  // so that no step allocates
  }

  bool has_fixed_dt() const { return fixed_dt_ > 0; }

  /// Returns the time at the end of the step.
  double step(const Clock& clock, double landing_time) {
    return has_fixed_dt() ? heun_step(clock, landing_time) : adaptive_step(clock, landing_time);
  }

 private:
  /// A step, and the last time in it at which the drive has not jumped.
  struct Span {
    double start, end, last_smooth;

    double dt() const { return end - start; }
    double at(double node) const {
      return node == 1 ? last_smooth : std::min(start + node * dt(), last_smooth);
    }
  };

  Span span_to(double start, double end) const {
    const auto jump = drive_.jump_between(start, end);
    return jump ? Span{start, jump->second, jump->first} : Span{start, end, end};
  }

  Real* spare(int number) { return magnet_.start(magnet_.spare(number)); }

  double heun_step(const Clock& clock, double landing_time) {
    // Steps end at multiples of dt, so that rounding does not pile up. Times this close to one are taken for
    // it.
    const double slack = 1e-6 * fixed_dt_ + 1e-15 * clock.time;
    const double whole = std::floor((clock.time - clock.stage_start_time + slack) / fixed_dt_) + 1;
    const double next = clock.stage_start_time + whole * fixed_dt_,
                 end = next + slack > landing_time ? landing_time : next;
    Span span = span_to(clock.time, end);
    if (span.dt() < slack) span = span_to(span.end, end);
    if (span.end + slack > end) span.end = end;
    if (span.dt() <= 0) return end;

    const auto dt = static_cast<Real>(span.dt());
    magnet_.forces().step = clock.step;
    magnet_.forces().noise =
        static_cast<Real>(std::sqrt(2 * boltzmann / (magnet_.grid().cell_volume() * span.dt())));
    Real* const m = magnet_.start(magnet_.m());
    drive_.set_time(span.start);
    magnet_.look_at_m();
    magnet_.combine({.base = m, .result = spare(0), .own_weight = dt});
    // m + m* + dt F(m*) is twice m + (dt/2)(F(m) + F(m*)), so no slope need be kept.
    Combination<Real> corrector{.base = m, .result = m, .own_weight = dt, .normalises = true};
    corrector.add(1, spare(0));
    drive_.set_time(span.at(1));
    magnet_.look_at(magnet_.spare(0));
    magnet_.combine(corrector);
    return span.end;
  }

  double adaptive_step(const Clock& clock, double landing_time) {
    if (!knows_slope_) {
      drive_.set_time(clock.time);
      magnet_.look_at_m();
      magnet_.combine({.base = magnet_.start(magnet_.m()), .slope = slope(0)});
    }
    while (true) {
      // The last few steps before a landing share the way equally.
      const double wanted = std::min(next_dt_, longest_dt_),
                   steps = std::ceil((landing_time - clock.time) / wanted);
      const double dt = steps <= 4 ? (landing_time - clock.time) / steps : wanted;
      const Span span = span_to(clock.time, steps <= 1 ? landing_time : clock.time + dt);
      const double error = try_step(span);
      const double growth =
          std::isnan(error) ? 0.2 : std::clamp(0.9 * std::pow(tolerance_ / error, 0.2), 0.2, 5.0);
      next_dt_ = growth >= 1 ? std::max(wanted, growth * span.dt()) : growth * span.dt();
      if (error <= tolerance_) {
        magnet_.adopt(magnet_.spare(1), true);
        std::swap(magnet_.spare(2), magnet_.spare(3));
        knows_slope_ = span.last_smooth == span.end;
        return span.end;
      }
      if (next_dt_ < std::max(1e-24, 1e-14 * clock.time)) {
        throw numerical_error(text("micromagnetics: no step from t = ", clock.time, " s, in step ",
                                   clock.step + 1, ", keeps m finite and within the tolerance of ",
                                   tolerance_));
      }
    }
  }

  Real* slope(int stage) { return spare(2 + stage); }

  /// Dormand and Prince's 5(4) pair. It leaves the new m in spare 1 and its slope in place of the second,
  /// which has no weight by then, and returns the error.
  double try_step(const Span& span) {
    static constexpr std::array nodes{0.0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1.0, 1.0};
    static constexpr std::array<std::array<double, 7>, 7> weights{
        {{1.0 / 5},
         {3.0 / 40, 9.0 / 40},
         {44.0 / 45, -56.0 / 15, 32.0 / 9},
         {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
         {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
         {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
         {71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40}}};
    double error = 0;
    for (int stage = 0; stage < 7; ++stage) {
      Combination<Real> sum{.base = magnet_.start(magnet_.m()),
                            .result = stage < 6 ? spare(stage % 2) : nullptr,
                            .slope = slope(stage < 6 ? stage : 1),
                            .own_weight = static_cast<Real>(span.dt() * weights[stage][stage]),
                            .evaluates = stage > 0,
                            .normalises = stage == 5,
                            .finds_largest = stage == 6};
      for (int earlier = 0; earlier < std::max(stage, 1); ++earlier) {
        if (weights[stage][earlier] != 0) sum.add(span.dt() * weights[stage][earlier], slope(earlier));
      }
      if (stage > 0) {
        drive_.set_time(span.at(nodes[stage]));
        magnet_.look_at(magnet_.spare(1 - stage % 2));
      }
      error = magnet_.combine(sum);
    }
    return error;
  }

  Magnet<Real>& magnet_;
  Drive<Real>& drive_;
  double& next_dt_;
  double fixed_dt_, tolerance_, longest_dt_;
  bool knows_slope_ = false;
};

}  // namespace karpos::micromagnetics::cells
