#pragma once

#include "run/bench_report.hpp"

namespace karpos {

/// Reports of `karpos bench` side by side.
class Comparison {
 public:
  explicit Comparison(const std::vector<std::string>& files);
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;

  std::string as_text() const;
  std::string as_html() const;

  /// A line for each case whose check values disagree.
  std::vector<std::string> disagreements() const;

 private:
  using Rows = std::vector<std::vector<std::string>>;

  /// One case in each report; null where it is missing.
  struct Line {
    std::string title, module, unit;
    std::vector<const BenchReport::Case*> cases;

    /// Whether the check values agree; nothing if no two can be compared.
    std::optional<bool> agrees() const;

    /// The same in words; empty if only one report has the case.
    std::string verdict() const;
  };

  /// Pennycook's figure: the harmonic mean of the shares of the limit. 0 if one is not known, or alone.
  double portability(const Line& line) const;

  Rows machine_rows() const;
  Rows case_rows() const;
  std::string bars(const Line& line) const;
  std::string roofline(std::size_t report) const;

  std::vector<std::string> names_;
  std::vector<BenchReport> reports_;
  std::vector<Line> lines_;
};

}  // namespace karpos
