#pragma once

// The cell-centred model's constants and terms, and what stages share.
#include <array>
#include <numbers>
#include <string>

#include "config/node.hpp"

namespace karpos::micromagnetics::cells {

inline constexpr double mu0 = 4e-7 * std::numbers::pi;        // N/A^2
inline constexpr double boltzmann = 1.380649e-23;             // J/K
inline constexpr double elementary_charge = 1.602176634e-19;  // C
inline constexpr double reduced_planck = 1.054571817e-34;     // J s
inline constexpr double bohr_magneton = 9.2740100783e-24;     // J/T

/// The parts of the energy and of the effective field.
enum Term : int { exchange, uniaxial, cubic, zeeman, dmi, demag, total };
inline constexpr std::array term_names{"exchange", "uniaxial", "cubic", "zeeman", "dmi", "demag", "total"};

inline constexpr std::array drive_names{"field", "temperature", "zhang_li", "slonczewski", "spin_orbit"};

/// What a stage has under one of `drive_names`: its own, or else the run's. Only the field acts on a descent.
inline const Node* drive_of(const Node& input, const Node& stage, const std::string& name) {
  if (stage.key != "run" && name != "field") return nullptr;
  return (stage.has(name) ? stage : input).find(name);
}

/// Calls `visit` with each expression at or below a node.
template <class Visit>
void for_each_expression(const Node& node, const Visit& visit) {
  if (std::holds_alternative<std::shared_ptr<const Expression>>(node.value)) visit(node);
  for (const Node& child : node.children) for_each_expression(child, visit);
}

/// Whether an expression is other than the constant 0.
inline bool is_on(const Node* value) {
  return value != nullptr && (!value->expression().is_constant() || value->expression()({}) != 0);
}

}  // namespace karpos::micromagnetics::cells
