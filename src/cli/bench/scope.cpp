#include "ebbwork/cli/bench/scope.h"

#include <algorithm>
#include <set>

#include "ebbwork/base/text.h"
#include "ebbwork/device/topology.h"

namespace ebbwork::cli {
namespace {

std::vector<planner::Subject> chosen_subjects(const sdk::Apps& apps, const BenchOptions& options) {
  planner::Syllabus syllabus;
  for (const std::string& unit : options.units) {
    const sdk::App& app = *apps.front();
    if (size_of(open_input(unit), unit) > app.info().largest_input_bytes) {
      throw InputError(unit,
                       fmt::format("this is too large to be an input for {}", app.info().name));
    }
    app.list_problems({{unit, read_file(unit)}}, syllabus);
  }
  for (const sdk::App* app : apps) {
    if (options.units.empty()) app->list_problems({}, syllabus);
  }
  std::vector<planner::Subject> subjects = syllabus.subjects();

  std::set<std::string_view> known;
  for (const planner::Subject& subject : subjects) known.insert(planner::family_of(subject.key));
  for (const std::string& name : options.kernels) {
    if (known.contains(to_lower(name))) continue;
    const std::vector<std::string_view> names(known.begin(), known.end());
    throw InputError("", fmt::format("--kernel is {}, expected {}", excerpt(name), one_of(names)));
  }
  std::erase_if(subjects, [&options](const planner::Subject& subject) {
    return !options.kernels.empty() &&
           std::ranges::count(options.kernels, planner::family_of(subject.key), to_lower) == 0;
  });
  return subjects;
}

std::vector<device::Cpu> chosen_devices(const BenchOptions& options) {
  std::vector<device::Cpu> kinds = device::core_kinds();
  std::vector<std::string_view> ids = {"cpu"};
  for (const device::Cpu& cpu : kinds) {
    if (!cpu.kind.empty()) ids.push_back(cpu.kind);
  }
  for (const std::string& id : options.devices) {
    if (std::ranges::count(ids, to_lower(id), to_lower) > 0) continue;
    throw InputError("", fmt::format("--device is {}, expected {}", excerpt(id), one_of(ids)));
  }
  const auto named = [&options](std::string_view id) {
    return std::ranges::count(options.devices, to_lower(id), to_lower) > 0;
  };
  if (options.devices.empty() || named("cpu")) return kinds;
  std::erase_if(kinds, [&](const device::Cpu& cpu) { return !named(cpu.kind); });
  return kinds;
}

}  // namespace

Scope Scope::of(const sdk::Apps& apps, const BenchOptions& options) {
  return {chosen_devices(options), chosen_subjects(apps, options),
          !options.kernels.empty() || !options.units.empty()};
}

bool Scope::has_device(const std::string& identity) const {
  return std::ranges::count(devices, identity, &device::Cpu::identity) > 0;
}

bool Scope::has_family_of(std::string_view problem) const {
  return std::ranges::any_of(subjects, [problem](const planner::Subject& subject) {
    return planner::family_of(subject.key) == planner::family_of(problem);
  });
}

bool Scope::covers(const planner::PlanKey& key) const {
  return has_device(key.device) &&
         (!narrowed || std::ranges::count(subjects, key.problem, &planner::Subject::key) > 0);
}

}  // namespace ebbwork::cli
