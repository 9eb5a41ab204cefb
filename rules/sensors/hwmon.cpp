#include "rules/sensors/hwmon.h"

#include "src/base/lists.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {
namespace {

// Reads a file beside a channel, such as "temp1_label" beside "temp1_input".
std::string attribute_of(const fs::path& channel, std::string_view attribute) {
  return read_line(channel.native().substr(0, channel.native().rfind('_') + 1).append(attribute));
}

double read_channel(const fs::path& channel) {
  const bool faulty = channel.native().ends_with("_input") && attribute_of(channel, "fault") == "1";
  return faulty ? kUnknown : read_number(channel);
}

}  // namespace

// We prefer the figure for the whole chip. AMD's Tctl may have an offset, a GPU's hot spot runs far
// above the edge temperature that other tools show, and reading each core would wake it.
Channels thermometers_of(const fs::path& chip) {
  Channels all = entries_of(chip, "temp", "_input");
  for (const std::string_view label : {"Package", "Tdie", "Tctl", "edge"}) {
    const Channels chosen = filtered(all, [label](const fs::path& channel) {
      return attribute_of(channel, "label").starts_with(label);
    });
    if (!chosen.empty()) return chosen;
  }
  return all;
}

Channels power_meter_of(const fs::path& chip) {
  const Channels averaged = entries_of(chip, "power1_average", "average");
  return averaged.empty() ? entries_of(chip, "power1_input", "input") : averaged;
}

Channels fans_of(const fs::path& chip) {
  // A water pump runs fast whatever the load.
  return filtered(entries_of(chip, "fan", "_input"), [](const fs::path& fan) {
    return to_lower(attribute_of(fan, "label")).find("pump") == std::string::npos;
  });
}

Channels channels_of_chips(const fs::path& sys, std::string_view drivers,
                           Channels (*list)(const fs::path& chip)) {
  Channels channels;
  for (const fs::path& chip : entries_of(sys / "class/hwmon")) {
    if (drivers.empty() || is_among(read_line(chip / "name"), drivers)) {
      std::ranges::move(list(chip), std::back_inserter(channels));
    }
  }
  return channels;
}

double highest_celsius(const Channels& thermometers) {
  return highest_of(thermometers, read_channel) / 1e3;
}

double highest_rpm(const Channels& fans) {
  return highest_of(fans, [](const fs::path& fan) {
    // Some firmware says 65535 for a fan that it cannot read.
    const double rpm = read_channel(fan);
    return rpm < 65535 ? rpm : kUnknown;
  });
}

double total_watts(const Channels& meters) {
  return total_of(meters, read_channel) / 1e6;
}

}  // namespace ebbwork::rules
