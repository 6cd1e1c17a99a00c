#include "run/launch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "run/sweep.hpp"

namespace karpos {
namespace {

void gather_files(const Node& node, std::vector<Path>& files) {
  if (const auto* file = std::get_if<Path>(&node.value)) {
    files.push_back(*file);
    if (!exists(*file)) {  // it may be a pattern
      for (const Path& match : matching_files(*file))
        files.push_back(std::filesystem::weakly_canonical(match));
    }
  }
  for (const Node& child : node.children) gather_files(child, files);
}

void check_folder(const Job& job, const Path& input_file, const Folder& folder, bool overwrite, bool resume) {
  const auto earlier = folder.own_files(job.module());
  if (earlier.empty()) return;
  const std::string name = text("'", folder.path.string(), "'");
  if (!overwrite && !resume) {
    throw input_error(text(name, " holds an earlier run ('", earlier.back().string(),
                           "'); add --resume to go on with it, ",
                           "--overwrite to replace it, or choose another --output"));
  }

  // A run may be repeated from its own input.yaml, which is written again; any other input must survive.
  const bool holds_run = StoredSummary::read(folder, {}).has_value();
  std::vector<Path> inputs;
  gather_files(job.resolved(), inputs);
  if (!holds_run) inputs.push_back(std::filesystem::weakly_canonical(input_file));
  for (const Path& file : earlier) {
    if (std::count(inputs.begin(), inputs.end(), std::filesystem::weakly_canonical(file)) > 0) {
      throw input_error(
          text("the run would replace its own input '", file.string(), "'; choose another --output"));
    }
  }

  if (!resume) return;
  const bool holds_sweep = !folder.list_points().empty() || std::filesystem::exists(folder.table("sweep"));
  const bool holds_single =
      !folder.list_checkpoints().empty() || std::filesystem::exists(folder.table("series"));
  if (job.is_sweep() ? holds_single : holds_sweep) {
    throw input_error(text("cannot resume ", name, ": it holds ", holds_sweep ? "a sweep" : "a single run",
                           ", and this input is not one"));
  }
  const auto is_unfinished = [](const Path& file) { return file.extension() == ".partial"; };
  if (!holds_run && !holds_sweep && folder.list_checkpoints().empty() &&
      !std::all_of(earlier.begin(), earlier.end(), is_unfinished)) {
    throw input_error(
        text("cannot resume ", name, ": '", earlier.front().string(),
             "' is not from a run of Karpos; add --overwrite instead, or choose another --output"));
  }
}

}  // namespace

Exit launch(const Job& job, const Path& input_file, const Folder& folder, bool overwrite,
            const Session& session) {
  const FolderLock lock(folder.path, session.ranks);
  session.ranks.on_root([&] { check_folder(job, input_file, folder, overwrite, session.resume); });
  if (job.is_sweep()) return run_sweep(job, folder, session);
  return Driver(job.input(0), folder, session, job.warnings()).run(session.reading_seconds);
}

}  // namespace karpos
