#include "md/forces/neighbours.hpp"

#include "md/forces/neighbour_search.hpp"

namespace karpos::md {

template <class T>
NeighbourList<T>::NeighbourList(double cutoff, const std::vector<Real>& tags, bool skips_zeros,
                                const Lists& exclusions)
    : cutoff_(cutoff),
      skips_zeros_(skips_zeros),
      tags_(copy_of("md::tags", tags.data(), tags.size())),
      exclusion_offsets_(
          copy_of("md::exclusion_offsets", exclusions.offsets.data(), exclusions.offsets.size())),
      exclusions_(copy_of("md::exclusions", exclusions.items.data(), exclusions.items.size())),
      longest_("md::longest_row", 1) {
  if (skips_zeros)
    fraction_ -=
        static_cast<double>(std::count(tags.begin(), tags.end(), 0)) / static_cast<double>(tags.size());
}

template <class T>
void NeighbourList<T>::build(const Atoms& atoms, const Surroundings& around) {
  const Region& block = around.block;
  origin_ = 0.5 * (block.low + block.high);
  // The margin covers the rounding of the packs.
  const Vec extent = block.high - block.low;
  const double reach = cutoff_ + around.skin;
  const double radius = reach * (1 + 1e-6) +
                        4 * std::numeric_limits<Real>::epsilon() * std::max({extent.x, extent.y, extent.z});
  const Region region{block.low - same_on_all_axes(radius), block.high + same_on_all_axes(radius)};
  const double density = around.density * fraction_;
  pairs_each_ = 2.1 * density * std::pow(cutoff_, 3);
  Cells cells = Cells::over(region, density, view_.is_half ? view_.width : 16, atoms.count);

  fill_slots(atoms, place_images(atoms, region, cells));
  for_each_index("md::fill_packs", view_.clusters,
                 FillPacks<T>{view_, atoms.anchor.data(), atoms.anchor_lengths, origin_});
  cells.low = cells.low - origin_;
  find_neighbours(cells, {block.low - origin_, block.high - origin_}, radius, density);
  if (exclusions_.size() == 0) return;
  for_each_index("md::exclude", view_.rows,
                 Exclude<T>{view_, exclusion_offsets_.data(), exclusions_.data(), rough_indices_.data(),
                            atoms.anchor_lengths});
}

template <class T>
int NeighbourList<T>::place_images(const Atoms& atoms, const Region& region, const Cells& cells) {
  make_room(image_offsets_, "md::image_offsets", atoms.count + 1);
  FindImages<Real> find{atoms.anchor.data(),
                        atoms.index.data(),
                        skips_zeros_ ? tags_.data() : nullptr,
                        region,
                        atoms.anchor_lengths,
                        same_on_all_axes(1) / atoms.anchor_lengths,
                        cells,
                        image_offsets_.data(),
                        nullptr,
                        nullptr};
  for_each_index("md::count_images", atoms.count, find);
  const int images = counts_to_offsets(image_offsets_.data(), atoms.count);
  make_room(found_, "md::found_images", images + 1);
  find.images = found_.data();
  find.keys = sorter_.keys(images);
  for_each_index("md::list_images", atoms.count, find);
  const int slots = sorter_.count(cells, images, view_.width);
  sorter_.arrange(images);
  return slots;
}

template <class T>
void NeighbourList<T>::fill_slots(const Atoms& atoms, int slots) {
  const auto room = [](auto& buffer, const char* label, std::size_t count) {
    make_room(buffer, label, count);
    return buffer.data();
  };
  view_.clusters = slots / view_.width;
  view_.packs = room(packs_, "md::packs", std::size_t{4} * (slots + Search<T>::tried_together));
  view_.images = room(images_, "md::images", slots);
  view_.indices = room(indices_, "md::slot_indices", slots);
  view_.own_lanes = room(own_lanes_, "md::own_lanes", view_.clusters);
  view_.first_rows = room(first_rows_, "md::first_rows", view_.clusters + 1);
  for_each_index("md::fill_slots", view_.clusters,
                 FillSlots<T>{view_, sorter_.order(), atoms.index.data(), found_.data(), tags_.data(),
                              room(rough_indices_, "md::rough_indices", slots), atoms.own});
  view_.rows = counts_to_offsets(view_.first_rows, view_.clusters);
  view_.slots = room(slots_, "md::row_slots", view_.rows);
  view_.starts = room(starts_, "md::row_starts", view_.rows);
  view_.ends = room(ends_, "md::row_ends", view_.rows);
  view_.lengths = room(lengths_, "md::row_lengths", view_.rows);
}

template <class T>
void NeighbourList<T>::find_neighbours(const Cells& cells, const Region& block, double radius,
                                       double density) {
  const Region inner{block.low + same_on_all_axes(radius), block.high - same_on_all_axes(radius)};
  const double expected = 4.2 * density * std::pow(radius, 3) / (view_.width * view_.bundled);
  for (int longest = view_.capacity > 0 ? view_.capacity - 1
                                        : static_cast<int>(std::min(expected, 1e3 / view_.bundled));
       longest >= 0;) {
    if (longest >= view_.capacity) view_.capacity = longest + longest / 32 + 2;
    make_room(bundles_, "md::neighbours", std::size_t{1} * round_up(view_.rows, warp_size) * view_.capacity);
    view_.bundles = bundles_.data();
    longest = -1;
    copy_bytes(longest_.data(), &longest, sizeof longest);
    for_each_index("md::find_neighbours", view_.clusters,
                   Search<T>{view_, cells, sorter_.offsets(), inner, radius, longest_.data()});
    note_cost("md::find_neighbours", cost(9) * std::pow(radius / cutoff_, 3));
    copy_bytes(&longest, longest_.data(), sizeof longest);
  }
}

template <class T>
void NeighbourList<T>::update(const Atoms& atoms) const {
  for_each_index("md::fill_packs", view_.clusters,
                 FillPacks<T>{view_, atoms.position.data(), atoms.lengths, origin_});
  note_cost("md::fill_packs",
            Cost{.bytes = sizeof(Image) + sizeof(Vec) + 3 * sizeof(Real)} * view_.clusters * view_.width);
}

#define KARPOS_INSTANTIATE(T) template class NeighbourList<T>;
KARPOS_FOR_SCALARS_AND_PACKS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::md
