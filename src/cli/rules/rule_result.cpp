#include "src/cli/rules/rule_result.h"

#include <fmt/core.h>

#include "rules/sensors/sensors.h"
#include "src/base/text.h"
#include "src/platform/pci_gpus.h"

namespace ebbwork::cli {
namespace {

Json text_json(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json origins_json(const rules::Limits& limits) {
  Json list = Json::array();
  for (const auto& [name, value, origin] : rules::list_limits(limits)) {
    if (!origin) continue;
    list.emplace_back(Json{{"limit", name}}).update(origin_json(*origin));
  }
  return list;
}

}  // namespace

Json origin_json(const rules::Origin& origin) {
  return {{"file", text_json(origin.file)},
          {"line", origin.file.empty() ? Json() : Json(origin.line)},
          {"text", origin.text},
          {"condition", text_json(origin.condition)}};
}

std::string explain_unknown(const rules::Reading& reading) {
  const rules::SensorInfo* const info = rules::find_sensor(reading.origin.text);
  std::string_view needs = info != nullptr ? info->needs : "";
  if (reading.origin.text.starts_with("isRunning")) {
    needs = "a view of all processes, which a container or /proc's hidepid takes away";
  }
  return fmt::format(
      "unknown here{}{}; an unknown condition takes the else branch, and an unknown value sets "
      "nothing",
      needs.empty() ? "" : ", for want of ", needs);
}

std::string format_rules_heading(const rules::RuleResult& result) {
  std::string text =
      fmt::format("Rules: {}{}\n", result.file.empty() ? "none" : printable(result.file),
                  result.profile.empty() ? "" : fmt::format(" (the {} profile)", result.profile));
  if (result.error) {
    text += fmt::format("Error: {}\n       {} stay in force until that is mended.\n",
                        printable(*result.error),
                        result.file.empty() ? "The defaults" : "The last good rules");
  }
  for (const std::string& warning : result.warnings) text += fmt::format("Warning: {}\n", warning);
  return text;
}

std::string format_rule_result(const rules::RuleResult& result) {
  sdk::Summary limits{.columns = {{"limit"}, {"value"}, {"set by"}}, .rows = {}};
  bool any_rule = !result.file.empty();
  for (const auto& [name, value, origin] : rules::list_limits(result.limits)) {
    limits.rows.push_back({name, value, origin ? origin->describe() : "default"});
    any_rule |= origin.has_value();
  }
  sdk::Summary readings{.columns = {{"sensor"}, {"reading"}}, .rows = {}};
  for (const rules::Reading& reading : result.readings) {
    readings.rows.push_back(
        {reading.origin.text, reading.value.value_or(explain_unknown(reading))});
  }
  return format_rules_heading(result) + (any_rule ? format_table(limits) : "") +
         format_table(readings);
}

Json rule_result_json(const rules::RuleResult& result) {
  // The JSON lists the GPUs that the rules name, and those that the machine has.
  rules::Limits limits = result.limits;
  const auto count = static_cast<int>(find_gpus("/sys").size());
  for (int gpu = 0; gpu < count; ++gpu) limits.single_out(gpu);
  Json json = {{"file", text_json(result.file)},
               {"profile", text_json(result.profile)},
               {"error", or_null(result.error)},
               {"warnings", result.warnings},
               {"throttle", Json::object()},
               {"paused", Json::object()},
               {"numthreads", number_json(limits.threads.value)},
               {"excluded_gpus", Json::array()},
               {"gpu_throttle", Json::object()},
               {"other_gpus",
                {{"excluded", limits.other_gpus.excluded.value},
                 {"throttle", number_json(limits.other_gpus.throttle_percent.value)}}},
               {"priority", rules::name_of(limits.priority.value)},
               {"placement", rules::name_of(limits.placement.value)},
               {"cores", rules::name_of(limits.cores.value)},
               {"hand_back_after_s", number_json(limits.hand_back_after_s.value)},
               {"return_after_s", number_json(limits.return_after_s.value)},
               {"set_by", origins_json(result.limits)},
               {"sensors", Json::object()}};
  for (const rules::AppLimits& app : limits.apps) {
    if (app.app.empty()) continue;
    json["throttle"][app.app] = number_json(app.throttle_percent.value);
    json["paused"][app.app] = app.paused.value;
  }
  for (const rules::GpuLimits& gpu : limits.gpus) {
    if (gpu.excluded.value) json["excluded_gpus"].push_back(gpu.gpu);
    if (gpu.throttle_percent.value) {
      json["gpu_throttle"][std::to_string(gpu.gpu)] = number_json(gpu.throttle_percent.value);
    }
  }
  for (const auto& [origin, value] : result.readings)
    json["sensors"][origin.text] = text_json(value.value_or(""));
  return json;
}

}  // namespace ebbwork::cli
