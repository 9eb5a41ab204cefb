// Parses the command line by the table in command_table.cpp. Only this file includes CLI11, which
// is slow to compile.

#include "src/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "rules/language/diagnostic.h"
#include "src/platform/signals.h"
#include "src/base/version.h"
#include "src/cli/command_table.h"

namespace ebbwork::cli {
namespace {

CLI::Option* add_option(CLI::App& parser, const Flag& flag, bool* target) {
  return parser.add_flag(flag.names, *target, flag.help);
}

CLI::Option* add_option(CLI::App& parser, const Flag& flag, const std::function<void()>& target) {
  return parser.add_flag_callback(flag.names, target, flag.help);
}

template <class Value>
CLI::Option* add_option(CLI::App& parser, const Flag& flag, Value* target) {
  return parser.add_option(flag.names, *target, flag.help)->default_str(flag.shown_default);
}

void add_flags(CLI::App& parser, const std::vector<Flag>& flags) {
  std::vector<CLI::Option*> modes;
  for (const Flag& flag : flags) {
    CLI::Option* const option = std::visit(
        [&](const auto& target) { return add_option(parser, flag, target); }, flag.target);
    option->required(flag.kind == Flag::Kind::kRequired);
    if (*flag.value_name != '\0') option->type_name(flag.value_name);
    if (flag.range) option->check(CLI::Range(flag.range->first, flag.range->second));
    if (flag.kind == Flag::Kind::kRepeated) option->allow_extra_args(false);
    if (flag.kind != Flag::Kind::kMode) continue;
    for (CLI::Option* const other : modes) option->excludes(other);
    modes.push_back(option);
  }
}

// Parsing then sets `chosen` to the action of the command that it finds.
void add_commands(CLI::App& parent, const std::vector<Subcommand>& commands, Arguments& args,
                  int (*&chosen)(const Arguments&)) {
  parent.require_subcommand(0, 1);
  for (const Subcommand& command : commands) {
    CLI::App& parser = *parent.add_subcommand(command.name, command.help);
    if (command.action == nullptr) {
      add_commands(parser, command.subcommands, args, chosen);
      continue;
    }
    parser.callback([&chosen, action = command.action] { chosen = action; });
    add_flags(parser, {{"--state-dir", "DIR", &args.state_dir,
                        "Where the dispatcher's socket, rules and log are"},
                       {"--json", "", &args.json, "Print JSON"}});
    add_flags(parser, command.flags);
  }
}

int parse_and_run(const sdk::Apps& apps, int argc, char** argv) {
  Arguments args;
  args.apps = apps;
  int (*chosen)(const Arguments&) = nullptr;
  CLI::App root("A fast and polite worker for BOINC volunteer computing.", "ebbwork");
  root.set_version_flag("--version", fmt::format("ebbwork {}", version()));
  add_commands(root, command_table(args), args, chosen);
  try {
    root.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return root.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("", fmt::format("{}; see --help", error.what()));
  }
  if (chosen != nullptr) return chosen(args);
  std::cerr << root.help();
  return kExitBadInput;
}

}  // namespace

int execute(const sdk::Apps& apps, int argc, char** argv) {
  prepare_signals();
  try {
    return parse_and_run(apps, argc, argv);
  } catch (const rules::RuleError& error) {
    // The message starts with its place in the file, so that editors can jump there.
    std::cerr << printable(error.what()) << '\n' << error.picture();
    return kExitBadInput;
  } catch (const std::exception& error) {
    return report_failure("ebbwork", error);
  }
}

}  // namespace ebbwork::cli
