#pragma once

#include "micromagnetics/cells/grid.hpp"

namespace karpos::micromagnetics::cells {

/// The cells whose centres lie in all of some solids. One object serves one thread; copies are independent.
class Shape {
 public:
  Shape(const Node& settings, const Grid& grid);

  bool contains(const Point& cell) const;

 private:
  /// An ellipsoid, or a cylinder if a radius is infinite.
  struct Round {
    Triple centre, radii;
  };

  void confine(int axis, double lowest, double highest);

  Triple lowest_{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, highest_{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Triple spacing_;
  std::vector<Round> rounds_;
  Expression formula_{1};
  Location formula_location_;
};

}  // namespace karpos::micromagnetics::cells
