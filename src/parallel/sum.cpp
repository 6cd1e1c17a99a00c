#include "parallel/sum.hpp"

#include "parallel/indexed.hpp"

namespace karpos {

void detail::add_runs(const Kokkos::View<double*>& partial, std::span<double> sums) {
  // A GPU first folds them to a few, which are quick to copy and to add on the host.
  constexpr std::int64_t kept_runs = 1024;
  const std::int64_t count = std::ssize(sums), all = partial.size(),
                     kept = on_gpu ? std::min(all, kept_runs * count) : all;
  double* const values = partial.data();
  for_each_index(
      "sum::fold", kept < all ? static_cast<int>(kept) : 0, KOKKOS_LAMBDA(int place) {
        double sum = 0;
        for (std::int64_t at = place; at < all; at += kept) sum += values[at];
        values[place] = sum;
      });
  const std::vector<double> on_host = to_host(values, kept);
  for (std::int64_t index = 0; index < count; ++index) {
    long double wide = 0;
    for (std::int64_t at = index; at < kept; at += count) wide += on_host[at];
    sums[index] = static_cast<double>(wide);
  }
}

}  // namespace karpos
