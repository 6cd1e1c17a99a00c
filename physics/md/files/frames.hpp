#pragma once

#include <span>

#include "io/files.hpp"
#include "md/model/model.hpp"
#include "parallel/communicator.hpp"

namespace karpos::md {

/// A rank's stretch of the atoms, in the order of their ids, as files show them.
struct Frame {
  struct Motion {
    Triple position;  ///< Inside the box.
    Counts image;
    Triple velocity, force;
  };

  Triple low{}, high{};
  int first = 0;
  std::vector<Motion> atoms;

  double unwrapped(const Motion& atom, int axis) const {
    return atom.position[axis] + atom.image[axis] * (high[axis] - low[axis]);
  }
};

/// What a dump can hold. After the first four they come in threes.
inline const std::vector<std::string> dump_columns{"id", "mol", "type", "q",  "x",  "y",  "z",  "xu",
                                                   "yu", "zu",  "xs",   "ys", "zs", "ix", "iy", "iz",
                                                   "vx", "vy",  "vz",   "fx", "fy", "fz"};

// The root's part of each frame starts with its heading.

std::string dump_frame(const Frame& frame, const System& system, std::int64_t step,
                       const std::vector<std::string>& columns, bool is_root);

/// `step_length` is in CHARMM's unit of time.
std::string dcd_header(int atoms, std::int64_t frames, std::int64_t first_step, std::int64_t last_step,
                       double step_length);
std::vector<std::string> dcd_frame(const Frame& frame, int atoms, bool is_unwrapped,
                                   const Communicator& ranks);

}  // namespace karpos::md
