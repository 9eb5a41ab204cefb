#include "src/cli/rules/rule_result.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "rules/sensors/sensors.h"
#include "src/base/text.h"
#include "src/platform/pci_gpus.h"

namespace ebbwork::cli {
namespace {

Json number_json(std::optional<double> value) {
  if (!value) return nullptr;
  const bool whole = *value == std::floor(*value) && std::abs(*value) < 1e15;
  return whole ? Json(static_cast<std::int64_t>(*value)) : Json(*value);
}

Json text_json(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

// Those that the rules name, and those that the machine has.
void add_gpus(rules::Limits limits, Json& json) {
  const auto count = static_cast<int>(find_gpus("/sys").size());
  for (int gpu = 0; gpu < count; ++gpu) limits.single_out(gpu);
  Json excluded = Json::array();
  Json throttles = Json::object();
  for (const rules::GpuLimits& gpu : limits.gpus) {
    if (gpu.excluded.value) excluded.push_back(gpu.gpu);
    if (gpu.throttle_percent.value) {
      throttles[std::to_string(gpu.gpu)] = number_json(gpu.throttle_percent.value);
    }
  }
  json["excluded_gpus"] = excluded;
  json["gpu_throttle"] = throttles;
  json["other_gpus"] = {{"excluded", limits.other_gpus.excluded.value},
                        {"throttle", number_json(limits.other_gpus.throttle_percent.value)}};
}

Json origins_json(const rules::Limits& limits) {
  Json list = Json::array();
  for (const auto& [name, value, origin] : rules::list_limits(limits)) {
    if (!origin) continue;
    list.push_back({{"limit", name},
                    {"file", text_json(origin->file)},
                    {"line", origin->file.empty() ? Json() : Json(origin->line)},
                    {"text", origin->text},
                    {"condition", text_json(origin->condition)}});
  }
  return list;
}

}  // namespace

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

std::string format_rule_result(const rules::RuleResult& rule_result) {
  std::string text =
      fmt::format("Rules: {}", rule_result.file.empty() ? "none" : printable(rule_result.file));
  if (!rule_result.profile.empty()) text += fmt::format(" (the {} profile)", rule_result.profile);
  text += '\n';
  if (rule_result.error) {
    text += fmt::format("Error: {}\n       {} stay in force until that is mended.\n",
                        printable(*rule_result.error),
                        rule_result.file.empty() ? "The defaults" : "The last good rules");
  }
  for (const std::string& warning : rule_result.warnings)
    text += fmt::format("Warning: {}\n", warning);
  sdk::Summary limits{.columns = {{"limit"}, {"value"}, {"set by"}}, .rows = {}};
  bool any_rule = !rule_result.file.empty();
  for (const auto& [name, value, origin] : rules::list_limits(rule_result.limits)) {
    limits.rows.push_back({name, value, origin ? origin->describe() : "default"});
    any_rule |= origin.has_value();
  }
  sdk::Summary readings{.columns = {{"sensor"}, {"reading"}}, .rows = {}};
  for (const rules::Reading& reading : rule_result.readings) {
    readings.rows.push_back(
        {reading.origin.text, reading.value.value_or(explain_unknown(reading))});
  }
  return text + (any_rule ? format_table(limits) : "") + format_table(readings);
}

Json rule_result_json(const rules::RuleResult& rule_result) {
  const rules::Limits& limits = rule_result.limits;
  Json json = {{"file", text_json(rule_result.file)},
               {"profile", text_json(rule_result.profile)},
               {"error", text_json(rule_result.error.value_or(""))},
               {"warnings", rule_result.warnings},
               {"throttle", Json::object()},
               {"paused", Json::object()},
               {"numthreads", number_json(limits.threads.value)}};
  for (const rules::AppLimits& app : limits.apps) {
    json["throttle"][app.app] = number_json(app.throttle_percent.value);
    json["paused"][app.app] = app.paused.value;
  }
  add_gpus(limits, json);
  json["priority"] = name_of(limits.priority.value);
  json["placement"] = name_of(limits.placement.value);
  json["hand_back_after_s"] = number_json(limits.hand_back_after_s.value);
  json["return_after_s"] = number_json(limits.return_after_s.value);
  json["set_by"] = origins_json(limits);
  Json& sensors = json["sensors"] = Json::object();
  for (const auto& [origin, value] : rule_result.readings)
    sensors[origin.text] = text_json(value.value_or(""));
  return json;
}

}  // namespace ebbwork::cli
