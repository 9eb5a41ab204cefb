#include "rules/sensors/machine.h"

#include "rules/sensors/process_table.h"

namespace ebbwork::rules {

void Machine::advance(const Moment& moment) {
  query_.moment = moment;
  deadline_ = std::max(deadline_, now() + timeout_);
}

double Machine::running(const std::string& pattern) {
  const auto ask = [this](const std::string& name, Cached& reading) {
    return ask_if_due(reading, kProcessesThread, Seconds(0.05), [name](const Query& query) {
      return current_processes(query).running(name);
    });
  };
  // The rules are about to ask for the other programs too, and this way the thread wakes only once.
  if (ask(pattern, programs_[pattern])) {
    for (auto& [name, reading] : programs_) ask(name, reading);
  }
  return await(programs_[pattern]);
}

double Machine::read(const SensorInfo& sensor, std::optional<int> gpu) {
  query_.gpu = gpu;
  if (sensor.thread.empty()) return sensor.read({query_.root, query_.moment, gpu, &own_state_});
  const auto [entry, is_new] = readings_.try_emplace({&sensor, gpu});
  Cached& reading = entry->second;
  // A reading expires a little early, so that an evaluation which is on time does not miss it.
  ask_if_due(reading, sensor.thread, sensor.interval - Seconds(0.1), sensor.read);
  if (is_new && sensor.is_rate) warm_at_ = reading.expiry = query_.moment.time + kFirstRateInterval;
  return await(reading);
}

bool Machine::ask_if_due(Cached& reading, std::string_view thread, Seconds lifetime,
                         std::function<double(const Query&)> read) {
  const Instant time = query_.moment.time;
  if (reading.pending.valid() || time < reading.expiry) return false;
  SensorThread::Request request([query = query_, read = std::move(read)](SensorState& state) {
    return read({query.root, query.moment, query.gpu, &state});
  });
  reading = {.value = reading.value,
             .expiry = time + lifetime,
             .pending = threads_[thread].post(std::move(request)),
             .asked = time,
             .deadline = deadline_};
  return true;
}

double Machine::await(Cached& reading) const {
  if (!reading.pending.valid()) return reading.value;
  if (reading.pending.wait_for(reading.deadline - now()) == std::future_status::ready) {
    reading.value = reading.pending.get();
  } else if (query_.moment.time - reading.asked > kLongestDelay) {
    reading.value = kUnknown;
  }
  return reading.value;
}

}  // namespace ebbwork::rules
