#include "parallel/totals.hpp"

namespace karpos {
namespace {

/// A warp finishes each value.
struct CollectTotal {
  const double* partial;
  double* totals;
  int warps, sums;

  KARPOS_INLINE void operator()(int thread) const {
    const int index = thread / warp_size;
    double sum = 0, most = 0;
    constexpr int batch = 16;  // loads in flight
    for (int first = thread % warp_size; first < warps; first += batch * warp_size) {
      KARPOS_UNROLL
      for (int turn = 0; turn < batch; ++turn) {
        const int warp = first + turn * warp_size;
        const double value = partial[index * warps + min(warp, warps - 1)];
        sum += warp < warps ? value : 0;
        most = max(most, value);
      }
    }
    sum = warp_sum(sum);
    most = warp_max(most);
    if (thread % warp_size == 0) totals[index] = index < sums ? sum : most;
  }
};

}  // namespace

Totals::Totals(Communicator ranks, const Extent& extent)
    : ranks_(std::move(ranks)),
      extent_(extent),
      most_warps_(processor_count() * (on_gpu ? 96 : 1)),
      partial_("totals::partial", most_values * most_warps_),
      totals_("totals::totals", most_values) {}

std::vector<double> Totals::collect(int warps, int sums, int count) const {
  std::vector<double> values(count);
  const CollectTotal kernel{partial_.data(), on_gpu ? totals_.data() : values.data(), warps, sums};
  if constexpr (on_gpu) {
    for_each_index("totals::collect", count * warp_size, kernel);
    copy_bytes(values.data(), totals_.data(), count * sizeof(double));
  } else {
    for (int index = 0; index < count; ++index) kernel(index);
  }
  ranks_.sum(std::span(values).first(sums));
  ranks_.maximum(std::span(values).subspan(sums));
  return values;
}

}  // namespace karpos
