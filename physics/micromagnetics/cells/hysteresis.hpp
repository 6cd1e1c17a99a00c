#pragma once

#include <vector>

#include "config/node.hpp"
#include "io/figures.hpp"
#include "micromagnetics/triple.hpp"
#include "run/results.hpp"

namespace karpos::micromagnetics::cells {

/// The fields of a hysteresis stage, as B in tesla.
class FieldPath {
 public:
  explicit FieldPath(const Node& stage);

  std::int64_t points() const { return (std::ssize(corners_) - 1) * steps_each_ + 1; }
  Triple field(std::int64_t point) const;

  /// Adds B and m along the path's longest leg to a loop, which holds them in turn.
  void add_point(std::int64_t point, const Triple& m, std::vector<double>& loop) const;

 private:
  std::vector<Triple> corners_;
  std::int64_t steps_each_;
  Triple axis_{};
};

/// Where m passes zero, and m where B passes zero, in the order met.
Results loop_results(const std::vector<double>& loop);
Plot loop_plot(const std::vector<double>& loop);

}  // namespace karpos::micromagnetics::cells
