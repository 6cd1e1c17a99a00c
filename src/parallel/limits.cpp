#include "parallel/limits.hpp"

#include "base/stopwatch.hpp"
#include "parallel/indexed.hpp"
#include "parallel/masks.hpp"

namespace karpos {
namespace {

/// A virtual machine's cores may be shared for a while, which would lower the limit and so flatter the
/// kernels.
double fastest_seconds(const std::function<void()>& work) {
  double fastest = HUGE_VAL;
  const Stopwatch all;
  for (int repeat = 0; repeat < 5 || (!on_gpu && all.seconds() < 1); ++repeat) {
    Kokkos::fence();
    const Stopwatch watch;
    work();
    Kokkos::fence();
    fastest = std::min(fastest, watch.seconds());
  }
  return fastest;
}

template <class Real>
struct MultiplyAdds {
  static constexpr int chains = 12, unrolled = 4;
  int rounds;
  Real factor;
  Real* results;

  KARPOS_INLINE void operator()(int thread) const {
    using T = Pack<Real>;
    T values[chains], sum(0);
    KARPOS_UNROLL
    for (int chain = 0; chain < chains; ++chain) values[chain] = T(static_cast<Real>(thread + chain));
    for (int round = 0; round < rounds; ++round) {
      KARPOS_UNROLL
      for (int repeat = 0; repeat < unrolled; ++repeat) {
        KARPOS_UNROLL
        for (T& value : values) value = fma(value, T(factor), T(1));
      }
    }
    for (const T& value : values) sum += value;
    results[thread] = add_lanes(sum);
  }
};

template <class Real>
double peak_in() {
  using Kernel = MultiplyAdds<Real>;
  const int threads = processor_count() * (on_gpu ? 8192 : 1), rounds = on_gpu ? 2000 : 500'000;
  const auto results = allocate<Real>("limits::results", threads);
  const double seconds = fastest_seconds([&] {
    for_each_index("limits::arithmetic", threads, Kernel{rounds, 0.5, results.data()});
  });
  return 2.0 * pack_width<Real> * Kernel::chains * Kernel::unrolled * rounds * threads / seconds;
}

}  // namespace

double copy_bandwidth() {
  constexpr std::int64_t count = on_gpu ? 1 << 28 : 1 << 25;
  const auto from = zeros<double>("limits::from", count), to = zeros<double>("limits::to", count);
  return 2.0 * sizeof(double) * count / fastest_seconds([&] { Kokkos::deep_copy(to, from); });
}

double arithmetic_peak(bool in_double) { return in_double ? peak_in<double>() : peak_in<float>(); }

}  // namespace karpos
