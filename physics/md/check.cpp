#include "md/check.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/text.hpp"
#include "md/model/model.hpp"
#include "md/motion/baths.hpp"
#include "run/checkpoint.hpp"

namespace karpos::md {
namespace {

void check_branch(const Node& input, Diagnostics& diagnostics) {
  // A run that resumes needs the file no more.
  const Node* file = input.find("initial.checkpoint");
  if (file == nullptr || !exists(file->file())) return;
  const auto physics = read_checkpoint_header(file->file(), {}).physics;
  if (const auto units = physics.find("units");
      units != physics.end() && units->second != input["units"].text)
    diagnostics.error(file->location,
                      text("this checkpoint is in ", units->second, " units, but the run is in ",
                           input["units"].text, " units"),
                      "its lengths and velocities would be misread");
}

void check_stages(const Node& input, const Model& model, Diagnostics& diagnostics) {
  double start = 0;
  for (const Node& item : input["stages"].children) {
    if (!item.has("run")) continue;
    const Node& stage = item["run"];
    const double dt = model.step_length(stage);
    const double steps = stage.has("steps") ? static_cast<double>(stage["steps"].integer())
                                            : std::ceil(stage["time"].real() / dt * (1 - 1e-13));
    if (static_cast<double>(stage["average_from"].integer()) > steps)
      diagnostics.warning(stage["average_from"].location,
                          "the stage ends before there is anything to average");
    Baths baths(model);
    baths.configure(&stage);
    for (int part = 0; part <= 100; ++part) baths.aim(start + std::max(0.0, steps - 1) * dt * part / 100);
    start += steps * dt;
  }
}

void warn_of_doubts(const Node& input, const Model& model, Diagnostics& diagnostics) {
  const Location& system = input["system"].key_location;
  const ForceField& field = model.field;
  std::smatch units;
  if (std::regex_search(model.system.title, units, std::regex("units = (\\w+)")) &&
      units.str(1) != model.units.name)
    diagnostics.warning(input["units"].location,
                        text("the data file's title says that its units are ", units.str(1)));
  if (field.mixing == Mixing::none && field.pair_weights == Weights{} &&
      model.system.type_counts[angle_kind] > 0)
    diagnostics.warning(
        system, "atoms three bonds apart do not interact, but SPICA needs 'special_bonds lj/coul 0 0 1'");
  if (!model.ewald) {
    if (model.squared_charges > 0)
      diagnostics.warning(system, "the atoms' charges do nothing, as the pair_style has no 'coul/long'");
    if (!input["coulomb"].is_default && field.coulomb_cutoff == 0 &&
        !std::ranges::all_of(input["coulomb"].children,
                             [](const Node& key) { return key.key == "accuracy" || key.key == "order"; }))
      diagnostics.warning(input["coulomb"].key_location,
                          "this does nothing, as the pair_style has no 'coul/long'");
    return;
  }
  if (std::abs(model.charge) > 1e-5)
    diagnostics.warning(system, text("the net charge is ", rounded_digits(model.charge),
                                     "; a uniform background neutralises it"));
  const double points = product(model.ewald->mesh);
  if (!model.ewald->request.mesh && points > std::max(1e5, 30 * model.ewald->request.atoms)) {
    diagnostics.warning(
        system, text("the mesh of ", join(model.ewald->mesh, " x "),
                     " points will take most of the time; a larger "
                     "'coulomb.accuracy' or 'coulomb.order', or a longer Coulomb cut-off, makes it smaller"));
  }
}

}  // namespace

void check_input(const Node& input, Diagnostics& diagnostics) {
  const std::size_t earlier_errors = diagnostics.error_count();
  const Node& settings = input["system"];
  for (const Node& line : settings["commands"].children) {
    if (!line.is_scalar() || line.text.find('\n') < line.text.size() - 1)
      diagnostics.error(line.location, "each item of 'system.commands' must be one line of text");
  }
  if (std::ranges::max(sizes_of(settings)) > most_atoms)
    diagnostics.error(settings.key_location,
                      text("a system may have at most ", most_atoms, " atoms, and terms of each kind"));
  check_branch(input, diagnostics);
  if (diagnostics.error_count() > earlier_errors || !is_quick_to_load(settings)) return;

  const Model& model = Model::preview(input);
  check_stages(input, model, diagnostics);
  warn_of_doubts(input, model, diagnostics);
  const int types = model.system.type_counts[atom_kind];
  for (const Node& pair : input["analysis.rdf"].children) {
    for (const Node& type : pair.children) {
      if (type.integer() > types)
        diagnostics.error(type.location, text("the system has ", counted(types, "atom type")));
    }
  }
}

}  // namespace karpos::md
