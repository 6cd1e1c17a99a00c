#include "app/program.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <optional>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "config/yaml.hpp"
#include "io/log.hpp"
#include "parallel/backend.hpp"
#include "run/bench.hpp"
#include "run/compare.hpp"
#include "run/launch.hpp"

namespace karpos {
namespace {

class CommandLine {
 public:
  CommandLine(const std::vector<Module>& modules, const std::vector<Example>& examples,
              const Communicator& ranks, const Stopwatch& started)
      : modules_(modules), examples_(examples), ranks_(ranks), started_(started) {
    parser_.set_version_flag("--version", KARPOS_VERSION);
    parser_.require_subcommand(0, 1);

    auto* run = add("run", "Run a simulation", [this] { run_job([this] { return read_job(); }); });
    add_input_options(*run);
    add_run_options(*run);
    for (const Module& module : modules_) {
      if (module.command) add_module_command(module);
    }

    add_input_options(
        *add("check", "Check an input; print it with its defaults, and the memory it needs", [this] {
          const Job job = read_job();
          for (const std::string& warning : job.warnings()) log::warning(warning);
          print([&] { return check_command(job); });
        }));

    auto* explain = add("explain", "Describe the modules and their keys", [this] {
      print([&] { return markdown_ ? key_reference(modules_) : explain_command(modules_, topic_); });
    });
    explain->add_option("topic", topic_, "MODULE or MODULE.KEY");
    explain->add_flag("--markdown", markdown_, "Print the whole key reference as Markdown");

    add("init", "List the examples, or write one out", [this] {
      print([&] { return init_command(examples_, topic_); });
    })->add_option("example", topic_, "Its name in the list");

    auto* bench = add("bench", "Measure the speed of the modules on this machine", [this] { run_bench(); });
    bench->add_option("modules", module_names_, "All by default");
    bench->add_option("--json", json_file_, "Also write the figures to this file")->type_name("FILE");

    auto* compare = add("compare", "Set reports of 'karpos bench' side by side", [this] { run_compare(); });
    compare->add_option("reports", files_, "Files that 'karpos bench --json' wrote")->required();
    compare->add_option("--html", html_file_, "Also write a page with bars and rooflines")->type_name("FILE");

    add("info", "Show the version, back end, device and libraries", [this] {
      backend_.emplace(ranks_);
      print([&] { return info_command(modules_, ranks_); });
    });
  }

  Exit execute(int argument_count, char** arguments) {
    try {
      parser_.parse(argument_count, arguments);
      if (parser_.get_subcommands().empty()) throw Error(Exit::bad_input, parser_.help());
    } catch (const CLI::Success& request) {
      if (ranks_.is_root()) parser_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw input_error(std::string(error.what()) + "; 'karpos --help' lists the commands");
    }
    return exit_;
  }

 private:
  CLI::App* add(const std::string& name, const std::string& help, std::function<void()> action) {
    return parser_.add_subcommand(name, help)->callback(std::move(action));
  }

  void add_input_options(CLI::App& command) {
    command.add_option("file", file_, "The input: YAML, or another program's file that a module reads")
        ->required();
    add_set_option(command);
  }

  void add_set_option(CLI::App& command) {
    command.add_option("--set", assignments_, "Set a dotted key to a YAML value; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  void add_run_options(CLI::App& command) {
    command.add_option("--output", output_, "Folder for the results; <stem>.out by default")
        ->type_name("DIR")
        ->check([](const std::string& name) { return name.empty() ? "it is empty" : ""; });
    auto* resume =
        command.add_flag("--resume", resume_, "Go on from the last checkpoint, or start if there is none");
    command.add_flag("--overwrite", overwrite_, "Replace the results of an earlier run")->excludes(resume);
    command
        .add_option("--wall-time", wall_time_, "Stop with a checkpoint within this time, in Slurm's syntax")
        ->type_name("H:M:S");
    command.add_flag("--quiet", quiet_, "Print only warnings and errors");
  }

  void add_module_command(const Module& module) {
    auto* command = add(module.command->name, module.command->help, [this, &module] {
      file_ = files_.front();
      run_job([&] { return Job(module, files_, assignments_, resume_); });
    });
    const auto& keys = module.command->file_keys;
    command->add_option("files", files_, text("The keys ", join(keys, " and, if given, ")))
        ->required()
        ->expected(1, static_cast<int>(keys.size()));
    add_set_option(*command);
    add_run_options(*command);
  }

  void print(const std::function<std::string()>& content) const {
    ranks_.on_root([&] { std::cout << content() << std::flush; });
  }

  Job read_job() const { return {read_source(file_, largest_yaml_bytes), assignments_, modules_, resume_}; }

  void run_job(const std::function<Job()>& read) {
    log::start(ranks_.is_root(), quiet_);
    const Stopwatch reading;
    const Job job = read();
    const Session session{ranks_, {wall_time_, started_}, resume_, reading.seconds()};
    backend_.emplace(ranks_);
    exit_ = launch(job, file_, {output_.empty() ? job.title() + ".out" : output_}, overwrite_, session);
  }

  void run_bench() {
    std::vector<Module> chosen;
    chosen.reserve(module_names_.size());
    for (const std::string& name : module_names_) chosen.push_back(find_module(modules_, name));
    backend_.emplace(ranks_);
    run_benchmarks(chosen.empty() ? modules_ : chosen, json_file_, ranks_);
  }

  void run_compare() const {
    ranks_.on_root([&] {
      const Comparison comparison(files_);
      for (const std::string& file : files_) {
        if (html_file_ && std::filesystem::weakly_canonical(*html_file_) == std::filesystem::canonical(file))
          throw input_error(text("the page would replace the report '", file, "'; choose another --html"));
      }
      if (html_file_) write_atomically(*html_file_, comparison.as_html());
      std::cout << comparison.as_text() << std::flush;
      if (const auto lines = comparison.disagreements(); !lines.empty())
        throw numerical_error(join(lines, "\n  "));
    });
  }

  const std::vector<Module>& modules_;
  const std::vector<Example>& examples_;
  Communicator ranks_;
  Stopwatch started_;
  std::optional<Backend> backend_;
  Exit exit_ = Exit::done;

  CLI::App parser_{"Karpos runs physics simulations from YAML on CPUs and GPUs.", "karpos"};
  std::string file_, output_, topic_;
  std::optional<std::string> wall_time_, json_file_, html_file_;
  std::vector<std::string> assignments_, module_names_, files_;
  bool resume_ = false, overwrite_ = false, quiet_ = false, markdown_ = false;
};

}  // namespace

int run_program(int argument_count, char** arguments, const std::vector<Module>& modules,
                const std::vector<Example>& examples) {
  const Stopwatch started;
  std::optional<MpiSession> mpi;
  try {
    mpi.emplace();
    log::start(mpi->world().is_root(), false);
    return static_cast<int>(
        CommandLine(modules, examples, mpi->world(), started).execute(argument_count, arguments));
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    const Communicator ranks = mpi ? mpi->world() : Communicator();
    if (!ranks.all_have_failed()) ranks.abort(error);
    if (ranks.is_root()) std::cerr << error.what() << '\n';
    return static_cast<int>(error.status());
  }
}

}  // namespace karpos
