#include "src/cli/bench/selection.h"

#include <set>

#include "src/base/lists.h"
#include "src/cli/offline/inputs.h"
#include "src/device/topology.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::cli {
namespace {

std::string family_name(const planner::TuningProblem& problem) {
  return std::string(planner::family_of(problem.key));
}

std::vector<planner::TuningProblem> chosen_problems(const Arguments& args) {
  planner::ProblemSet problems;
  for (const std::string& unit : args.files) {
    const sdk::App& app = app_for(unit, args.apps);
    app.list_problems({read_input(unit, app)}, problems);
  }
  for (const sdk::App* app : args.apps) {
    if (args.files.empty()) app->list_problems({}, problems);
  }
  std::set<std::string> known;
  for (const planner::TuningProblem& problem : problems.tuning_problems())
    known.insert(family_name(problem));
  for (const std::string& name : args.kernels) {
    if (!known.contains(to_lower(name))) {
      throw InputError("", fmt::format("--kernel is {}, expected {}", excerpt(name),
                                       one_of(std::vector(known.begin(), known.end()))));
    }
  }
  return filtered(problems.tuning_problems(), [&args](const planner::TuningProblem& problem) {
    return args.kernels.empty() || contains(args.kernels, family_name(problem), to_lower);
  });
}

// An OpenCL device that is really the CPU is chosen only if --device names it.
std::vector<device::Gpu> chosen_gpus(const Arguments& args) {
  if (!args.devices.empty() && std::ranges::none_of(args.devices, is_whole_number)) return {};
  const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
  std::set<int> named;
  for (const std::string& id : filtered(args.devices, is_whole_number))
    named.insert(gpu_list.usable(id, "--device"));
  std::vector<device::Gpu> gpus;
  for (int number = 0; const gpu::GpuList::Entry& entry : gpu_list.entries()) {
    const bool is_named = named.contains(number++);
    if (!entry.device || (!is_named && (!named.empty() || entry.device->is_cpu))) continue;
    if (!contains(gpus, entry.device->identity(), &device::Gpu::identity))
      gpus.push_back(*entry.device);
  }
  return gpus;
}

std::vector<device::Cpu> chosen_cpus(const Arguments& args) {
  const std::vector<device::Cpu> kinds = device::core_kinds();
  std::vector<std::string> ids = {"cpu"};
  for (const device::Cpu& cpu : kinds) {
    if (!cpu.kind.empty()) ids.push_back(cpu.kind);
  }
  for (const std::string& id : args.devices) {
    if (!is_whole_number(id) && !contains(ids, to_lower(id), to_lower)) {
      throw InputError("", fmt::format("--device is {}, expected {}, or a GPU's number",
                                       excerpt(id), one_of(ids)));
    }
  }
  return filtered(kinds, [&args](const device::Cpu& cpu) {
    return args.devices.empty() || contains(args.devices, "cpu", to_lower) ||
           contains(args.devices, to_lower(cpu.kind), to_lower);
  });
}

}  // namespace

Selection::Selection(const Arguments& args)
    : cpus(chosen_cpus(args)),
      gpus(chosen_gpus(args)),
      problems(chosen_problems(args)),
      narrowed(!args.kernels.empty() || !args.files.empty()) {}

bool Selection::has_family_of(std::string_view problem) const {
  return contains(problems, planner::family_of(problem), family_name);
}

bool Selection::covers(const planner::PlanKey& key) const {
  // Only a GPU's own process knows its problems, so these are matched by their family.
  if (contains(gpus, key.device, &device::Gpu::identity))
    return !narrowed || has_family_of(key.problem);
  return contains(cpus, key.device, &device::Cpu::identity) &&
         (!narrowed || contains(problems, key.problem, &planner::TuningProblem::key));
}

}  // namespace ebbwork::cli
