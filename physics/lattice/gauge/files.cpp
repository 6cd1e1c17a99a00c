#include "lattice/gauge/files.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <fstream>

#include "base/text.hpp"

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
    const std::uint64_t word =
        word_at(bytes + place * header.real_bytes, header.real_bytes, header.is_big_endian);
    reals[place] = header.real_bytes == 8 ? std::bit_cast<double>(word)
                                          : std::bit_cast<float>(static_cast<std::uint32_t>(word));
  }
  auto* const u = reinterpret_cast<std::complex<double>*>(reals);
  for (int j = 0; j < 3 && header.rows == 2; ++j)
    u[6 + j] = std::conj(u[(j + 1) % 3] * u[3 + (j + 2) % 3] - u[(j + 2) % 3] * u[3 + (j + 1) % 3]);
}

bool is_unitary(const double* reals) {
  const auto* const u = reinterpret_cast<const std::complex<double>*>(reals);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j <= i; ++j) {
      std::complex<double> excess = i == j ? -1 : 0;
      for (int k = 0; k < 3; ++k) excess += u[3 * i + k] * std::conj(u[3 * j + k]);
      if (!(std::norm(excess) < 1e-6)) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<double> read_links(const Path& file, const GaugeHeader& header, const Layout& layout) {
  std::vector<double> reals(72 * volume_of(layout.size));
  Checksums sums(header);
  layout.ranks.together([&] {
    std::ifstream stream(file, std::ios::binary);
    std::string row(std::size_t{1} * layout.size[0] * header.site_bytes(), '\0');
    for_each_row(layout, [&](std::int64_t global, std::int64_t local) {
      stream.seekg(static_cast<std::streamoff>(header.data_start) + global * header.site_bytes())
          .read(row.data(), std::ssize(row));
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
  // This also guards a file that has no checksum.
  layout.ranks.together([&] {
    for (std::size_t link = 0; link < reals.size(); link += 18) {
      if (!is_unitary(&reals[link])) throw bad_gauge_file(file, "its links are not unitary");
    }
  });
  return reals;
}

void write_links(const Path& file, GaugeHeader header, const std::vector<double>& reals,
                 const Layout& layout) {
  const int site_bytes = header.site_bytes(), stored = 6 * header.rows;
  std::string bytes(volume_of(layout.size) * site_bytes, '\0');
  for (std::size_t place = 0; place < bytes.size() / header.real_bytes; ++place) {
    const double value = reals[place / stored * 18 + place % stored];
    put_big_endian(&bytes[place * header.real_bytes], header.real_bytes,
                   header.real_bytes == 8 ? std::bit_cast<std::uint64_t>(value)
                                          : std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  }
  Checksums sums(header);
  for_each_row(layout, [&](std::int64_t global, std::int64_t local) {
    for (int x = 0; x < layout.size[0]; ++x) sums.add(&bytes[(local + x) * site_bytes], global + x);
  });
  header.checksums = sums.over(layout.ranks);
  const auto envelope = gauge_envelope(header);
  const Path unfinished = unfinished_name(file);
  layout.ranks.on_root([&] {
    std::filesystem::remove(unfinished);
    append_to_file(unfinished, envelope.first);
    std::filesystem::resize_file(unfinished, envelope.first.size() + header.data_bytes());
    append_to_file(unfinished, envelope.second);
  });
  // Ranks take turns, as a shared file system need not keep writes to one page apart.
  for (int turn = 0; turn < layout.ranks.size(); ++turn) {
    layout.ranks.together([&] {
      if (turn != layout.ranks.rank()) return;
      std::ofstream stream(unfinished, std::ios::binary | std::ios::in);
      for_each_row(layout, [&](std::int64_t global, std::int64_t local) {
        stream.seekp(std::ssize(envelope.first) + global * site_bytes)
            .write(&bytes[local * site_bytes], layout.size[0] * site_bytes);
      });
      stream.close();
      if (!stream) throw file_error("write", unfinished);
      sync_to_disk(unfinished);
    });
  }
  layout.ranks.on_root([&] { std::filesystem::rename(unfinished, file); });
}

}  // namespace karpos::lattice
