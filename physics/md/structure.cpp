#include "md/structure.hpp"

#include <numbers>

#include "base/text.hpp"
#include "io/csv.hpp"

namespace karpos::md {
namespace {

void count_heights(const Atoms& atoms, const int* type_of_index, const int* profile_of_type, int bins,
                   std::int64_t* counts) {
  const Vec* const positions = atoms.position.data();
  const int* const indices = atoms.index.data();
  const double height = atoms.lengths.z;
  for_each_index(
      "md::count_heights", atoms.own, KOKKOS_LAMBDA(int atom) {
        const int profile = profile_of_type[type_of_index[indices[atom]]];
        const double fraction = positions[atom].z / height + 0.5;
        const int bin = min(static_cast<int>((fraction - ::floor(fraction)) * bins), bins - 1);
        if (profile >= 0) Kokkos::atomic_add(&counts[profile * bins + bin], std::int64_t{1});
      });
}

std::string with_unit(const std::string& name, const std::string& unit) {
  return unit.empty() ? name : text(name, " (", unit, ')');
}

}  // namespace

Structure::Structure(const Node& analysis, const Model& model, const Matter& matter, Communicator ranks)
    : model_(model),
      matter_(matter),
      ranks_(std::move(ranks)),
      atoms_of_type_(model.system.atoms_of_each_type()),
      paired_types_{-1, -1} {
  constexpr std::size_t most_profiles = 32;
  for (int type = 0; type < std::ssize(atoms_of_type_); ++type) {
    if (atoms_of_type_[type] > 0) profiled_types_.push_back(type);
  }
  std::stable_sort(profiled_types_.begin(), profiled_types_.end(),
                   [&](int a, int b) { return atoms_of_type_[a] > atoms_of_type_[b]; });
  profiled_types_.resize(std::min(profiled_types_.size(), most_profiles));
  std::vector profile_of_type(atoms_of_type_.size(), -1);
  for (int profile = 0; profile < std::ssize(profiled_types_); ++profile)
    profile_of_type[profiled_types_[profile]] = profile;
  for (const Node& pair : analysis["rdf"].children) {
    for (const Node& type : pair.children) paired_types_.push_back(static_cast<int>(type.integer()) - 1);
  }
  profile_of_type_ = to_device("md::profile_of_type", profile_of_type);
  device_pairs_ = to_device("md::paired_types", paired_types_);
  counts_ = allocate<std::int64_t>(
      "md::histograms", (profiled_types_.size() + PairCensus::copies * paired_types_.size() / 2) * bins);
  clear();
}

void Structure::clear() {
  numbers_.assign(histograms + (profiled_types_.size() + paired_types_.size() / 2) * bins, 0);
}

void Structure::sample() {
  // Each sample takes the neighbours of another sixteenth of the atoms, and so costs a fraction of a step.
  add_sample(numbers_, model_.system.size() < 1000 ? 1 : 16);
}

void Structure::add_sample(std::vector<double>& sums, int stride) const {
  const Atoms& atoms = matter_.atoms();
  const int* const types = matter_.species().type.data();
  const std::size_t profile_bins = profiled_types_.size() * bins;
  Kokkos::deep_copy(counts_, 0);
  count_heights(atoms, types, profile_of_type_.data(), bins, counts_.data());
  matter_.pairs().count_pairs({bins, stride, static_cast<int>(std::fmod(sums[samples], stride)), types,
                               device_pairs_.data(), static_cast<int>(paired_types_.size() / 2),
                               counts_.data() + profile_bins});
  auto counts = to_host(counts_);
  const std::size_t pair_bins = paired_types_.size() / 2 * bins;
  for (std::size_t bin = counts.size() - 1; bin >= profile_bins + pair_bins; --bin)
    counts[bin - pair_bins] += counts[bin];
  counts.resize(profile_bins + pair_bins);
  ranks_.sum(counts);
  ++sums[samples];
  sums[heights] += atoms.lengths.z;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const double weight = bin < profile_bins ? bins / volume(atoms.lengths) : stride * volume(atoms.lengths);
    sums[histograms + bin] += weight * static_cast<double>(counts[bin]);
  }
}

std::array<Plot, 2> Structure::plots() const {
  std::vector<double> sums = numbers_;
  if (sums[samples] == 0) add_sample(sums, 1 + model_.system.size() / 20'000);
  const Units& units = model_.units;
  const auto& names = model_.field.names;
  std::array plots{
      Plot{"Density profiles", with_unit("z", units.names.length), with_unit("density", units.names.density)},
      Plot{"Radial distribution", with_unit("r", units.names.length), "g(r)"}};
  const double* next = &sums[histograms];
  for (const int type : profiled_types_) {
    Curve& curve = plots[0].curves.emplace_back(Curve{names[type]});
    for (int bin = 0; bin < bins; ++bin) {
      curve.x.push_back(matter_.centre().z + ((bin + 0.5) / bins - 0.5) * sums[heights] / sums[samples]);
      curve.y.push_back(*next++ / sums[samples] * model_.field.masses[type] * units.density);
    }
  }
  const double width = matter_.pair_table().cutoff / bins;
  const auto atoms_of = [&](int type) {
    return type < 0 ? model_.system.size() : static_cast<double>(atoms_of_type_[type]);
  };
  for (std::size_t pair = 0; pair < paired_types_.size(); pair += 2) {
    const int one = paired_types_[pair], two = paired_types_[pair + 1];
    const double pairs =
        std::max(1.0, one == two ? atoms_of(one) * (atoms_of(one) - 1) : 2 * atoms_of(one) * atoms_of(two));
    Curve& curve = plots[1].curves.emplace_back(Curve{one < 0 ? "all" : text(names[one], '-', names[two])});
    for (int bin = 0; bin < bins; ++bin) {
      const double shell =
          4 * std::numbers::pi / 3 * (std::pow(bin + 1, 3) - std::pow(bin, 3)) * std::pow(width, 3);
      curve.x.push_back((bin + 0.5) * width);
      curve.y.push_back(*next++ / (sums[samples] * pairs * shell));
    }
  }
  return plots;
}

std::string csv_of(const Plot& plot, const std::string& x_name) {
  std::vector header{x_name};
  std::vector<double> values;
  for (const Curve& curve : plot.curves) header.push_back(curve.name);
  for (std::size_t row = 0; row < plot.curves.front().x.size(); ++row) {
    values.push_back(plot.curves.front().x[row]);
    for (const Curve& curve : plot.curves) values.push_back(curve.y[row]);
  }
  return csv_line(header) + csv_lines(values, header.size());
}

}  // namespace karpos::md
