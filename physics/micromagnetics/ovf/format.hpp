#pragma once

// OOMMF's vector field format. Version 1 is big-endian and version 2 little-endian.
#include <algorithm>
#include <bit>
#include <span>

namespace karpos::micromagnetics::ovf {

/// The value that opens binary data of this width.
inline double check_value(std::size_t bytes) { return bytes == 4 ? 1234567.0 : 123456789012345.0; }

/// Between the byte order of a file and that of this machine.
inline void reorder(std::span<char> value, int version) {
  if ((version == 1) != (std::endian::native == std::endian::big)) std::reverse(value.begin(), value.end());
}

}  // namespace karpos::micromagnetics::ovf
