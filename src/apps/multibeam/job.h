#pragma once

#include <memory>

#include "ebbwork/multibeam/unit/work_unit.h"
#include "ebbwork/sdk/job.h"

namespace ebbwork::multibeam {

// The job that searches one unit. Its commits confirm nominees and write the result file.
std::unique_ptr<sdk::Job> make_job(const WorkUnit& unit);

}  // namespace ebbwork::multibeam
