#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace karpos::solvers {

enum class Method { automatic, cg, bicgstab, gmres, fgmres };
inline constexpr std::array<std::string_view, 5> method_names{"auto", "cg", "bicgstab", "gmres", "fgmres"};

enum class Preconditioner {
  automatic,
  none,
  jacobi,
  row_scaling_1,
  row_scaling_2,
  row_scaling_max,
  ilu,
  chebyshev,
  amg
};
inline constexpr std::array<std::string_view, 9> preconditioner_names{
    "auto", "none", "jacobi", "row_scaling_1", "row_scaling_2", "row_scaling_max", "ilu", "chebyshev", "amg"};

/// When to stop. Converged means |b - A x| <= max(rtol |b|, atol), recomputed in double.
struct Limits {
  double rtol = 1e-8, atol = 0;
  int max_iterations = 10'000;

  friend bool operator==(const Limits&, const Limits&) = default;
};

struct IluOptions {
  int levels = 0;       ///< Of fill.
  bool shift = true;    ///< After a bad pivot, try again on A + s D.
  bool permute = true;  ///< Where diagonal entries are zero, first move large entries onto the diagonal.
};

struct AmgOptions {
  static constexpr int most_modes = 16;

  double threshold = 0.08;  ///< Of a strong connection, on the finest level.
  int block_size = 1;       ///< Unknowns of a node, which follow each other.

  /// Vectors that the matrix nearly annihilates: their number, and this rank's rows of one after another.
  /// With none, there is one for each unknown of a node, which has ones in its rows.
  int modes = 0;
  std::vector<double> near_null;
};

struct Options {
  static constexpr int longest_restart = 2000;
  static constexpr int widest_batch = 8;  ///< More right-hand sides at once gain little, and cost memory.

  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  Limits limits;
  int restart = 30;               ///< Of GMRES.
  bool single_precision = false;  ///< Iterate in single precision, and refine in double.
  int chebyshev_degree = 4;
  IluOptions ilu;
  AmgOptions amg;
};

}  // namespace karpos::solvers
