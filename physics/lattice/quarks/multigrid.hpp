#pragma once

#include <memory>

#include "lattice/quarks/coarse.hpp"
#include "lattice/settings.hpp"

namespace karpos::lattice {

/// Is told now and then what a solve is doing. It may throw, on all ranks, to end it.
using Witness = std::function<void(const std::string& activity)>;

/// The prolongators of all levels. Those found for one quark serve heavier ones too.
class Hierarchy {
 public:
  Hierarchy(MultigridSettings settings, std::uint64_t seed) : settings_(std::move(settings)), seed_(seed) {}

  const MultigridSettings& settings() const { return settings_; }
  bool is_set_up() const { return !transfers_.empty(); }
  void forget() { transfers_.clear(); }

  /// A K-cycle, as a preconditioner of the Schur form of `fine`. It first finds the prolongators that are
  /// missing.
  std::unique_ptr<solvers::Operator<Narrow>> make_cycle(Stencil<float>& fine, const Witness& witness,
                                                        std::size_t level = 0);

 private:
  std::unique_ptr<Transfer> find_vectors(Stencil<float>& stencil, const Witness& witness,
                                         std::size_t level) const;

  MultigridSettings settings_;
  std::uint64_t seed_;
  std::vector<std::unique_ptr<Transfer>> transfers_;
};

}  // namespace karpos::lattice
