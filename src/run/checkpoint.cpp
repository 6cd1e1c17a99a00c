#include "run/checkpoint.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "io/hdf5.hpp"
#include "io/json.hpp"
#include "parallel/backend.hpp"

namespace karpos {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clock, step, time, stage, stage_first_step, stage_start_time, stage_ended)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputMarks::TableMark, bytes, checksum, last_step, last_stage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputMarks::TrajectoryMark, bytes, last_frame_bytes, checksum, frames,
                                   last_step, first_time, last_time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OutputMarks, tables, trajectories, snapshots)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckpointHeader, clock, outputs, physics, input)

namespace {

constexpr int checkpoint_format = 1;

/// Sums a hash of each value with its global index, so the total is the same on any number of ranks.
class Checksum {
 public:
  explicit Checksum(Shape shape) : shape_(std::move(shape)) {}

  void operator()(const Box& piece, std::span<const double> values) {
    // Trailing axes that the piece spans whole make one run of consecutive indices.
    auto partial = std::ssize(shape_) - 1;
    std::int64_t run = piece.count[partial];
    while (partial > 0 && piece.count[partial] == shape_[partial]) run *= piece.count[--partial];
    for (std::int64_t start = 0; start < std::ssize(values); start += run) {
      const std::int64_t first = global_index(piece, start);
      std::uint64_t sum = 0, not_finite = 0;
      for (std::int64_t at = 0; at < run; ++at) {
        sum += hash_at(first + at, std::bit_cast<std::uint64_t>(values[start + at]));
        not_finite += std::isfinite(values[start + at]) ? 0 : 1;
      }
      totals_[0] += sum;
      totals_[1] += not_finite;
    }
  }

  void combine(const Communicator& ranks) { ranks.sum(totals_); }
  std::string digits() const { return hexadecimal(totals_[0]); }
  bool all_finite() const { return totals_[1] == 0; }

 private:
  std::int64_t global_index(const Box& piece, std::int64_t place) const {
    std::int64_t index = 0, stride = 1;
    for (auto axis = std::ssize(shape_) - 1; axis >= 0; --axis) {
      index += stride * (piece.first[axis] + place % piece.count[axis]);
      place /= piece.count[axis];
      stride *= shape_[axis];
    }
    return index;
  }

  Shape shape_;
  std::array<std::uint64_t, 2> totals_{};
};

/// Who may read workings back. A program's first page holds the hash that the linker made of the rest.
std::string maker(const Communicator& ranks) {
  return ranks.from_root([&] {
    return text(hexadecimal(file_checksum("/proc/self/exe", 4096)), ' ', ranks.size(), 'x',
                Backend::is_gpu() ? 1 : Backend::threads());
  });
}

/// The ranks' workings one after another, eight bytes to a value.
Array workings_array(std::string& own, const std::vector<std::int64_t>& values_of_ranks, int rank) {
  const auto first =
      std::accumulate(values_of_ranks.begin(), values_of_ranks.begin() + rank, std::int64_t{0});
  const auto bytes_at = [&own, first](const Box& piece) {
    return std::string_view(own).substr((piece.first[0] - first) * sizeof(double));
  };
  return {.name = "workings",
          .shape = {std::accumulate(values_of_ranks.begin(), values_of_ranks.end(), std::int64_t{0})},
          .owned = {{first}, {values_of_ranks[rank]}},
          .get =
              [=](const Box& piece, std::span<double> values) {
                values.back() = 0;
                bytes_at(piece).copy(reinterpret_cast<char*>(values.data()), values.size_bytes());
              },
          .set =
              [&own](const Box& /*piece*/, std::span<const double> values) {
                own.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
              }};
}

Error damaged(const Path& file, const std::string& cause) {
  return input_error(text("cannot read '", file.string(), "': ", cause));
}

nlohmann::json read_contents(const Hdf5File& file, const Path& path) {
  if (file.has_object("/VTKHDF"))
    throw damaged(path, "it is a snapshot; a run's checkpoints are in checkpoints/");
  const std::string written = file.text_attribute("/", "karpos");
  auto contents = nlohmann::json::parse(written, nullptr, false);
  if (hexadecimal(text_checksum(written)) != file.text_attribute("/", "checksum") || !contents.is_object()) {
    throw damaged(path, "its header fails its checksum");
  }
  if (contents["format"] != checkpoint_format) {
    throw damaged(path, text("it has format ", contents["format"], ", from a later release of Karpos"));
  }
  return contents;
}

/// MPI may lose a write without a word, and the earlier checkpoints are about to go.
void require_readable(const Path& path, State state, const Communicator& ranks) {
  for (Array& array : state.arrays)
    array.set = [](const Box& /*piece*/, std::span<const double> /*values*/) {};
  try {
    read_checkpoint_state(path, {.arrays = state.arrays, .workings = state.workings}, ranks);
  } catch (const Error& error) {
    ranks.on_root([&] { std::filesystem::remove(path); });
    throw resource_error(text("a checkpoint was not written whole; the disk may be full: ", error.cause()));
  }
}

void prune(const Folder& folder) {
  const auto all = folder.list_checkpoints();
  std::set<int> stages_kept{-1};
  for (auto file = all.rbegin(); file != all.rend(); ++file) {
    const bool is_last_of_stage = stages_kept.insert(file->ended_stage).second;
    if (!is_last_of_stage && file - all.rbegin() >= 2) std::filesystem::remove(file->path);
  }
}

}  // namespace

Error changed_output(const Path& file) {
  return input_error(text("cannot resume: '", file.string(), "' was changed after the run wrote it; ",
                          "put the original back, or move it away to have a new one started"));
}

Path write_checkpoint(const Folder& folder, const CheckpointHeader& header, bool at_stage_end,
                      const State& state, const Communicator& ranks) {
  const Clock& clock = header.clock;
  Path path = folder.checkpoint(clock.step, at_stage_end ? std::optional(clock.stage) : std::nullopt);
  const auto require_finite = [&](bool is_finite, const std::string& name) {
    if (!is_finite) throw numerical_error(text("'", name, "' is not finite at step ", clock.step));
  };
  Hdf5File::create(path, ranks, true, [&](Hdf5File& file) {
    nlohmann::json contents = header;
    contents["format"] = checkpoint_format;
    for (const auto& [name, values] : state.numbers) {
      require_finite(
          std::all_of(values->begin(), values->end(), [](double value) { return std::isfinite(value); }),
          name);
      contents["numbers"][name] = *values;
    }
    file.add_group("/state");
    const auto write = [&](const Array& array) {
      Checksum checksum(array.shape);
      file.write("/state", array, std::ref(checksum));
      checksum.combine(ranks);
      contents["checksums"][array.name] = checksum.digits();
      return checksum;
    };
    for (const Array& array : state.arrays) require_finite(write(array).all_finite(), array.name);
    if (state.workings != nullptr) {
      std::vector<std::int64_t> values(ranks.size());
      values[ranks.rank()] = (std::ssize(*state.workings) + 7) / 8;
      ranks.sum(values);
      write(workings_array(*state.workings, values, ranks.rank()));
      contents["workings"] = {{"maker", maker(ranks)}, {"values", values}};
    }
    const std::string written = ranks.from_root([&] { return json_text(contents); });
    file.set_attribute("/", "karpos", written);
    file.set_attribute("/", "checksum", hexadecimal(text_checksum(written)));
  });
  if (ranks.size() > 1) require_readable(path, state, ranks);
  ranks.on_root([&] { prune(folder); });
  return path;
}

CheckpointHeader read_checkpoint_header(const Path& file, const Communicator& ranks) {
  // The root reads alone, so that a damaged file cannot leave other ranks waiting inside the library.
  const auto contents = ranks.from_root([&] { return json_text(read_contents(Hdf5File(file, {}), file)); });
  return nlohmann::json::parse(contents).get<CheckpointHeader>();
}

void read_checkpoint_state(const Path& file, const State& state, const Communicator& ranks) {
  auto contents = nlohmann::json::parse(ranks.from_root([&] {
    const Hdf5File alone(file, {});
    const auto verified = read_contents(alone, file);
    for (const Array& array : state.arrays) {
      if (const Shape stored = alone.shape("/state", array.name); stored != array.shape) {
        throw damaged(file, text("its '", array.name, "' has the shape [", join(stored, ", "),
                                 "], but this run needs [", join(array.shape, ", "), "]"));
      }
    }
    return json_text(verified);
  }));
  std::vector<Array> arrays = state.arrays;
  if (state.workings != nullptr) {
    state.workings->clear();
    if (contents["workings"]["maker"] == maker(ranks)) {
      arrays.push_back(workings_array(*state.workings, contents["workings"]["values"], ranks.rank()));
      state.workings->reserve(arrays.back().owned.size() * sizeof(double));
    }
  }
  const Hdf5File shared(file, ranks);
  for (const Array& array : arrays) {
    Checksum checksum(array.shape);
    shared.read("/state", array, std::ref(checksum));
    checksum.combine(ranks);
    if (contents["checksums"][array.name] != checksum.digits()) {
      throw damaged(file, text("its '", array.name, "' fails its checksum"));
    }
  }
  for (const auto& [name, values] : state.numbers) {
    if (!contents["numbers"].contains(name)) throw damaged(file, text("it holds no '", name, "'"));
    contents["numbers"][name].get_to(*values);
  }
}

}  // namespace karpos
