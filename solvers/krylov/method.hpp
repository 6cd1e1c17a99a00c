#pragma once

#include <memory>

#include "solvers/krylov/operator.hpp"
#include "solvers/krylov/workings.hpp"
#include "solvers/options.hpp"
#include "solvers/result.hpp"

namespace karpos::solvers {

/// The scalars of one right-hand side, which live on the device. A method solves A d = r / scale from d = 0.
template <class Wide>
struct Progress {
  static constexpr int remembered = 8;

  /// Here `converged` only asks for a check, and `iteration_limit` also ends a cycle of GMRES.
  Outcome outcome = Outcome::running;
  int iterations = 0, most_iterations = 0;
  double scale = 1, target = 0, ceiling = 0;
  double residual = 1, recent[remembered] = {};  ///< `recent` is by iteration, modulo its length.

  Wide rho = 0, alpha = 0, beta = 0, omega = 0;
  double norm = 0;
  bool repeats = false;

  KARPOS_INLINE bool is_running() const { return outcome == Outcome::running; }

  /// Ends an iteration with this norm of the residual.
  KARPOS_INLINE void count(double estimate) {
    recent[iterations++ % remembered] = residual = estimate;
    if (!is_finite(estimate)) {
      outcome = Outcome::non_finite;
    } else if (estimate <= target) {
      outcome = Outcome::converged;
    } else if (estimate > ceiling) {
      outcome = Outcome::diverged;
    } else if (iterations >= most_iterations) {
      outcome = Outcome::iteration_limit;
    }
  }

  /// Stops unless `value` is above `least`.
  KARPOS_INLINE bool require_above(double value, double least, Outcome otherwise) {
    if (!(value > least)) outcome = is_finite(value) && is_finite(least) ? otherwise : Outcome::non_finite;
    return is_running();
  }
};

/// A Krylov method in either precision, as seen from double precision. All its columns advance together.
template <class Wide>
class KrylovMethod {
 public:
  KrylovMethod() = default;
  KrylovMethod(const KrylovMethod&) = delete;
  KrylovMethod& operator=(const KrylovMethod&) = delete;
  virtual ~KrylovMethod() = default;

  /// `breakdowns` counts the restarts for that reason so far.
  virtual void start(const Vectors<Wide>& residual, std::span<const Progress<Wide>> goals,
                     int breakdowns) = 0;

  /// Takes one iteration; or a few, where they are short beside the wait for a GPU.
  virtual std::span<const Progress<Wide>> advance() = 0;

  /// x += scale d. The method may go on afterwards.
  virtual void add_correction(const Vectors<Wide>& x) = 0;

  /// The least relative residual that is worth reaching from one start.
  virtual double reach() const = 0;

  virtual std::int64_t applications() const = 0;

  /// All that lasts from one iteration to the next.
  virtual void keep(Workings& workings) = 0;
};

/// What a method works on. Its vectors are allocated once.
template <class Number>
struct System {
  Space* space;
  Operator<Number>* matrix;
  Operator<Number>* preconditioner;  ///< Null for none.
  int columns;
};

/// Both operators must be Hermitian and positive definite.
template <class Number>
std::unique_ptr<KrylovMethod<WideOf<Number>>> make_cg(const System<Number>& system);

/// These two are preconditioned on the right.
template <class Number>
std::unique_ptr<KrylovMethod<WideOf<Number>>> make_bicgstab(const System<Number>& system);

/// It is flexible if asked to be, or if the preconditioner varies.
template <class Number>
std::unique_ptr<KrylovMethod<WideOf<Number>>> make_gmres(const System<Number>& system, int restart,
                                                         bool flexible);

}  // namespace karpos::solvers
