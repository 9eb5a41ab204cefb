#include "stub/time_limit.h"

#include <algorithm>
#include <cmath>

#include "src/base/text.h"
#include "src/protocol/client_state.h"

namespace ebbwork::stub {
namespace {

// Returns the speed in an <app_version> element, or 0 if that version cannot be the task's.
double flops_of(protocol::ClientRecord& version, const Assignment& assignment) {
  const auto number = [&version](const char* tag) {
    return parse_number(version[tag]).value_or(0);
  };
  const bool fits = version["<app_name>"] == assignment.app &&
                    number("<version_num>") == assignment.version &&
                    std::abs(number("<avg_ncpus>") - assignment.grant.cpus) < 1e-3 &&
                    version.contains("<coproc>") != assignment.grant.gpus.empty();
  return fits ? number("<flops>") : 0;
}

}  // namespace

Seconds find_time_limit(const Assignment& assignment) {
  double flops = 0;
  protocol::read_client_state(assignment.data_dir, [&](auto tag, auto /*text*/, auto& record) {
    if (tag == "</app_version>") flops = std::max(flops, flops_of(record, assignment));
  });
  if (flops <= 0) flops = std::max(assignment.cpu_flops * assignment.grant.cpus, 1.0);
  return protocol::time_limit_of(assignment.fpops_bound, flops);
}

}  // namespace ebbwork::stub
