#include "rules/sensors/machine.h"

#include <algorithm>

#include "rules/sensors/sensor_reader.h"

namespace ebbwork::rules {
namespace {

// Each is a little under a whole number of evaluations.
Seconds shelf_life_of(Sensor sensor) {
  switch (sensor) {
    case Sensor::kBatteryCharge:
      return Seconds(9.9);
    case Sensor::kOnBattery:
    case Sensor::kFanSpeed:
      return Seconds(1.9);
    default:
      return Seconds(0.9);
  }
}

constexpr Seconds kShelfLifeOfPrograms{0.05};

}  // namespace

Machine::Machine(fs::path root, Seconds timeout) : root_(std::move(root)), timeout_(timeout) {}

void Machine::advance(const Moment& moment) {
  moment_ = moment;
  deadline_ = std::max(deadline_, now() + timeout_);
}

double Machine::running(const std::string& pattern) {
  Cached& wanted = programs_[pattern];
  if (!is_due(wanted)) return await(wanted);
  // The rules are about to ask for the others too, and the thread need only wake once.
  for (auto& [name, reading] : programs_) {
    if (!is_due(reading)) continue;
    ask(reading, Source::kProcesses, kShelfLifeOfPrograms,
        [name = name, time = moment_.time](SensorReader& reader) {
          return reader.running(name, time);
        });
  }
  return await(wanted);
}

double Machine::read(Sensor sensor, std::optional<int> gpu) {
  switch (sensor) {
    case Sensor::kGranted:
      return moment_.granted_cpus;
    case Sensor::kCores:
      return online_cores();
    case Sensor::kTime: {
      const std::tm clock = local_time(moment_.wall);
      return 3600 * clock.tm_hour + 60 * clock.tm_min;
    }
    case Sensor::kWeekday:
      return (local_time(moment_.wall).tm_wday + 6) % 7;
    case Sensor::kFreeMemory:
      return available_bytes(root_ / "proc");
    default:
      return read_on_thread(sensor, gpu);
  }
}

Machine::Source Machine::source_of(Sensor sensor) {
  switch (sensor) {
    case Sensor::kCpuLoad:
      return Source::kProcesses;
    case Sensor::kIdleTime:
      return Source::kDesktop;
    case Sensor::kOnBattery:
    case Sensor::kBatteryCharge:
    case Sensor::kPowerDraw:
      return Source::kPowerSupply;
    case Sensor::kCpuTemperature:
    case Sensor::kCpuPower:
      return Source::kCpu;
    default:
      return Source::kGpusAndFans;
  }
}

double Machine::read_on_thread(Sensor sensor, std::optional<int> gpu) {
  const auto [entry, is_new] = readings_.try_emplace({sensor, gpu});
  Cached& reading = entry->second;
  if (is_due(reading)) {
    ask(reading, source_of(sensor), shelf_life_of(sensor),
        [sensor, gpu, moment = moment_](SensorReader& reader) {
          return reader.read(sensor, gpu, moment.time, moment.wall);
        });
  }
  if (is_new && (sensor == Sensor::kCpuLoad || sensor == Sensor::kCpuPower)) {
    warm_at_ = reading.expiry = moment_.time + kFirstRateInterval;
  }
  return await(reading);
}

bool Machine::is_due(const Cached& reading) const {
  return !reading.pending.valid() && moment_.time >= reading.expiry;
}

void Machine::ask(Cached& reading, Source source, Seconds shelf_life,
                  SensorThread::Request request) {
  reading.pending = threads_.try_emplace(source, root_).first->second.post(std::move(request));
  reading.asked = moment_.time;
  reading.deadline = deadline_;
  reading.expiry = moment_.time + shelf_life;
}

double Machine::await(Cached& reading) const {
  if (!reading.pending.valid()) return reading.value;
  if (reading.pending.wait_for(reading.deadline - now()) == std::future_status::ready) {
    reading.value = reading.pending.get();
  } else if (moment_.time - reading.asked > kLongestDelay) {
    reading.value = kUnknown;
  }
  return reading.value;
}

}  // namespace ebbwork::rules
