#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parallel/profile.hpp"
#include "run/fingerprint.hpp"
#include "run/folder.hpp"
#include "run/results.hpp"

namespace karpos {

/// How a run or a sweep stands: the content of summary.json.
struct Summary {
  /// Wall time of this attempt; a resumed run starts again from zero.
  struct Seconds {
    double setup = 0, compute = 0, output = 0;
  };

  const Module* module = nullptr;
  int ranks = 1;
  std::string status = "running";  ///< Or done, stopped, failed.
  std::string error;
  std::int64_t steps = 0;
  double time = 0;
  Seconds seconds;
  KernelTimes kernels;  ///< Their parts of the compute time.
  Traffic traffic;      ///< The root's, in the compute time.
  double work = 0;      ///< Done in this attempt, in the module's unit.
  Results results;
  std::vector<std::string> warnings;
  Fingerprint::Values physics;
  std::string checkpoint;  ///< The name of the newest one.

  double throughput() const { return seconds.compute > 0 ? work / seconds.compute : 0; }

  /// Takes in the work and the times of a point of a sweep.
  void add_effort(const Summary& part);

  void write(const Folder& folder) const;

  /// "openmp, 1 rank x 2 threads, <processor>".
  std::string machine() const;

  /// Names and values for people, with a header row.
  std::vector<std::vector<std::string>> result_rows() const;
  std::vector<std::vector<std::string>> timing_rows() const;
  std::vector<std::vector<std::string>> kernel_rows() const;

  /// Logs the results, the timings and the path of the report.
  void announce(const Folder& folder) const;
};

/// What later steps need from a summary.json on disk.
struct StoredSummary {
  std::string status, checkpoint;
  Fingerprint::Values physics;
  std::int64_t steps = 0;
  double time = 0;
  /// Each number, flag or word under its dotted name.
  std::vector<std::pair<std::string, std::string>> results;

  /// Nothing if the file is missing or is not a summary of Karpos.
  static std::optional<StoredSummary> read(const Folder& folder, const Communicator& ranks);
};

}  // namespace karpos
