#include "lattice/bench.hpp"

#include "base/hash.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "lattice/quarks/coarse.hpp"
#include "lattice/quarks/wilson.hpp"

namespace karpos::lattice {
namespace {

std::vector<double> seconds_of(const std::function<void()>& call) {
  constexpr int repeats = 5, calls = 10;
  call();
  std::vector<double> seconds;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    Kokkos::fence();
    const Stopwatch watch;
    for (int turn = 0; turn < calls; ++turn) call();
    Kokkos::fence();
    seconds.push_back(watch.seconds() / calls);
  }
  return seconds;
}

/// Each site gets the same values whatever its place and rank.
template <class Number>
void fill_at_random(const Buffer<Number>& values, const Sites& sites) {
  std::vector<std::int64_t> global;
  for (const Coordinates& site : sites.coordinates()) global.push_back(sites.layout.global_number(site));
  const auto numbers = to_device("lattice::numbers", global);
  const int each = values.extent_int(0) / std::max(sites.total(), 1);
  for_each_index(
      "lattice::fill", values.extent_int(0), KOKKOS_LAMBDA(int at) {
        const std::uint64_t bits = hash_at(numbers(at / each) * each + at % each, 1);
        values(at) = Number(static_cast<std::int32_t>(bits) * 0x1p-31F,
                            static_cast<std::int32_t>(bits >> 32) * 0x1p-31F);
      });
}

/// Unlike the norm of `out`, its overlap with `in` changes whenever a term comes from the wrong place.
struct Overlap {
  const Narrow *in, *out;

  KARPOS_INLINE void operator()(int at, double* sums) const {
    sums[0] += (conjugate(in[at]) * out[at]).real();
  }
};

/// To each parity in turn. The counts are for one site: of operations for each source, and of matrices'
/// bytes.
KernelTiming time_hop(const std::string& name, Stencil<float>& stencil, double flops, double matrix_bytes) {
  const auto in = stencil.allocate_field(), out = stencil.allocate_field();
  fill_at_random(in, stencil.sites());
  const auto volume = static_cast<double>(volume_of(stencil.sites().layout.extents));
  return {text(name, ' ', stencil.sites().layout.extents[0], "^4, ", counted(stencil.width(), "source")),
          seconds_of([&] {
            for (int part = 0; part < 2; ++part)
              stencil.hop(
                  {part, in.data() + stencil.start(1 - part), nullptr, 1, out.data() + stencil.start(part)});
          }),
          volume * flops * stencil.width(),
          volume * (matrix_bytes + 2.0 * sizeof(Narrow) * stencil.site_values()),
          sum_over_indices<1>("lattice::overlap", in.extent_int(0), stencil.sites().layout.ranks,
                              Overlap{in.data(), out.data()})[0]};
}

void add_timings(const Communicator& ranks, int extent, int coarse_extent,
                 std::vector<KernelTiming>& timings) {
  constexpr int size = 48;
  const GaugeField field({ranks, {extent, extent, extent, extent}, {}});
  update(field, 6, 0, 1, 0);
  const Sites sites(field.layout());
  for (const int width : {1, all_sources}) {
    // The least that links can take is 12 reals each, and the clover term 72.
    timings.push_back(
        time_hop("hop", *make_wilson<float>(sites, field, {0.13, 0, {1, 1, 1, -1}}, width), 1320, 384));
    timings.push_back(time_hop(
        "clover hop", *make_wilson<float>(sites, field, {0.13, 1.769, {1, 1, 1, -1}}, width), 1824, 672));
  }

  const Sites blocks({ranks, {coarse_extent, coarse_extent, coarse_extent, coarse_extent}, {}});
  const Galerkin matrices(blocks, size);
  fill_at_random(matrices.x, blocks);
  fill_at_random(matrices.y, blocks);
  const auto volume = static_cast<double>(volume_of(blocks.layout.extents));
  constexpr double elements = 1.0 * size * size;
  for (const int width : {1, all_sources}) {
    Coarse coarse(blocks, matrices, width);
    const KernelTiming hop =
        timings.emplace_back(time_hop("coarse hop", coarse, 64 * elements, 32 * elements));
    if (width == 1) continue;
    timings.push_back({text("Yhat ", coarse_extent, "^4, n = ", size),
                       seconds_of([&] { coarse.store_links(matrices); }), volume * 64 * elements * size,
                       volume * 104 * elements, hop.check});
    timings.push_back({text("Yhat ", coarse_extent, "^4, its largest part alone"),
                       seconds_of([&] { coarse.find_largest(matrices); }), volume * 64 * elements * size,
                       volume * 72 * elements, coarse.largest()});
  }
}

}  // namespace

std::vector<KernelTiming> time_kernels(const Communicator& ranks) {
  std::vector<KernelTiming> timings;
  add_timings(ranks, 8, 4, timings);
  add_timings(ranks, on_gpu ? 32 : 16, on_gpu ? 8 : 6, timings);
  return timings;
}

}  // namespace karpos::lattice
