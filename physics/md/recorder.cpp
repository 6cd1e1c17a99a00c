#include "md/recorder.hpp"

#include "md/files/data_writer.hpp"
#include "md/module.hpp"
#include "md/motion/atom_array.hpp"

namespace karpos::md {

Recorder::Recorder(const Node& input, const Model& model, Matter& matter, Communicator ranks)
    : output_(input["output"]),
      model_(model),
      matter_(matter),
      ranks_(std::move(ranks)),
      dt_(model.units.dt) {
  for (const Node& stage : input["stages"].children) {
    if (stage.has("run")) dt_ = model.step_length(stage["run"]);
  }
}

const Frame& Recorder::frame() {
  if (frame_) return *frame_;
  const Atoms& atoms = matter_.atoms();
  const Domain& domain = matter_.domain();
  Frame& frame = frame_.emplace();
  frame.first = domain.share().begin;
  frame.atoms.resize(domain.share().size());
  for (int axis = 0; axis < 3; ++axis) {
    frame.low[axis] = matter_.centre()[axis] - atoms.lengths[axis] / 2;
    frame.high[axis] = matter_.centre()[axis] + atoms.lengths[axis] / 2;
  }
  const auto take = [&](auto member, const auto& buffer) {
    const auto values = domain.by_index(atoms, buffer.data());
    for (std::size_t place = 0; place < values.size(); ++place)
      frame.atoms[place].*member = to_array(values[place]);
  };
  take(&Frame::Motion::position, atoms.position);
  take(&Frame::Motion::image, atoms.image);
  take(&Frame::Motion::velocity, atoms.velocity);
  take(&Frame::Motion::force, atoms.force);
  for (Frame::Motion& atom : frame.atoms) {
    for (int axis = 0; axis < 3; ++axis) {
      const double turns = std::floor(atom.position[axis] / atoms.lengths[axis] + 0.5);
      atom.position[axis] += matter_.centre()[axis] - turns * atoms.lengths[axis];
      atom.image[axis] += static_cast<int>(turns);
    }
  }
  return frame;
}

std::vector<Trajectory> Recorder::trajectories() {
  const int atoms = model_.system.size();
  std::vector<Trajectory> files;
  if (output_["dcd"].text != "off") {
    // CHARMM's unit of time is the one in which Å, g/mol and kcal/mol agree.
    const double charmm_time = model_.units.name == "lj"     ? 1
                               : model_.units.name == "real" ? 48.88821
                                                             : 0.04888821;
    files.push_back({dcd_name,
                     [=, this](std::int64_t frames, double first, double last) {
                       return dcd_header(atoms, frames, std::llround(first / dt_), std::llround(last / dt_),
                                         dt_ / charmm_time);
                     },
                     [=, this](const Clock& /*clock*/) {
                       return dcd_frame(frame(), atoms, output_["dcd"].text == "unwrapped", ranks_);
                     }});
  }
  std::vector<std::string> columns;
  for (const Node& column : output_["dump"].children) columns.push_back(column.text);
  if (!columns.empty()) {
    files.push_back({dump_name, {}, [=, this](const Clock& clock) {
                       return std::vector{
                           dump_frame(frame(), model_.system, clock.step, columns, ranks_.is_root())};
                     }});
  }
  return files;
}

ParticleSnapshot Recorder::snapshot() {
  const Buffer<Details> on_device("md::details", matter_.atoms().own + 1);
  matter_.measure(on_device.data());
  const auto details =
      std::make_shared<std::vector<Details>>(matter_.domain().by_index(matter_.atoms(), on_device.data()));
  const Frame::Motion* const moving = frame().atoms.data();
  const Atom* const fixed = model_.system.atoms.data() + frame().first;
  const auto array = [&](const char* name, int width, const auto& value) {
    return atom_array(name, model_.system.size(), matter_.domain().share(), width, value);
  };
  const auto whole = [](Array values) {
    values.is_whole = true;
    return values;
  };
  return {array("position", 3, [=](int atom, int axis) { return moving[atom].position[axis]; }),
          {whole(array("id", 1, [=](int atom, int /*column*/) { return fixed[atom].id; })),
           whole(array("molecule", 1, [=](int atom, int /*column*/) { return fixed[atom].molecule; })),
           whole(array("type", 1, [=](int atom, int /*column*/) { return fixed[atom].type + 1; })),
           array("charge", 1, [=](int atom, int /*column*/) { return fixed[atom].charge; }),
           array("velocity", 3, [=](int atom, int axis) { return moving[atom].velocity[axis]; }),
           array("force", 3, [=](int atom, int axis) { return moving[atom].force[axis]; }),
           array("energy", 1, [=](int atom, int /*column*/) { return (*details)[atom].values[0]; }),
           array("virial", 6, [=](int atom, int part) { return (*details)[atom].values[1 + part]; })}};
}

void Recorder::write_data_file(const Path& file) { write_data(file, frame(), model_, ranks_); }

Picture Recorder::side_view() {
  const Frame& seen = frame();
  const Vec lengths = matter_.atoms().lengths;
  const auto& atoms = model_.system.atoms;
  const double side = std::max(0.6 * matter_.pair_table().length_scale, std::max(lengths.x, lengths.z) / 400);
  Picture picture{.title = model_.lipids > 0 ? "Bonded atoms, seen along y" : "Atoms, seen along y",
                  .width = static_cast<int>(std::ceil(lengths.x / side)),
                  .height = static_cast<int>(std::ceil(lengths.z / side)),
                  .aspect = lengths.x / lengths.z};
  picture.values.resize(std::size_t{1} * picture.width * picture.height);
  std::vector<bool> is_shown(atoms.size(), model_.lipids == 0);
  for (const int atom : model_.system.terms[bond_kind].atoms) is_shown[atom] = true;
  for (std::size_t place = 0; place < seen.atoms.size(); ++place) {
    const auto pixel = [&](int axis, int pixels) {
      return std::clamp(
          static_cast<int>((seen.atoms[place].position[axis] - seen.low[axis]) / lengths[axis] * pixels), 0,
          pixels - 1);
    };
    if (is_shown[seen.first + place])
      ++picture.values[pixel(2, picture.height) * picture.width + pixel(0, picture.width)];
  }
  ranks_.sum(picture.values);
  picture.highest = std::max(1.0, *std::max_element(picture.values.begin(), picture.values.end()));
  return picture;
}

}  // namespace karpos::md
