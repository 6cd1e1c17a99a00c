// Cabibbo and Marinari's updates of the three SU(2) subgroups of each link.
#include <numbers>

#include "lattice/gauge/field.hpp"
#include "parallel/profile.hpp"
#include "parallel/random.hpp"
#include "parallel/teams.hpp"
#include "parallel/wave.hpp"

namespace karpos::lattice {
namespace {

/// The links of one axis and parity share no plaquette, so they are updated together: each lane of a pack
/// takes one.
struct Sweep {
  static constexpr int width = pack_width<double>;
  using T = Pack<double>;
  using Matrix = Colour<Wave<T>>;
  using Turn = Su2<Wave<T>>;
  using Word = Pack<std::int32_t>;
#if KARPOS_GPU
  using Whole = int;
#else
  using Whole = Native<int, width>;
#endif
  using EachLane = Kokkos::Array<int, width>;

  Links links;
  int axis, parity, pairs;
  double beta;  ///< 0 for over-relaxation.
  Philox random;
  std::uint64_t step;

  /// Two rows of each link are read, which fix the third.
  KARPOS_INLINE Matrix operator()(const SiteLanes<Whole>& sites, int along) const {
    const auto places = same_bits<EachLane>(links.box.place(sites));
    T parts[round_up(12, width)];
    KARPOS_UNROLL
    for (int first = 0; first < 12; first += width) {
      Square<double> square;
      KARPOS_UNROLL
      for (int index = 0; index < width; ++index) {
        const void* const link =
            __builtin_assume_aligned(links.values + 4 * std::int64_t{places[index]} + along, 16);
        // The next pack's sites lie two for each lane further on.
        prefetch_in_passing(
            reinterpret_cast<const T*>(static_cast<const double*>(link) + first + 2 * width * 72));
        square.rows[index] = load<T>(static_cast<const double*>(link) + first);
      }
      square.transpose();
      KARPOS_UNROLL
      for (int row = 0; row < width; ++row) parts[first + row] = copied(square.rows[row]);
    }
    Matrix link;
    KARPOS_UNROLL
    for (int place = 0; place < 6; ++place)
      link.at[place / 3][place % 3] = {parts[2 * place], parts[2 * place + 1]};
    link.complete();
    return link;
  }

  /// Four numbers between 0 and 1.
  KARPOS_INLINE RandomBits<T> uniform(Word sites, int subgroup, std::uint32_t draw) const {
    const auto bits = random.draw(sites, (draw * 3 + subgroup) * 4 + axis, step);
    const auto scaled = [](Word words) KARPOS_INLINED {
      const auto each = same_bits<Kokkos::Array<std::uint32_t, pack_width<std::int32_t>>>(words);
      double numbers[width];
      KARPOS_UNROLL
      for (int index = 0; index < width; ++index) numbers[index] = each[index];
      return (load<T>(numbers) + T(0.5)) * T(0x1p-32);
    };
    return {scaled(bits.first), scaled(bits.second), scaled(bits.third), scaled(bits.fourth)};
  }

  /// With weight exp(alpha h0): by Kennedy and Pendleton's method, or by Creutz's where that accepts more.
  KOKKOS_FUNCTION Turn thermal(T alpha, Word sites, int subgroup) const {
    using std::expm1, std::log, std::log1p;
    const T one(1), turn(2 * std::numbers::pi);
    const auto is_sharp = alpha > T(2);
    auto is_open = one > T(0);
    T h0(0);
    for (std::uint32_t draw = 1; any(is_open); ++draw) {
      const auto [u1, u2, u3, u4] = uniform(sites, subgroup, draw);
      const T cosine = cos(turn * u2);
      T fall = log(u1) + cosine * cosine * log(u3);
      if (any(!is_sharp)) fall = select(is_sharp, fall, log1p(u1 * expm1(T(-2) * alpha)));
      h0 = select(is_open, one + fall / alpha, h0);
      is_open = is_open && u4 * u4 > select(is_sharp, T(0.5) * (one + h0), one - h0 * h0);
    }
    const auto around = uniform(sites, subgroup, 0);
    const T radius = sqrt(one - h0 * h0), height = T(2) * around.first - one,
            across = radius * sqrt(one - height * height);
    return {{h0, radius * height}, {across * cos(turn * around.second), across * sin(turn * around.second)}};
  }

  KOKKOS_FUNCTION Matrix staples_of(const SiteLanes<Whole>& sites) const {
    Matrix sum = Matrix::diagonal(0);
    for (int other = 0; other < 4; ++other) {
      if (other != axis)
        sum = sum + staple_of(*this, sites, axis, other, true) + staple_of(*this, sites, axis, other, false);
    }
    return sum;
  }

  KARPOS_INLINE Matrix updated(const SiteLanes<Whole>& sites, Word numbers) const {
    Matrix link = (*this)(sites, axis), w = link * staples_of(sites);
    KARPOS_UNROLL
    for (int subgroup = 0; subgroup < 3; ++subgroup) {
      const Turn part = Turn::part_of(w, subgroup), best = part.unit_inverse();
      const T size = part.size(), zero(0);
      const Turn wanted = (beta > 0 ? thermal(T(2 * beta / 3) * size, numbers, subgroup) : best) * best;
      // Where the staples give no direction the link stays.
      const auto moves = size > zero;
      const Turn change{{select(moves, wanted.a.real, T(1)), select(moves, wanted.a.imaginary, zero)},
                        {select(moves, wanted.b.real, zero), select(moves, wanted.b.imaginary, zero)}};
      change.turn_rows(link, subgroup);
      change.turn_rows(w, subgroup);
    }
    if (beta > 0) link.restore_unitarity();
    return link;
  }

  /// Of each pair of sites along x, one has the parity. A lane with no site repeats another, and stores
  /// nothing.
  KARPOS_INLINE void operator()(int pack) const {
    const HaloBox& box = links.box;
    const int in_row = divide_up(box.size[0], 2);
    EachLane coordinates[4];
    std::int32_t numbers[pack_width<std::int32_t>]{};
    ColourMatrix* targets[width];
    for (int index = 0; index < width; ++index) {
      const int pair = min(pack * width + index, pairs - 1);
      Site site = box.site(pair / in_row * box.size[0] + pair % in_row * 2);
      const int x = site.at[0] + (box.parity(site) == parity ? 0 : 1);
      site.at[0] = min(x, box.size[0] - 1);
      targets[index] = x == site.at[0] && pair == pack * width + index ? &links(site, axis) : nullptr;
      numbers[index] = box.global_number(site);
      KARPOS_UNROLL
      for (int each = 0; each < 4; ++each) coordinates[each][index] = site.at[each];
    }
    const Matrix link = updated(same_bits<SiteLanes<Whole>>(coordinates), load<Word>(numbers));
    for (int index = 0; index < width; ++index) {
      if (targets[index] == nullptr) continue;
      *targets[index] = ColourMatrix::of([&](int i, int j) KARPOS_INLINED {
        return Wide(lane(link.at[i][j].real, index), lane(link.at[i][j].imaginary, index));
      });
    }
  }
};

}  // namespace

void update(const GaugeField& field, double beta, int overrelaxations, std::uint64_t seed,
            std::uint64_t step) {
  const int length = field.layout().size[0], pairs = field.sites() / length * divide_up(length, 2);
  for (int sweep = 0; sweep <= overrelaxations; ++sweep) {
    for (int turn = 0; turn < 8; ++turn) {
      for_each_index(
          "lattice::heat_bath", divide_up(pairs, Sweep::width),
          Sweep{field.links(), turn / 2, turn % 2, pairs, sweep == 0 ? beta : 0, Philox(seed), step});
      // It reads every link and writes an eighth of them, each after 13 products of matrices.
      note_cost("lattice::heat_bath", Cost::of<double>(9 * 18, 13 * 198 + 600) * pairs);
      field.fill_halo(field.links().values, 4);
    }
  }
}

}  // namespace karpos::lattice
