#pragma once

#include "io/array.hpp"
#include "parallel/block.hpp"

namespace karpos::md {

/// An array with a row for each atom, or one number if `width` is 1. `value(place, column)` counts places
/// from the start of the rank's share.
template <class Value>
Array atom_array(const std::string& name, int atoms, Interval share, int width, const Value& value) {
  Array array{.name = name,
              .shape = {atoms},
              .owned = {{share.begin}, {share.size()}},
              .get = [=](const Box& piece, std::span<double> values) {
                auto next = values.begin();
                for (std::int64_t row = piece.first[0]; next != values.end(); ++row) {
                  for (int column = 0; column < width; ++column)
                    *next++ = static_cast<double>(value(static_cast<int>(row - share.begin), column));
                }
              }};
  if (width > 1) {
    array.shape.push_back(width);
    array.owned.first.push_back(0);
    array.owned.count.push_back(width);
  }
  return array;
}

}  // namespace karpos::md
