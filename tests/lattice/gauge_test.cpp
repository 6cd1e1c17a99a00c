#include <regex>

#include "lattice/fixture.hpp"
#include "lattice/gauge/files.hpp"
#include "lattice/masses.hpp"

namespace karpos::test {
namespace {

class GaugeParallel : public LatticeFixture {
 protected:
  Node read_field(const std::string& content, const std::string& more = {}) const {
    return run_lattice(text("gauge: {file: ", scratch.write("field", content), more, '}'));
  }

  std::string refusal_of(const std::string& content) const {
    const Error error = failure_of([&] { read_field(content); });
    EXPECT_EQ(error.status(), Exit::bad_input);
    return error.what();
  }
};

TEST_F(GaugeParallel, PublishedFilesGiveTheirTracesAndChecksums) {
  KARPOS_REQUIRE_REFERENCE(lattice_case(""));
  for (const auto& [name, plaquette, link_trace] :
       {std::tuple("lat.sample.l4444.ildg", 0.594850158947, 0.646758737419),
        {"wilson4444_3x3.nersc", 0.565800225666, 0.007629757758},
        {"lat.sample.l8888", 0.593560240433, -0.000645638620}}) {
    const Node results = run_lattice(text("gauge: {file: ", lattice_case(name),
                                          "}\noutput: {gauge: {format: nersc, rows: 2, precision: single}}"));
    EXPECT_NEAR(number(results["plaquette"]), plaquette, 1e-12);
    EXPECT_NEAR(number(results["link_trace"]), link_trace, 1e-12);
  }
  EXPECT_EQ(lattice::read_gauge_header(folder / "final.nersc", {}).checksums->front(), 1245429571U);
}

TEST_F(GaugeParallel, WhatIsWrittenReadsBackAndADamagedByteIsFound) {
  for (const char* how : {"{format: ildg}", "{format: ildg, precision: single}", "{format: nersc}",
                          "{format: nersc, rows: 2, precision: single}"}) {
    std::string content = saved_field(how);
    const double plaquette = number(read_summary(folder)["results.plaquette"]);
    EXPECT_NEAR(number(read_field(content)["plaquette"]), plaquette, 1e-7) << how;
    EXPECT_THAT(refusal_of(content.substr(0, content.size() - 1000)),
                testing::AnyOf(HasSubstr("cut short"), HasSubstr("bytes of links")));
    content[content.size() / 2] ^= 1;
    EXPECT_THAT(refusal_of(content), HasSubstr("its checksum is given as"));
  }
}

TEST_F(GaugeParallel, HeadersMayVaryButMustTellTheTruth) {
  const std::string content = saved_field("{format: nersc}");
  const auto end = content.find("END_HEADER") + 11;
  const auto edited = [&](const char* pattern, const char* replacement) {
    return std::regex_replace(content.substr(0, end), std::regex(pattern), replacement) + content.substr(end);
  };
  const double plaquette = number(read_field(content)["plaquette"]);
  for (const auto& [pattern, replacement] :
       {std::pair{"\n", "\r\n"}, {" = ", "=\t"}, {"CHECKSUM.*\n", "NOTE = a=b\n"}})
    EXPECT_EQ(number(read_field(edited(pattern, replacement))["plaquette"]), plaquette);
  EXPECT_THAT(refusal_of(edited("PLAQUETTE = 0.", "PLAQUETTE = 1.")), HasSubstr("its plaquette is given as"));
  EXPECT_THAT(refusal_of(edited("_4 = 6", "_4 = 6000")), HasSubstr("bytes of links"));
  EXPECT_THAT(refusal_of(edited("CHECKSUM.*\n(.*\n.*)BIG", "$1LITTLE")), HasSubstr("not unitary"));

  const std::string lime = saved_field("{format: ildg}");
  const std::string bare = lime.substr(lime.find("ildg-binary-data") - 16, 144 + 192 * 576);
  EXPECT_THAT(refusal_of(bare), HasSubstr("set 'gauge.extents'"));
  EXPECT_EQ(number(read_field(bare, ", extents: [4, 2, 4, 6]")["plaquette"]), plaquette);
}

using GaugeFields = LatticeFixture;

TEST_F(GaugeFields, DamagedHeadersAreReadOrRefused) {
  Dice dice(4);
  for (const char* how : {"{format: ildg}", "{format: nersc}"}) {
    const std::string content = saved_field(how);
    int refused = 0;
    for (int trial = 0; trial < 150; ++trial) {
      const Path file = scratch.write("field", dice.mutate(content.substr(0, 400)) + content.substr(400));
      const Error error = failure_of([&] {
        const auto header = lattice::read_gauge_header(file, {});
        lattice::read_links(file, header, {{}, header.extents, {}});
      });
      EXPECT_THAT(error.status(), testing::AnyOf(Exit::done, Exit::bad_input));
      refused += error.status() == Exit::bad_input ? 1 : 0;
    }
    EXPECT_GT(refused, 50);
  }
}

TEST_F(GaugeFields, TheHeatBathFindsThePlaquetteAtStrongAndAtWeakCoupling) {
  // At beta = 1 it is beta / 18 + beta^2 / 216, to 1e-4.
  for (const auto& [beta, expected] : {std::pair{1.0, 0.0602}, {5.7, 0.549}}) {
    const int samples = beta < 2 ? 60 : 720;  // at 5.7 the mean of 60 scatters by 0.0024
    run_lattice(text("gauge: {extents: [6, 6, 6, 6], heatbath: {beta: ", beta,
                     ", thermalization: ", 40 + samples, ", overrelaxation: 1}}"));
    const auto rows = read_rows(folder / "series.csv");
    double sum = 0;
    for (const auto& row : std::span(rows).last(samples)) sum += row[3];
    EXPECT_NEAR(sum / samples, expected, beta < 2 ? 0.001 : 0.005);
  }
}

TEST(Masses, FollowFromCoshAndSinhWithErrorsThatMatchTheScatter) {
  Dice dice(2);
  for (const double sign : {1, -1}) {
    std::vector<lattice::Correlator> ensemble(400);
    for (auto& values : ensemble) {
      const double mass = 0.5 + 0.01 * dice.normal();
      for (int time = 0; time < 16; ++time)
        values.push_back(3 * (std::exp(-mass * time) + sign * std::exp(-mass * (16 - time))));
    }
    const lattice::Masses masses(ensemble, 4, sign < 0);
    for (const auto& estimate : {masses.effective(3), masses.fitted(2, 8)}) {
      EXPECT_NEAR(estimate->value, 0.5, 0.002);
      EXPECT_NEAR(*estimate->error, 0.01 / 20, 1e-4);
    }
  }
  EXPECT_FALSE(lattice::Masses({{1, 2, 3, 2}}, 1, false).effective(0));
}

TEST_F(GaugeFields, TheExampleReadsItsFileAndConvertsIt) {
  run(lattice::module(), read_file("config/lattice/gauge_file.yaml"), scratch / "first",
      {.set = {"gauge.file=config/lattice/gauge_file.nersc"}});
  const Node first = read_summary(scratch / "first")["results"];
  const Node again =
      run_lattice(text("gauge: {file: ", scratch / "first/final.ildg", "}\nquark: {kappa: 0.13, csw: 1.57}"));
  EXPECT_NEAR(number(first["plaquette"]), 0.5248134, 1e-6);
  for (const char* name : {"correlators.pion.2", "correlators.rho.1"})
    EXPECT_NEAR(number(again[name]) / number(first[name]), 1, 1e-9) << name;
}

TEST_F(GaugeFields, TheExampleGivesAPionMass) {
  const Node results = run_lattice(
      read_file("config/lattice/pion.yaml").substr(read_file("config/lattice/pion.yaml").find("\ngauge")),
      {"gauge.extents=[6, 6, 6, 16]",
       "gauge.heatbath={beta: 5.7, thermalization: 30, configurations: 15, separation: 5}",
       "solver.rtol=1e-5"});
  EXPECT_NEAR(number(results["masses.pion.value"]), 0.69, 0.15);
  EXPECT_GT(number(results["masses.pion.error"]), 0);
  EXPECT_THAT(read_file(folder / "report.html"), HasSubstr("Effective and fitted masses"));
}

}  // namespace
}  // namespace karpos::test
