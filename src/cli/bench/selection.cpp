#include "src/cli/bench/selection.h"

#include <algorithm>
#include <set>

#include "src/base/text.h"
#include "src/cli/offline/inputs.h"
#include "src/device/topology.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::cli {
namespace {

std::vector<planner::TuningProblem> chosen_tuning_problems(const sdk::Apps& apps,
                                                           const BenchOptions& options) {
  planner::ProblemSet problems;
  for (const std::string& unit : options.units) {
    const sdk::App& app = app_for(unit, apps);
    app.list_problems({read_input(unit, app.info())}, problems);
  }
  for (const sdk::App* app : apps) {
    if (options.units.empty()) app->list_problems({}, problems);
  }
  std::vector<planner::TuningProblem> tuning_problems = problems.tuning_problems();

  std::set<std::string_view> known;
  for (const planner::TuningProblem& tuning_problem : tuning_problems)
    known.insert(planner::family_of(tuning_problem.key));
  for (const std::string& name : options.kernels) {
    if (known.contains(to_lower(name))) continue;
    const std::vector<std::string_view> names(known.begin(), known.end());
    throw InputError("", fmt::format("--kernel is {}, expected {}", excerpt(name), one_of(names)));
  }
  std::erase_if(tuning_problems, [&options](const planner::TuningProblem& tuning_problem) {
    return !options.kernels.empty() &&
           std::ranges::count(options.kernels, planner::family_of(tuning_problem.key), to_lower) ==
               0;
  });
  return tuning_problems;
}

bool is_gpu(std::string_view id) {
  return !id.empty() && std::ranges::all_of(id, is_digit);
}

// A CPU runtime has to be named.
std::vector<device::Gpu> chosen_gpus(const BenchOptions& options) {
  std::vector<device::Gpu> gpus;
  if (!options.devices.empty() && std::ranges::none_of(options.devices, is_gpu)) return gpus;
  const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
  std::set<int> named;
  for (const std::string& id : options.devices) {
    if (is_gpu(id)) named.insert(gpu_list.usable(id, "--device"));
  }
  for (int number = 0; const gpu::GpuList::Entry& entry : gpu_list.entries()) {
    const bool is_named = named.contains(number++);
    if (!entry.device || (!is_named && (!named.empty() || entry.device->is_cpu))) continue;
    if (std::ranges::count(gpus, entry.device->identity(), &device::Gpu::identity) == 0) {
      gpus.push_back(*entry.device);
    }
  }
  return gpus;
}

std::vector<device::Cpu> chosen_devices(const BenchOptions& options) {
  std::vector<device::Cpu> kinds = device::core_kinds();
  std::vector<std::string_view> ids = {"cpu"};
  for (const device::Cpu& cpu : kinds) {
    if (!cpu.kind.empty()) ids.push_back(cpu.kind);
  }
  for (const std::string& id : options.devices) {
    if (is_gpu(id) || std::ranges::count(ids, to_lower(id), to_lower) > 0) continue;
    throw InputError("", fmt::format("--device is {}, expected {}, or a GPU's number", excerpt(id),
                                     one_of(ids)));
  }
  const auto named = [&options](std::string_view id) {
    return std::ranges::count(options.devices, to_lower(id), to_lower) > 0;
  };
  if (options.devices.empty() || named("cpu")) return kinds;
  std::erase_if(kinds, [&](const device::Cpu& cpu) { return !named(cpu.kind); });
  return kinds;
}

}  // namespace

Selection Selection::of(const sdk::Apps& apps, const BenchOptions& options) {
  return {chosen_devices(options), chosen_gpus(options), chosen_tuning_problems(apps, options),
          !options.kernels.empty() || !options.units.empty()};
}

std::vector<std::string> Selection::identities() const {
  std::vector<std::string> all;
  std::ranges::transform(devices, std::back_inserter(all), &device::Cpu::identity);
  std::ranges::transform(gpus, std::back_inserter(all), &device::Gpu::identity);
  return all;
}

bool Selection::has_family_of(std::string_view problem) const {
  return std::ranges::any_of(
      tuning_problems, [problem](const planner::TuningProblem& tuning_problem) {
        return planner::family_of(tuning_problem.key) == planner::family_of(problem);
      });
}

bool Selection::covers(const planner::PlanKey& key) const {
  // Only a GPU's own process knows its problems.
  if (std::ranges::count(gpus, key.device, &device::Gpu::identity) > 0) {
    return !narrowed || has_family_of(key.problem);
  }
  return std::ranges::count(devices, key.device, &device::Cpu::identity) > 0 &&
         (!narrowed ||
          std::ranges::count(tuning_problems, key.problem, &planner::TuningProblem::key) > 0);
}

}  // namespace ebbwork::cli
