#include "io/array.hpp"

#include <algorithm>
#include <numeric>

namespace karpos {

std::int64_t Box::size() const {
  return std::accumulate(count.begin(), count.end(), std::int64_t{1}, std::multiplies());
}

std::vector<Box> Box::pieces(std::int64_t most_values) const {
  if (size() == 0) return {};
  if (size() <= most_values) return {*this};
  const auto axis =
      std::find_if(count.begin(), count.end(), [](auto length) { return length > 1; }) - count.begin();
  const std::int64_t layers = std::max<std::int64_t>(1, most_values / (size() / count[axis]));
  std::vector<Box> all;
  for (std::int64_t done = 0; done < count[axis]; done += layers) {
    Box slab = *this;
    slab.first[axis] += done;
    slab.count[axis] = std::min(layers, count[axis] - done);
    const auto parts = slab.pieces(most_values);
    all.insert(all.end(), parts.begin(), parts.end());
  }
  return all;
}

}  // namespace karpos
