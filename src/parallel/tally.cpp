#include "parallel/tally.hpp"

namespace karpos {
namespace {

struct CollectSum {
  double *partial, *totals;
  int warps, stride;

  KARPOS_INLINE void operator()(int thread) const {
    double* const own = partial + thread / warp_size * stride;
    double sum = 0;
    for (int warp = thread % warp_size; warp < warps; warp += warp_size) sum += own[warp];
    for (int warp = thread % warp_size; warp < warps; warp += warp_size) own[warp] = 0;
    sum = warp_sum(sum);
    if (thread % warp_size == 0) totals[thread / warp_size] = sum;
  }
};

}  // namespace

Tally::Tally(Communicator ranks, int sums)
    : ranks_(std::move(ranks)),
      most_warps_(processor_count() * (on_gpu ? 32 : 1)),
      partial_("tally::partial", sums * most_warps_),
      totals_("tally::totals", sums) {}

std::vector<double> Tally::collect() {
  const CollectSum kernel{partial_.data(), totals_.data(), std::exchange(used_warps_, 0), most_warps_};
  std::vector<double> sums(totals_.size());
  if constexpr (on_gpu) {
    for_each_index("tally::collect", totals_.extent_int(0) * warp_size, kernel);
    copy_bytes(sums.data(), totals_.data(), sums.size() * sizeof(double));
  } else {
    for (int sum = 0; sum < std::ssize(sums); ++sum) kernel(sum);
    std::copy_n(totals_.data(), sums.size(), sums.begin());
  }
  ranks_.sum(sums);
  return sums;
}

}  // namespace karpos
