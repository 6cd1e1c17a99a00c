#pragma once

#include <array>
#include <functional>
#include <vector>

#include "micromagnetics/llg3d/model.hpp"

namespace karpos::test {

using micromagnetics::Triple;

/// The llg3d model as its paper writes it, node by node in double, sharing only the noise with the kernels.
struct PlainLlg3d {
  using Nodes = std::vector<Triple>;

  std::array<int, 3> nodes;
  std::array<bool, 3> periodic{};
  micromagnetics::llg3d::Material material;  ///< Its axes are taken as x, y and z.
  double spacing = 1e-9, dt = 1e-14, temperature = 0;
  std::uint64_t seed = 0;
  std::function<Triple(const std::array<int, 3>& node, double time)> field;  ///< A/m

  /// Nodes go with x fastest.
  std::array<int, 3> node_at(std::size_t index) const;
  Nodes step(const Nodes& m, int number) const;
  Triple mean(const Nodes& m) const;
};

}  // namespace karpos::test
