// `ebbwork rules use`, and `rules off`.

#include <ranges>

#include "rules/governor_note.h"
#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/cli/backup.h"
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/cli/places.h"
#include "src/cli/rules/rule_file.h"

namespace ebbwork::cli {
namespace {

constexpr std::size_t kBackupsKept = 10;

// The file may hold the only copy of someone's edits. If so, this returns the path of its backup.
std::optional<fs::path> back_up(const fs::path& file, ByteView replacement) {
  if (!fs::is_regular_file(file)) return std::nullopt;
  const Bytes old = read_file(file);
  if (std::ranges::equal(old, replacement) || rules::profile_with(text_of(old)) != nullptr) {
    return std::nullopt;
  }
  fs::path backup = backup_path(file, old);
  if (fs::exists(backup)) return backup;
  write_shared(backup, old);
  remove_old_backups(file, kBackupsKept);
  return backup;
}

std::string note_on_governor(const fs::path& data_dir) {
  rules::GovernorWatch watch;
  const rules::GovernorNote* const note = watch.look(data_dir);
  if (note == nullptr || !note->rules) return "";
  return fmt::format("The running governor follows {}, which applies until that ends.\n",
                     printable(note->rule_file));
}

}  // namespace

// The client's user cannot see into a home folder, so the machine's state directory gets copies. A
// project's gets links to those, which a dispatcher of an earlier release can follow too.
int put_in_force(RuleFile source, const Arguments& args, std::string_view remark) {
  source.print_warnings();
  source.note_if_empty();
  std::vector<rules::Bundle::File>& files = source.bundle.files;
  if (contains(files | std::views::drop(1), rules::kActiveRules, &rules::Bundle::File::name)) {
    throw InputError(source.path,
                     fmt::format("it includes {}, which it is to replace", rules::kActiveRules));
  }
  files.front().name = rules::kActiveRules;

  Json written = Json::array();
  Json backups = Json::array();
  std::string text;
  std::string success;
  fs::path previous_machine;
  Visits visits = for_each_rules_dir(args, true, [&](const fs::path& dir) {
    const bool links = dir.parent_path() == previous_machine;
    // The files that it includes have to be there before it is.
    for (const auto& [name, bytes] : std::views::reverse(files)) {
      if (const std::optional<fs::path> backup = back_up(dir / name, bytes)) {
        backups.push_back(*backup);
        text +=
            fmt::format("The old {} is kept as {}\n", printable(name), printable(backup->native()));
      }
      links ? rules::link_to_machine(dir / name) : write_shared(dir / name, bytes);
      written.push_back(dir / name);
    }
    rules::save_last_good(dir, source.bundle);
    if (links) return;
    if (protocol::is_machine_state_dir(dir)) {
      previous_machine = dir;
      text += note_on_governor(dir.parent_path());
    }
    success += fmt::format("Using {} as {}\n", printable(source.path.native()),
                           printable((dir / rules::kActiveRules).native()));
  });
  success += remark;
  print_either(args, {{"written", written}, {"backups", backups}, {"failures", visits.failures}},
               visits.failures.empty() ? text + success : text);
  return visits.report_change();
}

int use_rules(const Arguments& args) {
  RuleFile source(args);
  const bool is_file = source.profile == nullptr;
  return put_in_force(
      std::move(source), args,
      is_file ? "That is a copy: change it with `ebbwork rules edit`, or run this command again.\n"
              : "");
}

int turn_rules_off(const Arguments& args) {
  Json removed = Json::array();
  Json backups = Json::array();
  std::string text;
  Visits visits = for_each_rules_dir(args, true, [&](const fs::path& dir) {
    const fs::path file = dir / rules::kActiveRules;
    if (protocol::is_machine_state_dir(dir)) text += note_on_governor(dir.parent_path());
    if (follows_machine(dir) || !fs::exists(fs::symlink_status(file))) {
      // A link would lead nowhere, which counts as a mistake in the rules.
      discard(file);
      return;
    }
    const std::optional<fs::path> backup = back_up(file, {});
    const rules::Profile* const profile =
        fs::exists(file) ? rules::profile_with(text_of(read_file(file))) : nullptr;
    fs::remove(file);
    rules::save_last_good(dir, std::nullopt);
    removed.push_back(file);
    text += fmt::format("The rules in {} are off.\n", printable(dir.native()));
    if (backup) backups.push_back(*backup);
    if (backup || profile != nullptr) {
      text += fmt::format("To have them back: ebbwork rules use {}\n",
                          backup ? printable(backup->native()) : std::string(profile->name));
    }
  });
  if (text.empty() && visits.failures.empty()) text = "No rules were in use.\n";
  print_either(args, {{"removed", removed}, {"backups", backups}, {"failures", visits.failures}},
               text);
  return visits.report_change();
}

}  // namespace ebbwork::cli
