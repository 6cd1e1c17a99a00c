#include "run/trajectories.hpp"

#include "base/text.hpp"
#include "io/joint_file.hpp"
#include "io/log.hpp"

namespace karpos {
namespace {

/// Of the end of the last frame alone, as a trajectory is too long to read back.
std::uint32_t checksum_at(const Path& file, const OutputMarks::TrajectoryMark& mark) {
  const std::uintmax_t bytes = std::min<std::uintmax_t>(mark.last_frame_bytes, 1 << 16);
  return file_checksum(file, bytes, mark.bytes - bytes);
}

}  // namespace

bool cut_back(const Path& file, std::uintmax_t bytes) {
  if (bytes == 0) return false;
  if (!exists(file)) {
    log::warning(text("'", file.string(), "' is gone; a new one starts after the checkpoint"));
    return false;
  }
  std::filesystem::resize_file(file, bytes);
  return true;
}

Trajectories::Trajectories(Folder folder, std::vector<Trajectory> files, Marks& marks, Communicator ranks)
    : folder_(std::move(folder)), files_(std::move(files)), marks_(marks), ranks_(std::move(ranks)) {
  for (const Trajectory& trajectory : files_) {
    const Path file = folder_.path / trajectory.file;
    auto& mark = marks_[trajectory.file];
    if (ranks_.from_root([&] { return cut_back(file, mark.bytes) ? "kept" : ""; }).empty()) mark = {};
    ranks_.on_root([&] {
      if (mark.bytes == 0) return static_cast<void>(std::filesystem::remove(file));
      write_header(trajectory);
    });
  }
}

void Trajectories::require_unchanged(const Folder& folder, const Marks& marks) {
  for (const auto& [name, mark] : marks) {
    const Path file = folder.path / name;
    if (exists(file) && checksum_at(file, mark) != mark.checksum) throw changed_output(file);
  }
}

void Trajectories::write_header(const Trajectory& trajectory) const {
  const auto& mark = marks_.at(trajectory.file);
  if (trajectory.header)
    overwrite_start(folder_.path / trajectory.file,
                    trajectory.header(mark.frames, mark.first_time, mark.last_time));
}

void Trajectories::write(const Clock& clock) {
  for (const Trajectory& trajectory : files_) {
    const Path file = folder_.path / trajectory.file;
    auto& mark = marks_[trajectory.file];
    if (mark.last_step == clock.step) continue;
    if (mark.frames == 0) {
      mark.first_time = clock.time;
      const std::string header = trajectory.header ? trajectory.header(0, 0, 0) : "";
      mark.bytes = header.size();
      ranks_.on_root([&] {
        std::filesystem::create_directories(file.parent_path());
        append_to_file(file, header);
      });
    }
    mark.last_frame_bytes = 0;
    for (std::string& section : trajectory.frame(clock))
      mark.last_frame_bytes += append_in_turn(
          file, 1, [&](std::int64_t /*piece*/) { return std::move(section); }, ranks_);
    mark.bytes += mark.last_frame_bytes;
    mark.last_step = clock.step;
    mark.last_time = clock.time;
    ++mark.frames;
    ranks_.on_root([&] {
      write_header(trajectory);
      mark.checksum = checksum_at(file, mark);
    });
  }
}

void Trajectories::sync() const {
  for (const Trajectory& trajectory : files_) {
    if (marks_.at(trajectory.file).frames > 0) sync_to_disk(folder_.path / trajectory.file);
  }
}

}  // namespace karpos
