#include "parallel/tally.hpp"

namespace karpos {
namespace {

/// On a GPU several warps share a sum, and the host adds up their parts.
constexpr int parts = on_gpu ? 32 : 1;

struct CollectSum {
  double *partial, *totals;
  int warps, stride;

  KARPOS_INLINE void operator()(int thread) const {
    constexpr int threads = parts * warp_size;
    double* const own = partial + thread / threads * stride;
    double sum = 0;
    for (int warp = thread % threads; warp < warps; warp += threads) sum += own[warp];
    for (int warp = thread % threads; warp < warps; warp += threads) own[warp] = 0;
    sum = warp_sum(sum);
    if (thread % warp_size == 0) totals[thread / warp_size] = sum;
  }
};

}  // namespace

Tally::Tally(Communicator ranks, int sums)
    : ranks_(std::move(ranks)),
      most_warps_(processor_count() * (on_gpu ? 128 : 1)),
      partial_("tally::partial", sums * most_warps_),
      totals_("tally::totals", sums * parts) {}

std::vector<double> Tally::collect() {
  const CollectSum kernel{partial_.data(), totals_.data(), std::exchange(used_warps_, 0), most_warps_};
  if constexpr (on_gpu) {
    for_each_index("tally::collect", totals_.extent_int(0) * warp_size, kernel);
    Device().fence();
  } else {
    for (int sum = 0; sum < totals_.extent_int(0); ++sum) kernel(sum);
  }
  std::vector<double> sums(totals_.size() / parts);
  for (std::size_t part = 0; part < totals_.size(); ++part) sums[part / parts] += totals_(part);
  ranks_.sum(sums);
  return sums;
}

}  // namespace karpos
