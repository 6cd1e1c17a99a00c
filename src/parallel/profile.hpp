#pragma once

// Where the time goes, by the labels of kernels.
#include <map>
#include <string>
#include <vector>

namespace karpos {

/// Seconds by label.
using KernelTimes = std::map<std::string, double>;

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
