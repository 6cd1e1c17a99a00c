#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "config/node.hpp"
#include "run/clock.hpp"

namespace karpos {

/// All in an input that decides the trajectory, by dotted key. Files count by their content.
class Fingerprint {
 public:
  using Values = std::map<std::string, std::string>;

  /// `revisable` is a module's list of that name.
  explicit Fingerprint(const Node& settings, std::vector<std::string> revisable = {});

  const Values& values() const { return values_; }
  bool matches(const Values& earlier) const;

  /// Why a run that got to `clock` with the input `earlier` cannot go on with this one: a line for each key.
  /// Stages may be added, and those not yet left may change in length.
  std::vector<std::string> conflicts_with(const Values& earlier, const Clock& clock) const;

 private:
  void add(const Node& node, const std::string& path, bool is_default);
  bool differs_at(const std::string& path, const Values& earlier) const;

  std::vector<std::string> revisable_;
  std::int64_t stages_;
  Values values_;
  std::set<std::string> defaults_;
};

}  // namespace karpos
