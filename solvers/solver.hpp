#pragma once

#include <complex>
#include <memory>

#include "parallel/communicator.hpp"
#include "solvers/csr.hpp"
#include "solvers/options.hpp"
#include "solvers/result.hpp"

namespace karpos::solvers {

/// Solves A x = b for a sparse matrix of `double` or `std::complex<double>`.
///
/// The caller starts MPI and Kokkos, and destroys the solver before ending Kokkos. Every rank makes each
/// call. Arrays may lie on the host or the device, and are copied. Wrong arguments throw `karpos::Error`; a
/// solve that fails says so in its result.
template <class Value>
class Solver {
 public:
  Solver(const Communicator& ranks, const CsrView<Value>& rows, const Options& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// New values in the same places. AMG keeps its aggregates.
  void update_values(std::span<const Value> values);

  /// `x` holds the first guess, and gets the answer. Several right-hand sides follow each other in both.
  /// The first solve with new values builds the preconditioner.
  [[nodiscard]] Result solve(std::span<const Value> b, std::span<Value> x, int right_hand_sides = 1);

  /// The same in steps: `begin`, then `advance` while the result's outcome is `running`.
  void begin(std::span<const Value> b, std::span<const Value> x, int right_hand_sides = 1,
             std::string_view workings = {});
  void advance();
  [[nodiscard]] const Result& result() const;
  void copy_solution(std::span<Value> x);  ///< The latest iterate, if the solve is still running.

  /// This rank's part of a solve that has begun. Given back to `begin` with the latest iterate, they make it
  /// go on as if unbroken. The program, ranks, threads, matrix, b and options must be the same.
  void append_workings(std::string& bytes);
  [[nodiscard]] std::size_t workings_bytes();

 private:
  struct Inside;
  std::unique_ptr<Inside> inside_;
};

}  // namespace karpos::solvers
