#include "lattice/gauge/field.hpp"

namespace karpos::lattice {
namespace {

Site site_in(const Layout& layout, const Coordinates& global) {
  return {{global[0] - layout.low[0], global[1] - layout.low[1], global[2] - layout.low[2],
           global[3] - layout.low[3]}};
}

void set_to_unit(const Buffer<ColourMatrix>& links) {
  for_each_index(
      "lattice::unit_links", links.extent_int(0),
      KOKKOS_LAMBDA(int link) { links(link) = ColourMatrix::diagonal(1); });
}

}  // namespace

GaugeField::GaugeField(Layout layout) : layout_(std::move(layout)) {
  Coordinates low = layout_.low, size = layout_.size;
  for (int axis = 0; axis < 4; ++axis) {
    box_.low[axis] = low[axis];
    box_.size[axis] = size[axis];
    box_.extents[axis] = layout_.extents[axis];
    box_.halo[axis] = layout_.is_split(axis) ? 1 : 0;
    low[axis] -= box_.halo[axis];
    size[axis] += 2 * box_.halo[axis];
  }
  links_ = allocate<ColourMatrix>("lattice::links", 4 * volume_of(size));
  set_to_unit(links_);

  std::vector<Coordinates> wanted;
  std::vector<int> places;
  for_each_site(low, size, [&](const Coordinates& site) {
    if (layout_.owner(layout_.wrapped(site)) == layout_.ranks.rank()) return;
    wanted.push_back(layout_.wrapped(site));
    places.push_back(box_.place(site_in(layout_, site)));
  });
  const Requests requests(layout_, wanted);
  halo_ =
      Shipment(layout_.ranks,
               requests.places([&](const Coordinates& site) { return box_.place(site_in(layout_, site)); }));
  std::vector<int> by_arrival(places.size());
  for (std::size_t item = 0; item < places.size(); ++item) by_arrival[requests.arrival[item]] = places[item];
  halo_places_ = copy_of("lattice::halo_places", by_arrival.data(), by_arrival.size());
  arrived_ = allocate<ColourMatrix>("lattice::halo", 4 * places.size());
}

void GaugeField::fill_halo(ColourMatrix* values, int width) const {
  halo_.send(values, arrived_.data(), width);
  const ColourMatrix* const arrived = arrived_.data();
  const int* const places = halo_places_.data();
  for_each_index(
      "lattice::place_halo", halo_places_.extent_int(0) * width, KOKKOS_LAMBDA(int item) {
        values[std::int64_t{places[item / width]} * width + item % width] = arrived[item];
      });
}

std::vector<double> GaugeField::reals() const {
  std::vector<double> reals;
  reserve_huge(reals, std::size_t{72} * sites());
  reals.resize(std::size_t{72} * sites());
  const auto staging = allocate<double>("lattice::own_links", on_gpu ? reals.size() : 0);
  auto* const own = reinterpret_cast<ColourMatrix*>(on_gpu ? staging.data() : reals.data());
  const Links all = links();
  for_each_index(
      "lattice::get_links", 4 * sites(),
      KOKKOS_LAMBDA(int link) { own[link] = all(all.box.site(link / 4), link % 4); });
  copy_bytes(reals.data(), staging.data(), staging.size() * sizeof(double));
  return reals;
}

void GaugeField::set_reals(const std::vector<double>& reals) {
  const auto staging = copy_of("lattice::own_links", reals.data(), on_gpu ? reals.size() : 0);
  const auto* const own = reinterpret_cast<const ColourMatrix*>(on_gpu ? staging.data() : reals.data());
  const Links all = links();
  for_each_index(
      "lattice::set_links", 4 * sites(),
      KOKKOS_LAMBDA(int link) { all(all.box.site(link / 4), link % 4) = own[link]; });
  fill_halo(all.values, 4);
  Kokkos::fence();  // the staging room is about to go
}

GaugeField GaugeField::with_reals(const std::vector<double>& reals, int rows) const {
  GaugeField other = *this;
  const auto links = other.links_ = allocate<ColourMatrix>("lattice::links", links_.size());
  other.set_reals(reals);
  if (rows == 2)
    for_each_index(
        "lattice::third_rows", links.extent_int(0), KOKKOS_LAMBDA(int link) { links(link).complete(); });
  return other;
}

GaugeField::Traces GaugeField::traces() const {
  const Links all = links();
  Tally tally(layout_.ranks, 3);
  tally.add(
      "lattice::plaquette", sites(), std::array{0, 1, 2}, KOKKOS_LAMBDA(int number, double* sums) {
        const Site site = all.box.site(number);
        for (int axis = 0; axis < 4; ++axis) {
          for (int other = 0; other < axis; ++other)
            sums[0] += (all(site, axis) * staple_of(all, site, axis, other, true)).real_trace();
          sums[1] += all(site, axis).real_trace();
          sums[2] += all(site, axis).is_unitary() ? 0 : 1;
        }
      });
  const auto sums = tally.collect();
  const auto count = static_cast<double>(volume_of(layout_.extents));
  return {sums[0] / (18 * count), sums[1] / (12 * count), sums[2] == 0};
}

}  // namespace karpos::lattice
