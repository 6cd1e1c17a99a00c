#pragma once

#include <optional>
#include <string>
#include <vector>

namespace karpos {

struct Curve {
  std::string name;  ///< For the legend; it may be empty.
  std::vector<double> x, y;
  bool as_points = false;
  std::vector<double> errors;  ///< Half the height of each point's bar, if given.
  std::optional<int> colour;   ///< A place in the palette; by default the curve's own place in the plot.
};

struct Plot {
  struct Mark {
    double x;
    std::string label;
  };

  std::string title, x_label, y_label;
  std::vector<Curve> curves;
  std::vector<Mark> marks;  ///< Vertical lines.
};

/// A field on a plane.
struct Picture {
  std::string title;
  int width = 0, height = 0;
  std::vector<double> values;  ///< Row after row, from the bottom.
  double aspect = 1;           ///< True width over true height.

  /// The ends of the colour scale. One that spans zero evenly is drawn blue to red.
  double lowest = 0, highest = 0;

  /// Each point has three values, a unit vector or zero, and is drawn in the colour wheel.
  bool shows_directions = false;
};

struct Figures {
  std::vector<Plot> plots;
  std::vector<Picture> pictures;
};

}  // namespace karpos
