#pragma once

#include "solvers/krylov/method.hpp"

namespace karpos::solvers {

/// Drives a Krylov method until the true residual is small. It checks what the method claims, restarts it
/// from the true residual, and so also refines a method that works in single precision.
template <class Wide>
class Iteration {
 public:
  /// How one right-hand side stands.
  struct Standing {
    Outcome outcome = Outcome::running;
    int iterations = 0;
    double scale = 1;  ///< A power of two near |b|; the norms are divided by it, so no square overflows.
    double b_norm = 0, tolerance = 0, residual = 0, first_residual = 0, best_residual = 0;
    int poor_checks = 0, poor_cycles = 0, breakdowns = 0;

    double relative_residual() const { return b_norm == 0 ? residual : residual / b_norm; }
  };

  /// `exact` is the matrix in double precision.
  Iteration(Space& space, Operator<Wide>& exact, std::unique_ptr<KrylovMethod<Wide>> method, int columns);

  /// x holds the first guess. Both must last until the iteration ends. With `patience`, the method must keep
  /// gaining a factor of ten in that many iterations, or it ends as stagnated.
  void start(const Vectors<Wide>& b, const Vectors<Wide>& x, const Limits& limits, int patience = 0);
  bool is_running() const;
  void advance();

  /// x itself changes only at a check. This is a copy with what has been gained since.
  OwnedVectors<Wide> latest();

  /// For an iteration that has started on the same b. x is not among its workings.
  void keep(Workings& workings);

  const std::vector<Standing>& standings() const { return standings_; }

  /// The largest of the columns' estimated relative residuals after each iteration.
  const std::vector<double>& history() const { return history_; }
  std::int64_t applications() const { return checks_ + method_->applications() - applications_before_; }
  bool ran_out_of_patience() const { return is_impatient_; }

 private:
  void measure_residual();
  void restart();
  void record(std::span<const Progress<Wide>> seen);
  void judge(Standing& standing, const Progress<Wide>& progress, double residual_before) const;

  Space& space_;
  Operator<Wide>& exact_;
  std::unique_ptr<KrylovMethod<Wide>> method_;
  Limits limits_;
  int patience_ = 0;

  Vectors<Wide> b_, x_;
  OwnedVectors<Wide> residual_;
  Buffer<double> inverse_scales_;
  std::vector<Standing> standings_;
  std::vector<double> history_;
  std::size_t history_at_restart_ = 0, history_at_gain_ = 0;
  double last_gain_ = 0;
  bool is_impatient_ = false;
  std::int64_t checks_ = 0, applications_before_ = 0;
};

}  // namespace karpos::solvers
