#include "src/cli/offline/waiting_list.h"

#include <algorithm>

#include <fmt/format.h>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/platform/shared_folder.h"
#include "src/platform/system.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::cli {
namespace {

// The header is followed by a line each for the app, the count and the names.
constexpr std::string_view kListHeader = "ebbwork waiting tasks 1\n";
constexpr std::string_view kListExtension = ".waiting";

}  // namespace

WaitingList::WaitingList(const fs::path& state_dir)
    : path_(state_dir /
            fmt::format("{}{}{}", protocol::host_prefix(), this_process(), kListExtension)) {
  for (const fs::path& other : entries_of(state_dir, "", kListExtension)) {
    if (!may_be_locked(other)) discard(other);
  }
}

void WaitingList::set(const WaitingTasks& tasks) try {
  if (!file_ && tasks.count > 0) file_ = try_lock_file(path_);
  std::string text = fmt::format("{}{}\n{}\n", kListHeader, tasks.app, tasks.count);
  for (const std::string& name : tasks.names) text += printable(name) + '\n';
  if (!file_ || std::exchange(text_, text) == text) return;
  write_at(file_, path_.native(), 0, bytes_of(text));
  resize(file_, path_.native(), text.size());
} catch (const Error&) {
  discard(path_);
}

std::vector<WaitingTasks> read_waiting_lists(const fs::path& state_dir) {
  std::vector<WaitingTasks> lists;
  for (const fs::path& file : entries_of(state_dir, "", kListExtension)) {
    const std::string text = read_text(file, 1 << 20);
    const std::vector<std::string_view> lines = split(text, "\n");
    if (!text.starts_with(kListHeader) || lines.size() < 3 || !may_be_locked(file)) continue;
    WaitingTasks& tasks = lists.emplace_back(WaitingTasks{
        std::string(lines[1]),
        static_cast<std::size_t>(std::clamp(parse_number(lines[2]).value_or(0), 0.0, 1e9)),
        {lines.begin() + 3, lines.end()}});
    // The file may have been read while it was being shortened.
    tasks.names.resize(std::min(tasks.names.size(), tasks.count));
  }
  return lists;
}

}  // namespace ebbwork::cli
