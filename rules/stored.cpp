#include "rules/stored.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "rules/language/values.h"
#include "src/base/lists.h"
#include "src/base/serial.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

constexpr std::string_view kLastGoodFile = "last-good-rules";
constexpr std::string_view kLastGoodHeader = "ebbwork last good rules 1\n";

// The pause file holds this header, and then a Unix time or the word "resume".
constexpr std::string_view kPauseFile = "pause";
constexpr std::string_view kPauseHeader = "ebbwork pause 1\nuntil ";

// The throttle file holds this header, the percentage, and a line as in the pause file.
constexpr std::string_view kThrottleFile = "throttle";
constexpr std::string_view kThrottleHeader = "ebbwork throttle 1\npercent ";

constexpr std::string_view kLatchesFile = "latches";
constexpr std::string_view kLatchesHeader = "ebbwork latches 1\n";

fs::path machines_file(const fs::path& file) {
  return ".." / file.filename();
}

// Anything but a time means that there is no end.
WallTime parse_end(std::string_view text) {
  constexpr double kYear3000 = 3.25e10;
  const double until = to_number(text);
  return until < kYear3000 ? WallTime(Seconds(until)) : kUntilResumed;
}

std::string format_end(WallTime end) {
  return end == kUntilResumed ? "resume" : fmt::format("{:.3f}", end.time_since_epoch().count());
}

}  // namespace

FileReader Bundle::recorder(FileReader reader) {
  return [this, reader = std::move(reader)](const fs::path& path) {
    const File file{path.filename(), reader(path)};
    if (!contains(files, file.name, &File::name)) files.push_back(file);
    return file.bytes;
  };
}

FileReader Bundle::player() const {
  return [this](const fs::path& path) {
    const auto file = std::ranges::find(files, path.filename().native(), &File::name);
    if (file == files.end()) throw InputError(path, "there is no such file");
    return file->bytes;
  };
}

std::optional<Bundle> load_last_good(const fs::path& state_dir) {
  try {
    const Bytes bytes = read_file(state_dir / kLastGoodFile);
    if (!text_of(bytes).starts_with(kLastGoodHeader)) return std::nullopt;
    return Bundle{
        decode<std::vector<Bundle::File>>(std::span(bytes).subspan(kLastGoodHeader.size()))};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void save_last_good(const fs::path& state_dir, const std::optional<Bundle>& bundle) {
  if (!bundle) {
    remove_if_present(state_dir / kLastGoodFile);
  } else if (load_last_good(state_dir) != bundle) {
    write_shared(state_dir / kLastGoodFile,
                 bytes_of(fmt::format("{}{}", kLastGoodHeader, text_of(encode(bundle->files)))));
  }
}

bool has_own_rules(const fs::path& state_dir) {
  const fs::path file = state_dir / kActiveRules;
  std::error_code error;
  return fs::read_symlink(file, error) != machines_file(file) &&
         error != std::errc::no_such_file_or_directory;
}

// A reader always finds a file, since the link is made under another name first.
void link_to_machine(const fs::path& file) {
  const fs::path link = file.native() + ".link";
  discard(link);
  std::error_code error;
  fs::create_symlink(machines_file(file), link, error);
  if (error) throw Error(fmt::format("{}: cannot make a link: {}", file.native(), error.message()));
  rename_durably(link, file);
}

Latches load_latches(const fs::path& state_dir) {
  const std::string text = read_text(state_dir / kLatchesFile, kMostBytes);
  if (!text.starts_with(kLatchesHeader)) return {};
  const Names keys = split(std::string_view(text).substr(kLatchesHeader.size()), "\n");
  Latches latches;
  for (const std::string_view key : keys) latches.emplace(key);
  return latches;
}

void save_latches(const fs::path& state_dir, const Latches& latches) {
  write_shared(state_dir / kLatchesFile,
               bytes_of(fmt::format("{}{}\n", kLatchesHeader, fmt::join(latches, "\n"))));
}

// The file shows that someone wanted a pause, so a damaged one means a pause without an end.
std::optional<WallTime> load_pause(const fs::path& state_dir, WallTime time) {
  const std::string text = read_text(state_dir / kPauseFile);
  if (text.empty()) return std::nullopt;
  const WallTime end =
      parse_end(text.starts_with(kPauseHeader) ? text.substr(kPauseHeader.size()) : "");
  return time < end ? std::optional(end) : std::nullopt;
}

void save_pause(const fs::path& state_dir, std::optional<WallTime> end) {
  if (end) {
    write_shared(state_dir / kPauseFile,
                 bytes_of(fmt::format("{}{}\n", kPauseHeader, format_end(*end))));
  } else {
    remove_if_present(state_dir / kPauseFile);
  }
}

std::optional<ManualThrottle> load_throttle(const fs::path& state_dir, WallTime time) {
  const std::string text = read_text(state_dir / kThrottleFile);
  if (!text.starts_with(kThrottleHeader)) return std::nullopt;
  const ManualThrottle throttle{to_number(word_after("percent", text, " \n")),
                                parse_end(word_after("until", text, " \n"))};
  const bool in_force = throttle.percent >= 0 && time < throttle.end;
  return in_force ? std::optional(throttle) : std::nullopt;
}

void save_throttle(const fs::path& state_dir, std::optional<ManualThrottle> throttle) {
  if (throttle) {
    write_shared(state_dir / kThrottleFile,
                 bytes_of(fmt::format("{}{}\nuntil {}\n", kThrottleHeader, throttle->percent,
                                      format_end(throttle->end))));
  } else {
    remove_if_present(state_dir / kThrottleFile);
  }
}

std::string describe_pause(WallTime end, WallTime time) {
  if (end == kUntilResumed) return "until `ebbwork resume`";
  const bool soon = end - time < std::chrono::hours(12);
  return fmt::format(fmt::runtime(soon ? "until {:%T}" : "until {:%F %T}"), local_time(end));
}

}  // namespace ebbwork::rules
