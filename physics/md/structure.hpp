#pragma once

#include "io/figures.hpp"
#include "md/motion/matter.hpp"

namespace karpos::md {

/// Density profiles along z and radial distribution functions, as means over samples.
class Structure {
 public:
  Structure(const Node& analysis, const Model& model, const Matter& matter, Communicator ranks);

  void clear();
  void sample();

  /// The profiles and then g(r). If no sample was taken, they are of the present state.
  std::array<Plot, 2> plots() const;

  std::vector<double>& numbers() { return numbers_; }

 private:
  /// The number of samples and the sum of their heights, and then each histogram.
  enum Place { samples, heights, histograms };
  static constexpr int bins = 200;

  void add_sample(std::vector<double>& sums, int stride) const;

  const Model& model_;
  const Matter& matter_;
  Communicator ranks_;
  std::vector<std::int64_t> atoms_of_type_;
  std::vector<int> profiled_types_, paired_types_;
  Buffer<int> profile_of_type_, device_pairs_;
  Buffer<std::int64_t> counts_;
  std::vector<double> numbers_;
};

/// A CSV file with the curves of a plot, which share their x.
std::string csv_of(const Plot& plot, const std::string& x_name);

}  // namespace karpos::md
