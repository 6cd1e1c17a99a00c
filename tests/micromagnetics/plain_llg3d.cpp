#include "micromagnetics/plain_llg3d.hpp"

#include "parallel/random.hpp"

namespace karpos::test {
namespace {

using namespace micromagnetics::llg3d;

Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

const Triple& neighbour(const PlainLlg3d& model, const PlainLlg3d::Nodes& m, std::array<int, 3> node,
                        int axis, int side) {
  const int count = model.nodes[axis];
  int& moved = node[axis];
  moved += side;
  if (moved < 0 || moved >= count)
    moved = model.periodic[axis] || count == 1 ? (moved + count) % count : moved - 2 * side;
  return m[node[0] + model.nodes[0] * (node[1] + model.nodes[1] * node[2])];
}

PlainLlg3d::Nodes slope(const PlainLlg3d& model, const PlainLlg3d::Nodes& m, int step, double time) {
  const Material& material = model.material;
  PlainLlg3d::Nodes slopes(m.size());
  for (std::size_t index = 0; index < m.size(); ++index) {
    const auto node = model.node_at(index);
    const Triple& own = m[index];
    const auto xi =
        normal_deviates(Philox(model.seed).draw(node[0], node[1] + model.nodes[1] * node[2], step));
    const Triple noise{xi.x, xi.y, xi.z}, applied = model.field(node, time);
    Triple rate{material.anisotropy_rate(material.uniaxial) * own[0], 0, 0};
    for (int n = 0; n < 3; ++n) {
      double laplacian = -6 * own[n];
      for (int axis = 0; axis < 3; ++axis)
        laplacian += neighbour(model, m, node, axis, -1)[n] + neighbour(model, m, node, axis, 1)[n];
      const double cubic = -(1 - own[n] * own[n] + std::pow(own[(n + 1) % 3] * own[(n + 2) % 3], 2)) * own[n];
      rate[n] += material.exchange_rate() * laplacian / (model.spacing * model.spacing) +
                 material.anisotropy_rate(material.cubic_first) * cubic +
                 gyromagnetic_ratio * mu0 * applied[n] +
                 material.noise_rate(model.temperature, model.spacing, model.dt) * noise[n];
    }
    const Triple once = cross(own, rate), twice = cross(own, once);
    for (int n = 0; n < 3; ++n) slopes[index][n] = -once[n] - material.damping * twice[n];
  }
  return slopes;
}

}  // namespace

std::array<int, 3> PlainLlg3d::node_at(std::size_t index) const {
  const auto place = static_cast<int>(index);
  return {place % nodes[0], place / nodes[0] % nodes[1], place / nodes[0] / nodes[1]};
}

PlainLlg3d::Nodes PlainLlg3d::step(const Nodes& m, int number) const {
  const Nodes first = slope(*this, m, number, number * dt);
  Nodes next = m;
  for (std::size_t index = 0; index < m.size(); ++index) {
    for (int n = 0; n < 3; ++n) next[index][n] += dt * first[index][n];
  }
  const Nodes second = slope(*this, next, number, (number + 1) * dt);
  for (std::size_t index = 0; index < m.size(); ++index) {
    for (int n = 0; n < 3; ++n) next[index][n] = m[index][n] + dt / 2 * (first[index][n] + second[index][n]);
    const double length = std::hypot(next[index][0], next[index][1], next[index][2]);
    for (double& component : next[index]) component /= length;
  }
  return next;
}

Triple PlainLlg3d::mean(const Nodes& m) const {
  Triple sum{};
  for (std::size_t index = 0; index < m.size(); ++index) {
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const int at = node_at(index)[axis], last = nodes[axis] - 1;
      if (last > 0) weight *= (at == 0 || at == last ? 0.5 : 1.0) / last;
    }
    for (int n = 0; n < 3; ++n) sum[n] += weight * m[index][n];
  }
  return sum;
}

}  // namespace karpos::test
