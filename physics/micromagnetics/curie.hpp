#pragma once

#include <vector>

#include "run/module.hpp"

namespace karpos::micromagnetics {

/// For a sweep over the temperature: m(T), and the Curie temperature as the point where a cubic spline
/// through it falls fastest. Points that differ only in their seed are averaged; each combination of
/// any other swept keys makes a curve of its own.
SweepAnalysis analyse_temperature_sweep(const std::vector<SweepPoint>& points);

}  // namespace karpos::micromagnetics
