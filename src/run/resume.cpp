#include "run/resume.hpp"

#include "base/text.hpp"
#include "io/log.hpp"
#include "run/summary.hpp"

namespace karpos {
namespace {

constexpr std::string_view ways_out =
    "\nUse --overwrite to start again, or another --output. There a module that has the key 'initial' can "
    "branch a new run from 'initial: {checkpoint: FILE}'.";

}  // namespace

Resumption::Resumption(Folder folder, const Fingerprint& physics, const Communicator& ranks)
    : folder_(std::move(folder)), ranks_(ranks) {
  const auto summary = StoredSummary::read(folder_, ranks);
  const bool was_done = summary && summary->status == "done";
  is_finished_ = was_done && physics.matches(summary->physics);
  if (is_finished_) return;

  const std::string names = ranks.from_root([&] {
    std::string lines;
    for (const auto& checkpoint : folder_.list_checkpoints())
      lines.insert(0, checkpoint.path.filename().string() + '\n');
    return lines;
  });
  for (const std::string& name : split(names, '\n')) {
    if (!name.empty()) files_.push_back(folder_.checkpoints() / name);
  }
  has_checkpoints_ = !files_.empty() || (summary && !summary->checkpoint.empty());
  if (was_done && !has_checkpoints_) {
    throw input_error(text("cannot resume '", folder_.path.string(),
                           "': it holds a finished run of another input, and no checkpoint.", ways_out));
  }

  const auto refuse_conflicts = [&](const Fingerprint::Values& earlier, const Clock& clock) {
    const auto conflicts = physics.conflicts_with(earlier, clock);
    if (conflicts.empty()) return;
    throw input_error(text("cannot resume '", folder_.path.string(),
                           "': the input differs from that of the run\n  ", join(conflicts, "\n  "),
                           ways_out));
  };
  if (summary && !has_checkpoints_) refuse_conflicts(summary->physics, {});
  for (const Path& file : files_) {
    CheckpointHeader header;
    try {
      header = read_checkpoint_header(file, ranks);
    } catch (const Error&) {
      continue;  // `restore` reports it
    }
    refuse_conflicts(header.physics, header.clock);
    return;
  }
}

Resumption::Restored Resumption::restore(const State& state) {
  for (const Path& file : files_) {
    try {
      const CheckpointHeader header = read_checkpoint_header(file, ranks_);

      read_checkpoint_state(file, state, ranks_);
      return {file, header};
    } catch (const Error& error) {
      if (error.status() != Exit::bad_input) throw;
      faults_.push_back(error.cause());
    }
  }
  if (files_.empty()) faults_.emplace_back("its checkpoints have been removed");
  throw resource_error(text("cannot resume '", folder_.path.string(),
                            "': no checkpoint verifies; nothing was changed\n  ", join(faults_, "\n  "),
                            ways_out));
}

void Resumption::set_aside_damaged(const Path& restored) const {
  for (const std::string& fault : faults_) log::warning("skipped a checkpoint: " + fault);
  ranks_.on_root([&] {
    for (auto file = files_.begin(); *file != restored; ++file)
      std::filesystem::rename(*file, file->string() + ".damaged");
  });
}

}  // namespace karpos
