// The flags of every command. They stand together because CLI11 is slow to compile.

#include <CLI/CLI.hpp>
#include <functional>

#include "ebbwork/base/error.h"
#include "ebbwork/base/version.h"
#include "ebbwork/cli/commands.h"
#include "ebbwork/multibeam/app.h"
#include "ebbwork/protocol/messages.h"

namespace ebbwork::cli {
namespace {

class CommandLine {
public:
  explicit CommandLine(sdk::Apps apps) : apps_(std::move(apps)) {
    root_.set_version_flag("--version", fmt::format("ebbwork {}", version()));
    root_.require_subcommand(0, 1);
    add_run();
    add_generate();
    add_compare();
    add_attach();
    add_detach();
    add_status();
  }

  int execute(int argc, char** argv) {
    try {
      root_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return root_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw InputError("", fmt::format("{}; see --help", error.what()));
    }
    if (chosen_) return chosen_();
    std::cerr << root_.help();
    return kExitBadInput;
  }

private:
  CLI::App& add(const char* name, const char* description, std::function<int()> action) {
    CLI::App& command = *root_.add_subcommand(name, description);
    command.callback([this, action = std::move(action)] { chosen_ = action; });
    command
        .add_option("--state-dir", common_.state_dir, "Where the dispatcher's socket and log are")
        ->type_name("DIR");
    command.add_flag("--json", common_.json, "Print JSON");
    return command;
  }

  void add_run() {
    CLI::App& command = add("run", "Analyse work units. After Ctrl-C, the same command resumes.",
                            [this] { return run(apps_, run_, common_); });
    command.add_option("input", run_.inputs, "Work units, or folders of them")
        ->type_name("PATH")
        ->required();
    command.add_option("-o,--output", run_.output_dir, "Where X.wu gives X.result.sah")
        ->type_name("DIR")
        ->capture_default_str();
    run_.threads = device::usable_cores();
    command.add_option("--threads", run_.threads, "The total for all tasks")
        ->check(CLI::Range(1, protocol::kMostCpus))
        ->capture_default_str();
    run_.app = apps_.front()->info().name;
    command.add_option("--app", run_.app, "The app to run")
        ->type_name("NAME")
        ->capture_default_str();
    command.add_option("--set", run_.settings, "An option for the app")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  void add_generate() {
    CLI::App& command = add("generate", "Write a work unit of noise with planted signals.",
                            [this] { return generate(generate_, common_); });
    command.add_option("-o,--output", generate_.output, "The file to write")
        ->type_name("FILE")
        ->required();
    command.add_option("--seed", generate_.seed, "The same seed gives the same file")
        ->capture_default_str();
    command.add_option("--size", generate_.size, "How long its analysis takes")
        ->transform(CLI::IsMember(generated_sizes(), CLI::ignore_case))
        ->capture_default_str();
  }

  void add_compare() {
    CLI::App& command = add("compare", "Give the validator's verdict on two results.",
                            [this] { return compare(compare_, common_); });
    command.add_option("expected", compare_.expected, "A result")->type_name("FILE")->required();
    command.add_option("actual", compare_.actual, "Another")->type_name("FILE")->required();
  }

  static void add_boinc_dir(CLI::App& command, std::string& folder) {
    command.add_option("--boinc-dir", folder, "The client's data directory, if it is not found")
        ->type_name("DIR");
  }

  static void add_project_options(CLI::App& command, ProjectOptions& options) {
    command.add_option("--project", options.project, "The project")->type_name("URL")->required();
    add_boinc_dir(command, options.boinc_dir);
    command.add_flag("--dry-run", options.dry_run, "Show the changes, and make none");
  }

  void add_attach() {
    CLI::App& command = add("attach", "Install ebbwork as a project's app in a BOINC client.",
                            [this] { return attach(apps_, attach_, common_); });
    add_project_options(command, attach_);
    command.add_option("--app", attach_.app, "ebbwork's app; multibeam by default")
        ->type_name("NAME");
    command.add_option("--app-name", attach_.app_name, "The project's name for it, if another")
        ->type_name("NAME");
    command
        .add_option("--threads", attach_.threads, "CPUs for each task; 1 by default, 0 for none")
        ->check(CLI::Range(0, protocol::kMostCpus));
    command
        .add_option("--version-num", attach_.version_num,
                    "Such as 800, if the project has a minimum")
        ->check(CLI::Range(1, 99999));
    command.add_option("--gpu", attach_.gpus, "Add a version for nvidia, amd or intel GPUs")
        ->type_name("ID");
  }

  void add_detach() {
    add_project_options(add("detach", "Undo attach.", [this] { return detach(detach_, common_); }),
                        detach_);
  }

  void add_status() {
    CLI::App& command =
        add("status", "Show the pool and each task.", [this] { return status(status_, common_); });
    add_boinc_dir(command, status_.boinc_dir);
    command.add_flag("--watch", status_.watch, "Show it again every second, until Ctrl-C");
  }

  sdk::Apps apps_;
  CLI::App root_{"A fast and polite worker for BOINC volunteer computing.", "ebbwork"};
  std::function<int()> chosen_;
  CommonOptions common_;
  RunOptions run_;
  GenerateOptions generate_;
  CompareOptions compare_;
  AttachOptions attach_;
  ProjectOptions detach_;
  StatusOptions status_;
};

}  // namespace
}  // namespace ebbwork::cli

int main(int argc, char** argv) {
  try {
    return ebbwork::cli::CommandLine({&ebbwork::multibeam::app()}).execute(argc, argv);
  } catch (const std::exception& error) {
    return ebbwork::report_failure("ebbwork", error);
  }
}
