#pragma once

#include "run/driver.hpp"

namespace karpos {

/// Runs each point of a sweep in its own subfolder, and gathers sweep.csv, a summary and a report.
/// Returns `done` or `stopped_early`. If a point fails the others still run, and the sweep then throws.
Exit run_sweep(const Job& job, const Folder& folder, const Session& session);

}  // namespace karpos
