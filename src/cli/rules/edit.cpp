#include <iostream>

#include "src/cli/output.h"
#include "src/cli/places.h"
#include "src/cli/rules/rule_file.h"
#include "src/platform/system.h"

namespace ebbwork::cli {
namespace {

// The editor's name may come with options, so the shell reads it. The file's name is only passed
// on.
bool edit_file(const fs::path& file) {
  return run_in_foreground(
      {"sh", "-c", R"(eval exec "${VISUAL:-${EDITOR:-$(command -v editor || echo vi)}}" '"$1"')",
       "sh", file});
}

// Copies the rules in use to that folder, and returns the copy of the file that includes the
// others.
fs::path make_draft(const fs::path& folder, const Arguments& args) {
  const fs::path state_dir = likeliest_state_dir(args);
  const fs::path active = state_dir / rules::kActiveRules;
  fs::path draft = folder / rules::kActiveRules;
  make_folder(folder);
  const rules::Rulebook in_use(state_dir, {}, sdk::names_of(args.apps));
  for (const auto& [name, bytes] :
       in_use.files().value_or(rules::Bundle()).files | std::views::drop(1))
    write_atomically(folder / name, bytes);
  write_atomically(draft, fs::exists(active)
                              ? rules::read_rule_file(active)
                              : copy_of(bytes_of(rules::profile_named("default").text)));
  return draft;
}

std::vector<Bytes> contents_in(const fs::path& folder) {
  std::vector<Bytes> contents;
  for (const fs::path& file : entries_of(folder, "", rules::kRuleFileExtension))
    contents.push_back(read_file(file));
  return contents;
}

bool wants_to_edit_again() {
  if (!terminal_columns(stdin)) return false;
  std::cerr << "Edit again? [Y/n] ";
  std::string answer;
  return std::getline(std::cin, answer) && !to_lower(trim(answer)).starts_with('n');
}

// Gives nothing if the user gives up.
std::optional<RuleFile> edit_until_valid(const Arguments& args) {
  do {
    if (!edit_file(args.rules)) {
      std::cerr << "ebbwork: the editor has failed; VISUAL or EDITOR names the one to use\n";
      break;
    }
    try {
      return RuleFile(args);
    } catch (const rules::RuleError& error) {
      std::cerr << printable(error.what()) << '\n' << error.picture();
    } catch (const InputError& error) {
      report_failure("ebbwork", error);
    }
  } while (wants_to_edit_again());
  return std::nullopt;
}

}  // namespace

int edit_rules(const Arguments& args) {
  const fs::path folder = args.offline_state_dir() / fmt::format("draft-{}", this_process());
  Arguments with_draft = args;
  with_draft.rules = make_draft(folder, args);
  const std::vector<Bytes> before = contents_in(folder);
  std::optional<RuleFile> edited = edit_until_valid(with_draft);
  const bool is_unchanged = contents_in(folder) == before;
  int status = edited ? kExitDone : kExitBadInput;
  if (edited && !is_unchanged) {
    status = put_in_force(std::move(*edited), args, "");
  } else {
    print_either(
        args, {{"written", Json::array()}, {"backups", Json::array()}, {"failures", Json::array()}},
        "The rules in use are as they were.\n");
  }
  if (status == kExitDone || is_unchanged) {
    discard_all(folder);
  } else {
    fmt::print(stderr, "Your text is kept. Once it is right: ebbwork rules use {}\n",
               printable(with_draft.rules));
  }
  return status;
}

}  // namespace ebbwork::cli
