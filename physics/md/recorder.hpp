#pragma once

#include "md/files/frames.hpp"
#include "md/motion/matter.hpp"

namespace karpos::md {

/// Shows the atoms to files.
class Recorder {
 public:
  Recorder(const Node& input, const Model& model, Matter& matter, Communicator ranks);

  std::vector<Trajectory> trajectories();

  /// With each atom's share of the energy and the virial.
  ParticleSnapshot snapshot();

  void write_data_file(const Path& file);

  /// The number of atoms in each column along y. Where there are lipids, the solvent is left out.
  Picture side_view();

  /// The atoms have moved, or their velocities have changed.
  void forget() { frame_.reset(); }

 private:
  const Frame& frame();

  Node output_;
  const Model& model_;
  Matter& matter_;
  Communicator ranks_;
  double dt_;  ///< Of the last `run` stage, for a DCD file, which holds only one.
  std::optional<Frame> frame_;
};

}  // namespace karpos::md
