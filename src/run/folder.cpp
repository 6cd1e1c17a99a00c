#include "run/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <regex>

#include "base/text.hpp"

namespace karpos {
namespace {

namespace fs = std::filesystem;

/// The entries whose names match, with the numbers of the pattern's first two groups.
std::vector<Folder::Numbered> list(const Path& folder, const std::regex& pattern) {
  std::vector<Folder::Numbered> found;
  if (!fs::is_directory(folder)) return found;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    std::smatch groups;
    if (!std::regex_match(name, groups, pattern)) continue;
    found.push_back({parse_integer(groups.str(1)).value_or(0),
                     static_cast<int>(parse_integer(groups.str(2)).value_or(-1)), entry.path()});
  }
  std::sort(found.begin(), found.end());
  return found;
}

void remove_if_empty(const Path& folder) {
  if (!fs::is_symlink(folder) && fs::is_directory(folder) && fs::is_empty(folder)) fs::remove(folder);
}

}  // namespace

Path Folder::checkpoint(std::int64_t step, std::optional<int> ended_stage) const {
  return checkpoints() /
         text("step-", zero_padded(step, 9), ended_stage ? text("-stage-", *ended_stage) : "", ".h5");
}

std::vector<Folder::Numbered> Folder::list_checkpoints() const {
  static const std::regex name(R"(step-(\d{9,18})(?:-stage-(\d{1,9}))?\.h5)");
  return list(checkpoints(), name);
}

std::vector<Folder::Numbered> Folder::list_snapshots() const {
  static const std::regex name(R"(step-(\d{9,18})\.vtkhdf)");
  return list(fields(), name);
}

std::vector<Folder::Numbered> Folder::list_points() const {
  static const std::regex name(R"(point-(\d{4}))");
  return list(path, name);
}

std::vector<Path> Folder::own_files(const Module& module) const {
  // Checkpoints come first, so that a run killed while clearing leaves nothing to resume by mistake.
  std::vector<Path> files;
  static const std::regex numbered(R"(step-\d{9,18}(-stage-\d+)?\.(h5|vtkhdf)(\.partial|\.damaged)?)");
  for (const Path& folder : {checkpoints(), fields()}) {
    for (const Numbered& file : list(folder, numbered)) files.push_back(file.path);
  }
  for (const std::string& extension : module.step_files) {
    const std::regex name(text(R"(step-\d{9,18}\)", extension, R"((\.partial)?)"));
    for (const Numbered& file : list(fields(), name)) files.push_back(file.path);
  }
  std::vector<Path> named{summary(),        input(),         log(),         report(),
                          snapshot_index(), table("series"), table("sweep")};
  for (const Key& output : module.outputs) named.push_back(table(output.name));
  for (const std::string& name : module.files) named.push_back(path / name);
  for (const Path& file : named) {
    if (fs::exists(file)) files.push_back(file);
    if (fs::exists(unfinished_name(file))) files.push_back(unfinished_name(file));
  }
  for (const Numbered& point : list_points()) {
    const auto inner = Folder{point.path}.own_files(module);
    files.insert(files.end(), inner.begin(), inner.end());
  }
  return files;
}

void Folder::clear(const Module& module) const {
  for (const Numbered& point : list_points()) {
    Folder{point.path}.clear(module);
    remove_if_empty(point.path);
  }
  for (const Path& file : own_files(module)) fs::remove(file);
  remove_if_empty(checkpoints());
  remove_if_empty(fields());
}

FolderLock::FolderLock(const Path& folder, const Communicator& ranks) : file_(folder / ".lock") {
  ranks.on_root([&] {
    std::error_code failure;
    made_folder_ = fs::create_directories(folder, failure);
    if (failure)
      throw resource_error(text("cannot make the folder '", folder.string(), "': ", failure.message()));
    descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw file_error("write in", folder);
    // A file system that has no locks gives another error, and the run goes on unguarded.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw input_error(
          text("another run is using '", folder.string(), "'; wait for it, or choose another --output"));
    }
  });
}

FolderLock::~FolderLock() {
  if (descriptor_ < 0) return;
  std::error_code ignored;
  if (made_folder_ && std::distance(fs::directory_iterator(file_.parent_path(), ignored), {}) == 1) {
    fs::remove(file_, ignored);
    fs::remove(file_.parent_path(), ignored);
  }
  close(descriptor_);
}

}  // namespace karpos
