#include "lattice/quarks/coarse.hpp"

#include "lattice/quarks/invert.hpp"

namespace karpos::lattice {
namespace {

constexpr int largest_short = 32767, link_rows = PanelOrder::thread_rows;

struct InvertBlocks {
  Complex<double>* blocks;
  int* pivots;
  int size;

  KARPOS_INLINE void operator()(const Crew& crew, std::int64_t block) const {
    invert(crew, blocks + block * size * size, size, pivots + block * size);
  }
};

/// Forms a tile of Yhat = Y / X.
struct Precondition {
  using Sums = Tile<float, link_rows, on_gpu ? 6 : all_sources>;
  const Narrow *inverses, *y;
  int links, size, row_length;

  KARPOS_INLINE Sums operator()(int item) const {
    Sums tile(item, links, size, size);
    const Narrow *left = inverses + tile.product / directions * size * size + tile.row,
                 *right = y + tile.product * size * row_length + tile.column;
    if constexpr (on_gpu) {
      // The threads that share a part of either factor each ask for some of it ahead of time.
      const int down = divide_up(size, int{Sums::rows}), across = divide_up(size, int{Sums::columns});
      for (int k = tile.row / Sums::rows; k < size; k += down) prefetch(right + k * row_length);
      const int own = tile.product % directions * across + tile.column / Sums::columns;
      if (own < size) prefetch(left + own * size);
    }
    for (int pair = 0; pair < size; pair += 2) {
      KARPOS_UNROLL
      for (int k = 0; k < 2; ++k, left += size, right += row_length)
        tile.add(right, [&](int row) KARPOS_INLINED -> decltype(auto) { return from_pairs(left, row); });
    }
    return tile;
  }
};

struct FindLargest {
  using Sums = Precondition::Sums;
  Precondition product;

  /// The bits of a float without its sign rise with its size, and are highest if it is not finite.
  KARPOS_INLINE void operator()(int item, int& largest_bits) const {
    const Sums tile = product(item);
    int largest = largest_bits;
    Sums::for_each([&](int row, int pack) KARPOS_INLINED {
      const auto parts = tile.sum(row, pack).parts;
      KARPOS_UNROLL
      for (int part = 0; part < 2 * Sums::lanes; ++part)
        largest = max(largest, row <= tile.last_row ? same_bits<int>(float{parts[part]}) & 0x7FFFFFFF : 0);
    });
    largest_bits = largest;
  }
};

struct StoreLinks {
  using Sums = Precondition::Sums;
  Precondition product;
  PanelOrder order;
  float scale;
  std::int16_t* stored;

  KARPOS_INLINE void operator()(int item) const {
    struct alignas(4 * link_rows) Column {
      std::int16_t parts[2 * link_rows];
    };
    // Adding this rounds a float to a whole number, which is left in its lowest bits.
    constexpr float shift = 0x1.8p23F;
    const Sums tile = product(item);
    std::int16_t* const corner = stored + order.place(tile.product, tile.row, tile.column);
    KARPOS_UNROLL
    for (int column = 0; column < Sums::columns; ++column) {
      Column rounded{};
      KARPOS_UNROLL
      for (int part = 0; part < 2 * link_rows; ++part) {
        const float value =
            scale * tile.sum(part / 2, column / Sums::lanes).parts[column % Sums::lanes * 2 + part % 2];
        const int whole = same_bits<int>(value + shift) - same_bits<int>(float{shift});
        rounded.parts[part] = static_cast<std::int16_t>(min(max(whole, -largest_short), int{largest_short}));
      }
      if (tile.column + column < product.size)
        *reinterpret_cast<Column*>(corner + column * PanelOrder::column_stride) = rounded;
    }
  }
};

/// On a GPU the directions are shared among threads, as a coarse lattice has too few sites to fill it.
template <int width, int columns, int shares>
struct CoarseHop {
  using Sums = Tile<float, link_rows, thread_sources(width, columns), shares>;
  static constexpr int group = PanelOrder::column_group;
  Hop<float> task;
  Neighbourhood<float> field;
  const std::int16_t* links;
  PanelOrder order;
  int sites, size;

  void launch() const { for_each_index("lattice::coarse_hop", Sums::items(sites, size, width), *this); }

  KARPOS_INLINE void operator()(int item) const {
    Sums tile(item, sites, size, width);
    for (int direction = tile.share; direction < directions; direction += Sums::shares) {
      if ((task.chosen >> direction & 1) == 0) continue;
      const std::int16_t* rows = links + order.place(tile.product * directions + direction, tile.row, 0);
      const Narrow* there = field.at(field.table[tile.product].place[direction]) + tile.column;
      for (int first = 0; first < size;
           first += group, rows += group * PanelOrder::column_stride, there += group * width) {
        KARPOS_UNROLL
        for (int column = group; on_gpu && width > 1 && column < 2 * group; ++column) {
          if (first + column < size) prefetch(rows + column * PanelOrder::column_stride);
        }
        if constexpr (on_gpu && columns == all_sources) {
          // The threads of a site each ask for a sector of the neighbour's next group.
          constexpr int sector = sector_bytes / sizeof(Narrow), sectors = group * width / sector;
          if (first + group < size) prefetch(there + group * width + tile.row / link_rows % sectors * sector);
        }
        // A few columns are widened at once, which a CPU does in vectors.
        alignas(Narrow) float parts[group * link_rows * 2];
        widen<group, 2 * link_rows, PanelOrder::column_stride>(rows, parts);
        for (int column = 0, count = on_gpu ? group : min(int{group}, size - first); column < count;
             ++column) {
          tile.add(there + column * width, [&](int row) KARPOS_INLINED {
            return Narrow(parts[2 * (column * link_rows + row)], parts[2 * (column * link_rows + row) + 1]);
          });
        }
      }
    }
    const std::int64_t corner = (tile.product * size + tile.row) * width + tile.column;
    tile.store(task.out + corner, width, task.base == nullptr ? nullptr : task.base + corner, task.sign);
  }
};

}  // namespace

Coarse::Coarse(const Sites& sites, const Galerkin& matrices, int width)
    : Stencil(sites, matrices.size, matrices.size, width),
      order_(matrices.size),
      links_(zeros<std::int16_t>("lattice::yhat",
                                 order_.place(std::int64_t{sites.total()} * directions, 0, 0))) {
  const auto pivots = allocate<int>("lattice::pivots", std::size_t{1} * sites.total() * matrices.size);
  const auto values = static_cast<std::int64_t>(matrices.x.size());
  convert(matrices.x.data(), blocks(false), values);
  for_each_with_crew<256>("lattice::invert", sites.total(),
                          InvertBlocks{matrices.x.data(), pivots.data(), matrices.size});
  convert(matrices.x.data(), blocks(true), values);
  find_largest(matrices);
  store_links(matrices);
}

void Coarse::find_largest(const Galerkin& matrices) {
  const int links = sites().total() * directions, size = components();
  int bits = 0;
  Kokkos::parallel_reduce("lattice::yhat_largest",
                          light_launch(Indices(0, Precondition::Sums::items(links, size, size))),
                          FindLargest{{blocks(true), matrices.y.data(), links, size, matrices.row_length}},
                          Kokkos::Max<int>(bits));
  const auto found = same_bits<float>(bits);
  std::array everywhere{std::isfinite(found) ? found : HUGE_VAL};
  sites().layout.ranks.maximum(everywhere);
  largest_ = everywhere[0];
  if (!std::isfinite(largest_))
    throw numerical_error("lattice: the coarse operator is singular; use fewer vectors or larger blocks");
}

void Coarse::store_links(const Galerkin& matrices) {
  const int links = sites().total() * directions, size = components();
  const float scale = largest_ > 0 ? static_cast<float>(largest_short / largest_) : 0;
  for_each_index(
      "lattice::yhat", Precondition::Sums::items(links, size, size),
      StoreLinks{
          {blocks(true), matrices.y.data(), links, size, matrices.row_length}, order_, scale, links_.data()});
}

void Coarse::hop(const Hop<float>& task) {
  Hop<float> scaled = task;
  scaled.sign *= static_cast<float>(largest_ / largest_short);
  const std::int16_t* const first =
      links_.data() + order_.place(std::int64_t{sites().first(task.part)} * directions, 0, 0);
  const int count = sites().count(task.part);
  bring_ghosts(task);
  const auto field = around(task);
  with_width(width(), [&](auto width) {
    // Whole batches are faster, once there are sites enough.
    if constexpr (on_gpu && width == all_sources) {
      if (count >= 8 * processor_count())
        return CoarseHop<width, width, 4>{scaled, field, first, order_, count, components()}.launch();
    }
    CoarseHop<width, 4, directions>{scaled, field, first, order_, count, components()}.launch();
  });
  const double elements = 1.0 * components() * components();
  note_hop("lattice::coarse_hop", task, 8 * elements, 4 * elements);
}

}  // namespace karpos::lattice
