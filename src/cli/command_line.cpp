// The flags of every command. They stand together because CLI11 is slow to compile.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <functional>

#include "rules/language/diagnostic.h"
#include "src/base/error.h"
#include "src/base/text.h"
#include "src/base/version.h"
#include "src/cli/commands.h"
#include "src/cli/offline/inputs.h"
#include "src/platform/signals.h"
#include "src/protocol/messages.h"

namespace ebbwork::cli {
namespace {

class CommandLine {
public:
  CommandLine(sdk::Apps apps, const OwnCommands* own) : apps_(std::move(apps)), own_(own) {
    root_.set_version_flag("--version", fmt::format("ebbwork {}", version()));
    root_.require_subcommand(0, 1);
    add_run();
    add_generate();
    add_compare();
    add_report();
    add_verify();
    add_attach();
    add_detach();
    add_status();
    add_bench();
    add_rules();
    add_pause();
    add("devices", "List the CPU, and the GPUs with their numbers.",
        [this] { return devices(common_); });
    add_boinc_dir(add("doctor", "Find what is wrong with the set-up, and say how to mend it.",
                      [this] { return doctor(apps_, common_); }));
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
  CLI::App& add(const char* name, const char* description, std::function<int()> action,
                CLI::App* parent = nullptr) {
    CLI::App& command = *(parent != nullptr ? *parent : root_).add_subcommand(name, description);
    command.callback([this, action = std::move(action)] { chosen_ = action; });
    command
        .add_option("--state-dir", common_.state_dir,
                    "Where the dispatcher's socket, rules and log are")
        ->type_name("DIR");
    command.add_flag("--json", common_.json, "Print JSON");
    return command;
  }

  void add_app(CLI::App& command, std::string& app,
               const char* fallback = "the one for such files, or the first") const {
    const std::string names = fmt::format("{}", fmt::join(sdk::names_of(apps_), ", "));
    command.add_option("--app", app, names + "; by default " + fallback)->type_name("NAME");
  }

  static void add_settings(CLI::App& command, std::vector<std::string>& settings) {
    command.add_option("--set", settings, "An option for the app")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  void add_run() {
    CLI::App& command = add("run", "Analyse work units. After Ctrl-C, the same command resumes.",
                            [this] { return run(apps_, run_, common_); });
    command.add_option("input", run_.inputs, "Work units, or folders of them")
        ->type_name("PATH")
        ->required();
    const sdk::AppInfo& info = sdk::find_app(apps_, "").info();
    const std::string naming = fmt::format("Where X{} gives X.{}", info.input_extension,
                                           sdk::result_ending(info, info.outputs.front()));
    command.add_option("-o,--output", run_.output_dir, naming)
        ->type_name("DIR")
        ->capture_default_str();
    run_.threads = device::usable_cores();
    command.add_option("--threads", run_.threads, "The total for all tasks")
        ->check(CLI::Range(0, protocol::kMostCpus))
        ->capture_default_str();
    command.add_option("--gpu", run_.gpus, "Also use this GPU, by its number in `ebbwork devices`")
        ->type_name("ID")
        ->allow_extra_args(false);
    command.add_flag("--profile", run_.profile, "Show where each task's time went");
    add_app(command, run_.app);
    command.add_option("--rules", run_.rules, "A rule file or a profile, for this run alone")
        ->type_name("FILE");
    add_settings(command, run_.settings);
  }

  void add_generate() {
    CLI::App& command = add("generate", "Write a made-up work unit with a known answer.", [this] {
      return generate(sdk::find_app(apps_, generate_.app), generate_, common_);
    });
    command.add_option("-o,--output", generate_.output, "The file to write")
        ->type_name("FILE")
        ->required();
    command.add_option("--seed", generate_.seed, "The same seed gives the same file")
        ->capture_default_str();
    std::string sizes = "How long its analysis takes";
    for (const sdk::App* app : apps_) {
      const sdk::AppInfo& info = app->info();
      if (info.generated_sizes.empty()) continue;
      sizes += fmt::format("; for {}: {}", info.name, fmt::join(info.generated_sizes, ", "));
    }
    command.add_option("--size", generate_.size, sizes + "; by default the first")
        ->type_name("NAME");
    add_app(command, generate_.app, "the first");
  }

  [[nodiscard]] bool has_own_commands(const sdk::App& app) const {
    return own_ != nullptr && &app == apps_.front();
  }

  void add_compare() {
    CLI::App& command = add("compare", "Give the validator's verdict on two results.", [this] {
      const sdk::App& app = app_for(compare_.expected, apps_, compare_.app, sdk::FileKind::kOutput);
      return has_own_commands(app) ? own_->compare(compare_, common_)
                                   : compare(app, compare_, common_);
    });
    command.add_option("expected", compare_.expected, "A result")->type_name("FILE")->required();
    command.add_option("actual", compare_.actual, "Another")->type_name("FILE")->required();
    add_app(command, compare_.app);
  }

  void add_report() {
    CLI::App& command =
        add("report", "Write a web page with the findings and their plots.", [this] {
          const sdk::App& app =
              app_for(report_.results.front(), apps_, report_.app, sdk::FileKind::kOutput);
          return has_own_commands(app) ? own_->report(report_, common_)
                                       : report(app, report_, common_);
        });
    command.add_option("result", report_.results, "Results, or folders of them")
        ->type_name("PATH")
        ->required();
    command.add_option("-o,--output", report_.output, "The page to write")
        ->type_name("FILE")
        ->required();
    add_app(command, report_.app);
  }

  void add_verify() {
    CLI::App& command = add("verify", "Test that an app gives the same answer however it is run.",
                            [this] { return verify(apps_, verify_, common_); });
    command.add_option("input", verify_.inputs, "A small work unit")->type_name("FILE")->required();
    add_app(command, verify_.app);
    add_settings(command, verify_.settings);
  }

  void add_boinc_dir(CLI::App& command) {
    command
        .add_option("--boinc-dir", common_.boinc_dir,
                    "The client's data directory, if it is not found")
        ->type_name("DIR");
  }

  void add_project_options(CLI::App& command, ProjectOptions& options) {
    command.add_option("--project", options.project, "The project")->type_name("URL")->required();
    add_boinc_dir(command);
    command.add_flag("--dry-run", options.dry_run, "Show the changes, and make none");
  }

  void add_attach() {
    CLI::App& command = add("attach", "Install ebbwork as a project's app in a BOINC client.",
                            [this] { return attach(apps_, attach_, common_); });
    add_project_options(command, attach_);
    add_app(command, attach_.app, "the one for that project, or the first");
    command.add_option("--app-name", attach_.app_name, "The project's name for it, if another")
        ->type_name("NAME");
    command
        .add_option("--threads", attach_.threads, "CPUs for each task; 1 by default, 0 for none")
        ->check(CLI::Range(0, protocol::kMostCpus));
    command
        .add_option("--version-num", attach_.version_num,
                    "Such as 800, if the project has a minimum")
        ->check(CLI::Range(1, 99999));
    command
        .add_option("--gpu", attach_.gpus,
                    "Add a version for GPUs: nvidia, amd, intel, or like the one with this number")
        ->type_name("ID");
  }

  void add_detach() {
    add_project_options(add("detach", "Undo attach.", [this] { return detach(detach_, common_); }),
                        detach_);
  }

  void add_status() {
    CLI::App& command = add("status", "Show the pool, the limits and each task.",
                            [this] { return status(apps_, status_, common_); });
    add_boinc_dir(command);
    command.add_flag("--watch", status_.watch, "Show it again every second, until Ctrl-C");
  }

  void add_bench() {
    CLI::App& command =
        add("bench", "Find the fastest kernels for this machine, and remember them.",
            [this] { return bench(apps_, bench_, common_); });
    const auto add_effort = [&](const char* flag, planner::Effort effort, const char* description) {
      return command.add_flag_callback(
          flag, [this, effort] { bench_.effort = effort; }, description);
    };
    const std::array modes = {
        add_effort("--estimate", planner::Effort::kEstimate,
                   "Only check the kernels that estimates choose"),
        add_effort("--quick", planner::Effort::kQuick, "Time the likeliest kernels, briefly"),
        add_effort("--patient", planner::Effort::kPatient, "Time every kernel at length"),
        command.add_flag("--show", bench_.show, "Show the plans, and measure nothing"),
        command.add_option("--export", bench_.export_to, "Write the plans to a file")
            ->type_name("FILE"),
        command.add_option("--import", bench_.import_from, "Check a file's plans, and take them")
            ->type_name("FILE")};
    for (CLI::Option* const mode : modes) {
      for (CLI::Option* const other : modes) {
        if (other != mode) mode->excludes(other);
      }
    }
    command
        .add_option("--report", bench_.report_to, "Also write a web page with the variants' times")
        ->type_name("FILE");
    command.add_flag("--again", bench_.again, "Also measure what has a plan already");
    command.add_option("--kernel", bench_.kernels, "Only this family, such as spectrum")
        ->type_name("NAME");
    command
        .add_option("--device", bench_.devices,
                    "Only this device: cpu, a kind of core, or a GPU's number")
        ->type_name("ID");
    command.add_option("--unit", bench_.units, "Only what this work unit needs")->type_name("FILE");
    add_boinc_dir(command);
  }

  void add_rules() {
    CLI::App* const rules = root_.add_subcommand("rules", "Choose, check and try out rule files.");
    rules->require_subcommand(0, 1);
    const auto add_name = [this](CLI::App& command, const char* description) {
      return command.add_option("name", rules_.name, description)->type_name("NAME");
    };
    CLI::App& list = add(
        "list", "List the shipped profiles, and say which is in use.",
        [this] { return list_rules(common_); }, rules);
    add_boinc_dir(list);

    CLI::App& show = add(
        "show", "Print a shipped profile, to read or to start from.",
        [this] { return show_rules(rules_, common_); }, rules);
    add_name(show, "A profile")->required();

    CLI::App& use = add(
        "use", "Put a profile or a rule file in force.",
        [this] { return use_rules(apps_, rules_, common_); }, rules);
    add_name(use, "A profile, or a rule file")->required();
    add_boinc_dir(use);

    CLI::App& check = add(
        "check", "Look for mistakes, and for sensors that this machine lacks.",
        [this] { return check_rules(apps_, rules_, common_); }, rules);
    add_name(check, "A rule file, or a profile")->required();

    CLI::App& explain = add(
        "explain", "Show the limits, and the line that sets each.",
        [this] { return explain_rules(apps_, rules_, common_); }, rules);
    add_name(explain, "A rule file, or a profile; by default, the rules in use");
    explain.add_option("--assume", rules_.assumptions, "Such as running=steam, or time=23:00")
        ->type_name("SENSOR=VALUE")
        ->allow_extra_args(false);
    add_boinc_dir(explain);

    CLI::App& suggest = add(
        "suggest", "Watch the machine, and print rules for its heavy programs.",
        [this] { return suggest_rules(rules_, common_); }, rules);
    suggest.add_option("duration", rules_.duration, "How long to watch")
        ->type_name("DURATION")
        ->capture_default_str();
  }

  void add_pause() {
    CLI::App& command = add("pause", "Stop all work, whatever the rules say.",
                            [this] { return pause(pause_, common_); });
    command
        .add_option("duration", pause_.duration, "Such as 90min or 1h; by default, until resume")
        ->type_name("DURATION");
    add_boinc_dir(command);
    add_boinc_dir(add("resume", "End a pause.", [this] { return resume(common_); }));
  }

  sdk::Apps apps_;
  const OwnCommands* own_;
  CLI::App root_{"A fast and polite worker for BOINC volunteer computing.", "ebbwork"};
  std::function<int()> chosen_;
  CommonOptions common_;
  RunOptions run_;
  GenerateOptions generate_;
  CompareOptions compare_;
  ReportOptions report_;
  VerifyOptions verify_;
  AttachOptions attach_;
  ProjectOptions detach_;
  StatusOptions status_;
  BenchOptions bench_;
  RulesOptions rules_;
  PauseOptions pause_;
};

}  // namespace

int execute(const sdk::Apps& apps, int argc, char** argv, const OwnCommands* own) {
  ignore_file_size_signal();
  try {
    return CommandLine(apps, own).execute(argc, argv);
  } catch (const rules::RuleError& error) {
    // In the form that editors can jump to.
    std::cerr << printable(error.what()) << '\n' << error.picture();
    return kExitBadInput;
  } catch (const std::exception& error) {
    return report_failure("ebbwork", error);
  }
}

}  // namespace ebbwork::cli
