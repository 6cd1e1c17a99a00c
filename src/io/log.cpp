#include "io/log.hpp"

#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cstdio>
#include <memory>

namespace karpos::log {
namespace {

struct Loggers {
  spdlog::logger output{"output", std::make_shared<spdlog::sinks::stdout_sink_st>()};
  spdlog::logger errors{"errors", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  spdlog::logger files{"files"};
  bool is_root = true, quiet = false, hushed = false, status_drawn = false;

  Loggers() {
    output.set_pattern("%v");
    errors.set_pattern("%l: %v");
    files.flush_on(spdlog::level::info);
  }

  void erase_status() {
    if (status_drawn) std::fputs("\r\033[K", stdout);
    std::fflush(stdout);
    status_drawn = false;
  }
};

Loggers& loggers() {
  static Loggers all;
  return all;
}

}  // namespace

void start(bool is_root, bool quiet) {
  loggers().is_root = is_root;
  loggers().quiet = quiet || !is_root;
}

void info(const std::string& message) {
  record(message);
  if (!loggers().quiet && !loggers().hushed) loggers().output.info(message);
}

void warning(const std::string& message) {
  loggers().erase_status();
  loggers().files.warn(message);
  if (loggers().is_root) loggers().errors.warn(message);
}

void record(const std::string& message) {
  loggers().erase_status();
  loggers().files.info(message);
}

bool on_terminal() { return isatty(STDOUT_FILENO) == 1; }

void status(const std::string& line) {
  if (loggers().quiet) return;
  std::printf("\r%s\033[K", line.c_str());
  std::fflush(stdout);
  loggers().status_drawn = true;
}

File::File(const std::filesystem::path& path) {
  if (!loggers().is_root) return;
  auto sink = std::make_shared<spdlog::sinks::basic_file_sink_st>(path.string());
  sink->set_pattern("%Y-%m-%d %H:%M:%S %l: %v");
  loggers().files.sinks().push_back(std::move(sink));
}

File::~File() {
  if (loggers().is_root) loggers().files.sinks().pop_back();
}

Hush::Hush() { loggers().hushed = true; }
Hush::~Hush() { loggers().hushed = false; }

}  // namespace karpos::log
