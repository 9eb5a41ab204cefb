#pragma once

#include <memory>

#include "src/apps/multibeam/unit/work_unit.h"
#include "src/sdk/job.h"

namespace ebbwork::multibeam {

// The job that searches one unit. Its commits confirm nominees and write the result file.
std::unique_ptr<sdk::Job> make_job(const WorkUnit& unit);

}  // namespace ebbwork::multibeam
