// Every command of `ebbwork`, with its flags and their help. command_line.cpp parses by this table.
#pragma once

#include <functional>
#include <variant>

#include "src/cli/commands.h"

namespace ebbwork::cli {

// A flag, or a positional argument if its name has no dash.
struct Flag {
  enum class Kind : std::uint8_t {
    kOptional,
    kRequired,
    kRepeated,  // it takes one value each time, so that a positional argument can follow it
    kMode,      // it excludes the command's other modes
  };

  const char* names;
  const char* value_name;  // for the help; empty to name the value's type
  // The field of Arguments that it sets, or for a flag without a value, perhaps a function to call.
  std::variant<bool*, int*, std::uint64_t*, std::string*, std::optional<int>*,
               std::optional<std::string>*, std::vector<int>*, std::vector<std::string>*,
               std::function<void()>>
      target;
  std::string help;
  Kind kind = Kind::kOptional;
  std::string shown_default = {};
  std::optional<std::pair<int, int>> range = std::nullopt;
};

struct Subcommand {
  const char* name;
  const char* help;
  int (*action)(const Arguments&);  // null for one that only groups others
  std::vector<Flag> flags = {};     // besides --state-dir and --json, which every action has
  std::vector<Subcommand> subcommands = {};
};

// The flags point into `args`.
std::vector<Subcommand> command_table(Arguments& args);

}  // namespace ebbwork::cli
