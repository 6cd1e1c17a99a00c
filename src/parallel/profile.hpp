#pragma once

// Where the time goes, by the labels of kernels.
#include <map>
#include <string>
#include <vector>

namespace karpos {

/// The least memory traffic that a kernel's job allows, and its operations.
struct Cost {
  double bytes = 0, double_flops = 0, single_flops = 0;

  /// For so many values and operations of one type.
  template <class Real>
  static Cost of(double values, double flops) {
    return {values * sizeof(Real), sizeof(Real) == 8 ? flops : 0, sizeof(Real) == 8 ? 0 : flops};
  }

  Cost operator*(double factor) const {
    return {factor * bytes, factor * double_flops, factor * single_flops};
  }
  Cost operator+(const Cost& more) const {
    return {bytes + more.bytes, double_flops + more.double_flops, single_flops + more.single_flops};
  }
};

struct KernelTime {
  double seconds = 0;
  Cost cost;  ///< Of all its launches; zero if not known.
};

using KernelTimes = std::map<std::string, KernelTime>;

/// Counts the cost of a launch, from which `karpos bench` finds the kernel's share of the machine's limit.
void note_cost(std::string_view label, const Cost& cost);

/// While it lives, time counts as that of one kernel, here and for Kokkos Tools.
class ProfiledRegion {
 public:
  explicit ProfiledRegion(const std::string& label);
  ProfiledRegion(const ProfiledRegion&) = delete;
  ProfiledRegion& operator=(const ProfiledRegion&) = delete;
  ~ProfiledRegion();
};

/// Call it before Kokkos starts. A Kokkos tool that the user loads takes its place.
void watch_kernels();

/// Adds the times since the last call. On a GPU they are estimates from a sample of the launches.
void take_kernel_times(KernelTimes& times);

/// For a new problem, of which earlier launches tell nothing.
void forget_kernels();

/// The longest few, with their shares of a total.
std::vector<std::pair<std::string, double>> largest_shares(const KernelTimes& times, double total);

}  // namespace karpos
