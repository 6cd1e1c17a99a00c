#pragma once

#include "grid/transfer.hpp"
#include "micromagnetics/cells/magnet.hpp"
#include "micromagnetics/ovf/writer.hpp"
#include "run/simulation.hpp"

namespace karpos::micromagnetics::cells {

/// What users see of a magnet: the series, the results, snapshots and pictures.
template <class Real>
class Observer {
 public:
  Observer(const Node& input, Magnet<Real>& magnet, Communicator ranks)
      : input_(input), magnet_(magnet), ranks_(std::move(ranks)) {
    if (!input.has("regions")) return;
    for (const Node& region : input["regions"].children) region_names_.push_back(region.key);
  }

  const std::vector<std::string>& region_names() const { return region_names_; }

  std::vector<Column> columns() const {
    std::vector<Column> all;
    const auto add_vector = [&](const std::string& name, const std::string& plot) {
      for (const char axis : {'x', 'y', 'z'}) all.push_back({name + axis, plot});
    };
    add_vector("m", "Mean magnetisation");
    add_vector("B", "");
    for (const char* term : term_names) all.push_back({text("energy_", term), "Energy (J)"});
    all.insert(all.end(), {{"max_torque", "Largest torque (A/m)", true},
                           {"max_angle"},
                           {"skyrmion_number", "Skyrmion number"}});
    constexpr std::size_t most_plots = 8;
    for (const std::string& name : region_names_)
      add_vector(name + "_m", region_names_.size() <= most_plots ? "Region " + name : "");
    return all;
  }

  std::vector<double> row(const Measurements& found) const {
    std::vector<double> values;
    const auto add = [&](const auto& some) { values.insert(values.end(), some.begin(), some.end()); };
    add(found.m);
    add(found.applied);
    add(found.energies);
    add(Triple{found.largest_torque, found.largest_angle, found.skyrmion_number});
    for (const Triple& mean : magnet_.region_means()) add(mean);
    return values;
  }

  Results results(const Measurements& found) const {
    const auto listed = [](const Triple& vector) { return std::vector(vector.begin(), vector.end()); };
    Results all{{"m", listed(found.m)}};
    for (int term = 0; term <= total; ++term)
      all.push_back({text("energy.", term_names[term]), found.energies[term], "J"});
    all.insert(all.end(), {{"max_torque", found.largest_torque, "A/m"},
                           {"max_angle", found.largest_angle, "rad"},
                           {"skyrmion_number", found.skyrmion_number}});
    const auto means = magnet_.region_means();
    for (std::size_t region = 0; region < means.size(); ++region)
      all.push_back({text("regions.", region_names_[region], ".m"), listed(means[region])});
    return all;
  }

  GridSnapshot snapshot() const {
    const Block& block = magnet_.mesh().block;
    GridSnapshot view = magnet_.grid().snapshot({as_array("m", magnet_.m(), block)});
    if (!region_names_.empty()) view.cell_data.push_back(as_array("region", magnet_.regions(), block));
    const Node* wanted = input_.find("output.terms");
    for (int term = 0; term <= total && wanted != nullptr; ++term) {
      if (std::ranges::count(wanted->children, std::string(term_names[term]), &Node::text) == 0) continue;
      const Field<Real> field("magnet::term", magnet_.m());
      magnet_.store_field(static_cast<Term>(term), field);
      view.cell_data.push_back(as_array(text("H_", term_names[term]), field, block));
    }
    return view;
  }

  void write_ovf(const Path& path, double time) const {
    const Node& format = input_["output.ovf"];
    if (format.is_scalar() && !format.flag()) return;
    const std::string data = format.has("data") ? format["data"].text : text("binary", sizeof(Real));
    // No step leaves anything in the first spare field.
    magnet_.store_field(std::nullopt, magnet_.spare(0));
    ovf::write(path, as_array("M", magnet_.spare(0), magnet_.mesh().block),
               {.version = format.has("version") ? static_cast<int>(format["version"].integer()) : 2,
                .value_bytes = data == "text" ? 0 : static_cast<std::size_t>(data.back() - '0'),
                .corner = magnet_.grid().origin,
                .spacing = magnet_.grid().spacing,
                .time = time,
                .largest_value = magnet_.largest_saturation()},
               ranks_);
  }

  Picture picture() const {
    std::array<Picture, 3> parts;
    for (int axis = 0; axis < 3; ++axis)
      parts[axis] = middle_plane("Final m", magnet_.m(), axis, magnet_.mesh(), ranks_);
    Picture wheel = parts.front();
    wheel.shows_directions = true;
    wheel.values.resize(3 * wheel.values.size());
    for (std::size_t at = 0; at < wheel.values.size(); ++at) wheel.values[at] = parts[at % 3].values[at / 3];
    return wheel;
  }

 private:
  const Node& input_;
  Magnet<Real>& magnet_;
  Communicator ranks_;
  std::vector<std::string> region_names_;
};

}  // namespace karpos::micromagnetics::cells
