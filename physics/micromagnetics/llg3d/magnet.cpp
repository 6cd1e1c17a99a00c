#include "micromagnetics/llg3d/magnet.hpp"

#include <utility>

#include "micromagnetics/llg3d/default_march.hpp"
#include "parallel/profile.hpp"

namespace karpos::micromagnetics::llg3d {
namespace {

template <class Real>
struct Normalise {
  Field<Real> m;
  Block block;
  Kokkos::View<std::int64_t> first_bad;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    using T = Pack<Real>;
    const auto [unit, is_valid] = normalise<Real>(m.template vector<T>(i, j, k));
    const T zero(0);
    m.set_vector(i, j, k,
                 Vector<T>{select(is_valid, unit.x, zero), select(is_valid, unit.y, zero),
                           select(is_valid, unit.z, zero)});
    if (!any(!is_valid)) return;
    const T is_bad = select(is_valid, zero, T(1));
    for (int offset = 0; offset < pack_width<Real> && i + offset < block.x.count; ++offset) {
      if (lane(is_bad, offset) != 0) keep_lowest(first_bad(), block.global_index(i + offset, j, k));
    }
  }
};

/// Adds up a pack's worth of columns along y or z, whichever is not the input's x.
template <class Real>
struct SumColumns {
  Field<Real> m;
  Block block;
  bool goes_along_y;
  FixedPoint sums;
  Kokkos::View<std::int64_t*> profile;

  /// The input's x is not averaged over.
  KARPOS_INLINE double weight(const Axis& axis, int given, int index) const {
    return given == 0 ? 1 : static_cast<double>(trapezoid_weight(axis, axis.begin + index));
  }

  KARPOS_INLINE void operator()(int i, int first_j, int first_k) const {
    using T = Pack<double>;
    Vector<T> sum{0.0, 0.0, 0.0};
    for (int along = 0; along < (goes_along_y ? block.y : block.z).count; ++along) {
      const int j = goes_along_y ? along : first_j, k = goes_along_y ? first_k : along;
      sum = sum + T(weight(block.y, block.order.y, j) * weight(block.z, block.order.z, k)) *
                      m.template vector<T>(i, j, k);
    }
    for (int offset = 0; offset < pack_width<double> && i + offset < block.x.count; ++offset) {
      const std::int64_t place =
          block.given(block.x.begin + i + offset, block.y.begin + first_j, block.z.begin + first_k).x;
      for (int axis = 0; axis < 3; ++axis)
        sums.add(profile(3 * place + axis),
                 weight(block.x, block.order.x, i + offset) * lane(sum[axis], offset));
    }
  }
};

Triple mean_of(const std::int64_t* sum, const FixedPoint& sums, double weight) {
  return {sums.value(sum[0]) / weight, sums.value(sum[1]) / weight, sums.value(sum[2]) / weight};
}

}  // namespace

template <class Real>
Magnet<Real>::Magnet(const Mesh& mesh, std::uint64_t seed, const Communicator& ranks)
    : Magnet(mesh, seed, ranks, Marcher<Real>::template of<DefaultMarch<Real>>()) {}

template <class Real>
Magnet<Real>::Magnet(const Mesh& mesh, std::uint64_t seed, const Communicator& ranks,
                     const Marcher<Real>& marcher)
    : block_(mesh.block),
      ranks_(ranks),
      m_("llg3d::m", marcher.layout(block_)),
      spare_("llg3d::spare", marcher.layout(block_)),
      halo_(block_, m_, ranks),
      generator_(seed),
      total_weight_(trapezoid_total(block_.x) * trapezoid_total(block_.y) * trapezoid_total(block_.z)),
      sums_(total_weight_),
      tallies_("llg3d::tallies", longest_queue) {
  const auto slab = [&](int first, int end) {
    Block planes = block_;
    planes.z.begin += first;
    planes.z.count = end - first;
    return Slab{planes, marcher.plan(planes)};
  };
  const int depth = block_.z.count, reach = m_.ghosts_z;
  if (!marcher.overlaps_halo || reach == 0 || depth < least_overlapped_depth) {
    late_ = {slab(0, depth)};
  } else {
    early_ = {slab(reach, depth - reach)};
    late_ = {slab(0, reach), slab(depth - reach, depth)};
  }
}

template <class Real>
double Magnet<Real>::field_bytes(const Block& block) {
  return static_cast<double>(DefaultMarch<Real>::layout(block).size) * sizeof(Real);
}

template <class Real>
std::int64_t Magnet<Real>::normalise() {
  const Kokkos::View<std::int64_t> first_bad("llg3d::first_bad");
  Kokkos::deep_copy(first_bad, no_index);
  for_each_pack<Real>("llg3d::normalise", block_.extent(), Normalise<Real>{m_, block_, first_bad});
  std::array<std::int64_t, 1> lowest{};
  Kokkos::deep_copy(lowest[0], first_bad);
  ranks_.minimum(lowest);
  return lowest[0];
}

template <class Real>
void Magnet<Real>::queue_step(std::int64_t number, const Rates<Real>& rates,
                              const std::array<Field<Real>, 2>& applied) {
  const auto step_over = [&](const std::vector<Slab>& slabs) {
    for (const Slab& slab : slabs) {
      const auto start = [&](const Field<Real>& field) {
        return field.is_allocated() ? field.at(0, 0, slab.block.z.begin - block_.z.begin) : nullptr;
      };
      slab.launch({.block = slab.block,
                   .layout = m_,
                   .before = start(m_),
                   .after = start(spare_),
                   .applied = {start(applied[0]), start(applied[1])},
                   .rates = rates,
                   .generator = generator_,
                   .number = static_cast<std::uint64_t>(number),
                   .sums = sums_,
                   .tally = tallies_.data() + queued_});
    }
  };
  halo_.exchange(m_, [&] { step_over(early_); });
  step_over(late_);
  ++queued_;
  note_cost("llg3d::step", Cost::of<Real>(applied[0].is_allocated() ? 12 : 6, 250) *
                               static_cast<double>(volume(block_.extent())));
  std::swap(m_, spare_);
}

template <class Real>
std::vector<typename Magnet<Real>::Outcome> Magnet<Real>::collect() {
  std::vector<StepTally> tallies(std::exchange(queued_, 0));
  const auto used = Kokkos::subview(tallies_, std::pair<std::size_t, std::size_t>(0, tallies.size()));
  Kokkos::deep_copy(HostView<StepTally>(tallies.data(), tallies.size()), used);
  Kokkos::deep_copy(Device(), used, StepTally{});

  std::vector<std::int64_t> sums, first_bad;
  for (const StepTally& tally : tallies) {
    sums.insert(sums.end(), std::begin(tally.sum), std::end(tally.sum));
    first_bad.push_back(tally.first_bad);
  }
  ranks_.sum(sums);
  ranks_.minimum(first_bad);
  std::vector<Outcome> outcomes(tallies.size());
  for (std::size_t step = 0; step < outcomes.size(); ++step) {
    outcomes[step] = {mean_of(&sums[3 * step], sums_, total_weight_), first_bad[step]};
  }
  return outcomes;
}

template <class Real>
std::vector<Triple> Magnet<Real>::profile() const {
  const Block given = block_.as_given();
  const double weight = trapezoid_total(given.y) * trapezoid_total(given.z);
  const FixedPoint sums(weight);
  const Kokkos::View<std::int64_t*> totals("llg3d::profile", std::int64_t{3} * given.x.points);
  const bool goes_along_y = block_.order.y != 0;
  Extent columns = block_.extent();
  columns[goes_along_y ? 1 : 2] = 1;
  for_each_pack<double>("llg3d::profile", columns, SumColumns<Real>{m_, block_, goes_along_y, sums, totals});
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), totals);
  ranks_.sum(std::span(on_host.data(), on_host.size()));
  std::vector<Triple> means(given.x.points);
  for (std::size_t i = 0; i < means.size(); ++i) means[i] = mean_of(&on_host(3 * i), sums, weight);
  return means;
}

template class Magnet<float>;
template class Magnet<double>;

}  // namespace karpos::micromagnetics::llg3d
