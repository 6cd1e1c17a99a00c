#pragma once

#include <filesystem>
#include <string>

/// What a run tells its user. Only the root rank speaks; information goes to standard output, and warnings
/// to standard error.
namespace karpos::log {

void start(bool is_root, bool quiet);

void info(const std::string& message);
void warning(const std::string& message);

/// A line for the log files alone, such as an error that the caller is about to print.
void record(const std::string& message);

bool on_terminal();

/// Draws a line on the terminal that the next line replaces. It is not logged.
void status(const std::string& line);

/// While it lives, the log is also added to a file.
class File {
 public:
  explicit File(const std::filesystem::path& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();
};

/// While it lives, information goes to the log files alone.
class Hush {
 public:
  Hush();
  Hush(const Hush&) = delete;
  Hush& operator=(const Hush&) = delete;
  ~Hush();
};

}  // namespace karpos::log
