#pragma once

#include "run/module.hpp"

namespace karpos::md {

inline constexpr const char *data_name = "final.data", *profiles_name = "profiles.csv", *rdf_name = "rdf.csv",
                            *dcd_name = "fields/trajectory.dcd", *dump_name = "fields/trajectory.lammpsdump";

Module module();

}  // namespace karpos::md
