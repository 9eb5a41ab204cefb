#include "src/protocol/messages.h"

#include <algorithm>

#include "src/base/serial.h"
#include "src/base/text.h"

namespace ebbwork::protocol {

Options parse_settings(const std::vector<std::string>& settings) {
  Options options;
  for (const std::string& text : settings) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError("", fmt::format("--set is {}, expected KEY=VALUE", excerpt(text)));
    }
    options[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return options;
}

void GpuUse::add(const GpuUse& more) {
  if (name.empty()) name = more.name;
  slices += more.slices;
  busy_s += more.busy_s;
  planning_s += more.planning_s;
  longest_launch_s = std::max(longest_launch_s, more.longest_launch_s);
  for (const auto& [kernel, seconds] : more.kernel_seconds) kernel_seconds[kernel] += seconds;
}

}  // namespace ebbwork::protocol
