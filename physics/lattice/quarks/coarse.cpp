#include "lattice/quarks/coarse.hpp"

namespace karpos::lattice {
namespace {

constexpr int largest_short = 32767;

/// The sources become the unit vectors from `first` on, at every site.
void set_unit_vectors(const Buffer<Narrow>& field, int size, int first) {
  for_each_index(
      "lattice::unit_vectors", field.extent_int(0),
      KOKKOS_LAMBDA(int at) { field(at) = at / sources % size == first + at % sources ? 1 : 0; });
}

/// The sources are the columns of X from `first` on.
void take_columns(const Buffer<Narrow>& field, int size, int first, const Buffer<Complex<double>>& blocks) {
  for_each_index(
      "lattice::take_columns", field.extent_int(0), KOKKOS_LAMBDA(int at) {
        const int column = first + at % sources;
        if (column < size)
          blocks(std::int64_t{at / sources} * size + column) =
              Complex<double>(field(at).real(), field(at).imag());
      });
}

/// Forms Yhat = Y / X, twelve columns at a time. It finds the largest part, or else stores the products.
struct Precondition {
  const Narrow *inverses, *columns;  ///< The columns are fields, by batch and direction.
  int sites, size, row_length;
  float scale;
  std::int16_t* links;  ///< Null to find the largest.

  KARPOS_INLINE void operator()(int item, float& largest) const {
    const TilePlace at(item, size);
    const int batches = divide_up(size, sources), batch = static_cast<int>(at.group % batches);
    const std::int64_t link = at.group / batches, site = link / directions,
                       field = batch * directions + link % directions;
    Tile<float> tile;
    tile.add_rows(inverses + (site * size + at.row) * size, size, at.valid,
                  columns + (field * sites + site) * size * sources + at.source, size);
    tile.finish(at.valid, [&](int offset, const ComplexPack<float>& sum) KARPOS_INLINED {
      Narrow values[complex_pack_width];
      sum.store(values);
      const int first = batch * sources + at.source + offset % sources;
      for (int part = 0; part < 2 * min(complex_pack_width, size - first); ++part) {
        const float value = part % 2 == 0 ? values[part / 2].real() : values[part / 2].imag();
        largest = max(largest, is_finite(value) ? abs(value) : HUGE_VALF);
        if (links == nullptr) continue;
        links[((link * size + at.row + offset / sources) * row_length + first) * 2 + part] =
            static_cast<std::int16_t>(
                min<float>(max<float>(nearbyint(scale * value), -largest_short), largest_short));
      }
    });
  }
};

struct CoarseHop {
  static constexpr int chunk = 8;
  Hop<float> task;
  Neighbourhood<float> field;
  const std::int16_t* links;
  int size, row_length;

  KARPOS_INLINE void operator()(int item) const {
    const TilePlace at(item, size);
    Tile<float> tile;
    for (int direction = 0; direction < directions; ++direction) {
      if ((task.chosen >> direction & 1) == 0) continue;
      const std::int16_t* const rows =
          links + ((at.group * directions + direction) * size + at.row) * row_length * 2;
      const Narrow* const there = field.at(at.group, direction) + at.source;
      for (int first = 0; first < size; first += chunk) {
        // A few columns are widened at once, which a CPU does in vectors.
        float widened[tile_rows][2 * chunk];
        KARPOS_UNROLL
        for (int row = 0; row < tile_rows; ++row) {
          const std::int16_t* const own = rows + (min(row, at.valid - 1) * row_length + first) * 2;
          for (int part = 0; part < 2 * chunk; ++part) widened[row][part] = own[part];
        }
        for (int column = 0, count = min(int{chunk}, size - first); column < count; ++column)
          tile.add(there + (first + column) * sources,
                   [&](int row) KARPOS_INLINED { return &widened[row][2 * column]; });
      }
    }
    tile.finish(at.valid, [&](int offset, const ComplexPack<float>& sum)
                              KARPOS_INLINED { task.deliver(at.offset(size) + offset, sum); });
  }
};

}  // namespace

Coarse::Coarse(Stencil<float>& fine, const Transfer& transfer)
    : Stencil(transfer.coarse(), 2 * transfer.vectors(), 2 * transfer.vectors()) {
  // M acts on twelve columns of P at a time, one direction at a time. What crosses a block's face is Y, and
  // the rest X.
  const int size = components(), all = fine.sites().total();
  const auto basis = fine.allocate_field(), hopped = fine.allocate_field(), image = fine.allocate_field(),
             inner = allocate_field();
  const auto blocks = allocate<Complex<double>>("lattice::x", std::size_t{1} * sites().total() * size * size);
  const auto columns = allocate<Narrow>("lattice::y", inner.size() * directions * divide_up(size, sources));
  Narrow* next = columns.data();
  for (int first = 0; first < size; first += sources) {
    set_unit_vectors(inner, size, first);
    transfer.prolong(inner.data(), basis.data(), all);
    fine.multiply(basis.data(), image.data(), all, false);
    transfer.project(image.data(), inner.data(), {all}, false);
    for (int direction = 0; direction < directions; ++direction, next += inner.size()) {
      for (int part = 0; part < fine.sites().parts; ++part)
        fine.hop({part, basis.data() + fine.start(fine.sites().opposite(part)), nullptr, 1,
                  hopped.data() + fine.start(part), 1U << direction});
      fine.multiply(hopped.data(), image.data(), all, false);
      transfer.project(image.data(), next, {all, 1U << direction, true}, false);
      transfer.project(image.data(), inner.data(), {all, 1U << direction, false}, true);
    }
    take_columns(inner, size, first, blocks);
  }
  set_blocks(blocks);
  precondition(columns);
}

void Coarse::precondition(const Buffer<Narrow>& columns) {
  const int size = components();
  Precondition kernel{blocks(true), columns.data(), sites().total(), size, row_length(), 0, nullptr};
  const Indices items(0, TilePlace::items(sites().total() * directions * divide_up(size, sources), size));
  float largest = 0;
  Kokkos::parallel_reduce("lattice::yhat_largest", items, kernel, Kokkos::Max<float>(largest));
  std::array everywhere{static_cast<double>(largest)};
  sites().layout.ranks.maximum(everywhere);
  largest_ = everywhere[0];
  if (!std::isfinite(largest_))
    throw numerical_error("lattice: the coarse operator is singular; use fewer vectors or larger blocks");
  links_ = Buffer<std::int16_t>("lattice::yhat",
                                std::size_t{2} * sites().total() * directions * size * row_length());
  kernel.scale = largest_ > 0 ? static_cast<float>(largest_short / largest_) : 0;
  kernel.links = links_.data();
  Kokkos::parallel_reduce("lattice::yhat", items, kernel, Kokkos::Max<float>(largest));
}

void Coarse::hop(const Hop<float>& task) {
  Hop<float> scaled = task;
  scaled.sign *= static_cast<float>(largest_ / largest_short);
  const std::int64_t first =
      std::int64_t{sites().first(task.part)} * directions * components() * row_length() * 2;
  for_each_index("lattice::coarse_hop", TilePlace::items(sites().count(task.part), components()),
                 CoarseHop{scaled, around(task), links_.data() + first, components(), row_length()});
}

}  // namespace karpos::lattice
