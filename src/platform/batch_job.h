// What a cluster's batch system tells the programs of a job: Slurm, PBS, Grid Engine or LSF.
#pragma once

#include <optional>
#include <string>

namespace ebbwork {

// It is empty outside a job.
std::string batch_job_id();

// The CPUs that this program has been given. Not every cluster enforces that number.
std::optional<int> batch_job_cpus();

}  // namespace ebbwork
