#include "md/memory.hpp"

#include <algorithm>
#include <cmath>

#include "md/model/model.hpp"
#include "parallel/backend.hpp"

namespace karpos::md {
namespace {

constexpr double bytes_per_mesh_point = 56;

/// For each atom of a list whose atoms have this density.
double list_bytes(const Node& input, const Model& model, double density) {
  const int real_bytes = input["precision"].text == "double" ? 8 : 4;
  const int width =
      input["neighbors.clusters"].flag() ? std::max(1, Backend::vector_bits() / 8 / real_bytes) : 1;
  // A cluster is listed if the nearest of its atoms is within reach, and all rows are as long as the longest.
  const double reach = model.cutoff + model.skin, radius = reach + 0.5 * std::cbrt((width - 1) / density);
  double images = 1;
  for (const double length : model.lengths) images *= 1 + 2 * reach / length;
  return 1.25 * 4.19 * density * std::pow(radius, 3) / width * (width > 1 ? 4 : 2) +
         images * (60 + 12 * real_bytes);
}

}  // namespace

double memory(const Node& input) {
  const auto sizes = sizes_of(input["system"]);
  const double atoms = sizes[atom_kind];
  double bytes = 650 * atoms + 130 * sizes[bond_kind] + 190 * sizes[angle_kind] + 250 * sizes[dihedral_kind];
  if (!is_quick_to_load(input["system"])) return bytes + 400 * atoms;
  const Model& model = Model::preview(input);
  const double density = atoms / (model.lengths[0] * model.lengths[1] * model.lengths[2]);
  bytes += atoms * list_bytes(input, model, density);
  if (!model.ewald) return bytes;
  const double charged =
      static_cast<double>(std::ranges::count_if(model.system.atoms, &Atom::charge)) / model.system.size();
  return bytes + charged * atoms * list_bytes(input, model, charged * density) +
         bytes_per_mesh_point * product(model.ewald->mesh);
}

}  // namespace karpos::md
