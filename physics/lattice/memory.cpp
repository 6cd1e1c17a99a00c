#include "lattice/memory.hpp"

#include "base/text.hpp"
#include "run/driver.hpp"

namespace karpos::lattice {
namespace {

/// Bytes a site that multigrid adds, where a single-precision vector of the Schur form has `schur`.
double multigrid_bytes(const Node& section, const Layout& layout, int width, double schur) {
  double kept = 0, transient = 0, share = 1, components = 12;
  for (const auto& [block, vectors] : multigrid_settings(section, layout).levels) {
    kept += 8 * share * components * vectors;
    share /= static_cast<double>(volume_of(block));
    components = 2.0 * vectors;
    // Eight links in 16 bits, X and its inverse, and some 40 vectors on half the sites.
    kept += share * components * (48 * components + 160 * width);
    // While they are formed: Y in single precision, X in double, and three fine fields.
    transient = std::max(transient, share * 80 * components * components + 4 * schur);
  }
  return kept + std::max(transient, (2 * static_cast<double>(section["restart"].integer()) + 4) * schur);
}

double peak_bytes(const Node& input, int width, bool may_turn_to_multigrid = true) {
  const Layout layout({}, extents_of(input), {});
  const auto sites = static_cast<double>(volume_of(layout.extents));
  // Bytes a site: of four links in double, and of a batch in single precision, whole and in Schur form.
  const double links = 576, field = 96 * width, schur = layout.has_even_extents() ? field / 2 : field;
  if (!input.has("quark")) return sites * 4.5 * links;
  // An operator has eight links, A and its inverse, and there is one in each precision.
  const double operators = 1.5 * (2 * links + 2 * 1152 + 2 * (field - schur)), source_shape = 144,
               propagator = width < all_sources ? 2304 : 0;
  // In double: b and x, and three vectors of the refinement.
  const double bytes = links + operators + source_shape + propagator + 2 * (2 * field + 3 * schur);
  if (may_turn_to_multigrid && may_use_multigrid(input["solver"], layout.extents))
    return sites * (bytes + multigrid_bytes(input["solver.multigrid"], layout, width, schur));
  return sites * (bytes + (input["solver.method"].text == "cg" ? 10 : 6) * schur);
}

int batch_or(const Node& input, int otherwise) {
  return input.has("solver.batch") ? static_cast<int>(input["solver.batch"].integer()) : otherwise;
}

}  // namespace

double memory(const Node& input) { return peak_bytes(input, batch_or(input, batch_widths.front())); }
double least_memory(const Node& input) { return peak_bytes(input, batch_or(input, batch_widths.back())); }

std::string memory_note(const Node& input) {
  std::vector<std::string> notes;
  const double without = peak_bytes(input, batch_or(input, batch_widths.front()), false);
  if (input["solver.method"].text == "auto" && without != memory(input))
    notes.push_back(text(readable_bytes(without), " if the quark is too heavy to need multigrid"));
  if (least_memory(input) < memory(input))
    notes.push_back(text("down to ", readable_bytes(least_memory(input)),
                         " where memory is short, in smaller batches of sources"));
  return join(notes, "; ");
}

int choose_batch(const Node& input, const Communicator& ranks) {
  constexpr double margin = 1.15;
  for (const int width : batch_widths) {
    if (has_memory_for(margin * peak_bytes(input, width), ranks)) return batch_or(input, width);
  }
  return batch_or(input, batch_widths.back());
}

}  // namespace karpos::lattice
