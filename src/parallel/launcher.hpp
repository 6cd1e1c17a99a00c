#pragma once

#include <cstdlib>

#include "base/text.hpp"

namespace karpos {

/// Whether mpirun, srun or one of their kin started this process as a rank.
inline bool started_by_launcher() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE",
                           "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (std::getenv(name) != nullptr) return true;
  }
  return false;
}

/// The number of ranks that the launcher announces; 1 if it announces none.
inline std::int64_t launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "PALS_LOCAL_SIZE",
                           "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) return parse_integer(count).value_or(1);
  }
  return 1;
}

}  // namespace karpos
