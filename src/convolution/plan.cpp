#include "convolution/plan.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>

namespace karpos::convolution {
namespace {

/// Empty if the length has a prime factor above 5, or takes too many passes.
std::vector<int> radices_of(int length, bool ends_in_product) {
  int last = 1;
  if (ends_in_product) last = length % 4 == 0 && length > 4 ? 4 : length % 2 == 0 && length > 2 ? 2 : 1;
  length /= last;
  std::vector<int> radices;
  for (const int radix : {8, 4, 2, 5, 3}) {
    // Two passes of 4 beat one of 8 and one of 2.
    for (; length % radix == 0 && (radix != 8 || length % 32 != 16); length /= radix)
      radices.push_back(radix);
  }
  if (radices.empty()) radices.push_back(1);
  if (ends_in_product) radices.push_back(last);
  return length == 1 && radices.size() <= Passes<double>::most ? radices : std::vector<int>{};
}

}  // namespace

Plan Plan::of(const Axis& axis, bool is_real, bool ends_in_product) {
  const int points = axis.points;
  Plan plan{.points = points, .length = points, .radices = radices_of(points, ends_in_product)};
  // A periodic axis of awkward length passes as an open one, whose tensor happens to repeat.
  plan.wraps = !is_real && (points == 1 || (axis.edge == Edge::periodic && !plan.radices.empty()));
  if (plan.wraps) return plan;
  const int multiple = is_real && points > long_line ? run : 1;
  double least = std::numeric_limits<double>::infinity();
  for (int length = round_up(points, multiple); length <= static_cast<int>(std::bit_ceil<unsigned>(points));
       length += multiple) {
    const auto radices = radices_of(length, ends_in_product);
    // Moving a value in and out costs about as much as three passes.
    const double cost = length * (3.0 + static_cast<double>(radices.size()));
    if (radices.empty() || cost >= least) continue;
    least = cost;
    plan.length = length;
    plan.radices = radices;
  }
  if (multiple > 1) std::ranges::reverse(plan.radices);
  return plan;
}

int Plan::blocks_after(int passes) const {
  return std::accumulate(radices.begin(), radices.begin() + passes, 1, std::multiplies());
}

std::vector<std::complex<double>> Plan::twiddles() const {
  std::vector<std::complex<double>> table;
  std::vector<double> turns{wraps ? 0 : 0.25};  // of c, for each block
  for (const int radix : radices) {
    for (int power = 1; power < radix; ++power) {
      for (const double turn : turns)
        table.push_back(std::polar(1.0, 2 * std::numbers::pi * turn * power / radix));
    }
    std::vector<double> next;
    for (const double turn : turns) {
      for (int factor = 0; factor < radix; ++factor) next.push_back((turn + factor) / radix);
    }
    turns = std::move(next);
  }
  return table;
}

Pass Plan::pass(int number, int parts, int columns) const {
  const int blocks = blocks_after(number), radix = radices[number], span = length / blocks / radix;
  // The earlier passes have (radix - 1) twiddles for each block, which makes one fewer than these blocks.
  Pass pass{{}, radix, columns, span, blocks - 1, blocks};
  pass.shares = pass.is_swapped() != 0 ? Shares<4>({span, 1, blocks / parts})
                                       : Shares<4>({columns, span, blocks / parts});
  return pass;
}

}  // namespace karpos::convolution
