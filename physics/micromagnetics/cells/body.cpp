#include "micromagnetics/cells/body.hpp"

#include <map>
#include <set>

#include "micromagnetics/cells/shape.hpp"

namespace karpos::micromagnetics::cells {
namespace {

/// Single precision holds no more.
constexpr double largest_value = 1e30;

const std::vector<Node>& items_of(const Node& input, const std::string& key) {
  static const std::vector<Node> none;
  return input.has(key) ? input[key].children : none;
}

double harmonic_mean(double a, double b) { return a * b > 0 ? 2 * a * b / (a + b) : 0; }

/// A bond is `scale` times the harmonic mean, plus `fixed`.
struct BondRule {
  double scale = 1, fixed = 0;
};

std::optional<BondRule> bond_rule(const Node& coupling, const std::string& key, double spacing) {
  if (coupling.has(key)) return BondRule{0, coupling[key].real()};
  if (key == "A" && coupling.has("J")) return BondRule{0, coupling["J"].real() * spacing / 2};
  if (key == "A" && coupling.has("scale")) return BondRule{coupling["scale"].real(), 0};
  return std::nullopt;
}

/// The lower number first.
std::pair<double, double> coupled_regions(const Node& input, const Node& coupling) {
  const auto number = [&](const char* end) {
    return 1.0 * region_number(input, coupling["between"][end].text).value_or(0);
  };
  return std::minmax({number("0"), number("1")});
}

}  // namespace

std::vector<const Node*> settings_by_region(const Node& input, const std::string& key) {
  std::vector settings{input["material"].find(key)};
  for (const Node& region : items_of(input, "regions")) {
    const Node* own = region.find("material." + key);
    settings.push_back(own != nullptr ? own : settings.front());
  }
  return settings;
}

bool varies(const Node& input, const std::string& key) {
  const auto settings = settings_by_region(input, key);
  return std::any_of(settings.begin(), settings.end(), [&](const Node* value) {
    return value != settings.front() || (value != nullptr && value->expression().varies_in_space());
  });
}

std::optional<int> region_number(const Node& input, const std::string& name) {
  const auto& regions = items_of(input, "regions");
  const std::string wanted = comparable_key(name);
  for (std::size_t index = 0; index < regions.size(); ++index) {
    if (comparable_key(regions[index].key) == wanted) return static_cast<int>(index) + 1;
  }
  return wanted == "rest" ? std::optional(0) : std::nullopt;
}

std::vector<std::string> unused_parts(const Node& input, const std::vector<double>& uses) {
  std::vector<std::string> warnings;
  auto use = uses.begin();
  for (const Node& region : items_of(input, "regions")) {
    if (*use++ == 0)
      warnings.push_back(text("the region '", region.key, "' has no cells; lengths are in metres"));
  }
  for (const Node& coupling : items_of(input, "couplings")) {
    if (*use++ > 0) continue;
    warnings.push_back(text("'", coupling["between.0"].text, "' and '", coupling["between.1"].text,
                            "' do not touch, so their coupling has no effect"));
  }
  return warnings;
}

Body::Body(const Node& input, const Grid& own) : input_(input), box_(own.with_ghosts()) {
  if (input.has("geometry") || input.has("regions") || varies(input, "Ms")) {
    std::vector<Shape> shapes{Shape(input.has("geometry") ? input["geometry"] : Node{}, box_)};
    for (const Node& region : items_of(input, "regions")) shapes.emplace_back(region["shape"], box_);
    regions_.values.assign(places(), outside);
    box_.for_each_cell([this, shapes](std::int64_t place, const Point& cell) {
      if (!shapes.front().contains(cell)) return;
      std::size_t region = shapes.size() - 1;
      while (region > 0 && !shapes[region].contains(cell)) --region;
      regions_.values[place] = static_cast<double>(region);
    });
  }
  has_cells_.resize(items_of(input, "regions").size());
  for (const double region : regions_.values) {
    if (region > 0) has_cells_[static_cast<std::size_t>(region) - 1] = 1;
  }
  regions_ = combine([](double region, double saturation) { return saturation > 0 ? region : outside; },
                     regions_, values("Ms"));
}

std::vector<double> Body::uses() const {
  std::set<std::pair<double, double>> touching;
  for (int axis = 0; axis < 3 && input_.has("couplings"); ++axis) {
    const std::int64_t stride = box_.stride(axis);
    for (std::int64_t place = 0; place + stride < box_.size(); ++place) {
      if (place / stride % box_.count[axis] + 1 < box_.count[axis])
        touching.insert(std::minmax({regions_[place], regions_[place + stride]}));
    }
  }
  std::vector<double> all = has_cells_;
  for (const Node& coupling : items_of(input_, "couplings"))
    all.push_back(touching.contains(coupled_regions(input_, coupling)) ? 1 : 0);
  return all;
}

void Body::require(const std::string& key, bool is_uniform, const std::string& fault,
                   const std::function<bool(std::int64_t)>& test) const {
  if (is_uniform && test(0)) return;
  box_.for_each_cell([&](std::int64_t place, const Point& cell) {
    if (regions_[place] == outside || test(place)) return;
    const Node* setting = settings_by_region(input_, key)[static_cast<std::size_t>(regions_[place])];
    refuse(setting != nullptr ? setting->location : input_["material"].key_location,
           text("'", split(key, '.').front(), "' ", fault, in_cell(cell)));
  });
}

CellValues Body::values(const std::string& key) const {
  std::vector<Expression> formulas;
  for (const Node* value : settings_by_region(input_, key))
    formulas.push_back(value != nullptr ? value->expression() : Expression());
  CellValues result{{formulas.front()({.spacing = box_.spacing})}};
  if (varies(input_, key)) {
    result.values.assign(places(), 0);
    box_.for_each_cell([this, formulas, &result](std::int64_t place, const Point& cell) {
      if (regions_[place] != outside)
        result.values[place] = formulas[static_cast<std::size_t>(regions_[place])](cell);
    });
  }
  const bool is_uniform = result.is_uniform();
  require(key, is_uniform, "is not finite",
          [&](auto place) { return std::abs(result[place]) < largest_value; });
  if (key == "Ms" || key == "A" || key == "alpha")
    require(key, is_uniform, "is negative", [&](auto place) { return result[place] >= 0; });
  if (key == "gamma0")
    require(key, is_uniform, "is not positive", [&](auto place) { return result[place] > 0; });
  return result;
}

std::array<CellValues, 3> Body::unit_vectors(const std::string& key, const CellValues& strength) const {
  std::array parts{values(key + ".0"), values(key + ".1"), values(key + ".2")};
  const auto sizes = combine(
      [](double x, double y, double z) {
        return length({x, y, z});
      },
      parts[0], parts[1], parts[2]);
  require(key, sizes.is_uniform() && strength.is_uniform(), "is needed, but missing or zero",
          [&](auto place) { return sizes[place] > 0 || strength[place] == 0; });
  for (CellValues& part : parts)
    part = combine([](double value, double size) { return size > 0 ? value / size : 0; }, part, sizes);
  return parts;
}

void Body::require_square(const std::array<CellValues, 3>& first,
                          const std::array<CellValues, 3>& second) const {
  require("cubic_axes", first[0].is_uniform() && second[0].is_uniform(), "are not at right angles",
          [&](auto place) {
            const auto at = [&](const auto& axis) {
              return Triple{axis[0][place], axis[1][place], axis[2][place]};
            };
            return std::abs(inner(at(first), at(second))) <= 1e-6;
          });
}

CellValues Body::bonds(const std::string& key, int axis) const {
  std::map<std::pair<double, double>, BondRule> rules;
  for (const Node& coupling : items_of(input_, "couplings")) {
    const auto [one, other] = coupled_regions(input_, coupling);
    if (const auto rule = bond_rule(coupling, key, box_.spacing[axis]))
      rules[{one, other}] = rules[{other, one}] = *rule;
  }
  if (box_.cells[axis] == 1) return {};
  CellValues cells = values(key);
  if (cells.is_uniform() && rules.empty()) return cells;
  CellValues result{std::vector<double>(places())};
  const std::int64_t stride = box_.stride(axis);
  for (std::int64_t place = 0; place + stride < box_.size(); ++place) {
    const auto found = rules.find({regions_[place], regions_[place + stride]});
    const BondRule rule = found == rules.end() ? BondRule{} : found->second;
    result.values[place] = rule.scale * harmonic_mean(cells[place], cells[place + stride]) + rule.fixed;
  }
  return result;
}

}  // namespace karpos::micromagnetics::cells
