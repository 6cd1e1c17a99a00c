#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace karpos {

/// Sizes or indices along the axes of an array, the slowest axis first.
using Shape = std::vector<std::int64_t>;

struct Box {
  Shape first, count;

  std::int64_t size() const;

  /// The box in pieces of at most `most_values`, in order; one after another they make up its values.
  std::vector<Box> pieces(std::int64_t most_values = 1 << 18) const;
};

/// A distributed array as files see it: by global index and without ghosts. It travels in small pieces,
/// so no rank holds a second copy.
struct Array {
  std::string name;
  Shape shape;
  Box owned;  ///< This rank's share; it may be empty.
  bool is_single_precision = false;

  /// Copy a piece of `owned` out of, or into, the simulation.
  std::function<void(const Box& piece, std::span<double> values)> get;
  std::function<void(const Box& piece, std::span<const double> values)> set;

  bool is_whole = false;  ///< A file holds its values as integers.
};

}  // namespace karpos
