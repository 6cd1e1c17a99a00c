#pragma once

#include "io/array.hpp"
#include "io/files.hpp"
#include "micromagnetics/triple.hpp"
#include "parallel/communicator.hpp"

namespace karpos::micromagnetics::ovf {

struct Description {
  int version = 2;
  std::size_t value_bytes = 8;  ///< 4, 8, or 0 for text.
  Triple corner{}, spacing{};
  double time = 0;
  double largest_value = 1;  ///< A hint for displays, which version 1 requires.
};

/// Writes a magnetisation in A/m, of the shape [z, y, x, 3]. The ranks must hold slabs along y or z, in
/// order.
void write(const Path& path, const Array& magnetisation, const Description& description,
           const Communicator& ranks);

}  // namespace karpos::micromagnetics::ovf
