#include "src/platform/batch_job.h"

#include "src/base/text.h"
#include "src/platform/system.h"

namespace ebbwork {

std::string batch_job_id() {
  std::string id;
  for (const char* name : {"SLURM_JOB_ID", "SLURM_STEP_ID", "PBS_JOBID", "JOB_ID", "SGE_TASK_ID",
                           "LSB_JOBID", "LSB_JOBINDEX"}) {
    if (const std::optional<std::string> part = environment_variable(name)) id += *part + '.';
  }
  return id;
}

std::optional<int> batch_job_cpus() {
  // The tasks of one srun share the node's CPUs, and have one each unless the job says otherwise.
  if (!environment_variable("SLURM_CPUS_PER_TASK") &&
      environment_variable("SLURM_STEP_NUM_TASKS").value_or("1") != "1")
    return 1;
  for (const char* name :
       {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS", "NSLOTS", "LSB_DJOB_NUMPROC"}) {
    const double cpus = parse_number(environment_variable(name).value_or("")).value_or(0);
    if (cpus >= 1 && cpus < 1e6 && !batch_job_id().empty()) return static_cast<int>(cpus);
  }
  return std::nullopt;
}

}  // namespace ebbwork
