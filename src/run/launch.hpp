#pragma once

#include "run/driver.hpp"

namespace karpos {

/// Runs a job into a folder: takes the lock, makes sure that no earlier work is at risk, and hands over
/// to the driver or the sweep.
Exit launch(const Job& job, const Path& input_file, const Folder& folder, bool overwrite,
            const Session& session);

}  // namespace karpos
