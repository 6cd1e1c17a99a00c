#include "parallel/memory_limit.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "base/text.hpp"

namespace karpos {
namespace {

/// Cached files give way, so only the processes' own pages count as used.
double room_in_group(const std::filesystem::path& group, bool is_version_2) {
  double limit = 0, used = 0;
  if (!(std::ifstream(group / (is_version_2 ? "memory.max" : "memory.limit_in_bytes")) >> limit))
    return HUGE_VAL;
  std::ifstream counts(group / "memory.stat");
  for (std::string name; counts >> name >> used;) {
    if (name == (is_version_2 ? "anon" : "total_rss")) return std::max(0.0, limit - used);
  }
  return limit;
}

}  // namespace

double memory_left_in_job(const std::filesystem::path& top) {
  double room = HUGE_VAL;
  std::ifstream groups(top / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');  // a number, the controllers and the path
    if (fields.size() != 3 || (!fields[1].empty() && fields[1] != "memory")) continue;
    std::filesystem::path group = top / "sys/fs/cgroup" / fields[1];
    for (const std::string& step : split(fields[2], '/'))
      room = std::min(room, room_in_group(group /= step, fields[1].empty()));
  }
  return room;
}

double free_host_memory() {
  std::ifstream facts("/proc/meminfo");
  double kibibytes = HUGE_VAL;
  for (std::string word; facts >> word;) {
    if (word == "MemAvailable:") facts >> kibibytes;
  }
  return std::min(1024 * kibibytes, memory_left_in_job());
}

}  // namespace karpos
