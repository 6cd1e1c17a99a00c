#include "lattice/quarks/galerkin.hpp"

namespace karpos::lattice {
namespace {

/// The sources become the unit vectors from `first` on, at every site.
void set_unit_vectors(const Buffer<Narrow>& field, int size, int width, int first) {
  for_each_index(
      "lattice::unit_vectors", field.extent_int(0),
      KOKKOS_LAMBDA(int at) { field(at) = at / width % size == first + at % width ? 1 : 0; });
}

/// The sources of `field` are columns from `first` on: of the link along a direction, or else of the sum of X
/// and all links.
void take_columns(const Buffer<Narrow>& field, int width, int first, int direction,
                  const Galerkin& matrices) {
  for_each_index(
      "lattice::take_columns", field.extent_int(0), KOKKOS_LAMBDA(int at) {
        const int size = matrices.size, row = at / width % size, column = first + at % width;
        const std::int64_t site = at / width / size;
        if (column >= size) return;
        const bool is_link = direction < directions;
        matrices.x((site * size + column) * size + row) +=
            Complex<double>(field(at).real(), field(at).imag()) * (is_link ? -1.0 : 1.0);
        if (is_link)
          matrices.y(((site * directions + direction) * size + row) * matrices.row_length + column) =
              field(at);
      });
}

}  // namespace

Galerkin::Galerkin(const Sites& sites, int components)
    : size(components),
      row_length(round_up(size, all_sources)),
      x("lattice::x", std::size_t{1} * sites.total() * size * size),
      y("lattice::y", std::size_t{1} * sites.total() * directions * size * row_length) {}

Galerkin::Galerkin(Stencil<float>& fine, const Transfer& transfer)
    : Galerkin(transfer.coarse(), 2 * transfer.vectors()) {
  // M acts on a batch of columns of P, whole and then one direction at a time. What crosses a block's face is
  // Y, and the rest X.
  const Sites& sites = fine.sites();
  const int width = fine.width(), all = sites.total();
  const auto basis = fine.allocate_field(), hopped = fine.allocate_field(), image = fine.allocate_field(),
             columns = allocate<Narrow>("lattice::columns",
                                        std::size_t{1} * transfer.coarse().total() * size * width);
  for (int first = 0; first < size; first += width) {
    set_unit_vectors(columns, size, width, first);
    transfer.prolong(columns.data(), basis.data(), all);
    fine.apply_whole(basis.data(), hopped.data(), image.data());
    transfer.project(image.data(), columns.data(), all);
    take_columns(columns, width, first, directions, *this);
    for (int direction = 0; direction < directions; ++direction) {
      for (int part = 0; part < sites.parts; ++part)
        fine.hop({part, basis.data() + fine.start(sites.opposite(part)), nullptr, 1,
                  hopped.data() + fine.start(part), 1U << direction});
      fine.multiply(hopped.data(), image.data(), all, false);
      transfer.project(image.data(), columns.data(), all, direction);
      take_columns(columns, width, first, direction, *this);
    }
  }
}

}  // namespace karpos::lattice
