#include "src/protocol/messages.h"

#include <algorithm>

#include "src/base/serial.h"
#include "src/base/text.h"

namespace ebbwork::protocol {

Option Option::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw InputError("", fmt::format("--set is {}, expected KEY=VALUE", excerpt(text)));
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

void GpuUse::add(const GpuUse& more) {
  slices += more.slices;
  busy_s += more.busy_s;
  planning_s += more.planning_s;
  longest_launch_s = std::max(longest_launch_s, more.longest_launch_s);
  for (const Kernel& kernel : more.kernels) {
    const auto known = std::ranges::find(kernels, kernel.name, &Kernel::name);
    known != kernels.end() ? void(known->seconds += kernel.seconds) : kernels.push_back(kernel);
  }
}

}  // namespace ebbwork::protocol
