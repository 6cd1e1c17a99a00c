#pragma once

// What the magnet is made of, cell by cell, on the host.
#include <optional>
#include <vector>

#include "micromagnetics/cells/grid.hpp"

namespace karpos::micromagnetics::cells {

inline constexpr std::size_t most_regions = 1000;

/// A number for each cell of a box, or one for all.
struct CellValues {
  std::vector<double> values{0};

  bool is_uniform() const { return values.size() == 1; }
  double operator[](std::size_t place) const { return values[is_uniform() ? 0 : place]; }
};

template <class Formula, class... Values>
CellValues combine(const Formula& formula, const Values&... arguments) {
  CellValues result{std::vector<double>(std::max({arguments.values.size()...}))};
  for (std::size_t place = 0; place < result.values.size(); ++place)
    result.values[place] = formula(arguments[place]...);
  return result;
}

/// The value at a dotted key of the material for each region, null where it has none. Region 0 is what lies
/// in none of `regions`.
std::vector<const Node*> settings_by_region(const Node& input, const std::string& key);

/// Whether that value differs between cells.
bool varies(const Node& input, const std::string& key);

/// The number of the region with this name, if there is one.
std::optional<int> region_number(const Node& input, const std::string& name);

/// Warnings for the regions and couplings that no rank uses.
std::vector<std::string> unused_parts(const Node& input, const std::vector<double>& uses);

/// A rank's cells with their ghosts. Bad values are refused on the ranks that meet them.
class Body {
 public:
  static constexpr int outside = -1;

  Body(const Node& input, const Grid& own);

  const Grid& box() const { return box_; }

  /// The region of each cell; `outside` for vacuum.
  const CellValues& regions() const { return regions_; }

  /// For each of `regions` and then each of `couplings`: 1 if it has a cell or a bond here, and 0 if not.
  std::vector<double> uses() const;

  /// A number of the material, such as `Ku`. What vacuum gets does not matter.
  CellValues values(const std::string& key) const;

  /// One of its axes at unit length, such as `Ku_axis`. It may be zero only where `strength` is.
  std::array<CellValues, 3> unit_vectors(const std::string& key, const CellValues& strength) const;

  /// Refuses cubic axes that are not at right angles.
  void require_square(const std::array<CellValues, 3>& first, const std::array<CellValues, 3>& second) const;

  /// `A`, `D_interface` or `D_bulk` of the bond from each cell to the next along an axis.
  CellValues bonds(const std::string& key, int axis) const;

 private:
  /// One on a rank that has no cells.
  std::size_t places() const { return std::max<std::int64_t>(box_.size(), 1); }

  /// Refuses the key's value in the first magnetic cell that fails the test.
  void require(const std::string& key, bool is_uniform, const std::string& fault,
               const std::function<bool(std::int64_t)>& test) const;

  const Node& input_;
  Grid box_;
  CellValues regions_;
  std::vector<double> has_cells_;  ///< By region, vacuum included.
};

}  // namespace karpos::micromagnetics::cells
