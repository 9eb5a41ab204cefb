#include "stub/time_limit.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <utility>

#include "src/base/text.h"

namespace ebbwork::stub {
namespace {

// The client never enforces a shorter limit than this.
constexpr Seconds kShortestLimit{120};

std::string_view field_of(std::string_view xml, std::string_view tag) {
  const std::string opening = fmt::format("<{}>", tag);
  const std::size_t start = xml.find(opening);
  if (start == std::string_view::npos) return {};
  const std::string_view rest = xml.substr(start + opening.size());
  return rest.substr(0, rest.find('<'));
}

// Returns the speed in an <app_version> element, or 0 if that version cannot be the task's.
double flops_of(std::string_view version, const Assignment& assignment) {
  const auto number = [version](std::string_view tag) {
    return parse_number(field_of(version, tag)).value_or(0);
  };
  const bool has_gpu = version.find("<coproc>") != std::string_view::npos;
  const bool fits = field_of(version, "app_name") == assignment.app &&
                    number("version_num") == assignment.version &&
                    std::abs(number("avg_ncpus") - assignment.grant.cpus) < 1e-3 &&
                    has_gpu != assignment.grant.gpus.empty();
  return fits ? number("flops") : 0;
}

}  // namespace

Seconds find_time_limit(const Assignment& assignment) {
  double flops = 0;
  // The file can run to many megabytes, and has one tag on each line.
  std::ifstream state(assignment.data_dir / "client_state.xml");
  std::string version;
  for (std::string line; std::getline(state, line);) {
    if (!version.empty() || line == "<app_version>") version += line;
    if (line == "</app_version>")
      flops = std::max(flops, flops_of(std::exchange(version, {}), assignment));
  }
  if (flops <= 0) flops = std::max(assignment.cpu_flops * assignment.grant.cpus, 1.0);
  return std::max(Seconds(assignment.fpops_bound / flops), kShortestLimit);
}

}  // namespace ebbwork::stub
