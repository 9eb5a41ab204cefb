#include "src/cli/command_table.h"

#include <fmt/format.h>

#include "src/platform/batch_job.h"
#include "src/protocol/messages.h"

namespace ebbwork::cli {
namespace {

using enum Flag::Kind;

constexpr std::pair kThreadRange = {0, protocol::kMostCpus};

Flag app_flag(Arguments& args, const char* fallback = "the one for such files, or the first") {
  return {"--app", "NAME", &args.app,
          fmt::format("{}; by default {}", fmt::join(sdk::names_of(args.apps), ", "), fallback)};
}

Flag settings_flag(Arguments& args) {
  return {"--set", "KEY=VALUE", &args.settings, "An option for the app", kRepeated};
}

Flag boinc_dir_flag(Arguments& args) {
  return {"--boinc-dir", "DIR", &args.boinc_dir, "The client's data directory, if it is not found"};
}

Flag recursive_flag(Arguments& args) {
  return {"-r,--recursive", "", &args.recursive, "Also look in the folders' folders"};
}

std::vector<Flag> run_flags(Arguments& args) {
  const sdk::AppInfo& app = sdk::find_app(args.apps, "").info();
  const std::string naming = fmt::format("Where X{} gives X.{}", app.input_extension,
                                         sdk::result_ending(app, app.outputs.front()));
  args.threads = std::min(device::usable_cores(), batch_job_cpus().value_or(protocol::kMostCpus));
  return {
      {"input", "PATH", &args.files, "Work units, or folders of them"},
      {"--inputs-from", "FILE", &args.inputs_from,
       "More inputs, one on each line; - for standard input"},
      recursive_flag(args),
      {"-o,--output", "DIR", &args.output, naming, kOptional, args.output},
      {"--threads", "", &args.threads, "The total for all tasks", kOptional,
       std::to_string(args.threads), kThreadRange},
      {"--gpu", "ID", &args.gpus, "Also use this GPU, by its number in `ebbwork devices`",
       kRepeated},
      {"--profile", "", &args.profile, "Show where each task's time went"},
      {"--progress", "", &args.progress, "Report progress as lines of JSON on standard error"},
      app_flag(args),
      {"--rules", "FILE", &args.rules, "A rule file or a profile, for this run alone"},
      settings_flag(args),
  };
}

std::vector<Flag> generate_flags(Arguments& args) {
  std::string sizes = "How long its analysis takes";
  for (const sdk::App* app : args.apps) {
    const sdk::AppInfo& info = app->info();
    if (info.generated_sizes.empty()) continue;
    sizes += fmt::format("; for {}: {}", info.name, fmt::join(info.generated_sizes, ", "));
  }
  return {
      {"-o,--output", "FILE", &args.output, "The file to write", kRequired},
      {"--seed", "", &args.seed, "The same seed gives the same file", kOptional,
       std::to_string(args.seed)},
      {"--size", "NAME", &args.size, sizes + "; by default the first"},
      app_flag(args, "the first"),
  };
}

std::vector<Flag> bench_flags(Arguments& args) {
  using enum planner::Effort;
  const auto effort = [&args](planner::Effort chosen) {
    return [&args, chosen] { args.effort = chosen; };
  };
  return {
      {"--estimate", "", effort(kEstimate), "Only check the kernels that estimates choose", kMode},
      {"--quick", "", effort(kQuick), "Time the likeliest kernels, briefly", kMode},
      {"--patient", "", effort(kPatient), "Time every kernel at length", kMode},
      {"--show", "", &args.show, "Show the plans, and measure nothing", kMode},
      {"--export", "FILE", &args.export_to, "Write the plans to a file", kMode},
      {"--import", "FILE", &args.import_from, "Check a file's plans, and take them", kMode},
      {"--report", "FILE", &args.report_to, "Also write a web page with the variants' times"},
      {"--again", "", &args.again, "Also measure what has a plan already"},
      {"--kernel", "NAME", &args.kernels, "Only this family, such as spectrum"},
      {"--device", "ID", &args.devices, "Only this device: cpu, a kind of core, or a GPU's number"},
      {"--unit", "FILE", &args.files, "Only what this work unit needs"},
      boinc_dir_flag(args),
  };
}

std::vector<Flag> history_flags(Arguments& args) {
  using enum Arguments::HistoryAction;
  const auto action = [&args](Arguments::HistoryAction chosen) {
    return [&args, chosen] { args.history_action = chosen; };
  };
  return {
      {"day", "DAY", &args.day, "Such as yesterday, monday or 2027-01-31", kOptional, args.day},
      {"--week", "", &args.week, "The seven days that end with that day", kMode},
      {"--days", "N", &args.days, "So many days, ending with that day", kMode, "",
       std::pair(1, 3660)},
      {"--report", "FILE", &args.report_to, "Also write a web page with a timeline"},
      {"--off", "", action(kTurnOff), "Stop keeping a history", kMode},
      {"--on", "", action(kTurnOn), "Keep one again", kMode},
      {"--clear", "", action(kClear), "Erase all that has been kept", kMode},
      boinc_dir_flag(args),
  };
}

std::vector<Subcommand> rules_commands(Arguments& args) {
  const Flag boinc_dir = boinc_dir_flag(args);
  return {
      {"list", "List the shipped profiles, and say which is in use.", list_rules, {boinc_dir}},
      {"show",
       "Print a shipped profile, to read or to start from.",
       show_rules,
       {{"name", "NAME", &args.rules, "A profile", kRequired}}},
      {"use",
       "Put a profile or a rule file in force.",
       use_rules,
       {{"name", "NAME", &args.rules, "A profile, or a rule file", kRequired}, boinc_dir}},
      {"edit",
       "Change the rules in use in your editor, and check them first.",
       edit_rules,
       {boinc_dir}},
      {"off", "Stop following any rules.", turn_rules_off, {boinc_dir}},
      {"check",
       "Look for mistakes, and for sensors that this machine lacks.",
       check_rules,
       {{"name", "NAME", &args.rules, "A rule file, or a profile", kRequired}, boinc_dir}},
      {"explain",
       "Show the limits, and the line that sets each.",
       explain_rules,
       {{"name", "NAME", &args.rules, "A rule file, or a profile; by default, the rules in use"},
        {"--assume", "SENSOR=VALUE", &args.assumptions, "Such as running=steam, or time=23:00",
         kRepeated},
        {"--week", "", &args.week, "Show the coming week as a grid"},
        boinc_dir}},
      {"suggest",
       "Print rules for your BOINC preferences and for heavy programs.",
       suggest_rules,
       {{"duration", "DURATION", &args.duration, "How long to watch", kOptional, kWatchTime},
        boinc_dir}},
  };
}

}  // namespace

std::vector<Subcommand> command_table(Arguments& args) {
  const Flag boinc_dir = boinc_dir_flag(args);
  const Flag project{"--project", "URL", &args.project, "The project", kRequired};
  const Flag duration{"duration", "DURATION", &args.words,
                      "Such as 90min, 1 hour or until 18:00; by default, until resume"};
  const Flag dry_run{"--dry-run", "", &args.dry_run, "Show the changes, and make none"};
  return {
      {"run", "Analyse work units. After Ctrl-C, the same command resumes.", run, run_flags(args)},
      {"generate", "Write a made-up work unit with a known answer.", generate,
       generate_flags(args)},
      {"compare",
       "Give the validator's verdict on two results.",
       compare,
       {{"expected", "FILE", &args.expected, "A result", kRequired},
        {"actual", "FILE", &args.actual, "Another", kRequired},
        app_flag(args)}},
      {"report",
       "Write a web page with the findings and their plots.",
       report,
       {{"result", "PATH", &args.files, "Results, or folders of them", kRequired},
        {"-o,--output", "FILE", &args.output, "The page to write", kRequired},
        app_flag(args)}},
      {"table",
       "Write all that results hold as CSV, or with --json as lines of JSON.",
       table,
       {{"result", "PATH", &args.files, "Results, or folders of them", kRequired},
        {"-o,--output", "FILE", &args.table_to, "The file to write, in place of standard output"},
        recursive_flag(args),
        app_flag(args)}},
      {"verify",
       "Test that an app gives the same answer however it is run.",
       verify,
       {{"input", "FILE", &args.files, "A small work unit", kRequired},
        app_flag(args),
        settings_flag(args)}},
      {"attach",
       "Install ebbwork as a project's app in a BOINC client.",
       attach,
       {project,
        boinc_dir,
        dry_run,
        app_flag(args, "the one for that project, or the first"),
        {"--app-name", "NAME", &args.app_name, "The project's name for it, if another"},
        {"--threads", "", &args.thread_counts, "CPUs for each task; 1 by default, 0 for none",
         kOptional, "", kThreadRange},
        {"--version-num", "", &args.version_num, "Such as 800, if the project has a minimum",
         kOptional, "", std::pair(1, 99999)},
        {"--gpu", "ID", &args.gpus,
         "Add a version for GPUs: nvidia, amd, intel, or like the one with this number"}}},
      {"detach", "Undo attach.", detach, {project, boinc_dir, dry_run}},
      {"govern",
       "Keep the tasks of all BOINC projects within the rules, until stopped.",
       govern,
       {boinc_dir,
        {"--gui-rpc-port", "N", &args.gui_rpc_port, "The client's port", kOptional,
         std::to_string(args.gui_rpc_port), std::pair(1, 65535)},
        {"--rules", "FILE", &args.rules,
         "A rule file or a profile, in place of the rules in use"}}},
      {"status",
       "Show the pool, the limits and each task.",
       status,
       {boinc_dir, {"--watch", "", &args.watch, "Keep showing it; on a terminal, as a monitor"}}},
      {"history", "Show what was done on a day or in a week.", show_history, history_flags(args)},
      {"bench", "Find the fastest kernels for this machine, and remember them.", bench,
       bench_flags(args)},
      {"rules", "Choose, check and try out rule files.", nullptr, {}, rules_commands(args)},
      {"pause", "Stop all work, whatever the rules say.", pause, {duration, boinc_dir}},
      {"throttle",
       "Slow all work down for a while.",
       throttle,
       {{"percent", "PERCENT", &args.percent, "The share of the time to work, such as 30%, or off",
         kRequired},
        duration,
        boinc_dir}},
      {"resume", "End a pause, or else a throttle.", resume, {boinc_dir}},
      {"devices", "List the CPU, and the GPUs with their numbers.", devices},
      {"check-gpu",
       "Test and time a GPU with every kernel and app, and write a report.",
       check_gpu,
       {{"--gpu", "ID", &args.gpu,
         "Its number in `ebbwork devices`; by default, the first with a driver"},
        {"-o,--output", "FILE", &args.gpu_report, "The report to write", kOptional,
         args.gpu_report},
        boinc_dir}},
      {"doctor",
       "Find what is wrong with the set-up, and say how to mend it.",
       doctor,
       {boinc_dir}},
  };
}

}  // namespace ebbwork::cli
