#include "parallel/halo.hpp"

#include <map>
#include <numeric>

#include "parallel/device_exchange.hpp"

namespace karpos {
namespace {

/// Stored layers, counted from the outermost lower ghost, by the rank at the other end.
using LayersByRank = std::map<int, std::vector<int>>;

template <class Real>
struct Layers {
  Real* start;
  std::int64_t layer_stride, run_stride;
};

template <class Real>
struct CopyLayers {
  Layers<Real> source, target;
  Kokkos::View<const int*> from, to;
  int line_length;

  /// Runs of one value go in the first place, where a CPU's loop is.
  KARPOS_INLINE void operator()(int first, int line, int last) const {
    const int i = line_length == 1 ? last : first, run = line_length == 1 ? first : last;
    const std::int64_t within = std::int64_t{line} * line_length + i;
    for (std::size_t move = 0; move < from.size(); ++move) {
      target.start[run * target.run_stride + to(move) * target.layer_stride + within] =
          source.start[run * source.run_stride + from(move) * source.layer_stride + within];
    }
  }
};

std::vector<int> in_order(const LayersByRank& layers) {
  std::vector<int> all;
  for (const auto& [rank, list] : layers) all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::vector<int> counting(std::size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

template <class Real>
std::vector<Communicator::Message> messages(const LayersByRank& layers, Real* buffer,
                                            std::int64_t layer_size) {
  std::vector<Communicator::Message> all;
  for (const auto& [rank, list] : layers) {
    all.push_back({rank, buffer, list.size() * layer_size * sizeof(Real)});
    buffer += list.size() * layer_size;
  }
  return all;
}

}  // namespace

template <class Real>
Halo<Real>::Halo(const Block& block, const Layout& layout, const Communicator& ranks) : ranks_(ranks) {
  if (volume(block.extent()) == 0) return;
  for (int axis = 0; axis < 3; ++axis) {
    if (layout.ghosts(axis) > 0) plans_.push_back(make_plan(block, layout, axis));
  }
}

template <class Real>
typename Halo<Real>::Plan Halo<Real>::make_plan(const Block& block, const Layout& layout, int axis) const {
  const Axis& own = block[axis];
  const int ghosts = layout.ghosts(axis);
  std::vector<int> sources, targets;
  LayersByRank sent, received;
  for (int part = 0; part < own.parts; ++part) {
    const auto share = Interval::share(own.points, own.parts, part);
    for (int ghost = 0; ghost < 2 * ghosts && share.size() > 0; ++ghost) {
      const int target = ghost < ghosts ? ghost : share.size() + ghost;
      const int index = share.begin + target - ghosts, point = own.fold(index);
      if (own.edge == Edge::open && point != index) continue;
      const int owner = own.owner(point), source = point - own.begin + ghosts;
      if (owner == own.part && part == own.part) {
        sources.push_back(source);
        targets.push_back(target);
      } else if (owner == own.part) {
        sent[block.rank_at(axis, part)].push_back(source);
      } else if (part == own.part) {
        received[block.rank_at(axis, owner)].push_back(target);
      }
    }
  }

  // A layer takes in the ghosts of the other axes, so going through the axes in turn fills the corners.
  const int lines = layout.components * (block.y.count + 2 * layout.ghosts_y);
  const int planes = block.z.count + 2 * layout.ghosts_z;
  Plan plan = axis == 0 ? Plan{{1, 1, lines * planes}, 1, layout.pitch}
              : axis == 1
                  ? Plan{{layout.pitch, layout.components, planes}, layout.row_stride, layout.plane_stride}
                  : Plan{{layout.pitch, lines, 1}, layout.plane_stride, 0};
  const auto moves = [](const std::vector<int>& from, const std::vector<int>& to) {
    return Moves{to_device("halo::from", from), to_device("halo::to", to)};
  };
  const auto leaving = in_order(sent), arriving = in_order(received);
  plan.within = moves(sources, targets);
  plan.packing = moves(leaving, counting(leaving.size()));
  plan.unpacking = moves(counting(arriving.size()), arriving);
  plan.outgoing = Kokkos::View<Real*>("halo::outgoing", leaving.size() * volume(plan.shape));
  plan.incoming = Kokkos::View<Real*>("halo::incoming", arriving.size() * volume(plan.shape));
  plan.sends = messages(sent, plan.outgoing.data(), volume(plan.shape));
  plan.receives = messages(received, plan.incoming.data(), volume(plan.shape));
  return plan;
}

template <class Real>
void Halo<Real>::exchange(const Field<Real>& field, const std::function<void()>& meanwhile) const {
  for (const Plan& plan : plans_) {
    const auto copy = [&](const char* label, Layers<Real> source, Layers<Real> target, const Moves& moves) {
      if (moves.from.size() == 0) return;
      const auto [length, lines, runs] = plan.shape;
      for_each_point(label, length == 1 ? Extent{runs, lines, 1} : plan.shape,
                     CopyLayers<Real>{source, target, moves.from, moves.to, plan.shape[0]});
    };
    const auto buffer = [&](const Kokkos::View<Real*>& values) {
      return Layers<Real>{values.data(), volume(plan.shape), std::int64_t{plan.shape[0]} * plan.shape[1]};
    };
    const Layers<Real> stored{field.at(-field.ghosts_x, -field.ghosts_y, -field.ghosts_z), plan.layer_stride,
                              plan.run_stride};
    copy("halo::wrap", stored, stored, plan.within);
    if (plan.sends.empty() && plan.receives.empty()) continue;
    copy("halo::pack", stored, buffer(plan.outgoing), plan.packing);
    const bool is_last = &plan == &plans_.back();
    exchange_on_device(ranks_, plan.sends, plan.receives, is_last ? meanwhile : nullptr);
    copy("halo::unpack", buffer(plan.incoming), stored, plan.unpacking);
    if (is_last) return;
  }
  if (meanwhile) meanwhile();
}

template class Halo<float>;
template class Halo<double>;

}  // namespace karpos
