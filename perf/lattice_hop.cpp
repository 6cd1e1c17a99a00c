// The rate of the Wilson-clover hop in single precision, for 12 sources.
#include <iostream>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "lattice/quarks/wilson.hpp"

namespace karpos::lattice {
namespace {

void time_hop(int extent) {
  const GaugeField field({{}, {extent, extent, extent, extent}, {}});
  update(field, 6, 0, 1, 0);
  const Sites sites(field.layout());
  const auto stencil = make_wilson<float>(sites, field, {0.13, 1.769, {1, 1, 1, -1}});
  solvers::Space space = stencil->space();
  const auto in = space.vectors<Complex<float>>("in", 1), out = space.vectors<Complex<float>>("out", 1);
  space.randomise(in, 1);
  std::array<double, 21> seconds{};
  for (double& each : seconds) {
    Kokkos::fence();
    const Stopwatch watch;
    stencil->apply(in, out);
    Kokkos::fence();
    each = watch.seconds();
  }
  std::sort(seconds.begin(), seconds.end());
  // The usual count for the hop alone; the kernel also applies the inverse of the clover term, which is 504
  // more.
  constexpr double flops = 1320;
  std::cout << extent << "^4: "
            << rounded_digits(flops * sources * sites.total() / seconds[seconds.size() / 2] / 1e9, 3)
            << " GFLOP/s\n";
}

}  // namespace
}  // namespace karpos::lattice

int main() {
  const karpos::Backend backend({});
  for (const int extent : {8, karpos::on_gpu ? 32 : 16}) karpos::lattice::time_hop(extent);
}
