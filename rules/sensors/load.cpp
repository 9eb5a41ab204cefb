#include "rules/sensors/load.h"

#include <algorithm>
#include <utility>

#include "src/base/text.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {

double available_bytes(const fs::path& proc) {
  const std::string text = read_text(proc / "meminfo");
  const std::vector<std::string_view> words = split(text, " \n");
  const auto label = std::ranges::find(words, "MemAvailable:");
  return words.end() - label >= 2 ? 1024 * to_number(label[1]) : kUnknown;
}

double CpuLoad::percent(const fs::path& proc, Seconds background) {
  // The columns after these, for guests, are already counted in the first two.
  enum Column : std::uint8_t { kUser = 1, kNice, kSystem, kIdle, kIoWait, kIrq, kSoftIrq, kSteal };
  const std::string text = read_text(proc / "stat");
  const std::vector<std::string_view> fields =
      split(std::string_view(text).substr(0, text.find('\n')), " ");
  if (fields.size() <= kSteal || fields[0] != "cpu") return kUnknown;
  const auto sum = [&fields](std::initializer_list<Column> columns) {
    double ticks = 0;
    for (const Column column : columns) ticks += to_number(fields[column]);
    return ticks * clock_tick().count();
  };
  const double busy_s = sum({kUser, kNice, kSystem, kIrq, kSoftIrq});
  const double total_s = busy_s + sum({kIdle, kIoWait, kSteal});
  const double foreign_s = busy_s - background.count();
  const double used = foreign_s - std::exchange(foreign_s_, foreign_s);
  const double elapsed = total_s - std::exchange(total_s_, total_s);
  return elapsed > 0 ? std::clamp(100 * used / elapsed, 0.0, 100.0) : kUnknown;
}

}  // namespace ebbwork::rules
