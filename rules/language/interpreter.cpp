#include "rules/language/interpreter.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "src/base/text.h"

namespace ebbwork::rules {
namespace {

std::optional<int> gpu_number(double value) {
  const bool valid = value >= 0 && value <= kHighestGpuNumber && value == std::floor(value);
  return valid ? std::optional(static_cast<int>(value)) : std::nullopt;
}

// One pass through a program.
class Evaluation {
public:
  Evaluation(const Program& program, std::span<Memory> memories, Sensors& sensors, Instant time)
      : program_(program),
        memories_(memories),
        sensors_(sensors),
        time_(time),
        variables_(program.variables, kUnknown) {
    for (const std::string& app : program.apps) result_.limits.apps.push_back({app});
  }

  RuleResult run() && {
    for (const Instruction& instruction : program_.code) {
      if (instruction.op < Op::kStore) {
        stack_.push_back(compute(instruction));
      } else if (instruction.op < Op::kSetThrottle) {
        steer(instruction);
      } else {
        const double value = pop();
        for (std::size_t i = 0; i < instruction.index; ++i) {
          const double target = pop();
          if (live() && known(value)) act(instruction, target, value);
        }
      }
    }
    return std::move(result_);
  }

private:
  struct Branch {
    bool live;
    bool else_is_live;
    std::size_t first_undo;
  };

  [[nodiscard]] bool live() const { return branches_.empty() || branches_.back().live; }

  double pop() {
    const double value = stack_.back();
    stack_.pop_back();
    return value;
  }

  double compute(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::kConstant:
        return instruction.constant;
      case Op::kLoad:
        return variables_[instruction.index];
      case Op::kThreads:
        return result_.limits.threads.value.value_or(sensors_.read(*find_sensor("granted"), {}));
      case Op::kSense:
        return sense(instruction, all_sensors()[instruction.index], std::nullopt);
      case Op::kSenseGpu: {
        const std::optional<int> gpu = gpu_number(pop());
        return gpu ? sense(instruction, all_sensors()[instruction.index], gpu) : kUnknown;
      }
      case Op::kRunning:
        return running(instruction, pop());
      default: {
        const double right = pop();
        return combine(instruction, pop(), right);
      }
    }
  }

  double combine(const Instruction& instruction, double left, double right) {
    switch (instruction.op) {
      case Op::kDuring:
        return during(instruction, left, right);
      case Op::kHeld:
        return memories_[instruction.index].held(left, right, time_);
      case Op::kLinger:
        return memories_[instruction.index].linger(left, right, time_);
      case Op::kKeepBelow:
        if (!live()) memories_[instruction.index].forget();
        return memories_[instruction.index].keep_below(left, right, time_);
      default:
        return apply(instruction.op, left, right);
    }
  }

  double sense(const Instruction& instruction, const SensorInfo& info, std::optional<int> gpu) {
    return record(instruction,
                  gpu ? fmt::format("{}({})", info.name, *gpu) : std::string(info.name),
                  sensors_.read(info, gpu), info.type);
  }

  double running(const Instruction& instruction, double name) {
    if (!known(name)) return kUnknown;
    const std::string& pattern = program_.names[static_cast<std::size_t>(name)];
    return record(instruction, fmt::format("isRunning(\"{}\")", printable(pattern)),
                  sensors_.running(pattern), Type::kTruth);
  }

  // Hours that cross midnight belong to the day on which they start.
  double during(const Instruction& instruction, double from, double until) {
    const double day = sense(instruction, *find_sensor("weekday"), std::nullopt);
    const double time = sense(instruction, *find_sensor("time"), std::nullopt);
    if (!known(day) || !known(time) || !known(from) || !known(until)) return kUnknown;
    const auto chosen = [&](int days_ago) {
      return ((instruction.index >> ((static_cast<int>(day) + 7 - days_ago) % 7)) & 1) != 0;
    };
    if (from < until) return chosen(0) && time >= from && time < until ? 1 : 0;
    return (chosen(0) && time >= from) || (chosen(1) && time < until) ? 1 : 0;
  }

  double record(const Instruction& instruction, std::string name, double value, Type type) {
    if (!recorded_.insert(name).second) return value;
    Reading& reading =
        result_.readings.emplace_back(Reading{program_.origins[instruction.origin], {}});
    reading.origin.text = std::move(name);
    if (known(value)) reading.value = format_value(value, type);
    return value;
  }

  // A branch that is not taken sets variables for its own conditions, and takes that back after.
  void steer(const Instruction& instruction) {
    if (instruction.op == Op::kStore) {
      if (!live()) undo_.emplace_back(instruction.index, variables_[instruction.index]);
      variables_[instruction.index] = pop();
      return;
    }
    if (instruction.op == Op::kIf) {
      const bool holds = pop() == 1;
      branches_.push_back({live() && holds, live() && !holds, undo_.size()});
      return;
    }
    Branch& branch = branches_.back();
    for (; undo_.size() > branch.first_undo; undo_.pop_back()) {
      variables_[undo_.back().first] = undo_.back().second;
    }
    branch.live = branch.else_is_live;
    if (instruction.op == Op::kEndIf) branches_.pop_back();
  }

  void act(const Instruction& instruction, double target, double value) {
    const Origin& origin = program_.origins[instruction.origin];
    const double percent = std::clamp(value, 0.0, 100.0);
    Limits& limits = result_.limits;
    switch (instruction.op) {
      case Op::kSetThrottle:
        for (AppLimits& app : apps(target)) app.throttle_percent = {percent, origin};
        break;
      case Op::kLowerThrottle:
        for (AppLimits& app : apps(target)) {
          if (percent < app.throttle_percent.value) app.throttle_percent = {percent, origin};
        }
        break;
      case Op::kPause:
        for (AppLimits& app : apps(target)) app.paused = {true, origin};
        break;
      case Op::kSetGpuThrottle:
        for (GpuLimits* gpu : gpus(target)) gpu->throttle_percent = {percent, origin};
        break;
      case Op::kExcludeGpu:
        for (GpuLimits* gpu : gpus(target)) gpu->excluded = {value != 0, origin};
        break;
      case Op::kSetThreads:
        limits.threads = {std::max(value, 0.0), origin};
        break;
      case Op::kSetPriority:
        limits.priority = {static_cast<Priority>(value), origin};
        break;
      case Op::kSetPlacement:
        limits.placement = {static_cast<Placement>(value), origin};
        break;
      case Op::kSetHandBackAfter:
        limits.hand_back_after_s = {std::max(value, 0.0), origin};
        break;
      default:
        limits.return_after_s = {std::clamp(value, 1.0, kSecondsPerDay), origin};
    }
  }

  std::span<AppLimits> apps(double target) {
    const std::span all(result_.limits.apps);
    return target == kEvery ? all : all.subspan(static_cast<std::size_t>(target), 1);
  }

  std::vector<GpuLimits*> gpus(double target) {
    Limits& limits = result_.limits;
    if (const std::optional<int> gpu = gpu_number(target)) return {&limits.single_out(*gpu)};
    if (target != kEvery) return {};
    std::vector<GpuLimits*> all = {&limits.other_gpus};
    for (GpuLimits& gpu : limits.gpus) all.push_back(&gpu);
    return all;
  }

  const Program& program_;
  std::span<Memory> memories_;
  Sensors& sensors_;
  Instant time_;

  std::vector<double> stack_;
  std::vector<double> variables_;
  std::vector<Branch> branches_;
  std::vector<std::pair<std::size_t, double>> undo_;  // variables, with their earlier values
  std::set<std::string> recorded_;
  RuleResult result_;
};

}  // namespace

Interpreter::Interpreter(Program program)
    : program_(std::move(program)), memories_(program_.memories) {}

RuleResult Interpreter::evaluate(Sensors& sensors, Instant time) {
  has_run_ = true;
  return Evaluation(program_, memories_, sensors, time).run();
}

}  // namespace ebbwork::rules
