#include "rules/limits.h"

#include <fmt/core.h>

#include <algorithm>

#include <filesystem>

#include "rules/language/values.h"
#include "src/base/text.h"

namespace ebbwork::rules {

std::string Origin::describe() const {
  const std::string name = std::filesystem::path(file).filename();
  return (file.empty() ? "" : fmt::format("{}:{}: ", printable(name), line)) + text +
         (condition.empty() ? "" : fmt::format(" ({})", condition));
}

const AppLimits& Limits::of_app(std::string_view app, std::string_view project) const {
  static const AppLimits unlimited;
  const AppLimits* others = &unlimited;
  for (const AppLimits& one : apps) {
    if (one.app == app && (project.empty() || one.project == project)) return one;
    if (one.app.empty()) others = &one;
  }
  return *others;
}

const GpuLimits& Limits::of_gpu(int gpu) const {
  const auto found = std::ranges::find(gpus, gpu, &GpuLimits::gpu);
  return found != gpus.end() ? *found : other_gpus;
}

GpuLimits& Limits::single_out(int gpu) {
  auto place = std::ranges::lower_bound(gpus, gpu, {}, &GpuLimits::gpu);
  if (place == gpus.end() || place->gpu != gpu) place = gpus.insert(place, other_gpus);
  place->gpu = gpu;
  return *place;
}

const Origin* Limits::stopper_of(std::string_view app, std::string_view project) const {
  const AppLimits& own = of_app(app, project);
  if (own.paused.value && own.paused.origin) return &*own.paused.origin;
  if (own.throttle_percent.value == 0 && own.throttle_percent.origin) {
    return &*own.throttle_percent.origin;
  }
  return threads.value == 0 && threads.origin ? &*threads.origin : nullptr;
}

std::vector<LimitLine> list_limits(const Limits& limits) {
  std::vector<LimitLine> lines;
  const auto add_if_set = [&lines](const auto& limit, std::string name, std::string value) {
    if (limit.origin) lines.push_back({std::move(name), std::move(value), limit.origin});
  };
  const auto number = [](double value) { return format_value(value, Type::kNumber); };
  for (const AppLimits& app : limits.apps) {
    const std::string name = app.app.empty() ? "every other app" : printable(app.app);
    add_if_set(app.paused, name, "paused");
    lines.push_back({name + " throttle", number(app.throttle_percent.value) + '%',
                     app.throttle_percent.origin});
  }
  lines.push_back({"numthreads",
                   limits.threads.value ? number(*limits.threads.value) : "all granted",
                   limits.threads.origin});
  const auto add_gpu = [&](const GpuLimits& gpu, const std::string& name) {
    add_if_set(gpu.excluded, name, gpu.excluded.value ? "excluded" : "included");
    add_if_set(gpu.throttle_percent, name + " throttle",
               number(gpu.throttle_percent.value.value_or(0)) + '%');
  };
  for (const GpuLimits& gpu : limits.gpus) add_gpu(gpu, fmt::format("GPU {}", gpu.gpu));
  add_gpu(limits.other_gpus, limits.gpus.empty() ? "every GPU" : "every other GPU");
  lines.push_back(
      {"priority", std::string(name_of(limits.priority.value)), limits.priority.origin});
  add_if_set(limits.placement, "placement", std::string(name_of(limits.placement.value)));
  add_if_set(limits.cores, "cores", std::string(name_of(limits.cores.value)));
  add_if_set(limits.hand_back_after_s, "handBackAfter",
             format_value(limits.hand_back_after_s.value, Type::kDuration));
  add_if_set(limits.return_after_s, "returnAfter",
             format_value(limits.return_after_s.value, Type::kDuration));
  return lines;
}

}  // namespace ebbwork::rules
