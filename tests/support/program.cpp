#include "support/program.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace karpos::test {

Process::Process(const Scratch& folder, const std::string& command) {
  static int started = 0;
  output_ = folder / text(".output", ++started);
  errors_ = folder / text(".errors", started);
  std::vector<std::string> words{
      "sh",    "-c",          R"(cd "$1"; PATH="$2:$PATH"; exec >"$3" 2>"$4" </dev/null; )" + command,
      "sh",    folder.path(), std::filesystem::read_symlink("/proc/self/exe").parent_path(),
      output_, errors_};
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  EXPECT_EQ(posix_spawnp(&id_, "sh", nullptr, nullptr, arguments.data(), environ), 0);
}

void Process::signal(int number) const { kill(id_, number); }

void Process::pause() const {
  signal(SIGSTOP);
  waitpid(id_, nullptr, WUNTRACED);
}

Finished Process::wait() const {
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(output_),
          read_file(errors_)};
}

bool eventually(const std::function<bool()>& condition) {
  for (const Stopwatch waited; waited.seconds() < 60;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace karpos::test
