// The facts about the machine that rules can read. docs/development.md shows how to add a sensor.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "rules/language/values.h"
#include "src/base/non_copyable.h"
#include "src/platform/files.h"

namespace ebbwork::rules {

// The time of one evaluation of the rules, and the number of CPUs that all tasks then hold.
struct Moment {
  double granted_cpus = 0;
  Instant time = now();
  WallTime wall = wall_time();
};

// The objects that the sensors of one thread keep between readings, by their types.
using SensorState = std::map<std::type_index, std::shared_ptr<void>>;

// A request for one reading.
struct Query {
  fs::path root;  // the folder that holds proc, sys, run and dev; tests make one up
  Moment moment;
  std::optional<int> gpu;  // if the rule names no GPU, it wants the highest reading of any
  SensorState* state = nullptr;

  // The object of type T that this sensor's thread keeps. The first call constructs it.
  template <class T>
  [[nodiscard]] T& kept(const auto&... arguments) const {
    std::shared_ptr<void>& object = (*state)[typeid(T)];
    if (!object) object = std::make_shared<T>(arguments...);
    return *std::static_pointer_cast<T>(object);
  }
};

struct SensorInfo {
  std::string_view name;  // as a rule file writes it
  Type type = Type::kNumber;

  // Returns the reading in the unit of `type`, or kUnknown if the machine cannot tell.
  double (*read)(const Query&) = nullptr;

  // Sensors that give the same name here share a thread, so one that hangs holds up only those.
  // Leave it empty only if a reading can never block: it is then taken at every use.
  std::string_view thread = {};
  Seconds interval{1};   // between the readings on that thread
  bool is_rate = false;  // it gives kUnknown until it has been read twice
  bool per_gpu = false;  // it takes a GPU's number, as in gpuLoad(0)

  // What a volunteer can provide if the sensor is unknown. `ebbwork rules check` shows this.
  std::string_view needs = {};

  // For a reading that ebbwork's own work raises, so that a rule on it could set itself off. Each
  // use outside keepBelow() gets this warning.
  std::string_view feedback_warning = {};
};

using SensorList = std::vector<SensorInfo>;

// The sensors of all the files that rules/CMakeLists.txt lists.
const SensorList& all_sensors();

// Ignores the case of letters. Returns null if there is no such sensor.
const SensorInfo* find_sensor(std::string_view name);

inline constexpr int kHighestGpuNumber = 63;

inline bool is_gpu_number(double value) {
  return value >= 0 && value <= kHighestGpuNumber && value == std::floor(value);
}

// Where an evaluation gets its readings: the real machine, or assumptions about one.
class Sensors : public Polymorphic {
public:
  // `sensor` is one of all_sensors(). The result may be kUnknown.
  virtual double read(const SensorInfo& sensor, std::optional<int> gpu) = 0;

  // Whether a program that matches the pattern is running: 1, 0 or kUnknown.
  virtual double running(const std::string& pattern) = 0;
};

}  // namespace ebbwork::rules
