#pragma once

#include <bit>
#include <cstring>

#include "io/files.hpp"
#include "lattice/layout.hpp"

namespace karpos::lattice {

inline constexpr std::int64_t most_sites = 1 << 28;

/// What a gauge file says of its links.
struct GaugeHeader {
  enum Format { nersc, ildg, milc } format = nersc;
  Coordinates extents{};
  int real_bytes = 4, rows = 3;
  bool is_big_endian = true;
  std::uintmax_t data_start = 0;

  /// NERSC has one, and 0 here for the second.
  std::optional<std::array<std::uint32_t, 2>> checksums;
  std::optional<double> plaquette, link_trace;

  int site_bytes() const { return 4 * rows * 6 * real_bytes; }
  std::uintmax_t data_bytes() const { return volume_of(extents) * site_bytes(); }
};

/// Tells the format by the content, and checks the file's length. `extents` are for a file that lacks them.
GaugeHeader read_gauge_header(const Path& file, const std::optional<Coordinates>& extents);

/// What comes before the links of a NERSC or ILDG file, and after them.
std::pair<std::string, std::string> gauge_envelope(const GaugeHeader& header);

Error bad_gauge_file(const Path& file, const std::string& cause);

static_assert(std::endian::native == std::endian::little);

/// An unsigned number of up to eight bytes.
inline std::uint64_t word_at(const char* bytes, int count, bool is_big_endian) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, count);
  return is_big_endian ? __builtin_bswap64(word) >> (64 - 8 * count) : word;
}

inline void put_big_endian(char* bytes, int count, std::uint64_t word) {
  word = __builtin_bswap64(word << (64 - 8 * count));
  std::memcpy(bytes, &word, count);
}

}  // namespace karpos::lattice
