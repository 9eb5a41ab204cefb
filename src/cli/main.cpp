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

  sdk::Apps apps_;
  CLI::App root_{"A fast and polite worker for BOINC volunteer computing.", "ebbwork"};
  std::function<int()> chosen_;
  CommonOptions common_;
  RunOptions run_;
  GenerateOptions generate_;
  CompareOptions compare_;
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
