#pragma once

#include <sys/types.h>

#include <string>

#include "support/support.hpp"

namespace karpos::test {

struct Finished {
  int status;  ///< 128 plus the signal, if one ended it.
  std::string output, errors;
};

/// A shell command running in a scratch folder, with the `karpos` of this build first on its PATH.
class Process {
 public:
  Process(const Scratch& folder, const std::string& command);

  /// Reaches the command itself if it starts with `exec`.
  void signal(int number) const;

  /// Returns once it has stopped; SIGCONT lets it go on.
  void pause() const;
  Finished wait() const;

 private:
  Path output_, errors_;
  pid_t id_ = 0;
};

inline Finished shell(const Scratch& folder, const std::string& command) {
  return Process(folder, command).wait();
}

/// Polls for up to a minute.
bool eventually(const std::function<bool()>& condition);

}  // namespace karpos::test
