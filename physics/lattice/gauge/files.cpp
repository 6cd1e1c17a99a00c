#include "lattice/gauge/files.hpp"

#include <algorithm>
#include <bit>
#include <fstream>

#include "base/text.hpp"
#include "io/joint_file.hpp"
#include "parallel/backend.hpp"

namespace karpos::lattice {
namespace {

/// Each format's checksums are sums over sites, so ranks can form them apart.
class Checksums {
 public:
  explicit Checksums(const GaugeHeader& header) : header_(header) {}

  void add(const char* bytes, std::int64_t site) {
    const int words = header_.site_bytes() / 4;
    if (header_.format == GaugeHeader::ildg)
      return mix(text_checksum({bytes, bytes + header_.site_bytes()}), site);
    for (int place = 0; place < words; ++place) {
      const auto word = static_cast<std::uint32_t>(word_at(bytes + 4 * place, 4, header_.is_big_endian));
      header_.format == GaugeHeader::milc ? mix(word, site * words + place)
                                          : static_cast<void>(sums_[0] += word);
    }
  }

  std::array<std::uint32_t, 2> over(const Communicator& ranks) const {
    std::vector<std::uint64_t> each(2 * ranks.size());
    std::ranges::copy(sums_, each.begin() + 2 * ranks.rank());
    ranks.sum(each);
    std::array<std::uint32_t, 2> all{};
    for (std::size_t place = 0; place < each.size(); ++place)
      all[place % 2] =
          header_.format == GaugeHeader::nersc ? all[place % 2] + each[place] : all[place % 2] ^ each[place];
    return all;
  }

 private:
  void mix(std::uint32_t word, std::int64_t place) {
    sums_[0] ^= std::rotl(word, static_cast<int>(place % 29));
    sums_[1] ^= std::rotl(word, static_cast<int>(place % 31));
  }

  const GaugeHeader& header_;
  std::array<std::uint32_t, 2> sums_{};
};

/// Calls `visit(global number, local number)` at the start of each of the rank's rows along x.
template <class Visit>
void for_each_row(const Layout& layout, const Visit& visit) {
  for_each_site(layout.low, {1, layout.size[1], layout.size[2], layout.size[3]},
                [&](const Coordinates& site) {
                  visit(std::int64_t{layout.global_number(site)}, std::int64_t{layout.local_number(site)});
                });
}

void decode_link(const char* bytes, const GaugeHeader& header, double* reals) {
  for (int place = 0; place < 6 * header.rows; ++place) {
    reals[place] = header.real_bytes == 8
                       ? std::bit_cast<double>(word_at(bytes + 8 * place, 8, header.is_big_endian))
                       : std::bit_cast<float>(
                             static_cast<std::uint32_t>(word_at(bytes + 4 * place, 4, header.is_big_endian)));
  }
}

void encode_link(const double* reals, const GaugeHeader& header, char* bytes) {
  for (int place = 0; place < 6 * header.rows; ++place) {
    header.real_bytes == 8 ? put_big_endian(bytes + 8 * place, 8, std::bit_cast<std::uint64_t>(reals[place]))
                           : put_big_endian(bytes + 4 * place, 4,
                                            std::bit_cast<std::uint32_t>(static_cast<float>(reals[place])));
  }
}

/// Encodes the rank's links, and trades them for one stretch of the file's, which are in the order of the
/// ranks.
std::vector<char> stretch_of_file(const GaugeHeader& header, const std::vector<double>& reals,
                                  const Layout& layout, Checksums& sums) {
  const int ranks = layout.ranks.size(), site_bytes = header.site_bytes();
  const std::int64_t length = layout.extents[0], rows = volume_of(layout.extents) / length;
  const auto first_site = [&](int rank) { return (rank * rows + ranks - 1) / ranks * length; };
  const std::int64_t first = first_site(layout.ranks.rank());
  std::vector<char> stretch;
  const std::size_t own_bytes = (first_site(layout.ranks.rank() + 1) - first) * site_bytes;
  reserve_huge(stretch, own_bytes);
  stretch.resize(own_bytes);
  std::vector<std::vector<char>> encoded(ranks);
  std::vector<std::vector<std::int64_t>> sites(ranks);
  for_each_row(layout, [&](std::int64_t global, std::int64_t local) {
    const std::int64_t rank = global / length * ranks / rows;
    const bool stays = rank == layout.ranks.rank();
    for (int x = 0; x < layout.size[0]; ++x) {
      if (!stays) sites[rank].push_back(global + x);
      char* const bytes = stays ? &stretch[(global + x - first) * site_bytes]
                                : &*encoded[rank].insert(encoded[rank].end(), site_bytes, 0);
      for (int link = 0; link < 4; ++link)
        encode_link(&reals[72 * (local + x) + 18 * link], header, &bytes[link * (site_bytes / 4)]);
      sums.add(bytes, global + x);
    }
  });
  encoded = layout.ranks.all_to_all(std::move(encoded));
  sites = layout.ranks.all_to_all(std::move(sites));
  for (int rank = 0; rank < ranks; ++rank) {
    for (std::size_t item = 0; item < sites[rank].size(); ++item)
      std::copy_n(&encoded[rank][item * site_bytes], site_bytes,
                  &stretch[(sites[rank][item] - first) * site_bytes]);
  }
  return stretch;
}

}  // namespace

std::vector<double> read_links(const Path& file, const GaugeHeader& header, const Layout& layout) {
  std::vector<double> reals;
  reserve_huge(reals, 72 * volume_of(layout.size));
  reals.resize(72 * volume_of(layout.size));
  Checksums sums(header);
  layout.ranks.together([&] {
    std::ifstream stream(file, std::ios::binary);
    std::string row(std::size_t{1} * layout.size[0] * header.site_bytes(), '\0');
    std::int64_t next = -1;
    for_each_row(layout, [&](std::int64_t global, std::int64_t local) {
      // A seek would drop what the stream has buffered.
      if (global != next)
        stream.seekg(static_cast<std::streamoff>(header.data_start) + global * header.site_bytes());
      stream.read(row.data(), std::ssize(row));
      next = global + layout.size[0];
      for (int x = 0; x < layout.size[0]; ++x) sums.add(&row[x * header.site_bytes()], global + x);
      for (int link = 0; link < 4 * layout.size[0]; ++link)
        decode_link(&row[link * (header.site_bytes() / 4)], header, &reals[72 * local + 18 * link]);
    });
    if (!stream) throw bad_gauge_file(file, "its links cannot be read");
  });
  const auto shown = [&](const auto& pair) {
    return hexadecimal(pair[0]) + (header.format == GaugeHeader::nersc ? "" : ' ' + hexadecimal(pair[1]));
  };
  if (const auto found = sums.over(layout.ranks); header.checksums && found != *header.checksums)
    throw bad_gauge_file(file, text("its checksum is given as ", shown(*header.checksums),
                                    ", but its links have ", shown(found)));
  return reals;
}

void write_links(const Path& file, GaugeHeader header, const std::vector<double>& reals,
                 const Layout& layout) {
  constexpr std::int64_t piece_bytes = 1 << 23;
  Checksums sums(header);
  const auto encoded = stretch_of_file(header, reals, layout, sums);
  const std::string_view stretch(encoded.data(), encoded.size());
  header.checksums = sums.over(layout.ranks);
  const auto [head, tail] = gauge_envelope(header);
  const JointFile joint(file, head, layout.ranks);
  joint.append_in_turn(std::ssize(stretch) / piece_bytes + 1, [&](std::int64_t piece) {
    return std::string(stretch.substr(piece * piece_bytes, piece_bytes));
  });
  joint.finish(tail);
}

}  // namespace karpos::lattice
