#pragma once

// A step is a list of passes, each a kernel over a region followed by the filling of its ghosts. A GPU
// runs them one after another over whole arrays. A CPU thread takes a tile and marches all passes through
// it together, each a few layers ahead of the next, so that what one pass writes is still in cache when the
// next reads it and lives in a small ring.
#include <functional>
#include <string>
#include <vector>

#include "hydro/ghosts.hpp"
#include "parallel/tiling.hpp"

namespace karpos::hydro {

template <class Kernel>
concept WalksItself = requires {
  &Kernel::walk;
};

template <int D>
struct Pass {
  Labelled name;
  Region region;  ///< Where the kernel runs.
  Region reach;   ///< Where its results are wanted, ghosts included.
  int lead;       ///< Layers by which it runs ahead of the last pass.
  std::function<void(const Region&, double dt)> run;
  Ghosts<D> ghosts;
};

/// The passes of one tile.
template <int D>
class Plan {
 public:
  /// `with_ghosts` bounds where anything is stored.
  Plan(const Region& tile, const Region& with_ghosts, const Block& block)
      : tile_(tile), with_ghosts_(with_ghosts), block_(block) {}

  /// Adds a pass whose results are wanted over `wanted`, and which can be computed within `domain`.
  /// `kernel.dt` is set at each step. Returns the ghosts, for rules to be added to.
  template <class Kernel>
  Ghosts<D>& add(const Labelled& name, const Region& wanted, const Region& domain, const Kernel& kernel) {
    const auto run = [label = name.label, kernel](const Region& region, double dt) {
      Kernel now = kernel;
      now.dt = dt;
      walk(label, region, now);
    };
    const Region reach = wanted & with_ghosts_;
    passes_.push_back(
        {name, wanted & domain, reach, wanted[D - 1].end - tile_[D - 1].end, run, {reach, block_}});
    return passes_.back().ghosts;
  }

  /// Of all passes, without the rims that they repeat.
  double flops() const {
    double sum = 0;
    for (const Pass<D>& pass : passes_) sum += pass.name.flops;
    return sum * static_cast<double>(volume(tile_.extent()));
  }

  void run(double dt) {
    if constexpr (on_gpu) {
      for (Pass<D>& pass : passes_) {
        pass.run(pass.region, dt);
        pass.name.note_cost(pass.region);
        pass.ghosts.fill();
      }
    } else {
      const Pass<D>& first = passes_.front();
      for (int front = first.reach[D - 1].begin - first.lead; front < tile_[D - 1].end; ++front) {
        for (const Pass<D>& pass : passes_) {
          const int layer = front + pass.lead;
          if (pass.region[D - 1].contains(layer)) pass.run(pass.region.with(D - 1, {layer, layer + 1}), dt);
          if (pass.reach[D - 1].contains(layer)) pass.ghosts.fill_layer(layer);
        }
      }
    }
  }

 private:
  template <class Kernel>
  static void walk(const std::string& label, const Region& region, const Kernel& kernel) {
    if constexpr (on_gpu && WalksItself<Kernel>) {
      kernel.walk(label, region);
    } else if constexpr (on_gpu) {
      for_each_point<resident_blocks>(label, region.extent(), InRegion<D, Lanes, Kernel>(region, kernel));
    } else {
      // Copies, which no store can change, let the compiler keep the rows' addresses out of the inner loop.
      const Kernel own = kernel;
      const Interval along = region[0];
      for (int k = region[2].begin; k < region[2].end; ++k) {
        for (int j = region[1].begin; j < region[1].end; ++j) {
          for (int i = along.begin; i < along.end; i += pack_width<double>) own(Cursor<D>{{i, j, k}});
        }
      }
    }
  }

  Region tile_, with_ghosts_;
  Block block_;
  std::vector<Pass<D>> passes_;
};

/// Cuts a block into tiles, lends each CPU thread its rings, and runs a plan for each tile.
template <int D>
class Pipeline {
 public:
  struct Sizes {
    int rings, layers;  ///< The second is of all rings together.
    int cache_bytes;    ///< That they are to fit.
    int rim;            ///< How far past its tile any pass reaches.
    int values;         ///< Of the state that a step reads and writes, for each cell.
  };

  /// Hands out the rings of one tile's thread.
  class Rings {
   public:
    explicit Rings(const Slab& first) : next_(first) {}

    /// The layers are a power of two.
    Slab take(int layers) {
      Slab ring = next_;
      ring.layer_mask = layers - 1;
      if (!on_gpu) next_.origin += std::int64_t{layers} * ring.layer_stride + gap;
      return ring;
    }

    /// An odd number of cache lines keeps the rings from meeting in the same sets of the cache.
    static constexpr int gap = 24;

   private:
    Slab next_;
  };

  using Plans = std::vector<Plan<D>>;

  Pipeline(const Block& block, const Sizes& sizes);

  /// `planner(tile, rings)` returns the plan of a tile.
  Plans plan(const std::function<Plan<D>(const Region&, Rings)>& planner) const;

  void run(const std::string& label, Plans& plans, double dt) const;

 private:
  Sizes sizes_;
  Extent extent_;
  Tiling tiling_;  ///< In packs along x. Its z is the axis of the march, so in 2D it has no y.
  int threads_, pitch_, layer_size_;
  std::int64_t thread_size_;
  Kokkos::View<double*> rings_;
};

extern template class Pipeline<2>;
extern template class Pipeline<3>;

}  // namespace karpos::hydro
