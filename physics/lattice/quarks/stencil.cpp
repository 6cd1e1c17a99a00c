#include "lattice/quarks/stencil.hpp"

#include <bit>

namespace karpos::lattice {
namespace {

/// A tile may read this far past the last block.
constexpr int block_padding = 6;

template <class Real, int width>
struct MultiplyBlocks {
  using Sums = Tile<Real,
                    on_gpu               ? 6
                    : has_many_registers ? 3
                                         : 2,
                    thread_sources(width, most_complex_lanes<Real>)>;
  const Complex<Real>*blocks, *in;
  Complex<Real>* out;
  int count, size;

  KARPOS_INLINE void operator()(int item) const {
    Sums tile(item, count, size, width);
    const std::int64_t first = tile.product * size;
    for (std::int64_t column = first; column < first + size; ++column) {
      tile.add(in + column * width + tile.column, [&](int row) KARPOS_INLINED -> decltype(auto) {
        return from_pairs(blocks + column * size + tile.row, row);
      });
    }
    tile.store(out + (first + tile.row) * width + tile.column, width);
  }
};

}  // namespace

template <class Real>
Stencil<Real>::Stencil(const Sites& sites, int components, int block_size, int width)
    : sites_(sites),
      components_(components),
      block_size_(block_size),
      width_(width),
      ghosts_(allocate<Number>(
          "lattice::ghosts",
          std::size_t{1} * std::max(sites.ghosts(0).arrivals(), sites.ghosts(1).arrivals()) * site_values())),
      odd_(allocate<Number>("lattice::odd", std::size_t{1} * sites.count(1) * site_values())) {
  const std::size_t values = std::size_t{1} * sites.total() * components * block_size;
  for (auto* each : {&blocks_, &inverses_}) {
    *each = allocate<Number>("lattice::blocks", values + block_padding);
    copy_bytes(each->data() + values, std::array<Number, block_padding>{}.data(),
               block_padding * sizeof(Number));
  }
}

template <class Real>
void Stencil<Real>::bring_ghosts(const Hop<Real>& task, const std::function<void()>& meanwhile) {
  sites_.ghosts(task.part).send(task.in, ghosts_.data(), site_values(), meanwhile);
}

template <class Real>
void Stencil<Real>::note_hop(std::string_view label, const Hop<Real>& task, double flops,
                             double bytes) const {
  const int fields = task.base == nullptr || task.base == task.in ? 2 : 3;
  const Cost each_direction = Cost::of<Real>(0, flops * width_) + Cost{.bytes = bytes};
  note_cost(label,
            (Cost::of<Real>(2 * fields * site_values(), 0) + each_direction * std::popcount(task.chosen)) *
                sites_.count(task.part));
}

template <class Real>
Neighbourhood<Real> Stencil<Real>::around(const Hop<Real>& task) const {
  return {sites_.neighbours(task.part), task.in, ghosts_.data(), sites_.count(sites_.opposite(task.part)),
          site_values()};
}

template <class Real>
void Stencil<Real>::multiply(const Number* in, Number* out, int count, bool is_inverse) const {
  const int products = count * (components_ / block_size_);
  with_width(width_, [&](auto width) {
    using Kernel = MultiplyBlocks<Real, width>;
    for_each_index("lattice::multiply_blocks", Kernel::Sums::items(products, block_size_, width),
                   Kernel{blocks(is_inverse), in, out, products, block_size_});
  });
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
