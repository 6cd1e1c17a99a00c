// Forces against plain sums over all pairs and images, and against the energy.
#include <complex>
#include <numbers>
#include <numeric>

#include "base/text.hpp"
#include "md/fixture.hpp"

namespace karpos::test {
namespace {

using std::numbers::pi;
using Triples = std::map<std::int64_t, Triple>;

const std::string no_steps = "stages: [{run: {steps: 0}}]\n";

/// Calls `visit(i, j, offset, distance, is_nearest)` for each ordered pair and image within `reach`.
template <class Visit>
void for_each_pair(const Triples& positions, const Triple& lengths, double reach, const Visit& visit) {
  for (const auto& [i, here] : positions) {
    for (const auto& [j, there] : positions) {
      std::array<std::vector<double>, 3> offsets;
      for (int axis = 0; axis < 3; ++axis) {
        const double nearest = std::remainder(here[axis] - there[axis], lengths[axis]);
        for (int turn = -4; turn <= 4; ++turn) {
          if (std::abs(nearest + turn * lengths[axis]) < reach)
            offsets[axis].push_back(nearest + turn * lengths[axis]);
        }
      }
      for (const double x : offsets[0]) {
        for (const double y : offsets[1]) {
          for (const double z : offsets[2]) {
            const double distance = std::hypot(x, y, z);
            const bool is_nearest =
                2 * std::abs(x) < lengths[0] && 2 * std::abs(y) < lengths[1] && 2 * std::abs(z) < lengths[2];
            if (distance > 0 && distance < reach) visit(i, j, Triple{x, y, z}, distance, is_nearest);
          }
        }
      }
    }
  }
}

struct Law {
  int n, m;
  double epsilon, sigma, cutoff;
};

/// A hot fluid in part of a box of any shape, some of whose atoms are joined in pairs by slack bonds.
struct Fluid : Sample {
  std::map<std::pair<int, int>, Law> laws;

  Fluid(Dice& dice, int atom_types, int forms) {
    const md::Counts sites{dice.between(1, 6), dice.between(3, 6), dice.between(5, 6)};
    lengths = {sites[0] * 4.7, sites[1] * 4.7, sites[2] * (dice.coin() ? 4.7 : 20)};
    types = {atom_types, 1};
    for (int site = 0; site < sites[0] * sites[1] * sites[2]; ++site) {
      const md::Counts cell{site / sites[2] / sites[1], site / sites[2] % sites[1], site % sites[2]};
      md::Atom& atom = atoms.emplace_back(md::Atom{.id = site + 1, .type = site % atom_types});
      for (int axis = 0; axis < 3; ++axis) {
        atom.position[axis] = 4.7 * cell[axis] + dice.real(-0.3, 0.3);
        atom.velocity[axis] = 0.006 * dice.normal();
      }
      if (cell[2] == 1 && dice.coin()) terms[md::bond_kind].push_back({0, site - 1, site});
    }
    parameters =
        "pair_style lj/spica 9\nbond_style harmonic\nbond_coeff 1 0 4\nspecial_bonds lj 0.25 1 1\nmass * "
        "40\n";
    for (int i = 0; i < atom_types; ++i) {
      for (int j = i; j < atom_types; ++j) {
        const auto [n, m] = std::array{std::pair{12, 6}, std::pair{9, 6}, std::pair{12, 4},
                                       std::pair{12, 5}}[dice.between(0, forms - 1)];
        const Law law{n, m, dice.between(2, 8) / 8.0, dice.between(30, 34) / 8.0,
                      forms == 4 ? dice.between(7, 11) : 9.0};
        laws[{i, j}] = laws[{j, i}] = law;
        parameters += text("pair_coeff ", j + 1, ' ', i + 1, " lj", n, '_', m, ' ', law.epsilon, ' ',
                           law.sigma, ' ', law.cutoff, '\n');
      }
    }
  }

  /// The forces, and the energy.
  std::pair<Triples, double> plain_sums(const Triples& positions, const Triple& box) const {
    Triples forces;
    double energy = 0;
    for_each_pair(
        positions, box, 11, [&](auto i, auto j, const Triple& offset, double distance, bool is_nearest) {
          const auto [n, m, epsilon, sigma, cutoff] = laws.at({atoms[i - 1].type, atoms[j - 1].type});
          if (distance >= cutoff) return;
          const std::vector bond{0, static_cast<int>(std::min(i, j) - 1),
                                 static_cast<int>(std::max(i, j) - 1)};
          const double weight = is_nearest && std::ranges::count(terms[md::bond_kind], bond) > 0 ? 0.25 : 1;
          const double scale = weight * epsilon * n / (n - m) * std::pow(1.0 * n / m, 1.0 * m / (n - m));
          const double steep = std::pow(sigma / distance, n), soft = std::pow(sigma / distance, m);
          energy += scale * (steep - soft) / 2;
          for (int axis = 0; axis < 3; ++axis)
            forces[i][axis] += scale * (n * steep - m * soft) * offset[axis] / (distance * distance);
        });
    return {forces, energy};
  }
};

class PairsParallel : public MdFixture, public testing::WithParamInterface<Variant> {};

TEST_P(PairsParallel, NoPairIsMissedInAnyBoxWithAnyNumberOfTypes) {
  Dice dice(11);
  for (const int atom_types : {1, 3, 12, 24, 40, 70}) {
    for (const int forms : {1, 3, 4}) {
      Fluid fluid(dice, atom_types, forms);
      while (std::ssize(fluid.atoms) < atom_types) fluid = Fluid(dice, atom_types, forms);
      // A bond across a box one atom thick has no single nearest image.
      if (fluid.lengths[0] < 12) fluid.terms[md::bond_kind].clear();
      SCOPED_TRACE(text(atom_types, " types, ", forms, " forms, box ", join(fluid.lengths, " ")));
      const std::string baths = dice.coin() ? ", thermostat: {temperature: 900, tau: 100}, barostat: "
                                              "{pressure: 3000, tau: 1500, couple: none}"
                                            : "";
      const Node results = run_md(
          text(input_of(fluid),
               "neighbors: {skin: 0.7}\nstages: [{run: {dt: 4, steps: ", dice.between(25, 40), baths, "}}]"),
          GetParam().options());
      const auto [forces, energy] = fluid.plain_sums(
          dumped("xu"), {number(results["box.lx"]), number(results["box.ly"]), number(results["box.lz"])});
      const Gap gap = gap_between(dumped("fx"), forces);
      EXPECT_LT(gap.largest, (GetParam().is_double() ? 1e-11 : 3e-4) * gap.rms_of_expected);
      EXPECT_NEAR(number(results["energy.vdw"]), energy,
                  (GetParam().is_double() ? 1e-12 : 1e-5) * static_cast<double>(forces.size()));
      EXPECT_GT(number(results["list_builds"]), 1);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Md, PairsParallel,
                         testing::Values(all_variants[0], all_variants[1], all_variants[3], all_variants[4]),
                         testing::PrintToStringParamName());

class ForcesParallel : public MdFixture {
 protected:
  Dice dice{5};
  const std::string fine_mesh = "coulomb: {splitting: 0.35, mesh: [60, 40, 40], order: 7}\n";
};

TEST_F(ForcesParallel, TheForceAndTheVirialAreSlopesOfTheEnergy) {
  Sample sample = chains_in_solvent(dice, "pair_modify shift yes\n");
  for (md::Atom& atom : sample.atoms) atom.velocity = {};
  const Node results = run_md(input_of(sample) + fine_mesh + no_steps);
  const Triples forces = dumped("fx");
  const auto slope = [&](const auto& change) {
    constexpr double step = 1e-6;
    double difference = 0;
    for (const double sign : {1, -1}) {
      Sample changed = sample;
      change(changed, sign * step);
      difference += sign * number(run_md(input_of(changed) + fine_mesh + no_steps)["energy.potential"]);
    }
    return difference / (2 * step);
  };
  const double volume = sample.lengths[0] * sample.lengths[1] * sample.lengths[2];
  for (int axis = 0; axis < 3; ++axis) {
    const double by_strain = slope([&](Sample& changed, double strain) {
      changed.lengths[axis] *= 1 + strain;
      for (md::Atom& atom : changed.atoms) atom.position[axis] *= 1 + strain;
    });
    EXPECT_NEAR(number(results["pressure_tensor"].children[axis]) * volume / 68568.415, -by_strain, 1e-3);
    EXPECT_NEAR(forces.at(axis + 1)[axis],
                -slope([&](Sample& changed, double move) { changed.atoms[axis].position[axis] += move; }),
                1e-5);
  }
}

/// Ewald's sum, term by term.
Triples ewald_forces(const Sample& sample) {
  constexpr double splitting = 0.25, coulomb = 332.06371;
  constexpr int most_cycles = 10;
  Triples positions, forces;
  for (const md::Atom& atom : sample.atoms) positions[atom.id] = atom.position;
  const auto charge = [&](std::int64_t id) { return sample.atoms[id - 1].charge; };
  for_each_pair(
      positions, sample.lengths, 18,
      [&](auto i, auto j, const Triple& offset, double distance, bool /*is_nearest*/) {
        const double scaled = splitting * distance,
                     slope = std::erfc(scaled) + 2 * scaled / std::sqrt(pi) * std::exp(-scaled * scaled);
        for (int axis = 0; axis < 3; ++axis)
          forces[i][axis] += coulomb * charge(i) * charge(j) * slope * offset[axis] / std::pow(distance, 3);
      });
  constexpr int side = 2 * most_cycles + 1;
  for (int mode = side * side * side / 2 + 1; mode < side * side * side; ++mode) {
    const md::Counts cycles{mode % side - most_cycles, mode / side % side - most_cycles,
                            mode / side / side - most_cycles};
    Triple wave{};
    for (int axis = 0; axis < 3; ++axis) wave[axis] = 2 * pi * cycles[axis] / sample.lengths[axis];
    const auto term = [&](const md::Atom& atom) {
      return atom.charge *
             std::polar(1.0, std::inner_product(wave.begin(), wave.end(), atom.position.begin(), 0.0));
    };
    std::complex<double> structure;
    for (const md::Atom& atom : sample.atoms) structure += term(atom);
    const double squared = std::inner_product(wave.begin(), wave.end(), wave.begin(), 0.0);
    const double green = 8 * pi * coulomb / squared * std::exp(-squared / (4 * splitting * splitting)) /
                         (sample.lengths[0] * sample.lengths[1] * sample.lengths[2]);
    for (const md::Atom& atom : sample.atoms) {
      for (int axis = 0; axis < 3; ++axis)
        forces[atom.id][axis] += wave[axis] * green * (term(atom) * std::conj(structure)).imag();
    }
  }
  return forces;
}

TEST_F(ForcesParallel, TheMeshMeetsTheAccuracyThatIsAskedFor) {
  Sample salt{.lengths = {17, 21, 28},
              .types = {1},
              .parameters = "pair_style lj/cut/coul/long 8\npair_coeff * * 0 1\nmass 1 1\n"};
  for (int ion = 0; ion < 80; ++ion)
    salt.atoms.push_back({.id = ion + 1,
                          .charge = ion % 2 - 0.5,
                          .position = {dice.real(0, 17), dice.real(0, 21), dice.real(0, 28)}});
  const Triples exact = ewald_forces(salt);
  for (const auto& [order, accuracy] :
       {std::pair{2, 1e-3}, {3, 1e-4}, {4, 1e-4}, {5, 1e-3}, {5, 1e-6}, {6, 1e-6}, {7, 1e-7}}) {
    run_md(text(input_of(salt), "coulomb: {order: ", order, ", accuracy: ", accuracy, "}\n", no_steps));
    // Each of the two parts is given the error that is asked for.
    const double error = std::sqrt(3.0) * gap_between(dumped("fx"), exact).rms / (332.06371 * accuracy);
    EXPECT_THAT(error, testing::AllOf(testing::Gt(0.1), testing::Lt(1.5))) << order << ' ' << accuracy;
  }
}

TEST_F(ForcesParallel, TheMeshGrowsWithTheBox) {
  const std::string system = input_of(chains_in_solvent(dice));
  const Node grown = run_md(system + R"(stages:
- run: {steps: 200, dt: 5, thermostat: {temperature: 600, tau: 100}, barostat: {pressure: -4000, tau: 900, couple: xyz}})");
  const Triples forces = dumped("fx");
  EXPECT_GT(number(grown["box.lx"]), 1.5 * 36.8);
  run_md(system + "coulomb: {accuracy: 1e-8, order: 7}\n" + no_steps,
         {"system.data=" + scratch.write("grown.data", read_file(folder / md::data_name)).string()});
  EXPECT_LT(gap_between(forces, dumped("fx")).rms, 1e-6 * 332.06371);
}

TEST_F(ForcesParallel, CopiesHaveTheEnergyOfTheOriginalEvenIfAChainClosesAroundTheBox) {
  Sample sample = chains_in_solvent(dice);
  for (int atom = 4; atom < 8; ++atom) sample.terms[md::bond_kind].push_back({0, atom, (atom + 1) % 8});
  sample.terms[md::angle_kind].push_back({0, 6, 7, 0});
  const Node one = run_md(input_of(sample) + "coulomb: {splitting: 0.3, mesh: [10, 12, 15]}\n" + no_steps);
  const Node six =
      run_md(input_of(sample) + "coulomb: {fixed: {splitting: 0.3, mesh: [30, 12, 30]}}\n" + no_steps,
             {"system.replicate=[3, 1, 2]"});
  EXPECT_EQ(number(six["atoms"]), 1200);
  for (const Node& energy : one["energy"].children)
    EXPECT_NEAR(number(six["energy"][energy.key]), 6 * number(energy), 1e-8) << energy.key;
  EXPECT_NEAR(number(six["pressure"]), number(one["pressure"]), 1e-7);
}

TEST_F(ForcesParallel, RowsOfSingleAtomsStepOverWideSheets) {
  const std::string sheet = "stages.0.run.steps=0", size = "system.lattice.cells=[2, 110, 110]";
  const Node results = run_md(
      read_file("config/md/melt.yaml"),
      {sheet, size, "stages.0.run.average_from=0", "neighbors.clusters=false", "output.trajectory=false"});
  EXPECT_NEAR(number(results["energy.vdw"]) / number(results["atoms"]), -6.7733681, 1e-7);
  EXPECT_LT(number(results["max_force"]), 1e-10);
}

TEST_F(ForcesParallel, ABondMayBeFarLongerThanTheCutOff) {
  Sample pair{
      .lengths = {10, 10, 200},
      .types = {1, 1},
      .parameters =
          "pair_style lj/cut 2\npair_coeff * * 0 1\nmass 1 1\nbond_style harmonic\nbond_coeff 1 0.5 80"};
  for (int atom = 0; atom < 40; ++atom)
    pair.atoms.push_back({.id = atom + 1, .position = {5, 5, 5.0 * atom}});
  pair.terms[md::bond_kind] = {{0, 10, 28}};
  EXPECT_NEAR(number(run_md(input_of(pair) + no_steps)["energy.bond"]), 50, 1e-10);
  EXPECT_NEAR(dumped("fx").at(11)[2], 10, 1e-10);
}

}  // namespace
}  // namespace karpos::test
