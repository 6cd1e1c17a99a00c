#include "lattice/check.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "lattice/gauge/header.hpp"
#include "lattice/settings.hpp"

namespace karpos::lattice {

void check_input(const Node& input, Diagnostics& diagnostics) {
  const Coordinates extents = extents_of(input);
  if (1.0 * extents[0] * extents[1] * extents[2] * extents[3] > most_sites)
    return diagnostics.error(input["gauge"].key_location,
                             text("a lattice may have at most ", most_sites, " sites"));
  const Layout layout({}, extents, {});
  if (input.has("gauge.heatbath") && !layout.has_even_extents())
    diagnostics.error(input["gauge.extents"].location, "the heat bath needs even extents");
  if (!input["gauge.skip_bad"].flag()) {
    for (const Path& file : gauge_files(input)) read_gauge_header(file, extents);
  }
  if (input.has("analysis.fit")) {
    const std::int64_t first = input["analysis.fit.0"].integer(), last = input["analysis.fit.1"].integer();
    if (first >= last || last > extents[3] / 2)
      diagnostics.error(input["analysis.fit"].location,
                        text("the fit needs two rising times, up to ", extents[3] / 2));
  }
  if (!input.has("quark")) return;
  for (int axis = 0; axis < 4; ++axis) {
    const Node &place = input["measure.source.point"].children[axis],
               &phase = input["quark.boundary_phases"].children[axis];
    if (place.integer() >= extents[axis])
      diagnostics.error(place.location, text("the lattice has ", extents[axis], " sites along this axis"));
    if (std::abs(std::abs(phase_of(phase)) - 1) > 1e-6)
      diagnostics.error(phase.location, "a phase must have modulus 1");
  }
  if (input.has("measure.source.gaussian") && (extents[0] | extents[1] | extents[2]) % 2 != 0)
    diagnostics.error(input["measure.source.gaussian"].location, "Coulomb gauge needs even extents in space");
  if (input.has("solver.batch") && std::ranges::count(batch_widths, input["solver.batch"].integer()) == 0)
    diagnostics.error(input["solver.batch"].location,
                      text("a batch has one of these widths: ", join(batch_widths, ", ")));
  std::set<std::string> mesons;
  for (const Node& meson : input["measure.mesons"].children) {
    if (!mesons.insert(meson.text).second) diagnostics.error(meson.location, "this meson is named twice");
  }
  for (const Node& kappa : input["quark.heavier"].children) {
    if (kappa.real() > input["quark.kappa"].real())
      diagnostics.error(kappa.location, "a heavier quark has a smaller kappa");
  }
  if (input["solver.method"].text == "multigrid" &&
      multigrid_settings(input["solver.multigrid"], layout).levels.empty())
    diagnostics.error(input["solver.method"].location, "the extents leave no blocks for multigrid");
}

}  // namespace karpos::lattice
