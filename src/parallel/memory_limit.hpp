#pragma once

#include <filesystem>

namespace karpos {

/// Bytes left under the limits that a batch system or a container has set for this process's control group;
/// infinite if there are none. `top` holds proc and sys.
double memory_left_in_job(const std::filesystem::path& top = "/");

/// Bytes that this process can still take on the host.
double free_host_memory();

}  // namespace karpos
