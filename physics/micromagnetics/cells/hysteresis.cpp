#include "micromagnetics/cells/hysteresis.hpp"

#include <algorithm>

#include "micromagnetics/cells/physics.hpp"

namespace karpos::micromagnetics::cells {
namespace {

/// The other member of the loop's pairs wherever this one changes sign, by linear interpolation.
std::vector<double> crossings(const std::vector<double>& loop, std::size_t member) {
  std::vector<double> found;
  for (std::size_t at = 2; at < loop.size(); at += 2) {
    const double before = loop[at - 2 + member], after = loop[at + member];
    if (before != 0 && before * after <= 0)
      found.push_back(std::lerp(loop[at - 1 - member], loop[at + 1 - member], before / (before - after)));
  }
  return found;
}

}  // namespace

FieldPath::FieldPath(const Node& stage) : steps_each_(stage["points"].integer() - 1) {
  for (const Node& corner : stage[stage.has("B") ? "B" : "H"].children)
    corners_.push_back(blend(stage.has("B") ? 1 : mu0, corner.triple(), 0, {}));
  Triple longest{};
  for (std::size_t leg = 0; leg + 1 < corners_.size(); ++leg)
    longest = std::ranges::max(longest, blend(1, corners_[leg], -1, corners_[leg + 1]), {}, length);
  const bool is_reversed = inner(longest, std::ranges::max(corners_, {}, length)) < 0;
  axis_ = direction(blend(is_reversed ? -1 : 1, longest, 0, {}));
}

Triple FieldPath::field(std::int64_t point) const {
  const std::int64_t leg = std::min(point / steps_each_, std::ssize(corners_) - 2);
  const double along = static_cast<double>(point - leg * steps_each_) / static_cast<double>(steps_each_);
  return blend(1 - along, corners_[leg], along, corners_[leg + 1]);
}

void FieldPath::add_point(std::int64_t point, const Triple& m, std::vector<double>& loop) const {
  loop.insert(loop.end(), {inner(field(point), axis_), inner(m, axis_)});
}

Results loop_results(const std::vector<double>& loop) {
  return {{"hysteresis.coercive_fields", crossings(loop, 1), "T"},
          {"hysteresis.remanence", crossings(loop, 0)}};
}

Plot loop_plot(const std::vector<double>& loop) {
  Curve curve;
  for (std::size_t at = 0; at < loop.size(); ++at) (at % 2 == 0 ? curve.x : curve.y).push_back(loop[at]);
  return {.title = "Hysteresis loop", .x_label = "B (T)", .y_label = "m along B", .curves = {curve}};
}

}  // namespace karpos::micromagnetics::cells
