#include "src/cli/offline/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "src/base/text.h"
#include "src/platform/system.h"

namespace ebbwork::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

// A failure to show progress is ignored.
void write(std::string_view text) {
  (void)std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string format_figures(double done, std::optional<Seconds> left) {
  return fmt::format("{:3}% done{}", static_cast<int>(100 * done),
                     left ? fmt::format(", {} left", format_duration(*left)) : "");
}

// The line is narrower than `columns`.
std::string format_bar(double done, std::optional<Seconds> left, std::string_view label,
                       std::size_t columns) {
  const std::size_t width = std::min<std::size_t>(30, columns / 3);
  const std::string bar(
      static_cast<std::size_t>(std::clamp(done, 0.0, 1.0) * static_cast<double>(width)), '#');
  const std::string line =
      fmt::format("[{:.<{}}] {}  {}", bar, width, format_figures(done, left), printable(label));
  // A character takes no more columns than bytes, and must not be cut in two.
  std::size_t end = std::min(line.size(), columns - 1);
  while (end > 0 && (line[end] & 0xc0) == 0x80) --end;
  return line.substr(0, end);
}

}  // namespace

void ProgressDisplay::update(double done, double done_here, std::string_view label) {
  const Seconds elapsed = now() - start_;
  std::optional<Seconds> left;
  if (done_here > 0 && elapsed > Seconds(1)) left = elapsed * (1 - done) / done_here;

  if (for_script_) {
    if (now() < next_event_) return;
    next_event_ = now() + Seconds(1);
    tell_script("progress",
                {{"fraction_done", done}, {"time_left_s", left ? Json(left->count()) : Json()}});
  } else if (const std::optional<std::size_t> columns = terminal_columns(stderr)) {
    write(fmt::format("{}{}", kEraseLine, format_bar(done, left, label, *columns)));
    bar_shown_ = true;
  } else if (const int tenths = static_cast<int>(10 * done);
             tenths > tenths_shown_ && done_here > 0) {
    tenths_shown_ = tenths;
    say(fmt::format("{}  {}", format_figures(done, left), label));
  }
}

void ProgressDisplay::say(std::string_view line) {
  clear();
  for_script_ ? tell_script("message", {{"text", line}}) : write(printable(line) + '\n');
}

void ProgressDisplay::tell_script(const char* event, const Json& fields) const {
  if (!for_script_) return;
  Json line = {{"event", event}};
  line.update(fields);
  write(format_json(line, true));
}

void ProgressDisplay::clear() {
  if (std::exchange(bar_shown_, false)) write(kEraseLine);
}

}  // namespace ebbwork::cli
