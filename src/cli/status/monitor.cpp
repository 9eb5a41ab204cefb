#include "src/cli/status/monitor.h"

#include <fmt/chrono.h>

#include <array>

#include "rules/stored.h"
#include "src/cli/by_hand.h"
#include "src/cli/output.h"
#include "src/cli/status/overview.h"
#include "src/platform/terminal.h"

namespace ebbwork::cli {
namespace {

constexpr Seconds kRefreshInterval{1};

// The end of a task's name is what tells it from its neighbours, so the middle is left out.
std::string shortened(std::string_view text, std::size_t width, std::size_t kept_at_the_end = 0) {
  std::string clean = printable(valid_utf8(text));
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < clean.size(); ++i) {
    if ((clean[i] & 0xc0) != 0x80) starts.push_back(i);
  }
  if (starts.size() <= width) return clean;
  if (width == 0) return {};
  const std::size_t tail = std::min(kept_at_the_end, width - 1);
  return clean.substr(0, starts[width - 1 - tail]) + '~' +
         (tail > 0 ? clean.substr(starts[starts.size() - tail]) : "");
}

std::string format_deadline(std::optional<WallTime> deadline) {
  if (!deadline) return "-";
  const double hours = (*deadline - wall_time()) / std::chrono::hours(1);
  if (hours < 0) return "overdue";
  if (hours < 1) return fmt::format("{:.0f}min", std::floor(60 * hours));
  if (hours < 24) return fmt::format("{:.0f}h", std::floor(hours));
  return fmt::format("{:.0f}d {:.0f}h", std::floor(hours / 24), std::floor(std::fmod(hours, 24)));
}

// A narrow screen loses the columns from the right, and then that of the app.
std::string format_row(const std::array<std::string, 6>& cells, std::size_t columns) {
  const auto& [name, app, done, state, left, deadline] = cells;
  const std::size_t state_width = columns < 100 ? 16 : 26;
  std::string rest = fmt::format(" {:>6} {:<{}}", done, shortened(state, state_width), state_width);
  if (columns >= 60) rest = fmt::format(" {:<13}{}", shortened(app, 13), rest);
  if (columns >= 70) rest += fmt::format(" {:>8}", left);
  if (columns >= 78) rest += fmt::format(" {:>8}", deadline);
  const std::size_t width =
      std::clamp<std::size_t>(columns - std::min(columns, rest.size()), 8, 80);
  return fmt::format("{:<{}}{}", shortened(name, width, width / 2), width, rest);
}

std::string format_counts(const Overview& overview) {
  constexpr std::array kNames = {"running", "paused", "suspended", "postponed", "queued"};
  std::array<std::size_t, kNames.size()> counts{};
  for (const TaskRow& task : overview.tasks) ++counts.at(static_cast<std::size_t>(task.kind));
  counts.back() += overview.more_queued;
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts.at(i) > 0) parts.push_back(fmt::format("{} {}", counts.at(i), kNames.at(i)));
  }
  return parts.empty() ? "no tasks" : fmt::to_string(fmt::join(parts, ", "));
}

class Monitor {
public:
  explicit Monitor(const Arguments& args) : args_(args), overview_(source_.look(args)) {}

  void run() {
    for (Instant next = now() + kRefreshInterval; !signals_.take();) {
      if (now() >= next) {
        overview_ = source_.look(args_);
        next = now() + kRefreshInterval;
      }
      draw();
      for (const int key : screen_.wait(signals_.waitable(), next)) {
        if (key == 'q' || key == 'Q') return;
        scroll(key);
        // The dispatchers need a moment to follow.
        if (control(key)) next = now() + kRefreshInterval / 4;
      }
    }
  }

private:
  // The tasks come first, and the notes get a quarter of the screen or whatever the tasks leave.
  void draw() {
    const auto [columns, rows] = FullScreen::size();
    const std::vector<TaskRow>& tasks = overview_.tasks;
    std::vector<std::string> notes = failures_;
    notes.insert(notes.end(), overview_.notes.begin(), overview_.notes.end());
    const std::size_t room = std::max<std::size_t>(rows, 4) - 3;
    notes.resize(std::min(notes.size(), std::max(room / 4, room - std::min(room, tasks.size()))));
    page_ = room - notes.size();
    first_ = std::min(first_, tasks.size() - std::min(tasks.size(), page_));
    const std::size_t end = std::min(first_ + page_, tasks.size());

    std::vector<std::string> lines = {
        fmt::format("ebbwork {:%T}  {}", local_time(wall_time()), format_counts(overview_)),
        format_row({"task", "app", "done", "state", "left", "deadline"}, columns)};
    for (const TaskRow& task : std::span(tasks).subspan(first_, end - first_)) {
      lines.push_back(format_row(
          {task.name, task.app, fmt::format("{:.1f}%", 100 * task.fraction_done), task.state,
           task.time_left ? format_duration(*task.time_left) : "-", format_deadline(task.deadline)},
          columns));
    }
    lines.resize(2 + page_);
    lines.insert(lines.end(), notes.begin(), notes.end());
    lines.emplace_back("p pause  h pause 1 hour  r resume  q quit");
    if (tasks.size() > page_)
      lines.back() += fmt::format("  arrows scroll ({}-{} of {})", first_ + 1, end, tasks.size());
    lines.resize(rows);
    for (std::string& line : lines) line = shortened(line, columns);
    FullScreen::draw(lines, 1);
  }

  void scroll(int key) {
    if (key == FullScreen::kDown || key == 'j') ++first_;
    if (key == FullScreen::kUp || key == 'k') first_ -= std::min<std::size_t>(first_, 1);
    if (key == FullScreen::kPageDown || key == ' ') first_ += page_;
    if (key == FullScreen::kPageUp) first_ -= std::min(first_, page_);
    if (key == FullScreen::kHome) first_ = 0;
    if (key == FullScreen::kEnd) first_ = overview_.tasks.size();
  }

  // Returns whether the key was one for a command.
  bool control(int key) {
    if (key == 'p' || key == 'P') {
      failures_ = pause_until(rules::kUntilResumed, args_).visits.failures;
    } else if (key == 'h' || key == 'H') {
      failures_ = pause_until(wall_time() + std::chrono::hours(1), args_).visits.failures;
    } else if (key == 'r' || key == 'R') {
      failures_ = resume_work(args_).visits.failures;
    } else {
      return false;
    }
    return true;
  }

  const Arguments& args_;
  StopSignals signals_;  // this and the screen must be made before any sensor's thread starts
  FullScreen screen_;
  OverviewSource source_;
  Overview overview_;
  std::vector<std::string> failures_;  // of the last command
  std::size_t first_ = 0;              // the topmost task on the screen
  std::size_t page_ = 1;               // how many tasks fit
};

}  // namespace

int run_monitor(const Arguments& args) {
  Monitor(args).run();
  return kExitDone;
}

}  // namespace ebbwork::cli
