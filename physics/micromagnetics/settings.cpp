#include "micromagnetics/settings.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "base/text.hpp"

namespace karpos::micromagnetics {

Key field_key(const std::string& help) {
  return Key::one_of("field", help,
                     {Key::expression("H", "field strength").in("A/m").list(3),
                      Key::expression("B", "flux density, mu0 H").in("T").list(3)});
}

double stable_step(double rate, double damping) {
  if (rate == 0) return INFINITY;
  if (damping == 0) return 0;
  // Bisects |1 + z + z^2/2| = 1 along z = s (-damping + i).
  double stable = 0, unstable = 3 / std::hypot(1.0, damping);
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (stable + unstable) / 2;
    const std::complex z(-damping * middle, middle);
    (std::abs(1.0 + z + z * z / 2.0) <= 1 ? stable : unstable) = middle;
  }
  return stable / rate;
}

std::string step_advice(double limit) {
  return std::isnormal(limit) ? text("keep dt below ", rounded_digits(limit, 3), " s") : "";
}

void check_heun_stage(const Node& stage, double limit, Diagnostics& diagnostics) {
  const Node& dt = stage["dt"];
  const double steps =
      stage.has("steps") ? static_cast<double>(stage["steps"].integer()) : stage["time"].real() / dt.real();
  if (steps > 1e14) diagnostics.error(stage["time"].location, "the stage would take more than 1e14 steps");
  if (const Node* from = stage.find("average_from");
      from != nullptr && static_cast<double>(from->integer()) >= std::max(std::ceil(steps), 1.0))
    diagnostics.warning(from->location, "the stage ends before there is anything to average");
  if (dt.real() <= limit || steps == 0) return;
  if (limit == 0) {
    diagnostics.warning(dt.location,
                        "with no damping, Heun steps slowly amplify the shortest waves at any dt");
  } else if (dt.is_default) {
    diagnostics.error(dt.location, text("the default dt of ", dt.real(), " s is unstable on this mesh"),
                      step_advice(limit));
  } else {
    diagnostics.warning(
        dt.location, text("dt = ", dt.real(), " s is unstable on this mesh, and the result will be wrong; ",
                          step_advice(limit)));
  }
}

}  // namespace karpos::micromagnetics
