#include "lattice/quarks/transfer.hpp"

#include "lattice/settings.hpp"

namespace karpos::lattice {
namespace {

/// Classical Gram-Schmidt, twice, with sums in double.
struct Orthonormalise {
  using Packed = ComplexPack<double>;
  Narrow* columns;
  const Transfer::Member* members;
  int block_sites, half, vectors, stride;

  template <class Visit>
  KARPOS_INLINE void for_each_row(int item, const Visit& visit) const {
    for (int member = 0; member < block_sites; ++member) {
      Narrow* const first =
          columns +
          (std::int64_t{members[item / 2 * block_sites + member].site} * 2 + item % 2) * half * stride;
      for (int component = 0; component < half; ++component) visit(first + component * stride);
    }
  }

  KARPOS_INLINE void operator()(int item) const {
    for (int turn = 0; turn < 2 * vectors; ++turn) {
      const int vector = turn / 2;
      // These are the conjugates of the overlaps with the earlier vectors.
      Complex<double> overlaps[MultigridSettings::most_vectors];
      for_each_row(item, [&](const Narrow* row) KARPOS_INLINED {
        const double real = row[vector].real(), imaginary = row[vector].imag();
        for (int earlier = 0; earlier < vector; earlier += complex_pack_width) {
          Packed other = Packed::load(row + earlier);
          (Packed::load(overlaps + earlier) + real * other - imaginary * other.times_i())
              .store(overlaps + earlier);
        }
      });
      for (int later = vector; later < stride; ++later) overlaps[later] = 0;
      double squares = 0;
      for_each_row(item, [&](Narrow* row) KARPOS_INLINED {
        Complex<double> rest(row[vector].real(), row[vector].imag());
        for (int earlier = 0; earlier < vector; ++earlier)
          rest -= conjugate(overlaps[earlier]) * Complex<double>(row[earlier].real(), row[earlier].imag());
        row[vector] = Narrow(rest.real(), rest.imag());
        squares += squared_magnitude(rest);
      });
      const auto scale = static_cast<float>(squares > 1e-70 ? 1 / sqrt(squares) : 0);
      for_each_row(item, [&](Narrow* row) KARPOS_INLINED { row[vector] *= scale; });
    }
  }
};

struct Prolong {
  static constexpr int rows = tile_rows > 2 ? 3 : 2;
  const Narrow *columns, *coarse;
  Narrow* fine;
  const int* block_of;
  int half, vectors, stride;

  KARPOS_INLINE void operator()(int item) const {
    const TilePlace at(item, half, rows);
    const std::int64_t coarse_half = std::int64_t{block_of[at.group / 2]} * 2 + at.group % 2;
    Tile<float, rows> tile;
    tile.add_rows(columns + (at.group * half + at.row) * stride, stride, at.valid,
                  coarse + coarse_half * vectors * sources + at.source, vectors);
    tile.finish(at.valid, [&](int offset, const ComplexPack<float>& sum)
                              KARPOS_INLINED { sum.store(fine + at.offset(half) + offset); });
  }
};

struct Restrict {
  const Narrow *columns, *fine;
  Narrow* coarse;
  const Transfer::Member* members;
  Transfer::Filter filter;
  bool adds;
  int block_sites, half, vectors, stride;

  KARPOS_INLINE void operator()(int item) const {
    const TilePlace at(item, vectors);
    Tile<float> tile;
    for (int place = 0; place < block_sites; ++place) {
      const Transfer::Member member = members[at.group / 2 * block_sites + place];
      if (member.site >= filter.sites || ((member.faces & filter.faces) != 0) != filter.is_on_face) continue;
      const std::int64_t first = (std::int64_t{member.site} * 2 + at.group % 2) * half;
      for (std::int64_t component = first; component < first + half; ++component) {
        tile.add(fine + component * sources + at.source, [&](int row) KARPOS_INLINED {
          return reinterpret_cast<const float*>(columns + component * stride + at.row + row);
        });
      }
    }
    Narrow* const out = coarse + at.offset(vectors);
    tile.finish<true>(at.valid, [&](int offset, const ComplexPack<float>& sum) KARPOS_INLINED {
      (adds ? sum + ComplexPack<float>::load(out + offset) : sum).store(out + offset);
    });
  }
};

}  // namespace

Transfer::Transfer(const Sites& fine, int fine_components, const Coordinates& block, int vectors)
    : fine_(fine),
      coarse_(fine.layout.coarsened(block)),
      components_(fine_components),
      vectors_(vectors),
      stride_(round_up(vectors, 4)),
      block_sites_(static_cast<int>(volume_of(block))),
      columns_("lattice::prolongator", std::size_t{1} * fine.total() * components_ * stride_) {
  std::vector<Member> members(fine.total());
  std::vector<int> block_of, filled(coarse_.total());
  for (Coordinates site : fine.coordinates()) {
    Member member{static_cast<int>(block_of.size()), 0};
    for (int axis = 0; axis < 4; ++axis) {
      member.faces |= (site[axis] % block[axis] == 0 ? 1U : 0U) << axis |
                      ((site[axis] + 1) % block[axis] == 0 ? 16U : 0U) << axis;
      site[axis] /= block[axis];
    }
    block_of.push_back(coarse_.place_of(site));
    members[block_of.back() * block_sites_ + filled[block_of.back()]++] = member;
  }
  members_ = to_device("lattice::members", members);
  block_of_ = to_device("lattice::block_of", block_of);
}

void Transfer::set_vectors(int first, const Narrow* field) {
  Narrow* const columns = columns_.data() + first;
  const std::int64_t stride = stride_, count = std::min(sources, vectors_ - first);
  for_each_index(
      "lattice::set_vectors", fine_.total() * components_, KOKKOS_LAMBDA(std::int64_t row) {
        for (int source = 0; source < count; ++source)
          columns[row * stride + source] = field[row * sources + source];
      });
}

void Transfer::orthonormalise() {
  for_each_index(
      "lattice::orthonormalise", 2 * coarse_.total(),
      Orthonormalise{columns_.data(), members_.data(), block_sites_, components_ / 2, vectors_, stride_});
}

void Transfer::prolong(const Narrow* coarse, Narrow* fine, int sites) const {
  for_each_index(
      "lattice::prolong", TilePlace::items(2 * sites, components_ / 2, Prolong::rows),
      Prolong{columns_.data(), coarse, fine, block_of_.data(), components_ / 2, vectors_, stride_});
}

void Transfer::project(const Narrow* fine, Narrow* coarse, const Filter& filter, bool adds) const {
  for_each_index("lattice::restrict", TilePlace::items(2 * coarse_.total(), vectors_),
                 Restrict{columns_.data(), fine, coarse, members_.data(), filter, adds, block_sites_,
                          components_ / 2, vectors_, stride_});
}

}  // namespace karpos::lattice
