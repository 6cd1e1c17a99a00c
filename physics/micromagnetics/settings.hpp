#pragma once

// The keys and checks that both models have.
#include "config/key.hpp"

namespace karpos::micromagnetics {

inline bool is_single(const Node& input) { return input["precision"].text == "single"; }

/// The key `field`, as H or B.
Key field_key(const std::string& help);

/// The longest step for which Heun's method damps a mode that precesses at `rate`.
double stable_step(double rate, double damping);

/// "keep dt below ...", or nothing where no step is stable or all are.
std::string step_advice(double limit);

/// For a stage of Heun steps, which are stable up to `limit`.
void check_heun_stage(const Node& stage, double limit, Diagnostics& diagnostics);

}  // namespace karpos::micromagnetics
