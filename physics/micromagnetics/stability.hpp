#pragma once

namespace karpos::micromagnetics {

/// The longest step for which Heun's method damps a mode that precesses at `rate`.
double stable_step(double rate, double damping);

}  // namespace karpos::micromagnetics
