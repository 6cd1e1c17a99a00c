#include "lattice/quarks/stencil.hpp"

namespace karpos::lattice {
namespace {

template <class Real>
struct MultiplyBlocks {
  static constexpr int rows = tile_rows > 2 ? 3 : 2;
  const Complex<Real>*blocks, *in;
  Complex<Real>* out;
  int size;

  KARPOS_INLINE void operator()(int item) const {
    const TilePlace at(item, size, rows);
    Tile<Real, rows> tile;
    tile.add_rows(blocks + (at.group * size + at.row) * size, size, at.valid,
                  in + at.group * size * sources + at.source, size);
    tile.finish(at.valid, [&](int offset, const ComplexPack<Real>& sum)
                              KARPOS_INLINED { sum.store(out + at.offset(size) + offset); });
  }
};

void invert_blocks(const Buffer<Complex<double>>& blocks, int size) {
  const auto pivots = allocate<int>("lattice::pivots", blocks.size() / size);
  for_each_index(
      "lattice::invert", static_cast<int>(pivots.size() / size), KOKKOS_LAMBDA(int block) {
        invert(&blocks(std::int64_t{block} * size * size), size, &pivots(std::int64_t{block} * size));
      });
}

template <class Number>
Buffer<Number> rounded(const Buffer<Complex<double>>& values, int size) {
  auto copy = allocate<Number>("lattice::blocks", values.size());
  for_each_index(
      "lattice::round", static_cast<int>(values.size() / size), KOKKOS_LAMBDA(int row) {
        for (std::int64_t at = std::int64_t{row} * size; at < (row + std::int64_t{1}) * size; ++at)
          copy(at) = Number(values(at).real(), values(at).imag());
      });
  return copy;
}

}  // namespace

template <class Real>
Stencil<Real>::Stencil(const Sites& sites, int components, int block_size)
    : sites_(sites),
      components_(components),
      block_size_(block_size),
      ghosts_(allocate<Number>(
          "lattice::ghosts",
          std::size_t{1} * std::max(sites.ghosts(0).arrivals(), sites.ghosts(1).arrivals()) * site_values())),
      odd_(allocate<Number>("lattice::odd", std::size_t{1} * sites.count(1) * site_values())) {}

template <class Real>
void Stencil<Real>::set_blocks(const Buffer<Complex<double>>& blocks) {
  blocks_ = rounded<Number>(blocks, block_size_);
  invert_blocks(blocks, block_size_);
  inverses_ = rounded<Number>(blocks, block_size_);
}

template <class Real>
Neighbourhood<Real> Stencil<Real>::around(const Hop<Real>& task) {
  sites_.ghosts(task.part).send(task.in, ghosts_.data(), site_values());
  return {sites_.neighbours(task.part), task.in, ghosts_.data(), sites_.count(sites_.opposite(task.part)),
          site_values()};
}

template <class Real>
void Stencil<Real>::multiply(const Number* in, Number* out, int count, bool is_inverse) const {
  for_each_index(
      "lattice::multiply_blocks",
      TilePlace::items(count * (components_ / block_size_), block_size_, MultiplyBlocks<Real>::rows),
      MultiplyBlocks<Real>{blocks(is_inverse), in, out, block_size_});
}

template <class Real>
void Stencil<Real>::apply(const solvers::Vectors<Number>& x, const solvers::Vectors<Number>& y) {
  if (sites_.parts == 1) return hop({0, x.data, x.data, 1, y.data});
  hop({1, x.data, nullptr, 1, odd_.data()});
  hop({0, odd_.data(), x.data, -1, y.data});
}

template <class Real>
void Stencil<Real>::reduce(const Number* c, Number* reduced) {
  if (sites_.parts == 1) return convert(c, reduced, start(1));
  hop({0, c + start(1), c, -1, reduced});
}

template <class Real>
void Stencil<Real>::expand(const Number* c, Number* x) {
  if (sites_.parts == 2) hop({1, x, c == nullptr ? nullptr : c + start(1), -1, x + start(1)});
}

template <class Real>
void Stencil<Real>::apply_whole(const Number* in, Number* spare, Number* out) {
  for (int part = 0; part < sites_.parts; ++part)
    hop({part, in + start(sites_.opposite(part)), in + start(part), 1, spare + start(part)});
  multiply(spare, out, sites_.total(), false);
}

template class Stencil<float>;
template class Stencil<double>;

}  // namespace karpos::lattice
