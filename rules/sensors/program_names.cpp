#include "rules/sensors/program_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <span>

#include "src/base/text.h"
#include "src/platform/wildcards.h"

namespace ebbwork::rules {
namespace {

constexpr std::size_t kLongestComm = 15;

constexpr std::string_view kShells = "sh ash bash dash zsh ksh csh tcsh fish";
constexpr std::string_view kRuntimes =
    "python pypy perl ruby node nodejs php lua luajit tclsh wish java mono dotnet wine";
constexpr std::string_view kOptionsWithValue = "-o -W -X --rcfile";
constexpr std::string_view kJavaOptionsWithValue =
    "-cp -classpath --class-path -p --module-path --add-modules --add-opens --add-exports "
    "--add-reads";
constexpr std::string_view kExtensions =
    ".exe .sh .bash .py .pl .rb .js .jar .dll .bin .appimage .x86 .x86_64";

// Makes letters lower case and backslashes slashes, and replaces the punctuation that word
// processors and web pages put in.
std::string normalised(std::string_view name) {
  constexpr auto kPlainForms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\\", "/"}, {"’", "'"}, {"–", "-"}, {"\u2011", "-"}, {"\u00a0", " "}});
  std::string result = to_lower(name);

  for (const auto& [typographic, plain] : kPlainForms)
    result = replace_all(result, typographic, plain);
  return result;
}

std::string_view base_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

// Some programs write their whole command line over the first argument.
std::string_view without_arguments(std::string_view command) {
  const std::size_t exe = to_lower(command).find(".exe ");
  if (exe != std::string::npos) return command.substr(0, exe + 4);
  // A login shell has a dash in front.
  return command.substr(0, command.find(" --")).substr(command.starts_with('-') ? 1 : 0);
}

std::optional<std::string_view> script_among(std::span<const std::string_view> arguments,
                                             std::string_view interpreter) {
  const bool of_shell = is_among(interpreter, kShells);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i];
    if (!word.starts_with('-')) return word;
    const bool code_follows =
        of_shell ? !word.starts_with("--") && word.find('c') != std::string_view::npos
                 : word == "-c" || word == "-e" || word == "--eval";
    if (code_follows) break;
    if (is_among(word, interpreter == "java" ? kJavaOptionsWithValue : kOptionsWithValue)) ++i;
  }
  return std::nullopt;
}

}  // namespace

std::string normalised_pattern(std::string_view pattern) {
  std::string text = normalised(pattern);
  if (text.ends_with('/')) text += '*';
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos || slash == 0 || text.starts_with('*') || text[slash - 1] == ':')
    return text;
  const bool placeholder = text.starts_with("~/") || text.starts_with("./");
  return fmt::format("*{}", text.substr(placeholder ? 1 : 0));
}

ProgramNames ProgramNames::started_as(std::string_view path) {
  return {base_name(path).substr(0, kLongestComm), path};
}

ProgramNames::ProgramNames(std::string_view comm, std::string_view cmdline) : best_(comm) {
  const std::vector<std::string_view> words = split(cmdline, std::string_view("\0", 1));
  if (!words.empty()) {
    const std::string_view program = without_arguments(words.front());
    add(program);
    const std::string_view name = base_name(program);
    const std::string_view unversioned = name.substr(0, name.find_last_not_of("0123456789.") + 1);
    is_interpreter_ = is_among(unversioned, kShells) || is_among(unversioned, kRuntimes);
    // Steam starts each game through a helper with this argument. The helper's name is too common.
    if (words.size() > 1 && words[1] == "SteamLaunch") names_.emplace_back("steamlaunch");
    // The kernel names a process that was started through #! after its script.
    const auto script = script_among(std::span(words).subspan(1), unversioned);
    if (script && (is_interpreter_ || base_name(*script).substr(0, kLongestComm) == comm))
      add(*script);
  }
  const std::string own = normalised(comm);
  const auto extends = [&own](const std::string& name) { return name.starts_with(own); };
  if (own.size() == kLongestComm && std::ranges::none_of(names_, extends)) truncated_ = own;
  names_.push_back(own);
}

void ProgramNames::add(std::string_view path) {
  if (base_name(path).empty()) return;
  best_ = base_name(path);
  paths_.push_back(normalised(path));
  const std::string name = normalised(best_);
  names_.push_back(name);
  const std::size_t dot = name.rfind('.');
  if (dot != std::string::npos && is_among(name.substr(dot), kExtensions)) {
    names_.push_back(name.substr(0, dot));
  }
}

bool ProgramNames::match(const std::string& pattern) const {
  const bool is_path = pattern.find('/') != std::string::npos;
  return std::ranges::any_of(is_path ? paths_ : names_,
                             std::bind_front(matches_wildcards, std::cref(pattern))) ||
         (!is_path && !truncated_.empty() && pattern.starts_with(truncated_));
}

}  // namespace ebbwork::rules
